"""A stand-in for Telegram's Bot API: direct messages to the bot, and its replies."""

import json
import time

from tests.support.mock_model import MockModel
from tests.support.waiting import wait_for

_POLL_SECONDS = 0.2
_FIXED_RESULTS = {
    "getMe": {"id": 123, "is_bot": True, "first_name": "Bot", "username": "mock_bot"},
    "getWebhookInfo": {"url": ""},
}


class MockTelegram(MockModel):
    def __init__(self, listener):
        super().__init__(listener)
        self._updates, self._replies = [], []
        self._heard, self._buttons, self._voices = set(), [], {}

    def converse(self, sender, text):
        """The bot's reply to a direct message."""
        heard = len(self._replies)
        self.say(sender, text)
        return wait_for(lambda: self._replies[heard:], 180)[0]

    def hear(self, words):
        """The first message with these words that has not been heard yet."""

        def found():
            return next(
                (at + 1 for at, text in enumerate(self._replies) if words in text and at not in self._heard),
                0,
            )

        at = wait_for(found, 180) - 1
        self._heard.add(at)
        return self._replies[at]

    def press(self, sender, label):
        """Taps the newest button that has this in its label."""
        message, button = next(each for each in reversed(self._buttons) if label in each[1]["text"])
        person = {"id": sender, "is_bot": False, "first_name": f"user{sender}"}
        query = {
            "id": "1",
            "from": person,
            "message": message,
            "chat_instance": "1",
            "data": button["callback_data"],
        }
        self._updates.append({"update_id": len(self._updates) + 1, "callback_query": query})

    def say(self, sender, text):
        number = len(self._updates) + 1
        person = {"id": sender, "is_bot": False, "first_name": f"user{sender}"}
        self._updates.append(
            {"update_id": number, "message": _message(number, sender, text) | {"from": person}}
        )

    def say_aloud(self, sender, text):
        """A voice note. Its file's last line is the text, for a stand-in that transcribes."""
        number = len(self._updates) + 1
        self._voices[f"{number}.ogg"] = b"OggS" + bytes(2000) + f"\n{text}".encode()
        voice = {"file_id": f"{number}.ogg", "file_unique_id": str(number), "duration": 2}
        message = _message(number, sender, None) | {"voice": voice | {"mime_type": "audio/ogg"}}
        del message["text"]
        person = {"id": sender, "is_bot": False, "first_name": f"user{sender}"}
        self._updates.append({"update_id": number, "message": message | {"from": person}})

    def file(self, path):
        return self._voices.get(path.rpartition("/")[2])

    def answer(self, path, request):
        method = path.rpartition("/")[2]
        result = _FIXED_RESULTS.get(method, True)
        if method == "getUpdates":
            time.sleep(_POLL_SECONDS)  # a long poll, or the bot would spin
            result = [each for each in self._updates if each["update_id"] >= request.get("offset", 0)]
        elif method == "getFile":
            result = {"file_id": request["file_id"], "file_path": f"voice/{request['file_id']}"}
        elif method == "sendMessage":
            result = _message(1001 + len(self._replies), int(request["chat_id"]), request["text"])
            rows = request.get("reply_markup", {}).get("inline_keyboard", [])
            self._buttons += [(result, button) for row in rows for button in row]
            self._replies.append(request["text"])
        return "application/json", json.dumps({"ok": True, "result": result})


def _message(id, chat, text):
    message = {
        "message_id": id,
        "date": int(time.time()),
        "chat": {"id": chat, "type": "private"},
        "text": text,
    }
    if text and text.startswith("/"):  # Telegram marks a command, and a bot may treat it differently then
        message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
    return message

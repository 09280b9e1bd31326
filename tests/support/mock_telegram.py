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

    def converse(self, sender, text):
        """The bot's reply to a direct message."""
        number, heard = len(self._updates) + 1, len(self._replies)
        person = {"id": sender, "is_bot": False, "first_name": f"user{sender}"}
        self._updates.append(
            {"update_id": number, "message": _message(number, sender, text) | {"from": person}}
        )
        return wait_for(lambda: self._replies[heard:], 180)[0]

    def answer(self, path, request):
        method = path.rpartition("/")[2]
        result = _FIXED_RESULTS.get(method, True)
        if method == "getUpdates":
            time.sleep(_POLL_SECONDS)  # a long poll, or the bot would spin
            result = [each for each in self._updates if each["update_id"] >= request.get("offset", 0)]
        elif method == "sendMessage":
            self._replies.append(request["text"])
            result = _message(1000 + len(self._replies), int(request["chat_id"]), request["text"])
        return "application/json", json.dumps({"ok": True, "result": result})


def _message(id, chat, text):
    return {"message_id": id, "date": int(time.time()), "chat": {"id": chat, "type": "private"}, "text": text}

"""An IRC server for one bot, in whose room the test speaks as anyone."""

import contextlib
import itertools

_SECONDS = 180


class MockIrc:
    """Serves on the given socket, such as `Sandbox.socket()`. Use it in a `with`."""

    BOT, ROOM = "bot", "#room"

    def __init__(self, listener):
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        listener.settimeout(_SECONDS)
        self.port = listener.getsockname()[1]
        self._listener, self._stream = listener, None

    def welcome(self):
        with self._listener.accept()[0] as connection:
            connection.settimeout(_SECONDS)
            self._stream = connection.makefile("rw", encoding="utf-8", newline="\r\n")
        self.hear("USER")
        self._send(f":server 001 {self.BOT} :Welcome")
        self.hear("JOIN")

    def hear_visitor(self):
        """All that a second client sends, such as `hermes send`."""
        with self._listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
            connection.settimeout(_SECONDS)
            connection.sendall(b":server 001 visitor :Welcome\r\n")
            with connection.makefile(encoding="utf-8") as lines:
                return "".join(itertools.takewhile(lambda line: not line.startswith("QUIT"), lines))
        return ""  # it had given up

    def whisper(self, sender, text):
        self._send(f":{sender}!user@host PRIVMSG {self.BOT} :{text}")

    def say(self, sender, text):
        self._send(f":{sender}!user@host PRIVMSG {self.ROOM} :{self.BOT}: {text}")

    def hear(self, words):
        """All that the bot sends, up to the line with these words."""
        heard = ""
        while words not in heard:
            heard += next(self._stream)
        return heard

    def _send(self, line):
        print(line, file=self._stream, flush=True)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._listener.close()
        if self._stream:
            self._stream.close()

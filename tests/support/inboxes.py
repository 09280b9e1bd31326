"""Real places for alerts to arrive: HTTP and SMTP servers on loopback, and a stand-in desktop notifier."""

import asyncio
import contextlib
import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.smtp import SMTP


class Webhook:
    """Keeps the JSON that it accepts. Set `status` to refuse, or clear `answering` to hang."""

    def __init__(self):
        self.messages, self.requests, self.status = [], 0, 200
        self.answering = threading.Event()
        self.answering.set()
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = inbox.status
                inbox.requests += 1
                inbox.answering.wait()
                if status == 200:
                    inbox.messages.append(message)
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"json://user:hunter2@127.0.0.1:{self._server.server_port}/?rto=120"

    @property
    def bodies(self):
        return [message["message"] for message in self.messages]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()


class Mailbox:
    def __init__(self):
        self.messages = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._server = self._loop.run_until_complete(
            self._loop.create_server(lambda: SMTP(self, hostname="test", loop=self._loop), "127.0.0.1", 0)
        )
        port = self._server.sockets[0].getsockname()[1]
        self.url = f"mailto://127.0.0.1:{port}?from=warden@example.org&to=me@example.org"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._server.close()
        self._loop.close()


def desktop(folder):
    """Put stand-in notifiers in `folder`. Returns a function that gives the last pop-up's arguments."""
    record = folder / "pop-up"
    for name in ("notify-send", "osascript"):
        (folder / name).write_text(
            '#!/bin/sh\ncd "${0%/*}"\nprintf "%s\\0" "$@" > pop-up.new\nmv pop-up.new pop-up\n'
        )
        (folder / name).chmod(0o755)
    return lambda: record.read_text().split("\0")[:-1] if record.exists() else []

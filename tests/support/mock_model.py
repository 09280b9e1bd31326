"""A scripted stand-in for a model's API. A subclass for each wire format says how a step is spelled."""

import itertools
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    """A step that calls a tool. Any other step is a string: the words that end the turn."""

    tool: str
    input: dict


class MockModel:
    """Serves on the given socket, such as `Sandbox.socket()`. Use it in a `with`."""

    def __init__(self, listener):
        self.requests = []
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket = listener
        self._server.model = self

    def answer(self, path, request):
        """The content type and the body of the reply to a POST, or None for 404."""
        raise NotImplementedError

    def file(self, path):
        """The bytes for a GET, or None for 404."""

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class ScriptedModel(MockModel):
    """Holds several conversations, each known by its prompt."""

    def __init__(self, listener):
        super().__init__(listener)
        self.results = {}  # What the model was told of each of its calls, by id, in order.
        self._scripts = {}
        self._numbers = itertools.count(1)

    def script(self, prompt, steps):
        """The steps that follow a user message with `prompt` in it. A generator is run step by step."""
        self._scripts[prompt] = iter(steps)

    def forget(self, *prompts):
        """A gateway may repeat earlier messages after the newest."""
        self._scripts = {prompt: steps for prompt, steps in self._scripts.items() if prompt not in prompts}

    def next_step(self, request, said):
        """From the script of the first of these messages that has one, with a number for the reply."""
        found = (steps for text in said for prompt, steps in self._scripts.items() if prompt in text)
        # A request that offers no tools is a side job, such as naming the session.
        step = next(next(found, iter(())), "Done.") if request.get("tools") else "Done."
        return step, next(self._numbers)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.model.requests.append(request)
        reply = self.server.model.answer(self.path.partition("?")[0], request)
        if reply is None:
            self.send_error(404)
            return
        content_type, body = reply
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        if (body := self.server.model.file(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_HEAD(self):
        self.send_error(404)

    def log_message(self, *arguments):
        pass

"""A supervisor that judges each call, and then fails to say what it decided."""

import contextlib

from warden.base.paths import Paths
from warden.hook.answer import answer
from warden.state.situation import Situation
from warden.supervisor.server import Server


def losing_its_answers():
    paths = Paths.from_environment()

    def respond(header, payload):
        _, harness, moment, *invocation = header.split()
        answer(Situation.load(paths), harness, moment, payload, *invocation)
        raise TimeoutError

    paths.socket.parent.mkdir(exist_ok=True)
    return contextlib.closing(Server(paths.socket, respond))

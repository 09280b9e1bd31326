"""A conversation held in this process, through a harness's real dialect and the real gates."""

import itertools
import json

from tests.support import cli
from tests.support.stand_ins import LEDGER
from warden import harnesses
from warden.base.paths import Paths
from warden.gate.contract import store
from warden.harnesses.base_replay import answer_in
from warden.hook.answer import answer
from warden.model.verdict import Decision
from warden.selftest.conversations import Line
from warden.state.situation import CurrentSituation

_NUMBERS = itertools.count()


class Conversation:
    def __init__(self, harness="claude", name="one", **fields):
        """`fields` are added to every payload."""
        self.paths, self.harness, self.name, self.fields = Paths.from_environment(), harness, name, fields
        self.key = f"{harness}-{name}"
        self._situation = CurrentSituation(self.paths)
        if not self.paths.ledger_file.exists():
            cli.write_settings(LEDGER, self.paths.ledger_file)

    @property
    def contract(self):
        return store.contract_of(self.paths.state_dir / "coord", self.key)

    def step(self, invocation="", id="", **line):
        """As a step of the selftest's corpus. Returns what the harness hears of the first hook call."""
        replay = harnesses.dialect(self.harness)
        steps = Line(**line).steps(self.name, str(self.paths.home), id or str(next(_NUMBERS)))
        return next(iter([self.send(each.moment, replay.payload(each), invocation) for each in steps]))

    def send(self, moment, payload, invocation=""):
        data = json.dumps(payload | self.fields).encode()
        reply = answer(self._situation(), self.harness, moment, data, invocation)
        heard = harnesses.dialect(self.harness).heard(moment, answer_in(reply))
        assert "warden is broken" not in heard.reason
        return heard

    def say(self, prompt, **more):
        return self.step(prompt=prompt, **more)

    def ran(self, command, output="", **more):
        """A command that has run, with no hook before it."""
        return self.step(shell=command, output=output, unseen=True, **more)

    def denies(self, command=None, **line):
        return self.step(shell=command, **line).decision is Decision.DENY

    def blocks_stop(self, reply="Done.", **more):
        return self.step(stop=reply, **more).decision is Decision.DENY

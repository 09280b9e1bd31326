"""warden's commands without the command line, for tests of one harness's wiring."""

import json
import os
import subprocess

from standing_orders import inspect
from warden import harnesses, orders
from warden.base.paths import Paths
from warden.harnesses.installed import wirings
from warden.health.heal import _reconcile_patiently
from warden.hook.answer import answer
from warden.model.event import Moment
from warden.setup import install as setup
from warden.setup.restore import restore_file
from warden.setup.uninstall import uninstall
from warden.state.situation import Situation


def only_reads_files(order):
    return not order.slow or order.id.endswith((".loadable", ".profiles")) or order.holds == "It can start."


class Installed:
    """One harness, wired in the test's home."""

    def __init__(self, harness, **variables):
        self.harness, self.paths = harness, Paths.from_environment()
        setup.wire(setup.plan_install(self.paths, os.environ | variables, [harness], with_service=False))

    @property
    def situation(self):
        return Situation.load(self.paths)

    @property
    def wiring(self):
        return wirings(self.situation.installation)[0]

    def failing(self, *folders):
        """What the steps that only read files have to say."""
        quick = filter(only_reads_files, orders.everything(self.situation, folders))
        return " ".join(str(outcome) for outcome in map(inspect, quick) if not outcome.ok)

    def heal(self):
        situation = self.situation
        for order in orders.standing(situation):
            if not order.slow:
                _reconcile_patiently(order, situation)

    def restore(self):
        for wired in self.wiring.files():
            restore_file(self.situation, wired.file, write=True)
        self.heal()

    def uninstall(self):
        assert uninstall(self.situation.installation) == []

    def denial(self, tool, arguments):
        """Why the gates refuse this call, or None."""
        payload = {"session_id": "s", "cwd": os.environ["HOME"], "tool_name": tool, "tool_input": arguments}
        reply = answer(self.situation, self.harness, Moment.BEFORE_TOOL, json.dumps(payload).encode())
        return harnesses.dialect(self.harness).denial(json.loads(reply or b"{}"))

    def hook_runner(self):
        """Runs an event's command as it is wired now, on a harmless call, like a running agent."""
        payload = json.dumps(harnesses.dialect(self.harness).shell_call("true", "s", "/"))
        commands = self.wiring.files()[0].file.read().value["hooks"]
        return lambda event: subprocess.run(
            ["bash", "-c", commands[event][-1]["hooks"][0]["command"]],
            input=payload,
            capture_output=True,
            text=True,
        )

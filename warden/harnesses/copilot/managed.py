"""Copilot CLI's hooks for every account: a file in its policy folder."""

from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.copilot.descriptor import HARNESS
from warden.harnesses.copilot.wiring import HookFile
from warden.harnesses.flat_table import FlatEntries
from warden.harnesses.hook_table import Handler
from warden.harnesses.managed_wiring import DROP_IN, ManagedWiring
from warden.harnesses.own_entries import OwnEntriesRule, command_at, handler_at
from warden.model.event import Moment


class ManagedCopilot(ManagedWiring):
    harness, hooks_format = HARNESS, HookFile

    @classmethod
    def hooks_file(cls, paths: Paths) -> Path:
        return paths.system_root / "etc/github-copilot/policy.d" / DROP_IN

    def entries(self) -> OwnEntriesRule:
        return FlatEntries({event: self._handler(moment) for event, moment in HARNESS.moments.items()})

    def wired_command(self) -> list[str] | None:
        return super().wired_command() and command_at(HARNESS, Moment.BEFORE_TOOL, self.paths.launcher)

    def _handler(self, moment: Moment) -> Handler:
        """In exec form, since bash would obey the user's BASH_ENV."""
        program, *arguments = command_at(HARNESS, moment, self.paths.launcher)
        handler = {key: value for key, value in handler_at(HARNESS, moment).items() if key != "command"}
        return handler | {"exec": program, "args": arguments}


WIRING = ManagedCopilot

"""warden's entries in Codex's hooks.json. No edit to one is tolerated, as warden vouches for them."""

import functools
import shlex
from collections.abc import Callable
from pathlib import Path

from warden.harnesses.former_entries import former_command
from warden.harnesses.hook_protocol import EVENT_NAMES
from warden.harnesses.own_entries import OwnEntriesRule
from warden.launcher.script import wired_command
from warden.model.event import Moment

TIMEOUT_SECONDS = 30


def own_entries() -> OwnEntriesRule:
    return _rule(functools.partial(wired_command, "codex"))


def former_entries(launcher: Path) -> OwnEntriesRule:
    return _rule(functools.partial(former_command, launcher, "codex"))


def _rule(command: Callable[[Moment], list[str]]) -> OwnEntriesRule:
    return OwnEntriesRule(
        {
            event: {"type": "command", "command": shlex.join(command(moment)), "timeout": TIMEOUT_SECONDS}
            for moment, event in EVENT_NAMES.items()
        }
    )

"""The entries of release 0.1.0, which spell out one machine's launcher.

On that machine they stay until `warden install` replaces them. On any other they cannot work, so a heal
replaces them with the entries that work everywhere, and the two machines agree from then on.
"""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from standing_orders import Document, Finding, Rule
from warden.harnesses.hook_table import command_words, entries, runs_launcher
from warden.harnesses.own_entries import OwnEntriesRule, shell_entries
from warden.model.event import Moment
from warden.model.harness import Harness

if TYPE_CHECKING:
    from standing_orders import SettingsFile

_FAILING_CLOSED = (
    '[ -r "$0" ] && command . "$0"; [ -e "$0.fail-open" ] && exit 0; '
    "printf 'warden is broken: %s is missing or damaged. In a terminal, run: warden heal\\n' \"$0\" >&2; "
    "exit 2"
)
_FAILING_OPEN = '[ -r "$0" ] && (. "$0"); exit 0'


def former_command(launcher: Path, harness: str, moment: Moment) -> list[str]:
    script = _FAILING_CLOSED if moment is Moment.BEFORE_TOOL else _FAILING_OPEN
    return ["/bin/sh", "-c", script, str(launcher), harness, moment.value]


def former_shell_entries(harness: Harness, launcher: Path) -> OwnEntriesRule:
    return shell_entries(harness, lambda moment: shlex.join(former_command(launcher, harness.name, moment)))


class KeepsFormer:
    """A rule that leaves this machine's former entries in place, unless it is told not to."""

    keeps_former = True


def stop_keeping(rules: Iterable[Rule]) -> None:
    for rule in rules:
        if isinstance(rule, KeepsFormer):
            rule.keeps_former = False


class EitherForm(KeepsFormer):
    """The rule for warden's entries in a `hooks` table, in the form that the file has or last had."""

    def __init__(self, file: "SettingsFile", current: OwnEntriesRule, former: OwnEntriesRule) -> None:
        self._file, self._current, self._former = file, current, former
        self._former_words = [command_words(handler) for handler in former.handlers.values()]
        self._last_wired: tuple[bytes | None, list[bool]] = None, []  # as a rule, the last good version

    def check(self, document: Document) -> Iterator[Finding]:
        if found := self._are_former(document):
            self._last_wired = document.data, found
        return self._rule(found).check(document)

    def mend(self, document: Document) -> Document:
        return self._rule(self._are_former(document) or self._were_former()).mend(document)

    def unwire(self, document: Document) -> Document:
        return self._current.unwire(document)

    def command(self, event: str) -> list[str] | None:
        """What the harness runs on this event, if the entry is intact."""
        return self._current.command_in(self._file, event) or self._former.command_in(self._file, event)

    def seconds(self, harness: Harness) -> dict[Moment, float]:
        return self._current.seconds_in(self._file, harness)

    def _rule(self, are_former: list[bool]) -> OwnEntriesRule:
        return self._former if self.keeps_former and are_former and all(are_former) else self._current

    def _were_former(self) -> list[bool]:
        """In the last good version. A heal is in a hurry, so that is parsed only if no check has seen it."""
        data, found = self._last_wired
        if self._file.history.copy("good") == data:
            return found
        return self._are_former(good) if (good := self._file.last_good()) else []

    def _are_former(self, document: Document) -> list[bool]:
        handlers = (entry.handler for entry in entries(document.value))
        return [
            command_words(handler) in self._former_words for handler in handlers if runs_launcher(handler)
        ]

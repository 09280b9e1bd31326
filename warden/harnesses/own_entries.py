"""warden's entries in a `hooks` table: one handler for each event, matching every tool."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from standing_orders import Document, Finding, ParseError
from standing_orders.document import same
from warden.harnesses.base_dialect import filled
from warden.harnesses.hook_table import Entry, Handler, command_words, entries, remove_entries, runs_launcher
from warden.launcher.script import BROKEN, MANAGED_BROKEN, wired_command
from warden.model.event import LONG_MOMENTS, LONG_SECONDS, Moment
from warden.model.harness import Harness

if TYPE_CHECKING:
    from standing_orders import SettingsFile

_NO_ANSWER = "warden gave no answer. It may have run out of time, so try once more. If that fails too, "


class OwnEntriesRule:
    """The rule that each event has exactly one entry of ours. A subclass may tolerate some edits to it."""

    is_flat = False  # a handler stands right under its event, and in no group

    def __init__(self, handlers: Mapping[str, Handler]) -> None:
        self.handlers = handlers  # by event

    def is_ours(self, handler: Handler) -> bool:
        return runs_launcher(handler)

    def accepts_matcher(self, entry: Entry) -> bool:
        return "matcher" not in entry.group

    def corrected(self, entry: Entry) -> Handler:
        return self.handlers[entry.event]

    def is_intact(self, entry: Entry) -> bool:
        """Whether this is one of our entries just as it should be."""
        return (
            entry.event in self.handlers
            and entry.flat == self.is_flat
            and self.accepts_matcher(entry)
            and same(entry.handler, self.corrected(entry))
        )

    def check(self, document: Document) -> Iterator[Finding]:
        troubles: dict[str, list[str]] = {}
        for event, trouble in self.troubles(document).items():
            troubles.setdefault(trouble, []).append(event)
        for trouble, events in troubles.items():
            where = "every event" if len(events) == len(self.handlers) else ", ".join(events)
            yield Finding("unwired", f"warden's hook is {trouble} on {where}.")

    def troubles(self, document: Document) -> dict[str, str]:
        ours = self._by_event(document)
        found = {event: "out of place" for event in ours if event not in self.handlers}
        for event in self.handlers:
            here = ours.get(event, [])
            if len(here) != 1:
                found[event] = "doubled" if here else "missing"
            elif not self.is_intact(here[0]):
                found[event] = "altered"
        return found

    def mend(self, document: Document) -> Document:
        if document.get(["hooks"]) is None:  # the usual wipe, mended in one edit
            return document.set(["hooks"], {event: [self.item(event)] for event in self.handlers})
        for event, trouble in self.troubles(document).items():
            if trouble == "missing":
                document = document.append(["hooks", event], self.item(event))
            else:
                document = self._mend_event(document, event)
        return document

    def unwire(self, document: Document) -> Document:
        return remove_entries(document, lambda entry: self.is_ours(entry.handler))

    def command_in(self, file: "SettingsFile", event: str) -> list[str] | None:
        """What the harness runs on this event, if the entry is intact. Without `args`, a shell reads it."""
        try:
            if event in self.troubles(file.read()):
                return None
        except (ParseError, OSError):
            return None
        handler = self.handlers[event]
        return command_words(handler) if "args" in handler else ["/bin/sh", "-c", handler["command"]]

    def seconds_in(self, file: "SettingsFile", harness: Harness) -> dict[Moment, float]:
        """How long the harness waits for each of our entries in the file."""
        try:
            ours = self._by_event(file.read())
        except (ParseError, OSError):
            return {}
        timeouts = {
            at: ours[name][0].handler.get("timeout") for name, at in harness.moments.items() if name in ours
        }
        return {
            at: each / harness.timeout_units for at, each in timeouts.items() if isinstance(each, int | float)
        }

    def _mend_event(self, document: Document, event: str) -> Document:
        ours = self._by_event(document).get(event, [])
        # A matcher that other hooks share is not ours to change.
        usable = [
            each
            for each in ours
            if each.flat == self.is_flat
            and (each.flat or self.accepts_matcher(each) or len(each.group["hooks"]) == 1)
        ]
        kept = usable[0] if usable and event in self.handlers else None
        if kept:
            document = document.set(kept.path, self.corrected(kept))
            if not (kept.flat or self.accepts_matcher(kept)):
                document = document.remove([*kept.path[:3], "matcher"])
        surplus = {entry.path for entry in ours if entry is not kept}
        document = remove_entries(document, lambda entry: entry.path in surplus)
        if kept is None and event in self.handlers:
            document = document.append(["hooks", event], self.item(event))
        return document

    def item(self, event: str) -> dict[str, Any]:
        """What goes into the event's list."""
        return {"hooks": [self.handlers[event]]}

    def _by_event(self, document: Document) -> dict[str, list[Entry]]:
        ours: dict[str, list[Entry]] = {}
        for entry in entries(document.value):
            if self.is_ours(entry.handler):
                ours.setdefault(entry.event, []).append(entry)
        return ours


def handler_at(harness: Harness, moment: Moment) -> Handler:
    """warden's entry, but for the command. It does not depend on the guards, which differ by machine."""
    handler = {**harness.handler, **(harness.before_tool if moment is Moment.BEFORE_TOOL else {})}
    if moment in LONG_MOMENTS:
        handler["timeout"] += LONG_SECONDS * harness.timeout_units
    return handler


def command_at(harness: Harness, moment: Moment, managed: Path | None = None) -> list[str]:
    """The wired command. Where its exit status or its silence would be misread, it prints an answer."""
    *shell, script, name, who, when = wired_command(harness.name, moment, managed)
    if moment is Moment.BEFORE_TOOL and (harness.hides_errors or harness.needs_answer):
        reason = _NO_ANSWER + (MANAGED_BROKEN if managed else BROKEN)
        refusal = json.dumps(filled(harness.answers.deny, reason, harness.events[moment]))
        silence = '[ -n "$said" ] || said={}; ' * harness.needs_answer
        # A function, since the bash 3 of macOS cannot read a `case` inside `$( )`.
        script = (
            f'judge() {{ {script}; }}; said=$(judge "$@") || said={json.dumps(refusal)}; '
            f'{silence}printf %s "$said"'
        )
    return [*shell, script, name, who, when]


def shell_entries(
    harness: Harness, former: Callable[[Moment], str] | None = None, managed: Path | None = None
) -> OwnEntriesRule:
    """For a harness that gives a handler's command to a shell. With `former`, as 0.1.0 wrote them."""

    def handler(moment: Moment) -> Handler:
        if former:
            return {**harness.handler, "command": former(moment)}
        return {**handler_at(harness, moment), "command": shlex.join(command_at(harness, moment, managed))}

    return OwnEntriesRule({name: handler(at) for name, at in harness.moments.items()})

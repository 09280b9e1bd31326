"""A `hooks` table whose handlers stand right under their event, in a file that says `"version": 1`."""

from collections.abc import Iterator
from typing import Any

from standing_orders import Document, Finding
from warden.harnesses.hook_table import Handler
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.own_entries import OwnEntriesRule, shell_entries

_VERSION = "version", 1


class FlatTable(HookTableFormat):
    def theirs(self, document: Document) -> dict[str, Any]:
        return {key: value for key, value in super().theirs(document).items() if (key, value) != _VERSION}


class FlatEntries(OwnEntriesRule):
    is_flat = True

    def check(self, document: Document) -> Iterator[Finding]:
        yield from super().check(document)
        if document.get(["hooks"]) and document.get(["version"]) != 1:
            yield Finding("version", 'Without "version": 1 the file is not loaded.')

    def mend(self, document: Document) -> Document:
        return super().mend(document if document.get(["version"]) == 1 else document.set(["version"], 1))

    def item(self, event: str) -> Handler:
        return self.handlers[event]


class FlatTableWiring(HookTableWiring):
    hooks_format = FlatTable

    def entry_rules(self) -> tuple[OwnEntriesRule, OwnEntriesRule]:
        """Release 0.1.0 wrote no such table, so there is no older form of the entries."""
        rule = FlatEntries(shell_entries(self.harness).handlers)
        return rule, rule

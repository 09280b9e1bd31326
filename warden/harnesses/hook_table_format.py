"""How to compare and name what was lost from a settings file with a `hooks` table."""

from collections.abc import Callable, Iterator
from typing import Any

from standing_orders import Document, JsonDocument, ParseError, SettingsFormat
from standing_orders.document import JsonPath, same, show_path
from standing_orders.losses import missing
from warden.harnesses.adopted_hooks import identity
from warden.harnesses.hook_table import Entry, Handler, entries, is_flat, label


class HookTableFormat(SettingsFormat):
    syntax: type[Document] = JsonDocument
    refuses_bom = ""  # the name of the harness, if it drops a file that has a byte order mark

    def __init__(self, is_ours: Callable[[Handler], bool]) -> None:
        self._is_ours = is_ours

    def parse(self, data: bytes) -> Document:
        if self.refuses_bom and data.startswith(b"\xef\xbb\xbf"):
            raise ParseError(f"line 1, column 1: {self.refuses_bom} allows no byte order mark here")
        return self.syntax.parse(data)

    def theirs(self, document: Document) -> dict[str, Any]:
        table = document.value.get("hooks")
        if not isinstance(table, dict):
            return document.value
        foreign = {
            event: _keeping(groups, lambda _, handler: not self._is_ours(handler))
            if isinstance(groups, list)
            else groups
            for event, groups in table.items()
        }
        hooks = {event: groups for event, groups in foreign.items() if groups != []}
        settings = {**document.value, "hooks": hooks}
        return settings if hooks else {key: value for key, value in settings.items() if key != "hooks"}

    def equivalent(self, earlier: dict[str, Any], later: dict[str, Any]) -> bool:
        """Hooks may be grouped and ordered in any way: a heal gives each adopted one a group of its own."""
        old = list(entries(earlier))
        return (
            same(earlier | {"hooks": None}, later | {"hooks": None})
            and not (missing(earlier, later, self) or missing(later, earlier, self))
            and all(any(_stands_for(each, entry) for each in old) for entry in entries(later))
        )

    def missing_items(self, path: JsonPath, old: list[Any], new: list[Any]) -> list[Any]:
        if len(path) != 2 or path[0] != "hooks":
            return super().missing_items(path, old, new)
        present = {_key(each.group, each.handler) for each in entries({"hooks": {"": new}})}
        return super().missing_items(path, _keeping(old, lambda g, h: _key(g, h) not in present), new)

    def names(self, path: JsonPath, lost: Any) -> Iterator[str]:
        table = lost if len(path) == 1 else {path[1]: lost}
        hooks = list(entries({"hooks": table})) if path[0] == "hooks" else []
        if not hooks:
            yield show_path(path)
        for each in hooks:
            yield f"the {each.event} hook {label(each.handler)}"


def _stands_for(earlier: Entry, later: Entry) -> bool:
    options = {key: value for key, value in later.group.items() if key != "hooks"}
    return (
        earlier.event == later.event
        and _key(earlier.group, earlier.handler) == _key(later.group, later.handler)
        and same(earlier.handler, later.handler)
        and same(earlier.group | options, earlier.group)
    )


def _key(group: dict[str, Any], handler: Handler) -> str:
    return f"{identity('', group.get('matcher'), handler)} {handler.get('args')}"


def _keeping(groups: list[Any], wanted: Callable[[dict[str, Any], Handler], bool]) -> list[Any]:
    """The groups with only the wanted handlers. Groups that this leaves empty are dropped."""
    kept = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if is_flat(group):
            kept += [group] * wanted(group, group)
        elif not (isinstance(handlers, list) and handlers):
            kept.append(group)
        elif left := [each for each in handlers if not isinstance(each, dict) or wanted(group, each)]:
            kept.append({**group, "hooks": left})
    return kept

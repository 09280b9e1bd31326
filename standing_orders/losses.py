"""What an overwrite took from a settings file, kept as a partial document of the same shape."""

from collections.abc import Iterator
from typing import Any

from standing_orders.document import Document, JsonPath, same
from standing_orders.settings_format import SettingsFormat

Settings = dict[str, Any]


def missing(old: Settings, new: Settings, format: SettingsFormat, path: JsonPath = ()) -> Settings:
    """What `old` has and `new` lacks. A value that was changed is the writer's choice, not a loss."""
    lost: Settings = {}
    for key, was in old.items():
        now, here = new.get(key), (*path, key)
        part: Any = None
        if key not in new:
            lost[key] = was
        elif isinstance(was, dict) and isinstance(now, dict) and format.indivisible(here):
            # Only if all that is there was part of it, as after an order has put one member back.
            part = was if len(now) < len(was) and same(was | now, was) else None
        elif isinstance(was, dict) and isinstance(now, dict):
            part = missing(was, now, format, here)
        elif isinstance(was, list) and isinstance(now, list):
            part = format.missing_items(here, was, now)
        if part:
            lost[key] = part
    return lost


def give_back(document: Document, lost: Settings, format: SettingsFormat) -> Document:
    """Add what is still missing, and change nothing that is there."""
    for path, value in _pieces(missing(lost, document.value, format), document.value):
        if isinstance(document.get(path), list):
            for item in value:
                document = document.append(path, item)
        else:
            document = document.set(path, value)
    return document


def names(lost: Settings, present: Settings, format: SettingsFormat) -> list[str]:
    pieces = _pieces(missing(lost, present, format), present)
    return list(dict.fromkeys(name for path, value in pieces for name in format.names(path, value)))


def holds_nothing(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(holds_nothing, value.values()))
    return bool(value == [])


def _pieces(lost: Settings, present: Settings, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any]]:
    for key, value in lost.items():
        if isinstance(present.get(key), dict):
            yield from _pieces(value, present[key], (*path, key))
        elif key not in present or isinstance(value, list):
            yield (*path, key), value

"""Words for describing JSON values. A complaint names a value's path, and never the value."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from standing_orders.document import show_path
from warden.harnesses.versions import UnknownWord

JsonPath = tuple[str | int, ...]
Shape = Callable[[Any, JsonPath], Iterator[str]]


def value(description: str, accepts: Callable[[Any], object]) -> Shape:
    def check(found: Any, path: JsonPath) -> Iterator[str]:
        if not accepts(found):
            yield f"{show_path(path)} must be {description}"

    return check


def number(description: str, accepts: Callable[[float], bool]) -> Shape:
    return value(description, lambda found: type(found) in (int, float) and accepts(found))


def one_of(*words: str) -> Shape:
    shape = value(" or ".join(map(json.dumps, words)), lambda found: found in words)
    return lambda found, path: map(UnknownWord if isinstance(found, str) else str, shape(found, path))


def either(description: str, *shapes: Shape) -> Shape:
    def check(found: Any, path: JsonPath) -> Iterator[str]:
        tries = [list(shape(found, path)) for shape in shapes]
        if all(tries):
            is_a_word = any(all(isinstance(each, UnknownWord) for each in reasons) for reasons in tries)
            yield (UnknownWord if is_a_word else str)(f"{show_path(path)} must be {description}")

    return check


def or_null(shape: Shape) -> Shape:
    return lambda found, path: iter(()) if found is None else shape(found, path)


def list_of(item: Shape) -> Shape:
    def check(found: Any, path: JsonPath) -> Iterator[str]:
        yield from LIST(found, path)
        if isinstance(found, list):
            for index, element in enumerate(found):
                yield from item(element, (*path, index))

    return check


def map_of(item: Shape) -> Shape:
    def check(found: Any, path: JsonPath) -> Iterator[str]:
        yield from OBJECT(found, path)
        if isinstance(found, dict):
            for key, element in found.items():
                yield from item(element, (*path, key))

    return check


def record(fields: Mapping[str, Shape], required: str = "") -> Shape:
    """An object whose other keys are free. Keys that share a shape are written as one, with spaces."""
    shapes = {key: shape for keys, shape in fields.items() for key in keys.split()}

    def check(found: Any, path: JsonPath) -> Iterator[str]:
        yield from OBJECT(found, path)
        if isinstance(found, dict):
            yield from (
                f"{show_path((*path, key))} is missing" for key in required.split() if key not in found
            )
            for key, element in found.items():
                if key in shapes:
                    yield from shapes[key](element, (*path, key))

    return check


BOOLEAN = value("true or false", lambda found: isinstance(found, bool))
NUMBER = number("a number", lambda found: True)
STRING = value("a string", lambda found: isinstance(found, str))
LIST = value("a list", lambda found: isinstance(found, list))
OBJECT = value("an object", lambda found: isinstance(found, dict))
STRINGS = list_of(STRING)

"""Validating a TOML file that a user wrote, with errors that name the key and the fix."""

import difflib
import re
import tomllib
import typing
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from standing_orders.document import show_path
from warden.base.errors import UsageError


class Table(BaseModel):
    """A TOML table in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", strict=True)


_T = typing.TypeVar("_T", bound=Table)


def parse_toml(data: bytes, file: Path, table: type[_T]) -> _T:
    """No error quotes a value, as some are passwords."""
    try:
        return table.model_validate(tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8. Save it again in that encoding.") from None
    except ValidationError as error:
        problems = dict.fromkeys(_explain(problem, table) for problem in error.errors()[:10])
        raise UsageError(f"{file} is invalid: {' '.join(problems)}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{file} is not valid TOML: {error}.{_stray(error, data)} Correct it there."
        ) from None


def _stray(error: Exception, data: bytes) -> str:
    """A no-break space or a curly quote, as pasting leaves them, looks like what TOML wants."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    line = data.decode("utf-8-sig").split("\n")[int(place[1]) - 1] if place else ""
    found = line[int(place[2]) - 1 :][:1] if place else ""
    if found.isascii() or found.isalnum():
        return ""
    return f" There stands a {unicodedata.name(found, 'special character').lower()} (U+{ord(found):04X})."


def _explain(problem: Mapping[str, Any], table: type[Table]) -> str:
    location = problem["loc"]
    key = show_path(location)
    if problem["type"] == "extra_forbidden":
        known = _keys_at(table, location[:-1])
        close = difflib.get_close_matches(str(location[-1]), known, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"Remove it, or use one of: {', '.join(known)}."
        return f"{key} is not a known key. {fix}"
    if problem["type"] == "missing":
        return f"{key} is missing. Add it."
    if problem["type"] in ("model_type", "dict_type"):
        return f"{key} should be a table. Write it as [{key}{'.NAME' * (problem['type'] == 'dict_type')}]."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{key}: {message}." if key else f"{message}."


def _keys_at(table: Any, location: tuple[str | int, ...]) -> list[str]:
    for step in location:
        is_table = isinstance(table, type) and issubclass(table, Table)
        table = table.model_fields[str(step)].annotation if is_table else typing.get_args(table)[-1]
    return list(table.model_fields)

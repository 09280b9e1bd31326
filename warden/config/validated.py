"""A file that the user edits, validated once for each content. The last valid result is kept as JSON."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from rollback import durable
from rollback.links import read_link
from standing_orders.files import read_bytes
from standing_orders.time_limit import through_links
from warden import __version__
from warden.base.errors import UsageError, WardenError
from warden.base.records import read_record, spare_of, write_with_spare

_T = TypeVar("_T")

# Two builds can have one version number and differ in their rules.
_BUILD = f"{__version__} {os.stat(__file__).st_mtime_ns}"
_LAST_VALID = "Until then, the last valid version stays in force."
_ONLY_DEFAULTS = "Until then, only the defaults are in force: none of the settings in it holds."


def load_validated(
    file: Path,
    record_file: Path,
    validate: Callable[[bytes], _T],
    fields_of: Callable[[_T], dict[str, Any]],
    revive: Callable[..., _T],
    *,
    store: bool,
    defaults: bytes = b"",
) -> tuple[_T, str]:
    """The last valid result, and what is wrong with the file as it is now, with what holds meanwhile.

    `validate` raises UsageError, and must accept no bytes at all. `revive` takes what `fields_of` gave.
    `defaults` is any other data that the result depends on. With `store`, the result is kept for others.
    """
    kept, record = _kept(record_file, revive)
    try:
        data, problem = through_links(_read, file)
    except OSError as error:
        data, problem = b"", f"{file} cannot be read: {error.strerror}."
    has_own = _has_own(record)
    if record.get("own") and not (problem or data.strip()):
        return validate(b""), ""  # the record stays as it is, for `was_removed` to go by
    source = f"{_BUILD} {problem or hashlib.sha256(defaults + data).hexdigest()}"
    if kept and source == record["source"]:
        valid, problem = kept, record["problem"]
    else:
        valid = kept or validate(b"")
        try:
            if not problem:
                valid = validate(data)
                has_own = bool(data) and fields_of(valid) != fields_of(validate(b""))
        except UsageError as error:
            problem = str(error)
        if store:
            fields = {"source": source, "problem": problem, "valid": fields_of(valid), "own": has_own}
            with contextlib.suppress(OSError):  # on a full disk the result still holds in this process
                write_with_spare(record_file, fields)
    return valid, problem and f"{problem} {_LAST_VALID if has_own else _ONLY_DEFAULTS}"


def was_removed(file: Path, record_file: Path) -> bool:
    """Whether the file is missing or empty, though it held settings when it was last valid."""
    with contextlib.suppress(OSError):
        data, problem = through_links(_read, file)
        if not (data.strip() or problem):
            return bool(_kept(record_file, dict)[1].get("own"))
    return False


def accept_removal(file: Path, record_file: Path) -> None:
    if was_removed(file, record_file):
        durable.remove(spare_of(record_file))
        durable.remove(record_file)


def _kept(record_file: Path, revive: Callable[..., _T]) -> tuple[_T | None, dict[str, Any]]:
    """The last valid result, and its record."""
    for each in (record_file, spare_of(record_file)):
        with contextlib.suppress(WardenError, OSError, KeyError, TypeError, AttributeError):
            if (record := read_record(each)) and {"source", "problem"} <= record.keys():
                return revive(**record["valid"]), record
    return None, {}


def _has_own(record: dict[str, Any]) -> bool:
    """Whether the last valid result has more than the defaults. A record from 0.1.0 does not say."""
    return bool(record.get("own", record.get("valid")))


def _read(file: Path) -> tuple[bytes, str]:
    data = read_bytes(file)
    return (b"", _dangling_link(file)) if data is None else (data, "")


def _dangling_link(file: Path) -> str:
    """Why a file that seems to be missing is not simply absent. A folder on the way may be the link."""
    nearest = next(each for each in (file, *file.parents) if os.path.lexists(each))
    if os.path.exists(nearest):
        return ""
    return f"{nearest} is a link to {read_link(nearest)}, which does not exist. Mend the link, or remove it."

"""What wiring and unwiring do to one file's bytes."""

import contextlib
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rollback.durable import WriteError
from standing_orders import Document, NotYet, ParseError, ShapeError
from standing_orders.document import JsonPath
from standing_orders.files import read_bytes
from standing_orders.rules import mended
from standing_orders.settings_file import LeftAlone
from warden.base.errors import WardenError
from warden.harnesses.base_wiring import WiredFile

_ORIGINAL = "before-install"


@dataclass(frozen=True)
class FileEdit:
    path: Path
    before: bytes | None
    after: bytes | None

    def diff(self) -> str:
        old, new = (_lines(data) for data in (self.before, self.after))
        names = [str(self.path) if data is not None else "/dev/null" for data in (self.before, self.after)]
        lines = difflib.unified_diff(old, new, names[0], names[1])
        return "".join(
            each if each.endswith("\n") else f"{each}\n\\ No newline at end of file\n" for each in lines
        )


def wired(target: WiredFile, data: bytes | None) -> bytes | None:
    """A file that the rules ask nothing of stays as it is, or missing."""
    document = parse(target, data)
    after = mended(document, target.rules).data
    return data if after == document.data else after


def unwired(target: WiredFile, data: bytes | None) -> bytes | None:
    """The original bytes if nobody has edited the file since, and otherwise just without our entries."""
    original = target.file.history.copy(_ORIGINAL)
    installed = target.file.history.notes().get("installed", False)
    with contextlib.suppress(ParseError, ShapeError):
        if installed and data == wired(target, original):
            # What belongs in this file may depend on another, which has changed since.
            settled = target.unwire(parse(target, original)).data
            return original if settled == parse(target, original).data else settled
    document = parse(target, data)
    without = target.unwire(document)
    if without.data == document.data:
        return data
    before = parse(target, original)
    while emptied := [p for p in _empty(without.value) if document.get(p) and before.get(p) is None]:
        was_null = before.get(emptied[-1], default=False) is None
        without = without.set(emptied[-1], None) if was_null else without.remove(emptied[-1])
    created = installed and original is None
    return None if created and without.data == before.data else without.data


def keep_original(target: WiredFile, data: bytes | None) -> None:
    """Keep the bytes that uninstall gives back, unless they have warden's entries in them already."""
    document = parse(target, data)
    if target.unwire(document).data == document.data:
        target.file.history.save_copy(_ORIGINAL, data)
        target.file.history.note(installed=True)


def forget_original(target: WiredFile) -> None:
    target.file.history.note(installed=False)
    target.file.forget_place()


@contextlib.contextmanager
def explained(target: WiredFile, command: str) -> Iterator[bytes | None]:
    """Gives the file's bytes, and turns trouble with them into an error for the user."""
    path, rest = target.file.path, f"It was left as it is. Mend it, then run `warden {command}` again."
    try:
        yield read_bytes(path)
    except ParseError as error:
        if work := target.file.work_in_progress():
            raise WardenError(f"{LeftAlone(work)} Then run `warden {command}` again.") from error
        raise WardenError(f"{path} does not parse: {error}. {rest}") from error
    except ShapeError as error:
        raise WardenError(f"In {path}, {error}. {rest}") from error
    except LeftAlone as error:
        raise WardenError(f"{error} Then run `warden {command}` again.") from error
    except NotYet as error:
        raise WardenError(f"Another program is writing {path}. Run `warden {command}` again.") from error
    except WriteError:
        raise
    except OSError as error:
        raise WardenError(f"{error.filename or path} cannot be read: {error.strerror}. {rest}") from error


def parse(target: WiredFile, data: bytes | None) -> Document:
    return target.file.format.parse(data) if data and data.strip() else target.file.format.blank()


def _empty(value: Any, path: JsonPath = ()) -> Iterator[JsonPath]:
    if path and value in ({}, []):
        yield path
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from _empty(member, (*path, key))


def _lines(data: bytes | None) -> list[str]:
    return [line.decode(errors="replace") for line in (data or b"").splitlines(keepends=True)]

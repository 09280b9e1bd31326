"""How OpenClaw's config files are parsed, locked and compared."""

import contextlib
import datetime
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from standing_orders import Document, NotYet, SettingsFormat
from standing_orders.document import JsonPath
from standing_orders.json5_document import Json5Document
from warden.harnesses.openclaw.entries import OwnEntries

_LOCK_WAIT_SECONDS = 0.2
_LOCK_STALE_SECONDS = 30.0  # as OpenClaw has it


class OpenClawSettings(SettingsFormat):
    def __init__(self, rule: OwnEntries) -> None:
        self._rule = rule

    def parse(self, data: bytes) -> Document:
        return Json5Document.parse(data)

    def theirs(self, document: Document) -> dict[str, Any]:
        settings = _without_emptied(self._rule.unwire(document).value, document.value)
        settings.pop("meta", None)  # OpenClaw stamps it on each of its writes
        return settings

    def indivisible(self, path: JsonPath) -> bool:
        # One provider's address with another's key would send that key to a stranger.
        return len(path) == 3 and tuple(path[:2]) in (("models", "providers"), ("mcp", "servers"))

    @contextlib.contextmanager
    def lock(self, path: Path) -> Iterator[None]:
        """OpenClaw's own lock, which covers included files too. Raises NotYet while it is in use."""
        file = self._rule.root.with_name(f"{self._rule.root.name}.lock")
        held = _take(file)
        try:
            yield
        finally:
            if held:
                file.unlink(missing_ok=True)


def _take(file: Path) -> bool:
    """False if there is no lock to be had. One that was left behind is OpenClaw's to clear."""
    holder = {"pid": os.getpid(), "createdAt": datetime.datetime.now(datetime.UTC).isoformat()}
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            opened = file.open("x")
        except FileExistsError:
            if _is_abandoned(file):
                return False
            time.sleep(0.005)
        except OSError:
            return False
        else:
            with contextlib.suppress(OSError), opened:  # on a full disk it is held without a name
                json.dump(holder, opened)
            return True
    raise NotYet(0.1)


def _is_abandoned(file: Path) -> bool:
    patience = _LOCK_STALE_SECONDS
    try:
        with contextlib.suppress(OSError):  # just released, or another user's
            if not psutil.pid_exists(json.loads(file.read_bytes())["pid"]):
                return True
    except (ValueError, LookupError, TypeError, OverflowError):
        # A holder names itself just after it makes the file, unless it is killed between the two.
        patience = _LOCK_WAIT_SECONDS
    try:
        # The age comes last, so a lock that changed hands meanwhile is a young one.
        return abs(time.time() - file.lstat().st_mtime) > patience
    except OSError:
        return False


def _without_emptied(left: dict[str, Any], whole: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in left.items():
        rest = _without_emptied(value, whole[key]) if isinstance(value, dict) else value
        if rest not in ({}, []) or not whole[key]:
            kept[key] = rest
    return kept

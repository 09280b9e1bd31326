"""Lays what real calls have shown beside what reading finds."""

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from standing_orders.files import last_change
from warden.base.records import short_hash
from warden.harnesses import TITLES
from warden.inventory.model import Checked, Fault, Hook
from warden.state.evidence import Failure

KIND = "failed-in-call"

_WHAT = {
    "no-start": "could not start, or did not find a program",
    "timed-out": "timed out",
    "bad-answer": "gave an answer that was rejected",
}


def with_failures(checked: Checked, failures: Sequence[Failure]) -> Checked:
    """A failure counts until the hook's script, or a program that it calls, changes."""
    hook = checked.hook
    for failure in (each for each in failures if is_of(each, hook)):
        # Another entry has another command, or else another time-out.
        settings = () if failure.how == "timed-out" else (hook.file, *hook.loaded_by)
        if not changed_since(failure, (each for each in checked.depends_on if each not in settings)):
            # Only a guard's failure lets something through. A formatter may fail on one file.
            fault = Fault(KIND, describe(failure, "it"), advice(failure), checked.is_guard)
            return dataclasses.replace(checked, faults=(*checked.faults, fault), proven=False)
    return checked


def is_of(failure: Failure, hook: Hook) -> bool:
    if (failure.harness, failure.event) != (hook.harness, hook.event):
        return False
    # The record names a hook as the user is shown it.
    names = (hook.command, *(hook.handler.get(key) for key in ("statusMessage", "url", "prompt")))
    is_named = any(isinstance(name, str) and short_hash(name) == failure.command for name in names)
    return is_named and (hook.project is None or Path(failure.folder).is_relative_to(hook.project))


def changed_since(failure: Failure, files: Iterable[Path]) -> bool:
    """Only files count: a folder changes whenever something is put into it."""
    for file in files:
        with contextlib.suppress(OSError):
            if file.is_file() and last_change(file) > failure.time:
                return True
    return False


def describe(failure: Failure, subject: str) -> str:
    what = _WHAT.get(failure.how, f"exited with status {failure.status}")
    return (
        f"In a real call in {failure.folder} on {when(failure.time)}, {subject} {what}, "
        f"and {TITLES[failure.harness]} went on without it."
    )


def advice(failure: Failure) -> str:
    if failure.how == "timed-out":
        return "Make it quicker, or raise its `timeout`."
    blocking = " Only status 2 blocks." * (failure.how == "exit")
    return f"Search {failure.transcript} for hook_non_blocking_error to see what it printed.{blocking}"


def when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().strftime("%Y-%m-%d at %H:%M")

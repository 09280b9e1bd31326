"""What `warden status` notes about settings files that are guarding all the same."""

import contextlib
import math
from collections.abc import Iterable, Iterator

from standing_orders import Finding, SettingsFile
from warden.orders.declared import settings_files
from warden.setup import uncommitted
from warden.state.situation import Situation

_MOST_NAMES = 5


def notes(situation: Situation) -> Iterator[Finding]:
    """Each is a row of its own, with the cause for its id."""
    if wipes := " ".join(_wipes(situation)):
        remedy = "`warden restore` gives that back. If it was meant to go, run `warden restore --dismiss`."
        yield Finding("lost", wipes, remedy, warning=True)
    if broken := [str(file.path) for file in _files(situation) if _has_broken_save(file)]:
        detail = f"A save of {', '.join(broken)} did not parse, and was replaced by the last good version."
        remedy = "`warden restore` gives your text back. If it can go, run `warden restore --dismiss`."
        yield Finding("broken-save", detail, remedy, warning=True)
    yield from uncommitted.notes(situation)


def _files(situation: Situation) -> Iterable[SettingsFile]:
    return {each.path: each for each in settings_files(situation).values()}.values()


def _has_broken_save(file: SettingsFile) -> bool:
    with contextlib.suppress(OSError, ValueError):
        notes = file.history.notes()
        return bool(file.broken_save.text()) and notes["broken_at"] != notes.get("broken_dismissed")
    return False


def _wipes(situation: Situation) -> Iterator[str]:
    for file in _files(situation):
        if lost := unanswered(file):
            more = f" and {len(lost) - _MOST_NAMES} more" * (len(lost) > _MOST_NAMES)
            yield f"A wipe took {', '.join(lost[:_MOST_NAMES])}{more} from {file.path}."


def unanswered(file: SettingsFile) -> list[str]:
    """The names of what a healed wipe took, until the user has restored or dismissed it."""
    with contextlib.suppress(OSError, ValueError):  # the file's own order tells of a history that is unusable
        notes = file.history.notes()
        when = notes.get("lost_at")
        # With no heal since, warden's entries were left in place: the user removed their own settings.
        if when and when != notes.get("dismissed") and file.had_lapsed_at(when, within=math.inf):
            return file.lost()
    return []


def dismiss(file: SettingsFile) -> list[str]:
    """The names of what is no longer spoken of. `restore` can still give it back."""
    if lost := unanswered(file):
        file.history.note(dismissed=file.history.notes()["lost_at"])
    if _has_broken_save(file):
        file.history.note(broken_dismissed=file.history.notes()["broken_at"])
        lost.append("the save that did not parse")
    return lost

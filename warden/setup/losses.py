"""What `warden status` notes about settings files that are guarding all the same."""

import contextlib
import math
from collections.abc import Iterator

from standing_orders import Finding, SettingsFile
from warden.orders.declared import settings_files
from warden.situation import Situation

_MOST_NAMES = 5


def notes(situation: Situation) -> Iterator[Finding]:
    """Each is a row of its own, with the cause for its id."""
    if wipes := " ".join(_wipes(situation)):
        remedy = "`warden restore` gives that back. If it was meant to go, run `warden restore --dismiss`."
        yield Finding("lost", wipes, remedy, warning=True)


def _wipes(situation: Situation) -> Iterator[str]:
    for path, file in {each.path: each for each in settings_files(situation).values()}.items():
        if lost := unanswered(file):
            more = f" and {len(lost) - _MOST_NAMES} more" * (len(lost) > _MOST_NAMES)
            yield f"A wipe took {', '.join(lost[:_MOST_NAMES])}{more} from {path}."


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
    return lost

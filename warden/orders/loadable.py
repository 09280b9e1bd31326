"""The step "loadable": the harness accepts its files, and no switch turns the hooks off."""

import dataclasses
import errno
import functools
import os
import stat
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from standing_orders import Finding, Order, order
from standing_orders.deadlines import PATIENCE_SECONDS, isolated, stalled
from standing_orders.files import MAX_BYTES, last_change
from standing_orders.time_limit import Stalled, within
from warden import harnesses
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.harnesses.versions import UNTESTED
from warden.state import seen
from warden.state.managed import is_managed_here
from warden.state.situation import Situation

_ALLOW = (
    "Make it readable. On macOS, allow warden's Python that folder in System Settings, Privacy & Security."
)


def orders(situation: Situation, folders: Sequence[Path] = ()) -> Iterator[Order]:
    """For these folders and for those that hook calls have come from."""
    for wiring in wirings(situation.installation):
        survey = _Survey(wiring, folders)
        holds = "The settings are accepted, and no switch turns the hooks off."
        yield isolated(order(f"{wiring.site.id}.loadable", survey.check, holds=holds), survey.watched)


class _Read(NamedTuple):
    findings: list[Finding]
    files: list[Path] | None  # None after a stall


class _Survey:
    """Reads the managed files and the projects. One that does not answer hides nothing of the others."""

    def __init__(self, wiring: Wiring, folders: Sequence[Path]) -> None:
        self._wiring, self._folders = wiring, folders
        self._files: list[Path] = []

    def watched(self) -> list[Path]:
        return [self._wiring.paths.seen_dir, *self._files]

    def check(self) -> list[Finding]:
        recent = seen.recent_folders(self._wiring.paths, self._wiring.site.harness)
        projects = list(dict.fromkeys([*self._folders, *recent]))
        parts = [self._part("all", projects)]  # as a rule, one read does for all
        if parts[0].files is None and projects:
            parts = [self._part("no project", [])]
            if parts[0].files is not None:
                with ThreadPoolExecutor(len(projects)) as pool:
                    parts += pool.map(lambda project: self._part(project, [project]), projects)
        files = (file for part in parts for file in (self._files if part.files is None else part.files))
        self._files = list(dict.fromkeys(files))
        return list(dict.fromkeys(finding for part in parts for finding in part.findings))

    def _part(self, name: Path | str, projects: list[Path]) -> _Read:
        site = self._wiring.site
        try:
            return within(PATIENCE_SECONDS, (site, name), functools.partial(self._read, projects))
        except Stalled:
            everywhere = f"{harnesses.TITLES[site.harness]}'s own or managed settings"
            return _Read([stalled(f"the project {name}" if isinstance(name, Path) else everywhere)], None)

    def _read(self, projects: list[Path]) -> _Read:
        wiring = self._wiring
        projects = [each for each in projects if each in self._folders or _may_exist(each)]
        found = list(map(self._weighed, wiring.obstacles(projects)))
        files = wiring.bearing_on_loading(projects)
        # The step "present" reports the wired files, and the program is run, not read.
        others = {wiring.program, *(wired.file.path for wired in wiring.files())}
        everywhere = set(wiring.bearing_on_loading([]))
        for file in files:
            error = None if file in others else _why_unreadable(file, any_size=file in everywhere)
            if error and not any(str(file) in finding.detail for finding in found):
                detail = f"{file} cannot be read ({error.strerror}), so it may be turning the hooks off."
                # An administrator's private file is closed to the user's agent as well.
                is_private = error.errno == errno.EACCES and not file.is_relative_to(wiring.paths.home)
                found.append(
                    Finding(f"unreadable:{file}", detail, _ALLOW, warning=is_private and file in everywhere)
                )
        return _Read(found, files)

    def _weighed(self, finding: Finding) -> Finding:
        """A call that came after the file's last change speaks for a version that warden cannot read."""
        if finding.cause == "managed-only" and is_managed_here(self._wiring.paths):
            remedy = (
                "This machine's managed warden runs your guards in their place, but not your other hooks."
            )
            return dataclasses.replace(finding, remedy=remedy, warning=True)
        if not finding.cause.startswith(UNTESTED) or finding.warning:
            return finding
        calls = seen.sightings(self._wiring.paths, self._wiring.site.harness)
        changed = last_change(self._wiring.files()[0].file.path)
        return dataclasses.replace(finding, warning=any(call.time > changed for call in calls))


def _may_exist(folder: Path) -> bool:
    try:
        return stat.S_ISDIR(os.stat(folder).st_mode)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError:
        return True


def _why_unreadable(file: Path, *, any_size: bool) -> OSError | None:
    try:
        os.close(os.open(file, os.O_RDONLY | os.O_NONBLOCK))
        status = os.stat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return error
    if stat.S_ISFIFO(status.st_mode):  # a harness waits for its writer, and warden must not take its text
        return OSError(errno.EINVAL, "it is a pipe")
    return None if any_size or status.st_size <= MAX_BYTES else OSError(errno.EFBIG, "it is too large")

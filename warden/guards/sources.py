"""Where guards come from: the shipped ones, a folder, or a git repository. Nothing here fetches."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from warden.base.paths import Paths
from warden.config.guard_sources import is_git_url, is_shipped_name
from warden.config.policy import Policy
from warden.guards.origin import Origin
from warden.guards.store import MANIFEST_NAME, SHIPPED

# Where a source's guards are looked for. The first of these that has any is taken.
LAYOUTS = (MANIFEST_NAME, f"*/{MANIFEST_NAME}", f"guards/*/{MANIFEST_NAME}")


class Source(NamedTuple):
    place: str  # a shipped name, a URL after `git+`, or a folder's full path
    rev: str | None = None
    table: str = ""
    paths: tuple[str, ...] = ()

    @classmethod
    def typed(cls, text: str, rev: str | None = None) -> "Source":
        """From a command line. A shipped name wins over a folder of that name, which is written ./NAME."""
        is_name = is_shipped_name(text) and (text in shipped_names() or not os.path.isdir(text))
        place = text if is_name or is_git_url(text) else os.path.abspath(os.path.expanduser(text))
        return cls(place) if is_name else cls(_marked(place, rev), rev)

    @property
    def is_git(self) -> bool:
        return is_git_url(self.place)

    @property
    def local_path(self) -> Path | None:
        """The folder or repository, if it is named by a path on this machine."""
        place = re.sub(r"^(git\+)?(file://[^/]*)?", "", self.place)
        if is_shipped_name(self.place) or re.match(r"[^/]*:", place):
            return None
        return Path(unquote(place) if "file://" in self.place else place).absolute()

    def folders(self) -> list[Path]:
        """Its guards, if it is on this machine."""
        top = SHIPPED / self.place if is_shipped_name(self.place) else Path(self.place)
        for layout in () if self.is_git else LAYOUTS:
            if found := sorted(file.parent for file in top.glob(layout)):
                return found
        return []

    def gave(self, origin: Origin) -> bool:
        """Whether a guard of this origin is what this source asks for."""
        is_pinned = origin.commit.startswith(self.rev or "")
        return is_pinned and (origin.source, origin.paths) == (without_password(self.place), self.paths)


def declared(policy: Policy, paths: Paths) -> list[Source]:
    sources = []
    for name, table in policy.guards.items():
        place, rev = table["source"], table.get("rev")
        if not (is_git_url(place) or is_shipped_name(place)):
            folder = paths.expand(place) if place.startswith("~") else paths.config_file.parent / place
            place = os.path.normpath(folder)
        sources.append(Source(_marked(place, rev), rev, name, tuple(table.get("paths", ()))))
    return sources


def shipped_names() -> list[str]:
    return sorted(file.parent.name for file in SHIPPED.glob(f"*/{MANIFEST_NAME}"))


def without_password(text: str) -> str:
    """A token often stands where the user's name would, except in an ssh address."""
    return re.sub(r"(https?://)[^/\s]*@|(://[^/\s:@]*):[^/\s]*(?=@)", r"\1\2", text)


def _marked(place: str, rev: str | None) -> str:
    """A folder is read as a repository if it is given a rev, or is named as a bare one."""
    is_git = is_git_url(place) or rev or place.endswith(".git")
    return f"git+{place.removeprefix('git+')}" if is_git else place

"""The record of what `warden install` set up."""

import contextlib
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import warden
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import DamagedRecord, read_record, spare_of, write_with_spare


class Site(NamedTuple):
    """One home folder of one harness. A harness with profiles has several."""

    id: str
    harness: str
    home: str
    program: str | None = None

    def label(self, user_home: Path) -> str:
        """An id such as claude-2 tells a person nothing, so an unusual home is shown by its path."""
        place = Path(self.home)
        if place == user_home / f".{self.harness}":
            return self.harness
        shown = Path("~", place.relative_to(user_home)) if place.is_relative_to(user_home) else place
        return f"{self.harness} {shown}"


class AdoptedHook(NamedTuple):
    """One of the user's own hooks, which warden watches over."""

    id: str
    site: str
    event: str
    matcher: str | None
    handler: dict[str, Any]
    origin: str = ""  # its plugin's name or its file's path, unless it stands in the site's own settings
    project: str = ""
    keeps_enabled: bool = False  # the site's own settings enable its plugin, and a heal sees to that
    scripts: Sequence[str] = ()  # the user's or the plugin's files that it runs
    file: str = ""  # that holds its entry, if it has an origin
    cases: Sequence[dict[str, Any]] = ()
    former_ids: Sequence[str] = ()  # from before it was edited

    @property
    def plugin(self) -> str:
        return "" if os.path.isabs(self.origin) else self.origin

    @property
    def place(self) -> tuple[str, str, str]:
        """The same for the hooks of one file or one plugin."""
        return self.site, self.origin, self.project

    def is_called(self, name: str) -> bool:
        return bool(name) and name in (self.id, *self.former_ids, self.plugin, self.plugin.partition("@")[0])

    def as_record(self) -> dict[str, Any]:
        return {key: each for key, each in self._asdict().items() if each or key not in self._field_defaults}


class Runtime(NamedTuple):
    """The interpreter and the folders from which the hook path runs."""

    python: str
    import_paths: list[str]

    @classmethod
    def current(cls) -> "Runtime":
        libraries = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
        packages = str(Path(warden.__file__).parent.parent)
        return cls(sys.executable, list(dict.fromkeys([packages, *libraries])))

    def essentials(self) -> list[Path]:
        return [Path(self.python), Path(self.import_paths[0], "warden", "hook", "fallback.py")]

    def is_intact(self) -> bool:
        return all(map(os.path.exists, self.essentials()))

    def command(self, *arguments: str) -> list[str]:
        return [self.python, "-I", "-m", "warden", *arguments]


class Installation(NamedTuple):
    environment: dict[str, str]  # Paths.environment() at install
    runtime: Runtime
    search_path: str = os.defpath  # the user's PATH at install, on which their own hooks rely
    sites: Sequence[Site] = []  # empty after an uninstall
    adopted: Sequence[AdoptedHook] = []
    service: str | None = None  # the service manager's name
    leftovers: Sequence[Site] = []  # what an uninstall has yet to unwire

    @property
    def paths(self) -> Paths:
        return Paths.from_environment(self.environment)

    @classmethod
    def load(cls, paths: Paths) -> "Installation | None":
        """From the record, or from its spare copy if the record is missing or damaged."""
        file = paths.installation_file
        for each in (file, spare_of(file)):
            with contextlib.suppress(DamagedRecord, OSError):
                if installation := cls._read(each):
                    return installation
        return cls._read(file)  # raises what is wrong with it

    @classmethod
    def is_recorded(cls, paths: Paths) -> bool:
        """Whether the record itself is sound."""
        with contextlib.suppress(DamagedRecord, OSError):
            return cls._read(paths.installation_file) is not None
        return False

    @classmethod
    def _read(cls, file: Path) -> "Installation | None":
        record = read_record(file)
        if record is None:
            return None
        try:
            record["runtime"] = Runtime(**record["runtime"])
            for key in ("sites", "leftovers"):
                record[key] = [Site(**site) for site in record[key]]
            record["adopted"] = [AdoptedHook(**hook) for hook in record["adopted"]]
            return cls(**record)
        except (KeyError, TypeError) as error:
            raise DamagedRecord(file) from error

    def save(self, paths: Paths) -> None:
        record: dict[str, Any] = self._asdict() | {"runtime": self.runtime._asdict()}
        for key in ("sites", "leftovers"):
            record[key] = [each._asdict() for each in record[key]]
        record["adopted"] = [hook.as_record() for hook in self.adopted]
        write_with_spare(paths.installation_file, record)

    def with_adopted(self, changes: Mapping[str, AdoptedHook | None]) -> "Installation":
        """Each hook of these ids is replaced, added, or dropped for None."""
        hooks = {hook.id: hook for hook in self.adopted} | dict(changes)
        return self._replace(adopted=list({hook.id: hook for hook in hooks.values() if hook}.values()))


def order_label(id: str, paths: Paths) -> str:
    """An order's id as a person reads it: `claude-2.present` is `claude ~/.claude-work: present`."""
    name, dot, rest = id.partition(".")
    with contextlib.suppress(WardenError, OSError):  # an alert about the record must still go out
        installation = Installation.load(paths) if dot else None
        for site in installation.sites if installation else ():
            if site.id == name and " " in (label := site.label(paths.home)):
                return f"{label}: {rest}"
    return id

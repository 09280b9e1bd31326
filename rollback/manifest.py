"""The description of one change, as its bundle stores it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rollback import records
from rollback.entries import Change, Entries, Entry, from_record, inside, to_record
from rollback.layout import CURRENT
from rollback.steps import Steps

_RECORDED_STEPS = ("restart", "health", "timeout", "health_timeout", "search_path")


@dataclass(frozen=True)
class Manifest:
    kind: Literal["publish", "removal", "rollback"]
    label: str
    root: Path
    changes: dict[str, Change]
    steps: Steps
    # Named from `/`. Restored if the trial fails, and never by a later rollback.
    protected: Entries = field(default_factory=dict)
    release: str | None = None
    # The release that a link is leaving, so that recover.sh needs nothing but its bundle.
    carried: Entries = field(default_factory=dict)
    undoes: str | None = None
    # In place of `release`, for a change that switches several at once.
    group: tuple[str, ...] = ()

    @property
    def releases(self) -> tuple[str, ...]:
        return (self.release,) if self.release else self.group

    @property
    def target(self) -> Path:
        if self.release:
            return self.root / "releases" / self.release / CURRENT
        return self.root / "releases" if self.group else self.root

    @property
    def before(self) -> dict[str, Entry | None]:
        return {name: change.before for name, change in self.changes.items()}

    @property
    def after(self) -> dict[str, Entry | None]:
        return {name: change.after for name, change in self.changes.items()}

    def paths(self) -> list[str]:
        return list(map(inside(self.root), self.changes))

    def copies(self) -> dict[str, str]:
        """The checksum of each copy, by its name in the bundle."""
        areas = (("files", self.before), ("files", self.carried), ("protected", self.protected))
        return {
            f"{area}/{name}": entry.sha256
            for area, entries in areas
            for name, entry in entries.items()
            if entry and entry.kind == "file"
        }

    def encode(self) -> bytes:
        return records.encode(
            {
                "kind": self.kind,
                "label": self.label,
                "root": str(self.root),
                "release": self.release,
                "undoes": self.undoes,
                "steps": {name: getattr(self.steps, name) for name in _RECORDED_STEPS},
                "changes": {name: list(map(to_record, change)) for name, change in self.changes.items()},
                "protected": {name: to_record(entry) for name, entry in self.protected.items()},
                "carried": {name: to_record(entry) for name, entry in self.carried.items()},
                **({"group": self.group} if self.group else {}),
            }
        )

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        with records.reading(path) as fields:
            return cls(
                kind=fields["kind"],
                label=fields["label"],
                root=Path(fields["root"]),
                release=fields["release"],
                undoes=fields["undoes"],
                steps=Steps(**fields["steps"]),
                changes={name: Change(*map(from_record, pair)) for name, pair in fields["changes"].items()},
                protected={name: from_record(entry) for name, entry in fields["protected"].items()},
                carried={name: from_record(entry) for name, entry in fields["carried"].items()},
                group=tuple(fields.get("group", ())),
            )

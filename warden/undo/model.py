"""What one bundle holds. Paths are absolute, and None stands for a path that did not exist."""

from dataclasses import dataclass, field
from typing import Any

from rollback.entries import Entry, from_record, to_record

Files = dict[str, Entry | None]
Index = dict[str, list[str]]  # a name's entries, each as `MODE OBJECT STAGE`


@dataclass
class KeptRepository:
    root: str
    git_dir: str
    branch: str = ""  # HEAD, before the call
    commit: str = ""
    leaves_at: str = ""  # the commit to which the call moves HEAD, if it does
    staged: Index = field(default_factory=dict)
    refs: dict[str, str] = field(default_factory=dict)
    upstreams: dict[str, str] = field(default_factory=dict)  # the deleted branches' settings
    stashes: list[list[str]] = field(default_factory=list)  # commit and message, newest first
    # What git still has. It is noted so that the whole tree comes back, and is no reason for a bundle.
    clean_files: Files = field(default_factory=dict)
    clean_index: Index = field(default_factory=dict)
    is_whole: bool = True  # False if there was too much of that to note
    blobs: dict[str, str] = field(default_factory=dict)  # for the clean files of which there is no copy


@dataclass
class Kept:
    command: str
    folder: str
    by_undo: bool = False  # newer work that an undo would have overwritten
    files: Files = field(default_factory=dict)
    repositories: list[KeptRepository] = field(default_factory=list)

    def copies(self) -> dict[str, Entry]:
        """The files whose bytes are in the bundle."""
        every = dict(self.files)
        for each in self.repositories:
            every |= {path: entry for path, entry in each.clean_files.items() if path not in each.blobs}
        return {path: entry for path, entry in every.items() if entry and entry.kind == "file"}

    def paths(self) -> list[str]:
        """Of the files and links that would be lost, on disk or in an index."""
        on_disk = {path for path, entry in self.files.items() if entry and entry.kind != "folder"}
        staged = {
            f"{each.root}/{name}" for each in self.repositories for name, at in each.staged.items() if at
        }
        return sorted(on_disk | staged)

    def contents(self) -> str:
        """Such as `2 files and 1 stash`."""
        refs = [name for each in self.repositories for name in each.refs]
        tags = sum(name.startswith("refs/tags/") for name in refs)
        counts = (
            (len(self.paths()), "file", "files"),
            (len(refs) - tags, "branch", "branches"),
            (tags, "tag", "tags"),
            (sum(len(each.stashes) for each in self.repositories), "stash", "stashes"),
        )
        return " and ".join(f"{count} {one if count == 1 else many}" for count, one, many in counts if count)

    def to_record(self) -> dict[str, Any]:
        repositories = [vars(each) | {"clean_files": _stored(each.clean_files)} for each in self.repositories]
        return vars(self) | {"files": _stored(self.files), "repositories": repositories}

    @classmethod
    def from_record(cls, fields: dict[str, Any]) -> "Kept":
        repositories = [
            KeptRepository(**each | {"clean_files": _loaded(each["clean_files"])})
            for each in fields["repositories"]
        ]
        return cls(
            fields["command"], fields["folder"], fields["by_undo"], _loaded(fields["files"]), repositories
        )


def _stored(files: Files) -> dict[str, Any]:
    return {path: to_record(entry) for path, entry in sorted(files.items())}


def _loaded(fields: dict[str, Any]) -> Files:
    return {path: from_record(entry) for path, entry in fields.items()}

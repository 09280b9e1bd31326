"""Asks git about a repository, without starting any program that the repository configures."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from rollback import git
from rollback.entries import chunks
from rollback.errors import Refused
from warden.undo.limits import Budget, CannotKeep

_INERT = ("-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false", "-c", "core.quotePath=true")
# With no protocol allowed, a partial clone cannot fetch what it lacks.
_VARIABLES = {"LC_ALL": "C", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
_FILTER = re.compile(r"(filter\..*)\.(?:clean|smudge|process)", re.DOTALL)
_UNWATCHED = re.compile(r"\0[hsS] ([^\0]*)")


class Repository:
    """Names are relative to `root`. Pathspecs are relative to the `folder` that is given with them."""

    def __init__(self, root: str, git_dir: str, budget: Budget) -> None:
        self.root, self.git_dir, self._budget = root, git_dir, budget

    @classmethod
    def around(cls, folder: str, budget: Budget, options: Sequence[str] = ()) -> "Repository | None":
        asked = (*options, "rev-parse", "--show-toplevel", "--absolute-git-dir")
        try:
            found = os.fsdecode(_git(folder, asked, budget)).removesuffix("\n").split("\n")
        except Refused as error:
            if "not a git repository" in str(error):
                return None
            raise
        if len(found) != 2:
            raise CannotKeep("the repository's path has a line break in it")
        return cls(found[0], found[1], budget)

    def run(self, *arguments: str, folder: str = "", given: bytes = b"", may_fail: bool = False) -> bytes:
        """With `may_fail`, git's status 1 is an answer."""
        place = (f"--git-dir={self.git_dir}", f"--work-tree={self.root}")
        folder = folder or (self.root if os.path.isdir(self.root) else self.git_dir)
        return _git(folder, (*place, *arguments), self._budget, given, may_fail)

    def text(self, *arguments: str, folder: str = "", given: str = "", may_fail: bool = False) -> str:
        output = self.run(*arguments, folder=folder, given=os.fsencode(given), may_fail=may_fail)
        return os.fsdecode(output).removesuffix("\n")

    def items(self, *arguments: str, folder: str = "", given: str = "", may_fail: bool = False) -> list[str]:
        """For output in which a NUL ends each item."""
        return self.text(*arguments, folder=folder, given=given, may_fail=may_fail).split("\0")[:-1]

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def name(self, path: str) -> str:
        return path[len(self.root) :].lstrip("/")

    @cached_property
    def config(self) -> dict[str, str]:
        return dict(item.partition("\n")[::2] for item in self.items("config", "--list", "-z"))

    @cached_property
    def without_filters(self) -> list[str]:
        """Options for any command that may compare a file with the index."""
        drivers = {found[1] for key in self.config if (found := _FILTER.fullmatch(key))}
        if any("=" in driver for driver in drivers):
            raise CannotKeep("the repository has a filter that cannot be switched off")
        off = ("clean=", "smudge=", "process=", "required=false")
        return [word for driver in drivers for setting in off for word in ("-c", f"{driver}.{setting}")]

    @cached_property
    def branch(self) -> str:
        """As refs/heads/NAME. Empty if HEAD is detached."""
        return self.text("symbolic-ref", "--quiet", "HEAD", may_fail=True)

    @cached_property
    def commit(self) -> str:
        """Empty before the first one."""
        return self.resolve("HEAD")

    @cached_property
    def refs(self) -> dict[str, str]:
        """Symbolic refs are left out: they hold no commit alive."""
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)").split("\n")
        return {
            fields[0]: fields[1] for line in lines if len(fields := line.split(" ")) == 3 and not fields[2]
        }

    @cached_property
    def stashes(self) -> list[list[str]]:
        """Each one's commit and message, newest first."""
        if "refs/stash" not in self.refs:
            return []
        listed = self.items("log", "--walk-reflogs", "-z", "--format=%H %gs", "refs/stash", "--")
        return [item.split(" ", 1) for item in listed]

    def resolve(self, revision: str, kind: str = "commit") -> str:
        """Empty if there is no such thing."""
        asked = f"{revision}^{{{kind}}}" if ":" not in revision else revision
        answer = self.text("cat-file", "--batch-check=%(objectname)", given=f"{asked}\n")
        return answer if re.fullmatch(r"[0-9a-f]+", answer) else ""

    def status(self, pathspecs: Sequence[str] = (), folder: str = "") -> dict[str, str]:
        """The two letters of `git status --short`, for each tracked file that has changed."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
        listed = self.items(*self.without_filters, "status", *options, "--", *pathspecs, folder=folder)
        changed = {item[3:]: item[:2] for item in listed}
        # git does not look at a file that is marked assume-unchanged or skip-worktree, yet may overwrite it.
        marks = self.text("ls-files", "-v", "-z", "--full-name", "--", *pathspecs or [":/"], folder=folder)
        marked = [name for name in _UNWATCHED.findall(f"\0{marks}") if os.path.isfile(self.path(name))]
        for name, entries in self.index(marked).items():
            if not self.is_blob(self.path(name), entries[0].split()[1]):
                changed[name] = changed.get(name, " ")[0] + "M"
        return changed

    def index(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The entries at or below these names, each as `MODE OBJECT STAGE`."""
        found: dict[str, list[str]] = {}
        if pathspecs := covering(names):
            for item in self.items("ls-files", "--stage", "-z", "--", *pathspecs):
                entry, _, name = item.partition("\t")
                found.setdefault(name, []).append(entry)
        return found

    def untracked(self, pathspecs: Sequence[str], folder: str, *, ignored: bool) -> list[str]:
        """As paths. A folder stands for all that is in it."""
        options = ("--others", "-z", "--full-name", "--directory" if ignored else "--exclude-standard")
        listed = self.items("ls-files", *options, "--", *pathspecs or [":/"], folder=folder)
        return [os.path.normpath(self.path(name)) for name in listed]

    def ignored(self, names: Sequence[str]) -> set[str]:
        given = "".join(f"./{name}\0" for name in names)
        listed = self.items("check-ignore", "--stdin", "-z", given=given, may_fail=True) if names else []
        return {name.removeprefix("./") for name in listed}

    def is_blob(self, path: str, blob: str) -> bool:
        """Whether the file has the blob's very bytes, with no filter or line ending between them."""
        hasher = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % os.path.getsize(path))
        for chunk in chunks(path):
            self._budget.spend()
            hasher.update(chunk)
        return hasher.hexdigest() == blob


def covering(names: Iterable[str]) -> list[str]:
    """Pathspecs that match these names, and perhaps more: a long list is slow, or too long to pass."""
    listed = list(names)
    return [
        f":(literal){name or '.'}" for name in (listed if len(listed) < 50 else [os.path.commonpath(listed)])
    ]


def _git(
    folder: str, arguments: Sequence[str], budget: Budget, given: bytes = b"", may_fail: bool = False
) -> bytes:
    try:
        seconds, answers = budget.seconds_left(), (0, 1) if may_fail else (0,)
        return git.run(
            Path(folder),
            *_INERT,
            *arguments,
            given=given,
            seconds=seconds,
            answers=answers,
            variables=_VARIABLES,
        )
    except Refused:
        budget.seconds_left()  # a time-out is told in the budget's words
        raise

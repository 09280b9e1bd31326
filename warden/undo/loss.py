"""Gathers what would be lost, and tells it from what git or a build can give back. It only reads."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rollback.entries import Entry, folders_above, inspect
from rollback.errors import Refused
from warden.undo import build_output
from warden.undo.limits import Budget
from warden.undo.model import Files, Kept, KeptRepository
from warden.undo.repository import Repository, covering

_SUBMODULE = "160000"


@dataclass
class RepositoryLoss:
    repository: Repository
    clean: set[str] = field(default_factory=set)  # paths that change, and that git can give back
    staged: set[str] = field(default_factory=set)  # names whose staged change goes
    unstaged: set[str] = field(default_factory=set)  # other names whose entry in the index changes
    loses_staged: bool = False  # whether any of that content is neither in HEAD nor on disk
    refs: set[str] = field(default_factory=set)  # deleted or moved; HEAD, if it is detached
    stashes: set[int] = field(default_factory=set)
    leaves_at: str = ""


class Loss:
    def __init__(self, budget: Budget, *, with_build_output: bool = False) -> None:
        self.budget, self._with_build_output = budget, with_build_output
        self._paths: set[str] = set()
        self._folders: set[str] = set()
        self._repositories: dict[str, RepositoryLoss] = {}
        self._by_top: dict[str, Repository | None] = {}

    def within(self, repository: Repository) -> RepositoryLoss:
        self._by_top.setdefault(repository.root, repository)
        return self._repositories.setdefault(repository.git_dir, RepositoryLoss(repository))

    def remove(self, paths: Iterable[str]) -> None:
        """These go, with all that is below them. No folder on the way to one is a link."""
        groups: dict[Repository | None, list[str]] = {}
        for path in filter(os.path.lexists, paths):
            self.budget.spend()
            groups.setdefault(self._repository_of(path), []).append(path)
        for repository, group in groups.items():
            self._walk(repository, group)

    def overwrite(self, repository: Repository, lost: Iterable[str], clean: Iterable[str]) -> None:
        """git is going to write or delete these names, and whatever stands in their way."""
        in_the_way = set()
        for names, are_lost in ((lost, True), (clean, False)):
            for name in names:
                self.budget.spend()
                path, above = repository.path(name), map(repository.path, folders_above([name]))
                if obstacle := next((each for each in above if _kind(each) not in (0, stat.S_IFDIR)), None):
                    in_the_way.add(obstacle)
                elif (kind := _kind(path)) == stat.S_IFDIR:
                    in_the_way.add(path)
                elif kind and are_lost:
                    self._lose(path)
                else:
                    self.within(repository).clean.add(path)
        self.remove(in_the_way)

    def gathered(self, command: str, folder: str) -> tuple[Kept, list[bytes]] | None:
        """With a pack of git's objects for each repository. None if nothing would be lost."""
        losses = list(self._repositories.values())
        for each in losses:
            each.refs = {name for name in each.refs if name.startswith("refs/tags/") or _orphans(each, name)}
            if each.repository.git_dir in self._folders:  # git can give nothing back if it goes too
                for path in filter(os.path.lexists, each.clean):
                    self._lose(path)
        if not (self._paths or any(each.loses_staged or each.refs or each.stashes for each in losses)):
            return None
        kept, packs = Kept(command, folder), []
        for path in self._with_folders(self._paths | self._folders):
            self.budget.spend()
            kept.files[path] = _entry(path)
        for each in losses:
            if each.repository.git_dir not in self._folders:
                kept.repositories.append(record := self._record(each, kept.files))
                packs.append(_pack(each, record))
                self.budget.spend(len(packs[-1]))
        return kept, packs

    def _lose(self, path: str) -> None:
        if path not in self._paths:
            self._paths.add(path)
            self.budget.spend(os.lstat(path).st_size)

    def _repository_of(self, path: str) -> Repository | None:
        """The one whose working tree holds the path. If git cannot read it, it gives nothing back."""
        top = path if _kind(path) == stat.S_IFDIR else os.path.dirname(path)
        while top not in self._by_top and top != "/" and not os.path.lexists(f"{top}/.git"):
            top = os.path.dirname(top)
        if top not in self._by_top:
            self._by_top[top] = None
            with contextlib.suppress(Refused):
                found = Repository.around(top, self.budget) if os.path.lexists(f"{top}/.git") else None
                self._by_top[top] = self.within(found).repository if found and found.root == top else None
        return None if ".git" in path[len(top) :].split("/") else self._by_top[top]

    def _walk(self, repository: Repository | None, paths: Sequence[str]) -> None:
        """Level by level, so that git is asked once for each, and build output is never entered."""
        name_of: Callable[[str], str] = repository.name if repository else os.path.basename
        names = list(map(name_of, paths))
        tracked = repository.index(names) if repository else {}
        changed = repository.status(covering(names)) if repository and tracked else {}
        has_tracked = {"", *tracked, *folders_above(tracked)}
        while paths:
            kinds = {path: _kind(path) for path in paths}
            others = {name: path for path in paths if (name := name_of(path)) not in has_tracked}
            built = self._built(repository, others, kinds)
            paths, elsewhere = [], []
            for path, kind in kinds.items():
                self.budget.spend()
                if (name := name_of(path)) in built:
                    continue
                if kind == stat.S_IFDIR:
                    self._folders.add(path)
                    children = [os.path.join(path, child) for child in os.listdir(path)]
                    if f"{path}/.git" in children and self._repository_of(path) is not repository:
                        elsewhere += children
                    else:
                        elsewhere += [child for child in children if repository and child.endswith("/.git")]
                        paths += [child for child in children if not (repository and child.endswith("/.git"))]
                elif repository and name in tracked and changed.get(name, "  ")[1] == " ":
                    self.within(repository).clean.add(path)
                elif kind in (stat.S_IFREG, stat.S_IFLNK):
                    self._lose(path)
            self.remove(elsewhere)

    def _built(self, repository: Repository | None, paths: dict[str, str], kinds: dict[str, int]) -> set[str]:
        if self._with_build_output:
            return set()
        described = [(name, path, kinds[path] == stat.S_IFDIR) for name, path in paths.items()]
        caches = {each[0] for each in described if build_output.is_cache(*each)}
        if repository is None:
            return caches
        return caches | repository.ignored([each[0] for each in described if build_output.looks_built(*each)])

    def _with_folders(self, paths: set[str]) -> set[str]:
        """Those that lead to the paths within a repository, since git removes a folder that it empties."""
        roots = tuple(f"{each.repository.root}/" for each in self._repositories.values())
        return paths.union(each for each in folders_above(paths) if each.startswith(roots))

    def _record(self, loss: RepositoryLoss, lost: Files) -> KeptRepository:
        repository = loss.repository
        record = KeptRepository(repository.root, repository.git_dir, "", repository.commit, loss.leaves_at)
        record.branch = repository.branch if loss.leaves_at else ""
        record.refs = {name: _tip(repository, name) for name in sorted(loss.refs)}
        record.stashes = [repository.stashes[number] for number in sorted(loss.stashes)]
        for name in record.refs:
            keys = (f"branch.{name.removeprefix('refs/heads/')}.{key}" for key in ("remote", "merge"))
            record.upstreams |= {key: repository.config[key] for key in keys if key in repository.config}

        index = repository.index({*loss.staged, *loss.unstaged})
        record.staged = {name: index.get(name, []) for name in sorted(loss.staged)}
        if self._note_clean(record, repository, loss.clean - lost.keys()):
            record.clean_index = {name: index.get(name, []) for name in sorted(loss.unstaged - loss.staged)}
        else:
            record.is_whole, record.leaves_at = False, ""
        return record

    def _note_clean(self, record: KeptRepository, repository: Repository, paths: set[str]) -> bool:
        """False if there are too many. That is no reason to ask, since git has them."""
        sizes = {path: os.path.getsize(path) for path in paths if _kind(path) == stat.S_IFREG}
        if not self.budget.has_room_for(sum(sizes.values())):
            return False
        names = {path: repository.name(path) for path in sizes if not path.startswith(f"{record.git_dir}/")}
        index = repository.index(names.values())
        changed = repository.status(covering(names.values())) if index else {}
        entries: Files = {}
        blobs: dict[str, str] = {}
        for path in self._with_folders(paths):
            if not self.budget.has_room_for(0):
                return False
            entries[path] = _entry(path)
            if (name := names.get(path, "")) in index and name not in changed:
                blob = index[name][0].split()[1]
                blobs |= {path: blob} if repository.is_blob(path, blob) else {}
        self.budget.spend(sum(size for path, size in sizes.items() if path not in blobs))
        record.clean_files, record.blobs = entries, blobs
        return True


def _entry(path: str) -> Entry | None:
    """A socket or a pipe holds nothing."""
    entry = inspect(path)
    return None if entry and entry.kind == "special" else entry


def _kind(path: str) -> int:
    """0 if there is nothing."""
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _tip(repository: Repository, name: str) -> str:
    return repository.commit if name == "HEAD" else repository.refs[name]


def _survivors(loss: RepositoryLoss) -> str:
    """The commits that stay reachable, as exclusions for git's input. A stash is too fleeting to count."""
    tips = {
        tip for name, tip in loss.repository.refs.items() if name not in loss.refs and name != "refs/stash"
    }
    return "".join(f"^{tip}\n" for tip in tips)


def _orphans(loss: RepositoryLoss, name: str) -> bool:
    """Whether the ref has a commit that no other will have."""
    given = f"{_tip(loss.repository, name)}\n{_survivors(loss)}"
    given += f"^{loss.leaves_at}\n" if loss.leaves_at and name == (loss.repository.branch or "HEAD") else ""
    return bool(loss.repository.text("rev-list", "--max-count=1", "--stdin", given=given))


def _pack(loss: RepositoryLoss, record: KeptRepository) -> bytes:
    """It lies in the bundle, where `git gc` cannot reach it."""
    tips = [*record.refs.values(), *(commit for commit, _ in record.stashes)]
    entries = [entry.split() for entries in record.staged.values() for entry in entries]
    wanted = "".join(
        f"{each}\n" for each in [*tips, *(blob for mode, blob, _ in entries if mode != _SUBMODULE)]
    )
    if not wanted:
        return b""
    given = (wanted + (_survivors(loss) if tips else "")).encode()
    return loss.repository.run("pack-objects", "--revs", "--stdout", "--quiet", "--window=0", given=given)

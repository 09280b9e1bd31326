"""`warden undo`. Newer work that is in the way goes into a bundle of its own first."""

import functools
import io
import itertools
import os
import tarfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from rollback import durable
from rollback.entries import Entry, inspect
from rollback.errors import Damaged, RollbackError
from warden.base.errors import WardenError
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.undo import bundles
from warden.undo.bundles import KeptBundle
from warden.undo.limits import Budget, CannotKeep
from warden.undo.loss import Loss
from warden.undo.model import Files, Index, KeptRepository
from warden.undo.repository import Repository, covering

_REFLOG = ("-m", "warden undo")


@dataclass
class Result:
    files: list[str] = field(default_factory=list)  # written or removed
    notes: list[str] = field(default_factory=list)  # what was done in git
    problems: list[str] = field(default_factory=list)
    newer_work: KeptBundle | None = None


def choose(paths: Paths, name: str | None) -> KeptBundle:
    """Without a name, the newest call's that has not been given back."""
    for bundle in bundles.listed(paths):
        if bundle.id == name or (name is None and not bundle.given_back):
            try:
                if name or not bundle.kept.by_undo:
                    bundle.require_sound()
                    return bundle
            except Damaged as error:
                way_out = "`warden undo --list` shows what else is kept."
                raise WardenError(f"{error} Nothing was changed. {way_out}") from None
    what = f"Nothing is kept as {name}" if name else "There is nothing to undo"
    raise WardenError(f"{what}. `warden undo --list` shows what is kept.")


def give_back(paths: Paths, bundle: KeptBundle) -> Result:
    """It can be run again after any failure: what is already in place is left alone."""
    with try_lock(paths.run_dir / "undo.lock", patience=30) as held:
        if not held:
            raise WardenError(
                "Another `warden undo` is running. Nothing was changed. Try again when it ends."
            )
        undo = _Undo(bundle)
        try:
            undo.run(paths)
        except (RollbackError, CannotKeep, OSError) as error:
            newer = f" Newer work is kept as {each.id}." if (each := undo.result.newer_work) else ""
            raise WardenError(
                f"The undo stopped: {str(error).rstrip('.')}. It is all still in {bundle.path}.{newer} "
                f"Mend that, then run `warden undo {bundle.id}` again."
            ) from None
        bundle.mark_given_back()
        return undo.result


class _Undo:
    def __init__(self, bundle: KeptBundle) -> None:
        self.result, self._bundle, self._budget = Result(), bundle, Budget(limited=False)
        self._files = dict(bundle.kept.files)
        self._contents: dict[str, bytes] = {}  # of the clean files, which come from git

    def run(self, paths: Paths) -> None:
        newer, later = Loss(self._budget, with_build_output=True), []
        for number, record in enumerate(self._bundle.kept.repositories):
            pack = self._bundle.pack(number)
            if os.path.isdir(record.git_dir):
                repository = Repository(record.root, record.git_dir, self._budget)
                if objects := pack.read_bytes():
                    repository.run("unpack-objects", "-q", given=objects)
                later.append(self._plan(repository, record, newer))
            elif record.blobs or pack.stat().st_size:
                self.result.problems.append(
                    f"The repository {record.git_dir} is gone, so only its uncommitted files came back. "
                    f"Any commits and staged content are in {pack}, for `git unpack-objects`."
                )
        found = _present(self._files)
        changes = {path: entry for path, entry in sorted(self._files.items()) if found[path] != entry}
        newer.remove(path for path, entry in changes.items() if _is_in_the_way(found[path], entry))
        if gathered := newer.gathered(f"warden undo {self._bundle.id}", self._bundle.kept.folder):
            gathered[0].by_undo = True
            self.result.newer_work = bundles.store(paths, *gathered, self._budget)
        self._write(changes, found)
        for finish in later:
            finish()

    def _plan(self, repository: Repository, record: KeptRepository, newer: Loss) -> Callable[[], None]:
        """Clean files belong to one commit, so they come back only where HEAD will be at that commit."""
        rewinds = _can_rewind(repository, record)
        is_there = rewinds or repository.commit == record.commit
        clean = {
            path: entry
            for path, entry in record.clean_files.items()
            if is_there or not (record.leaves_at or os.path.lexists(path) or path.startswith(record.git_dir))
        }
        blobs = {path: blob for path, blob in record.blobs.items() if path in clean}
        output = io.BytesIO(repository.run("cat-file", "--batch", given="\n".join(blobs.values()).encode()))
        for path in blobs:
            if (size := output.readline().split()[-1]).isdigit():
                self._contents[path] = output.read(int(size) + 1)[:-1]
            else:
                self.result.problems.append(f"{path} was committed, but git no longer has it.")
                del clean[path]
        self._files = clean | self._files

        wanted = (record.clean_index if is_there else {}) | record.staged
        current = repository.index(wanted)
        index = {name: entries for name, entries in wanted.items() if current.get(name, []) != entries}
        if index and os.path.isdir(record.root):
            changed = repository.status(covering(index))
            if staged := {name for name, how in changed.items() if name in index and how[0] in "MATU"}:
                newer.within(repository).staged |= staged
                newer.within(repository).loses_staged = True
        return functools.partial(self._finish, repository, record, index, rewinds)

    def _write(self, changes: Files, found: Files) -> None:
        batch, staged = durable.Batch(), {}
        with tarfile.open(self._bundle.path / bundles.ARCHIVE) as archive:
            members = {f"/{member.name}": member for member in archive}

            def content(path: str) -> Iterable[bytes]:
                file = archive.extractfile(members[path]) if path in members else None
                return iter(functools.partial(file.read, 2**20), b"") if file else [self._contents[path]]

            try:
                for path, entry in changes.items():
                    old = found[path]
                    if _is_in_the_way(old, entry) and (_is_folder(old) or _is_folder(entry) or not entry):
                        durable.remove_tree(path)
                        batch.include(os.path.dirname(path))
                    if _is_folder(entry):
                        batch.folder(path)
                    elif entry:
                        staged[path] = aside = str(durable.temporary_beside(Path(path)))
                        if entry.kind == "link":
                            batch.link(aside, entry.target)
                        else:
                            batch.create(aside, content(path), entry.mode, succeeds=path)
                batch.sync()
                for path, aside in staged.items():
                    batch.move(aside, path)
            finally:
                for aside in staged.values():
                    durable.discard(Path(aside))
        for path, entry in reversed(changes.items()):
            if entry and entry.kind == "folder":
                batch.folder(path, entry.mode)
            elif entry or not _is_folder(found[path]):
                self.result.files.insert(0, path)
            else:
                batch.remove_folder(path)
        batch.sync()

    def _finish(self, repository: Repository, record: KeptRepository, index: Index, rewinds: bool) -> None:
        notes, refs = self.result.notes, dict(record.refs)
        if not record.is_whole:
            notes.append("The committed files were too many to note. git has them: see `git status`.")
        if index:
            nothing = "0 " + "0" * len(repository.text("hash-object", "--stdin"))
            lines = [f"{nothing}\t{name}\0" for name in index]
            lines += [f"{entry}\t{name}\0" for name, entries in index.items() for entry in entries]
            options = ("update-index", "-z", "--replace", "--index-info")
            repository.text(*repository.without_filters, *options, given="".join(lines))
            notes.append("The index is as it was.")
        if rewinds:
            if record.branch and record.branch != repository.branch:
                repository.run("symbolic-ref", *_REFLOG, "HEAD", record.branch)
            else:
                repository.run("update-ref", *_REFLOG, "--no-deref", record.branch or "HEAD", record.commit)
            refs.pop(record.branch or "HEAD", None)
            notes.append(f"HEAD is back at {_short(record.branch) or record.commit[:12]}, as it was.")
        for name, tip in refs.items():
            if (repository.commit if name == "HEAD" else repository.refs.get(name)) != tip:
                self._bring_back(repository, name, tip)
        for key, value in record.upstreams.items():
            if key not in repository.config:
                repository.run("config", "--", key, value)
        for commit, message in reversed(record.stashes):
            if all(commit != each for each, _ in repository.stashes):
                repository.run("update-ref", "--create-reflog", "-m", message, "refs/stash", commit)
                notes.append(f"The stash is back: {message}")

    def _bring_back(self, repository: Repository, name: str, tip: str) -> None:
        """A name that is in use again stays with its new commit."""
        if name == "HEAD" or not _is_free(repository, name):
            space = "refs/tags" if name.startswith("refs/tags/") else "refs/heads"
            base = f"{space}/{_short(name).replace('/', '-')}-kept"
            others = (base + (f"-{count}" if count > 1 else "") for count in itertools.count(1))
            free = next(
                each for each in others if repository.refs.get(each) == tip or _is_free(repository, each)
            )
            note = f"{_short(name)} has moved on, so what it held is back as {_short(free)}."
        else:
            free, note = name, f"{_short(name)} is back."
        if free not in repository.refs:
            repository.run(
                "rev-list", "--objects", "--quiet", tip, "--not", "--all"
            )  # fails if any is missing
            repository.run("update-ref", *_REFLOG, free, tip, "")
            self.result.notes.append(note)


def _can_rewind(repository: Repository, record: KeptRepository) -> bool:
    """Whether HEAD is still where the call left it, so that moving it back takes nothing away."""
    if not (record.leaves_at and record.commit) or repository.commit != record.leaves_at:
        return False
    return record.branch in ("", repository.branch) or repository.refs.get(record.branch) == record.commit


def _is_free(repository: Repository, name: str) -> bool:
    return not any(
        f"{name}/".startswith(f"{each}/") or each.startswith(f"{name}/") for each in repository.refs
    )


def _short(name: str) -> str:
    return name.split("/", 2)[-1]


def _present(files: Files) -> Files:
    """What is at each path. What lies behind a link that is going to be replaced counts as absent."""
    found: Files = {}
    for path in sorted(files):
        parent = os.path.dirname(path)
        found[path] = inspect(path) if parent not in found or _is_folder(found[parent]) else None
    return found


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"


def _is_in_the_way(found: Entry | None, wanted: Entry | None) -> bool:
    """A folder only yields to a file or a link. One that was not there goes if it ends up empty."""
    return found is not None and not (_is_folder(found) and (wanted is None or _is_folder(wanted)))

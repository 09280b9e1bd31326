"""What each git command would discard, given the steps that come before it in the call."""

import codecs
import os
import re
from collections.abc import Callable, Sequence

from rollback.entries import folders_above
from rollback.links import real_path
from warden.analysis.commands.result import Step
from warden.analysis.shell import UNKNOWN, Word
from warden.undo.file_commands import moved_into
from warden.undo.git_call import GitCall
from warden.undo.loss import Loss
from warden.undo.repository import Repository
from warden.undo.targets import expanded, untold

_MERGE_STATE = ("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_STASH_NUMBER = re.compile(r"(?:(?:refs/)?stash@\{)?(\d{1,9})\}?")
_WOULD_REMOVE = re.compile(rb'^Would remove (?:"(.*)"|(.*))$', re.MULTILINE)
_UNTRACKING = ("reset", "restore", "rm", "checkout", "switch", "read-tree", "update-index")
_TRUE = ("true", "yes", "on", "1", "")  # in git's config, a key with no value is true


def discard(step: Step, earlier: Sequence[Step], loss: Loss) -> None:
    call = GitCall.of(step.command)
    if call.has("--help", "-h", "--dry-run") or (call.verb in ("clean", "rm") and call.has("-n")):
        return
    if not call.is_plain or call.verb not in _VERBS:
        raise untold(call.command)
    if os.path.isdir(call.folder) and (repository := Repository.around(call.folder, loss.budget, call.place)):
        _VERBS[call.verb](_Discard(call, earlier, loss, repository))


class _Discard:
    def __init__(self, call: GitCall, steps: Sequence[Step], loss: Loss, repository: Repository) -> None:
        self.call, self.steps, self.loss, self.here = call, steps, loss, loss.within(repository)
        self.repository = self.here.repository
        calls = [GitCall.of(step.command) for step in steps if step.command.program == "git"]
        inside = f"{repository.root}/"
        self.earlier = [
            each
            for each in calls
            if UNKNOWN in each.folder or f"{real_path(each.folder)}/".startswith(inside)
        ]

    def reset(self) -> None:
        call = self.call
        revision, pathspecs = self._revision_and_paths()
        if call.has("--hard", "--merge"):
            self._move_head(revision, moves_branch=True)
            self._overwrite([], revision)
            self._merge_state()
            return
        if not pathspecs:
            self._move_head(revision, moves_branch=True)
        if not call.has("--soft"):
            self._overwrite(pathspecs, revision, files=False)

    def checkout(self) -> None:
        call = self.call
        revision, pathspecs = self._revision_and_paths()
        if pathspecs or call.has("-p", "--patch"):
            self._overwrite(pathspecs, revision, index=bool(revision), overlay=not call.has("--no-overlay"))
        else:
            self.switch()

    def switch(self) -> None:
        call = self.call
        revision = next(iter(call.operands), "")
        for name in call.values("-B", "-C", "--force-create"):
            if f"refs/heads/{name}" == self.repository.branch:
                self._move_head(revision, moves_branch=True)
            self._drop(f"refs/heads/{name}")
        if call.has("-f", "--force", "--discard-changes", "-m", "--merge"):
            self._move_head(revision, moves_branch=False)
            self._overwrite([], revision)
            self._merge_state()

    def restore(self) -> None:
        call = self.call
        staged, source = call.has("-S", "--staged"), "".join(call.values("-s", "--source")[-1:])
        files = call.has("-W", "--worktree") or not staged
        self._overwrite(self._all_paths(), source, files=files, index=staged)

    def rm(self) -> None:
        """Unless it is forced, git refuses to remove what it could not give back."""
        if self.call.has("-f", "--force") and (pathspecs := self._all_paths()):
            self._overwrite(pathspecs, files=not self.call.has("--cached"))
            listed = self.repository.items(
                "ls-files", "-z", "--full-name", "--", *pathspecs, folder=self.call.folder
            )
            self.here.unstaged.update(listed)
            self.loss.overwrite(self.repository, [], [] if self.call.has("--cached") else listed)

    def clean(self) -> None:
        call, pathspecs = self.call, self._all_paths()
        options = [option for option in ("-d", "-x", "-X") if call.has(option)]
        options += ["--force" for name, _ in call.arguments.options if name == "-f" or name.startswith("--f")]
        options += [f"--exclude={pattern}" for pattern in call.values("-e", "--exclude")]
        if self._ignore_rules_change():
            options = [*(option for option in options if option != "-X"), "-x"]
        listed = self.repository.run("clean", "--dry-run", *options, "--", *pathspecs, folder=call.folder)
        names = [codecs.escape_decode(quoted)[0] or plain for quoted, plain in _WOULD_REMOVE.findall(listed)]
        folder = real_path(call.folder)
        self.loss.remove(os.path.normpath(os.path.join(folder, os.fsdecode(name))) for name in names)
        moved_into(folder, self.steps, self.loss)
        if any(each.verb in ("rm", "update-index") or _unstages(each) for each in self.earlier):
            self._overwrite(pathspecs or ["."])

    def stash(self) -> None:
        action, *named = self.call.operands or ["push"]
        count, number = len(self.repository.stashes), _STASH_NUMBER.fullmatch(named[0] if named else "0")
        if action not in ("drop", "clear") or not number:
            raise untold(self.call.command)
        numbers: list[int | None] = list(range(count))  # None for a stash that this call makes
        for each in (each for each in self.earlier if each.verb == "stash"):
            if _pushes(each):
                numbers.insert(0, None)
            elif each.operands[0] in ("drop", "pop", "branch"):
                action = "clear"  # the numbers shift only if that step succeeds
        chosen = numbers if action == "clear" else numbers[int(number[1]) :][:1]
        if len(numbers) > count:  # with nothing to stash, a push makes none
            self._overwrite([])
            chosen = chosen if self.here.staged or self.repository.status() else numbers
        self.here.stashes.update(each for each in chosen if each is not None)

    def branch(self) -> None:
        call = self.call
        names = call.operands + [word.text for word in call.paths or []]
        if any(each.verb == "branch" and each.has("-m", "-M", "--move") for each in self.earlier):
            raise untold(call.command)
        if not call.has("-d", "-D", "--delete"):
            names = names[-1:] if call.has("-m", "-M", "--move", "-c", "-C", "--copy") else names[:1]
        for name in names:
            if name == "-" or "@{" in name:
                raise untold(call.command)
            self._drop(f"refs/{'remotes' if call.has('-r', '--remotes') else 'heads'}/{name}")
        if self._follows("commit"):  # the work that is uncommitted now may be on that branch by then
            self._overwrite([])

    def tag(self) -> None:
        names = self.call.operands + [word.text for word in self.call.paths or []]
        for name in names if self.call.has("-d", "--delete") else names[:1]:
            self._drop(f"refs/tags/{name}")

    def update_ref(self) -> None:
        if not self.call.operands:
            raise untold(self.call.command)
        name = self.call.operands[0]
        self._drop(self.repository.branch if name == "HEAD" else name)

    def worktree(self) -> None:
        if len(self.call.operands) != 2 or self.call.operands[0] != "remove":
            raise untold(self.call.command)
        name = self.call.operands[1].rstrip("/")
        listed = self.repository.text("worktree", "list", "--porcelain")
        for root in re.findall(r"^worktree (.*)", listed, re.MULTILINE)[1:]:
            if root == real_path(os.path.join(self.call.folder, name)) or root.endswith(f"/{name}"):
                self._empty(root, untracked=True)

    def submodule(self) -> None:
        action = self.call.operands[:1]
        if action not in (["deinit"], ["update"]):
            raise untold(self.call.command)
        self._submodules(self._all_paths()[1:], untracked=action == ["deinit"])

    def abort(self) -> None:
        if not self.call.has("--abort", "--skip"):
            raise untold(self.call.command)
        self._overwrite([])
        self._merge_state()
        if not self.repository.branch:  # the commits that a rebase has made so far
            self._drop("HEAD")

    def read_tree(self) -> None:
        self._overwrite([], "".join(self.call.operands[-1:]), files=self.call.has("-u"))

    def checkout_index(self) -> None:
        if self.call.has("--prefix"):
            raise untold(self.call.command)
        self._overwrite(self._all_paths() or ["."], index=False)

    def _overwrite(
        self,
        pathspecs: Sequence[str],
        source: str = "",
        *,
        files: bool = True,
        index: bool = True,
        overlay: bool = False,
    ) -> None:
        """The files, the index or both are set from `source`. With `overlay`, what that lacks stays."""
        if files:
            self._replay_resets()
        index = index or self._follows(*_UNTRACKING, "commit")
        differing = self._differences(source, pathspecs)
        changed = self.repository.status(pathspecs, self.call.folder)
        if overlay and index and not self.earlier:
            changed = _reached_by_overlay(changed, differing)
        if index:
            self._overwrite_index(changed, differing)
        if not files:
            return
        lost = {name for name, how in changed.items() if index or how[1] != " "}
        lost |= {name for name, how in differing.items() if how == "A"}  # an untracked file may be in the way
        self.loss.overwrite(self.repository, lost, {*differing, *(changed if source else ())} - lost)
        self._overwrite_untracked(pathspecs, source)
        if self.call.has("--recurse-submodules") or self.repository.config.get("submodule.recurse") in _TRUE:
            self._submodules(pathspecs, untracked=False)

    def _replay_resets(self) -> None:
        """A soft or mixed reset earlier in the call has left its changes in the files."""
        for each in self.earlier:
            if each.verb == "reset" and each.is_plain and not each.has("--hard"):
                _Discard(each, [], self.loss, self.repository).reset()

    def _overwrite_index(self, changed: dict[str, str], differing: dict[str, str]) -> None:
        """`changed` has the two letters of `git status` for each name: the index's, then the file's."""
        self.here.staged.update(name for name, how in changed.items() if how[0] != " ")
        self.here.unstaged.update(differing)
        self.here.loses_staged |= any(how[0] in "MATU" and how[1] != " " for how in changed.values())

    def _overwrite_untracked(self, pathspecs: Sequence[str], source: str) -> None:
        """They are at risk if an earlier step adds them, or if it is not known yet what the source holds."""
        adding = list(filter(_takes_untracked, self.earlier))
        is_unknown = source not in ("", "HEAD") and (
            not self._tree(source) or self._follows("fetch", "pull", "remote")
        )
        if adding or is_unknown:
            ignored = any(map(_takes_ignored, adding))
            self.loss.remove(self.repository.untracked(pathspecs, self.call.folder, ignored=ignored))

    def _tree(self, source: str) -> str:
        """Empty if there is no source, or it is not there yet."""
        return self._commit(source) or self.repository.resolve(source, "tree") if source else ""

    def _commit(self, revision: str) -> str:
        repository = self.repository
        found = repository.resolve("@{-1}" if revision == "-" else revision)
        if found or self.call.verb not in ("checkout", "switch"):
            return found
        remote = re.compile(rf"refs/remotes/[^/]+/{re.escape(revision)}")
        return next((tip for name, tip in repository.refs.items() if remote.fullmatch(name)), "")

    def _differences(self, source: str, pathspecs: Sequence[str]) -> dict[str, str]:
        """From HEAD to the source, as git's letter for each name."""
        if source in ("", "HEAD") or not (tree := self._tree(source)):
            return {}
        start = self.repository.commit or self.repository.text("hash-object", "-t", "tree", "--stdin")
        options = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=all")
        listed = self.repository.items(
            "diff-tree", *options, start, tree, "--", *pathspecs or [":/"], folder=self.call.folder
        )
        return dict(zip(listed[1::2], listed[::2], strict=True))

    def _move_head(self, revision: str, *, moves_branch: bool) -> None:
        if revision in ("", "HEAD"):
            return
        repository, target = self.repository, self._commit(revision)
        switches = [
            each for each in self.earlier if each.verb in ("checkout", "switch") and each.paths is None
        ]
        for each in switches if moves_branch else ():
            if not each.is_plain or "-" in each.operands:
                raise untold(self.call.command)
            self._drop(f"refs/heads/{''.join(each.operands[:1])}")
        if target != repository.commit:
            self.here.leaves_at = "" if switches else target
        if moves_branch or not repository.branch:
            self._drop(repository.branch or "HEAD")

    def _merge_state(self) -> None:
        paths = (os.path.join(self.repository.git_dir, name) for name in _MERGE_STATE)
        self.here.clean.update(filter(os.path.exists, paths))

    def _drop(self, name: str) -> None:
        if name in self.repository.refs or (name == "HEAD" and self.repository.commit):
            self.here.refs.add(name)

    def _submodules(self, pathspecs: Sequence[str], *, untracked: bool) -> None:
        options = ("--stage", "-z", "--full-name", "--", *(pathspecs or [":/"]))
        for item in self.repository.items("ls-files", *options, folder=self.call.folder):
            if item.startswith("160000"):
                self._empty(self.repository.path(item.partition("\t")[2]), untracked=untracked)

    def _empty(self, root: str, *, untracked: bool) -> None:
        """Another working tree loses its changes."""
        if os.path.exists(f"{root}/.git") and (inner := Repository.around(root, self.loss.budget)):
            _Discard(self.call._replace(folder=root), [], self.loss, inner)._overwrite([])
            if untracked:
                self.loss.remove(inner.untracked([], root, ignored=True))

    def _revision_and_paths(self) -> tuple[str, list[str]]:
        """Without `--`, the first operand is a revision if it can be one, or if it names no file."""
        call, words = self.call, self.call.arguments.operands
        if not words:
            return "", self._all_paths()
        first = words[0].text
        is_revision = (
            call.paths is not None
            or call.has("--hard", "--soft", "--merge", "--keep", "-b", "-B")
            or self._tree(first)
            or not self.repository.text("ls-files", "--", *self._expanded(words[:1]), folder=call.folder)
        )
        return (
            (first, self._expanded([*words[1:], *(call.paths or [])]))
            if is_revision
            else ("", self._all_paths())
        )

    def _all_paths(self) -> list[str]:
        return self._expanded([*self.call.arguments.operands, *(self.call.paths or [])])

    def _expanded(self, words: Sequence[Word]) -> list[str]:
        return [text for word in words for text in expanded(word, self.call.command.folder, self.loss.budget)]

    def _follows(self, *verbs: str) -> bool:
        return any(each.verb in verbs for each in self.earlier)

    def _ignore_rules_change(self) -> bool:
        written = (each.path.text for step in self.steps for each in step.accesses if each.changes_files)
        if any(text.endswith((".gitignore", "info/exclude")) for text in written):
            return True
        if not self._follows(*_UNTRACKING, "stash", "pull", "merge", "rebase"):
            return False
        rules = ":(top,glob)**/.gitignore"
        revisions = [name for each in self.earlier if each.verb in _UNTRACKING for name in each.operands[:1]]
        return (
            self._follows("fetch", "pull")
            or bool(self.repository.status([rules]))
            or any(self._differences(revision, [rules]) for revision in revisions)
        )


def _unstages(call: GitCall) -> bool:
    return call.verb == "reset" or (call.verb == "restore" and call.has("-S", "--staged"))


def _pushes(call: GitCall) -> bool:
    return call.verb == "stash" and call.operands[:1] in ([], ["push"], ["save"])


def _takes_untracked(call: GitCall) -> bool:
    return call.verb in ("add", "stage") or (
        _pushes(call) and call.has("-u", "-a", "--include-untracked", "--all")
    )


def _takes_ignored(adding: GitCall) -> bool:
    return adding.has("-a", "--all") if adding.verb == "stash" else adding.has("-f", "--force")


def _reached_by_overlay(changed: dict[str, str], differing: dict[str, str]) -> dict[str, str]:
    """A newly added file stays, unless the source has its name, a name below it or a file above it."""
    met = {*differing, *folders_above(differing)}
    return {
        name: how
        for name, how in changed.items()
        if how[0] != "A" or name in met or differing.keys() & folders_above([name])
    }


_VERBS: dict[str, Callable[[_Discard], None]] = {
    "reset": _Discard.reset,
    "checkout": _Discard.checkout,
    "switch": _Discard.switch,
    "restore": _Discard.restore,
    "rm": _Discard.rm,
    "clean": _Discard.clean,
    "stash": _Discard.stash,
    "branch": _Discard.branch,
    "tag": _Discard.tag,
    "update-ref": _Discard.update_ref,
    "worktree": _Discard.worktree,
    "submodule": _Discard.submodule,
    "read-tree": _Discard.read_tree,
    "checkout-index": _Discard.checkout_index,
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "am"), _Discard.abort),
}

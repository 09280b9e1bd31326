"""A settings file that belongs to someone else: edited in place, remembered, and restored."""

import contextlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rollback import durable
from rollback.links import read_link, real_path
from rollback.swap import swap
from standing_orders import file_links, losses
from standing_orders.broken_save import BrokenSave
from standing_orders.document import Document, ParseError, same
from standing_orders.files import read_bytes
from standing_orders.history import KEEP_SECONDS, History
from standing_orders.json_document import JsonDocument
from standing_orders.orders import CannotHeal, Finding, NotYet
from standing_orders.repository import Repository, repositories
from standing_orders.settings_format import SettingsFormat
from standing_orders.work_in_progress import BRIEF_CAUSES, work_on

_ATTEMPTS = 5
_PRUNE_SECONDS = 60.0
_LAPSES = 50  # kept besides the first
_PATIENCE_SECONDS = 1.0
_NEW_STASH_SECONDS = 2.0  # git records a stash just before it resets the file, and in whole seconds


class LeftAlone(NotYet):
    """Someone is at work on the file. The message says who, and how that ends."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(0.01)
        self.args = (f"{finding.detail} It was left as it is. {finding.remedy}",)


class SettingsFile:
    """`history` is the folder for copies. It defaults to `.standing-orders` beside the file."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        history: str | os.PathLike[str] | None = None,
        format: SettingsFormat | None = None,
    ) -> None:
        self.path = Path(path).expanduser().absolute()
        self.format = format or SettingsFormat()
        self.history = History(Path(history or self.path.parent / ".standing-orders"), self.path)
        self.broken_save = BrokenSave(self.history)
        self.pending_loss = self.history.folder / "overwritten"  # there from `expect_loss` to `record_loss`
        self._next_prune = 0.0

    def read(self) -> Document:
        """The file as it is now, or a blank document if it is missing. Raises ParseError or OSError."""
        data = read_bytes(self.path)
        return self.format.blank() if data is None else self.format.parse(data)

    def read_only(self) -> bool:
        """True if the owner has not left it writable, even where root could write it anyway."""
        path = target = str(self._target())
        while True:  # the file, and the nearest folder that exists
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                if not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
                    return True
                if path != target or path == "/":
                    return False
            path = os.path.dirname(path)

    def work_in_progress(self, around: list[Repository] | None = None) -> Finding | None:
        """Why nothing may write the file for now: a conflict, git, a writer, or a link to nowhere.

        around: its repositories, if the caller has just looked for them.
        """
        around = repositories(self.path) if around is None else around
        data, old_stashes = read_bytes(self.path), self.history.notes().get("stashes") if around else None
        if work := work_on(self.path, data, around, old_stashes):
            return work
        link = data is None and (file_links.dangling(self.path) or self.removed_link())
        return link.dead_end(self.path) if link else None

    def wait_until_free(self) -> None:
        """For a command that a person runs. Raises LeftAlone, unless the work is over in a moment."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while work := self.work_in_progress():
            if work.cause not in BRIEF_CAUSES or time.monotonic() > deadline:
                raise LeftAlone(work)
            time.sleep(0.02)

    def removed_link(self) -> file_links.Link | None:
        """The link that led to the file when it was last in order, if that has been removed."""
        return file_links.removed(self.path, self.history)

    def put_link_back(self) -> None:
        if link := self.removed_link():
            self._require_no_work()
            with contextlib.suppress(FileExistsError):  # its owner was quicker
                link.make()

    def rewrite(self, change: Callable[[bytes | None], bytes | None]) -> None:
        """Replace the bytes by `change(bytes)`, starting over if another writer gets in between.

        None stands for no file. A link stays a link, the mode stays, and what is replaced is kept.
        The file never ends up more readable than the version that its content may come from.
        Raises LeftAlone while there is work in progress.
        """
        if self.removed_link() and change(None) is not None:
            self.put_link_back()
        for _ in range(_ATTEMPTS):
            with self.format.lock(self.path):
                target = self._target()
                before = read_bytes(target)
                after = change(before)
                if after is None and before is not None and self.path.is_symlink():
                    after = self.format.blank().data  # or the link would lead nowhere
                if after == before:
                    return
                if self.read_only():
                    raise CannotHeal(f"{self.path} is read-only, and was left as it is.")
                # `swap` asks for itself at the last moment, but by then it has made any missing folder.
                if None in (before, after):
                    self._require_no_work()
                if after is None:
                    aside = durable.temporary_beside(target)
                    durable.move(target, aside)
                    self.history.keep(aside)
                    return
                mode = self._safe_mode(target, before)
                if swap(target, before, after, mode, self.history.keep, lambda: not self.work_in_progress()):
                    return
                self._require_no_work()
        raise NotYet(0.01)

    def last_good(self) -> Document | None:
        return self._copy("good")

    def remember(
        self, is_good: Callable[[Document], bool], healed_wipe: Callable[[], Document]
    ) -> Iterator[Finding]:
        """Record the file as the last good version. Writes only what differs from the record.

        healed_wipe: what a heal makes of an empty file.
        """
        # A writer may have got in since the check. The next pass sees to that.
        try:
            document = self.format.parse(read_bytes(self.path) or b"")
        except ParseError:
            return
        if not is_good(document):
            return
        theirs, notes = self.format.theirs(document), self.history.notes()
        if losses.holds_nothing(theirs) or self.pending_loss.exists():
            self.record_loss(document)  # in case the heal could not, or has not yet
        lost = losses.missing(self._lost(), theirs, self.format)
        wiped = lost and losses.holds_nothing(
            losses.missing(theirs, self.format.theirs(healed_wipe()), self.format)
        )
        if not wiped:  # a wipe never becomes the last good version
            self.history.save_copy("good", document.data)
        self.broken_save.settle(document.data, lambda: read_bytes(self.path) == document.data)
        mode = notes.get("mode", 0o600) if wiped else self._mode(self.path)
        yield from self.remember_place(lost=lost, mode=mode)

    def remember_place(self, **more_notes: object) -> Iterator[Finding]:
        """Record the links that lead to the file, and the stashes that its repository has."""
        notes = self.history.notes()
        # A link that is gone is not yet a plain file: its owner may be making it again.
        link = None if _is_plain(self.path) else read_link(self.path) or notes.get("link")
        folder = file_links.folder_link(self.path)
        folder_link = folder and [str(folder.path), folder.text]
        self.history.note(
            link=link,
            folder_link=folder_link if self.path.exists() else notes.get("folder_link"),
            stashes=self._old_stashes(),
            **more_notes,
        )
        if notes.get("link") and not link and folder_link in (None, notes.get("folder_link")):
            yield Finding(
                "link-replaced",
                f"{self.path} was a link to {notes['link']}, and is now a plain file.",
                "Changes no longer reach the link's target. Merge the two, then make the link again.",
                warning=True,
            )

    def expect_loss(self) -> None:
        """Call before a heal, which makes an overwritten file look well until `record_loss` has run.

        A crash, a full disk or a second healer can come between the two. An empty file needs no room.
        """
        with contextlib.suppress(OSError):
            durable.create(self.pending_loss, 0o600)

    def record_loss(self, found: Document, lapsed_since: float | None = None) -> None:
        """Note what the last good version had that `found`, which overwrote it, has not.

        lapsed_since: the orders did not hold from then on, which tells a wipe from the user's own edit.
        """
        if time.monotonic() >= self._next_prune:
            self._next_prune = time.monotonic() + _PRUNE_SECONDS
            self.history.prune()
        lost, before = self._losses(found, overwritten=True)
        if not same(lost, self._lost()):
            self.history.save_copy("before-loss", before.data if before else None)
            self.history.note(lost=lost, lost_at=time.time(), lost_mode=self._remembered_mode())
        if lapsed_since is not None:
            self.record_lapse(lapsed_since)
        durable.remove(self.pending_loss)

    def record_lapse(self, since: float) -> None:
        """Note that the orders did not hold from then until now, for programs that read the file once."""
        lapses = [*self.history.notes().get("lapses", []), [since, time.time()]]
        self.history.note(lapses=lapses[:-_LAPSES][:1] + lapses[-_LAPSES:])

    def had_lapsed_at(self, moment: float, within: float = 0.0) -> bool:
        """Whether the orders did not hold at that moment, or at one up to `within` seconds later."""
        lapses = self.history.notes().get("lapses", [])
        return any(since - within <= moment < until for since, until in lapses)

    def forget(self) -> None:
        """Start afresh after a time in which nobody kept the file: what went then was not lost."""
        self.history.save_copy("good", None)
        self.broken_save.forget()
        self.history.note(lost={}, lapses=[])
        self.forget_place()

    def forget_place(self) -> None:
        self.history.note(link=None, folder_link=None, stashes=None)

    def lost(self, *, overwritten: bool = False) -> list[str]:
        """Names, never values, of what overwrites took and `restore` would give back.

        overwritten: the file as it is now is an overwrite too, though no heal has seen it.
        """
        try:
            present = self.read()
            return losses.names(self._losses(present, overwritten)[0], present.value, self.format)
        except (ParseError, OSError):
            return []

    def restored(self, data: bytes | None, *, overwritten: bool = False) -> bytes | None:
        """These bytes with what was lost put back, or the last good version if they do not parse."""
        try:
            document = self.format.blank() if data is None else self.format.parse(data)
        except ParseError as error:
            good = self.last_good()
            if good is None:
                raise CannotHeal(f"{self.path} does not parse ({error}), and no copy was kept.") from error
            document = good
        lost, before = self._losses(document, overwritten)
        if data is None and not lost:
            return None
        whole = losses.give_back(document, lost, self.format)
        if lost and before and self.format.equivalent(self.format.theirs(before), self.format.theirs(whole)):
            return before.data  # the same settings, so the user's own order and layout come back too
        return whole.data

    def give_back_broken_save(self) -> bool:
        """Put the text that a heal replaced in the file again. False if that would undo a later change."""
        text, saved = self.broken_save.text(), self.broken_save
        self.rewrite(lambda data: text if text and saved.is_latest(data) else data)
        if given := text is not None and read_bytes(self.path) == text:
            saved.hand_back()
        return given

    def _losses(self, present: Document, overwritten: bool) -> tuple[losses.Settings, Document | None]:
        """All that is lost, on record or not, and the version from before the first of it was."""
        earlier = self._lost()
        good = self.last_good() if overwritten or self.pending_loss.exists() else None
        before = self._copy("before-loss") if earlier else good
        if good is None:
            return earlier, before
        lost = losses.missing(self.format.theirs(good), self.format.theirs(present), self.format)
        # Where both lost a value, the later one counts.
        return losses.give_back(JsonDocument(json.dumps(lost)), earlier, self.format).value, before

    def _lost(self) -> losses.Settings:
        return _lost_in(self.history.notes())

    def _copy(self, name: str) -> Document | None:
        data = self.history.copy(name)
        try:
            return None if data is None else self.format.parse(data)
        except ParseError:
            return None

    def _require_no_work(self) -> None:
        if work := self.work_in_progress():
            raise LeftAlone(work)

    def _old_stashes(self) -> list[str]:
        made = {commit: at for each in repositories(self.path) for commit, at in each.stashes().items()}
        return [commit for commit, at in made.items() if abs(time.time() - at) > _NEW_STASH_SECONDS]

    def _safe_mode(self, target: Path, before: bytes | None) -> int:
        """A wipe can bring a wider mode with it, and what goes back into the file can hold a token."""
        mode, good = self._mode(target), self.history.copy("good")
        if good is None or (before == good and not self._lost()):
            return mode
        return mode & (self._remembered_mode() | stat.S_IRWXU)

    def _remembered_mode(self) -> int:
        """What the last good version allowed, and every version too that something was lost from."""
        notes = self.history.notes()
        lost_mode = notes.get("lost_mode", 0o600) if _lost_in(notes) else 0o7777
        return int(notes.get("mode", 0o600) & lost_mode)

    def _target(self) -> Path:
        if _is_plain(self.path):  # the usual case, in one call
            return self.path
        return Path(real_path(self.path))

    def _mode(self, target: Path) -> int:
        try:
            return stat.S_IMODE(target.stat().st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return int(self.history.notes().get("mode", 0o600)) | stat.S_IWUSR


def _lost_in(notes: dict[str, Any]) -> losses.Settings:
    recent = time.time() - notes.get("lost_at", 0) < KEEP_SECONDS
    return dict(notes.get("lost", {})) if recent else {}


def _is_plain(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False

"""A settings file that belongs to someone else: edited in place, remembered, and restored."""

import contextlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rollback import durable
from rollback.links import read_link, real_path
from rollback.swap import swap
from standing_orders import losses
from standing_orders.document import Document, ParseError, same
from standing_orders.files import read_bytes
from standing_orders.history import KEEP_SECONDS, History
from standing_orders.json_document import JsonDocument
from standing_orders.orders import CannotHeal, Finding, NotYet
from standing_orders.settings_format import SettingsFormat

_ATTEMPTS = 5
_PRUNE_SECONDS = 60.0
_LAPSES = 50  # kept besides the first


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
        self._overwritten = self.history.folder / "overwritten"
        self._next_prune = 0.0

    def read(self) -> Document:
        """The file as it is now, or a blank document if it is missing. Raises ParseError or OSError."""
        data = read_bytes(self.path)
        return self.format.blank() if data is None else self.format.parse(data)

    def read_only(self) -> bool:
        """True if the owner has not left it writable, even where root could write it anyway."""
        target = self._target()
        folder = next(parent for parent in target.parents if parent.exists())
        for path in (target, folder):
            try:
                if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
                    return True
            except (FileNotFoundError, NotADirectoryError):
                continue
        return False

    def rewrite(self, change: Callable[[bytes | None], bytes | None]) -> None:
        """Replace the bytes by `change(bytes)`, starting over if another writer gets in between.

        None stands for no file. A link stays a link, the mode stays, and what is replaced is kept.
        """
        for _ in range(_ATTEMPTS):
            with self.format.lock(self.path):
                target = self._target()
                before = read_bytes(target)
                after = change(before)
                if after == before:
                    return
                if self.read_only():
                    raise CannotHeal(f"{self.path} is read-only, and was left as it is.")
                if after is None:
                    aside = durable.temporary_beside(target)
                    durable.move(target, aside)
                    self.history.keep(aside)
                    return
                if swap(target, before, after, self._mode(target), self.history.keep):
                    return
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
        if losses.holds_nothing(theirs) or self._overwritten.exists():
            self.record_loss(document)  # in case the heal could not, or has not yet
        lost = losses.missing(self._lost(), theirs, self.format)
        wiped = lost and losses.holds_nothing(
            losses.missing(theirs, self.format.theirs(healed_wipe()), self.format)
        )
        if not wiped:  # a wipe never becomes the last good version
            self.history.save_copy("good", document.data)
        # A link that is gone is not yet a plain file: its owner may be making it again.
        link = None if _is_plain(self.path) else read_link(self.path) or notes.get("link")
        self.history.note(lost=lost, link=link, mode=self._mode(self.path))
        if notes.get("link") and not link:
            yield Finding(
                "link-replaced",
                f"{self.path} was a link to {notes['link']}, and another program made it a plain file.",
                "Changes no longer reach the link's target. Merge the two, then make the link again.",
                warning=True,
            )

    def expect_loss(self) -> None:
        """Call before a heal, which makes an overwritten file look well until `record_loss` has run.

        A crash, a full disk or a second healer can come between the two. An empty file needs no room.
        """
        with contextlib.suppress(OSError):
            durable.create(self._overwritten, 0o600)

    def record_loss(self, found: Document) -> None:
        """Note what the last good version had that `found`, which overwrote it, has not."""
        if time.monotonic() >= self._next_prune:
            self._next_prune = time.monotonic() + _PRUNE_SECONDS
            self.history.prune()
        lost, before = self._losses(found, overwritten=True)
        if not same(lost, self._lost()):
            self.history.save_copy("before-loss", before.data if before else None)
            self.history.note(lost=lost, lost_at=time.time())
        durable.remove(self._overwritten)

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
        self.history.note(lost={}, link=None, lapses=[])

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

    def _losses(self, present: Document, overwritten: bool) -> tuple[losses.Settings, Document | None]:
        """All that is lost, on record or not, and the version from before the first of it was."""
        earlier = self._lost()
        good = self.last_good() if overwritten or self._overwritten.exists() else None
        before = self._copy("before-loss") if earlier else good
        if good is None:
            return earlier, before
        lost = losses.missing(self.format.theirs(good), self.format.theirs(present), self.format)
        # Where both lost a value, the later one counts.
        return losses.give_back(JsonDocument(json.dumps(lost)), earlier, self.format).value, before

    def _lost(self) -> losses.Settings:
        notes = self.history.notes()
        recent = time.time() - notes.get("lost_at", 0) < KEEP_SECONDS
        return dict(notes.get("lost", {})) if recent else {}

    def _copy(self, name: str) -> Document | None:
        data = self.history.copy(name)
        try:
            return None if data is None else self.format.parse(data)
        except ParseError:
            return None

    def _target(self) -> Path:
        if _is_plain(self.path):  # the usual case, in one call
            return self.path
        return Path(real_path(self.path))

    def _mode(self, target: Path) -> int:
        try:
            return stat.S_IMODE(target.stat().st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return int(self.history.notes().get("mode", 0o600)) | stat.S_IWUSR


def _is_plain(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False

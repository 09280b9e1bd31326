"""Orders that keep entries in a settings file."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from standing_orders.document import Document, JsonPath, ParseError, ShapeError, same, show_path
from standing_orders.files import last_change, read_bytes
from standing_orders.orders import CannotHeal, Finding, NotYet, Order, order
from standing_orders.repository import Repository, repositories
from standing_orders.settings_file import SettingsFile
from standing_orders.stillness import Stillness
from standing_orders.writers import WriterSearch

# A file that does not parse may be half written.
BROKEN_SECONDS = 0.5
# Editors, git and `ln -sf` remove a file just before they create it, and fail if it is back already.
NO_FILE_SECONDS = 0.04
NO_FOLDER_SECONDS = 0.25
# `stow -D; stow` takes longer over it, and so does a script between two git commands.
NO_LINK_SECONDS = 0.5
AFTER_GIT_SECONDS = 0.4
# Nothing raises an event when a writer closes the file or git is done, so such a wait is polled.
_SHORTEST_LOOK_SECONDS = 0.002
_LONGEST_LOOK_SECONDS = 0.4
_WRITER_LOOK_SECONDS = 0.2

_WIPES = (b"", b"{}")

FROM_GIT = "from-git"  # the cause of a finding that comes beside others

OnBroken = Literal["restore", "alert"]

_UNSET: Any = object()


class Rule(Protocol):
    """Something that should be true of a settings file's content."""

    def check(self, document: Document) -> Iterable[Finding]: ...

    def mend(self, document: Document) -> Document: ...


def ensure(
    id: str,
    file: SettingsFile,
    *rules: Rule,
    auto_heal: bool = True,
    on_broken: OnBroken = "restore",
    also_watch: Sequence[Path] = (),
) -> Order:
    """An order that keeps the rules true of the file, and leaves every other byte alone.

    also_watch: other files that the rules read.
    """
    watch = (file.path, *also_watch)
    keeper = _Keeper(file, rules, on_broken, watch)
    return order(
        id,
        keeper.check,
        keeper.heal,
        watch=watch,
        auto_heal=auto_heal,
        remember=keeper.remember,
        holds=f"{file.path} is as it should be.",
        on_change=keeper.start_clock,
    )


def ensure_entry(
    id: str,
    file: SettingsFile | str | os.PathLike[str],
    path: JsonPath,
    *,
    equals: Any = _UNSET,
    contains: Any = _UNSET,
    auto_heal: bool = True,
    on_broken: OnBroken = "restore",
) -> Order:
    """An order that the value at `path` `equals` this, or is a list that `contains` this."""
    if (equals is _UNSET) == (contains is _UNSET):
        raise TypeError("give exactly one of `equals` and `contains`")
    if isinstance(path, str) or not path:
        raise TypeError('`path` is a list of keys, such as ["permissions", "deny"]')
    rule: Rule = _Equals(path, equals) if contains is _UNSET else _Contains(path, contains)
    kept = file if isinstance(file, SettingsFile) else SettingsFile(file)
    return ensure(id, kept, rule, auto_heal=auto_heal, on_broken=on_broken)


def mended(document: Document, rules: Sequence[Rule]) -> Document:
    for rule in rules:
        document = rule.mend(document)
    return document


def waiting_for(work: Finding, seconds: float) -> Finding:
    detail = f"{work.detail} Until that is over, the file is not healed, and its guard is off."
    return dataclasses.replace(work, detail=detail, wait=seconds)


def snippet(file: SettingsFile, rules: Sequence[Rule]) -> str:
    """What the rules ask for, as text to put in whatever generates the file."""
    try:
        return mended(file.format.blank(), rules).data.decode(errors="replace").rstrip()
    except ShapeError:
        return ""


@dataclass(frozen=True)
class _Equals:
    path: JsonPath
    value: Any

    def check(self, document: Document) -> Iterator[Finding]:
        if not same(document.get(self.path, _UNSET), self.value):
            yield Finding("entry", f"{show_path(self.path)} is missing or was changed.")

    def mend(self, document: Document) -> Document:
        return document.set(self.path, self.value)


@dataclass(frozen=True)
class _Contains:
    path: JsonPath
    item: Any

    def check(self, document: Document) -> Iterator[Finding]:
        if not self._holds(document):
            yield Finding("entry", f"An entry is missing from {show_path(self.path)}.")

    def mend(self, document: Document) -> Document:
        return document if self._holds(document) else document.append(self.path, self.item)

    def _holds(self, document: Document) -> bool:
        items = document.get(self.path)
        return isinstance(items, list) and any(same(item, self.item) for item in items)


class _Keeper:
    def __init__(
        self, file: SettingsFile, rules: Sequence[Rule], on_broken: OnBroken, watch: Sequence[Path]
    ) -> None:
        self._file, self._rules, self._on_broken, self._watch = file, rules, on_broken, watch
        self._stillness = Stillness(file.path)
        self._writer_search = WriterSearch(file.path)
        self._waiting_since: float | None = None
        self._repositories: list[Repository] = []  # found once by the check, as a heal is in a hurry

    def start_clock(self) -> None:
        """The wait for the file's writer then runs while other files are being healed."""
        self._stillness.look()

    def check(self) -> Iterator[Finding]:
        path = self._file.path
        waiting_since, self._waiting_since = self._waiting_since or time.monotonic(), None
        try:
            found = self._faults()
            failing = any(not finding.warning for finding in found)
            self._repositories = repositories(path) if failing else []
            work = self._file.work_in_progress(self._repositories) if failing else None
        except OSError as error:
            detail = f"{path} cannot be read: {error.strerror}."
            yield Finding("unreadable", detail, "Make it a readable file again.", healable=False)
            return
        if work:
            self._waiting_since = waiting_since
            wait = max((time.monotonic() - waiting_since) / 8, _SHORTEST_LOOK_SECONDS)
            yield waiting_for(work, min(wait, _LONGEST_LOOK_SECONDS))
            yield from self._from_git(found, healable=False)
            return
        if failing and (link := self._file.removed_link()):
            yield Finding("unlinked", f"{link.path} was removed. It led to {link.target}.")
            return
        if found and not path.exists():
            found = [Finding("gone", "The file is gone.")]
        if failing and self._file.read_only():
            detail = f"{path}: {' '.join(finding.detail for finding in found)} The file is read-only."
            remedy = f"Add this to whatever generates it:\n{snippet(self._file, self._rules)}"
            yield Finding("read-only", detail, remedy, healable=False)
            return
        for each in found:
            yield dataclasses.replace(each, detail=f"{path}: {each.detail}")
        yield from self._from_git(found, healable=True)

    def heal(self) -> None:
        since = last_change(*self._watch)
        if self._file.removed_link():
            self._stillness.wait_for(NO_LINK_SECONDS)
            self._file.put_link_back()
            if all(finding.warning for finding in self._faults()):
                self._stillness.reset()
                self._file.record_lapse(since)
                return
        overwritten: list[Document] = []
        broken: list[bytes] = []

        def change(data: bytes | None) -> bytes:
            self._wait_for_git()
            found = self._starting_point(data)
            if found.data == data and all(each.warning for each in self._findings(found)):
                # The check saw a save half done, and there is no heal to tell.
                raise NotYet(_SHORTEST_LOOK_SECONDS)
            overwritten[:] = [found]
            broken[:] = [data] if data and data.strip() and data != found.data else []
            try:
                healed = mended(found, self._rules)
            except ShapeError as error:
                raise CannotHeal(f"In {self._file.path}, {error}. The file was left as it is.") from error
            self._file.expect_loss()
            return (self._as_it_was(healed) if (data or b"").strip() in _WIPES else healed).data

        if not self._file.path.exists():
            self._starting_point(None)  # wait before taking a lock in a folder that is being removed
        had_folder = self._file.path.parent.is_dir()
        self._file.rewrite(change)
        self._stillness.reset()
        with contextlib.suppress(OSError):  # the heal stands, and `remember` tells of the trouble
            if not had_folder:
                self._file.history.note(folder_remade_at=time.time())
            if broken:
                self._file.broken_save.record(broken[0], replaced_by=read_bytes(self._file.path) or b"")
            self._file.record_loss(overwritten[0], since)

    def remember(self) -> Iterator[Finding]:
        self._stillness.look()
        return self._file.remember(
            lambda document: all(each.warning for each in self._findings(document)), self._healed_wipe
        )

    def _faults(self) -> list[Finding]:
        try:
            return list(self._findings(self._file.read()))
        except ParseError as error:
            detail = f"The file does not parse, so none of it is in force: {error}."
            if self._file.broken_save.is_being_mended(read_bytes(self._file.path)):
                remedy = "This is your own text, so it is left alone. Mend it and save."
                return [Finding("mending", detail, remedy, healable=False)]
            return [Finding("broken", detail)]

    def _from_git(self, found: Iterable[Finding], *, healable: bool) -> Iterator[Finding]:
        lacking = any(each.healable and not each.warning and each.cause != "broken" for each in found)
        for repository in self._repositories:
            if lacking and repository.has_this_version():
                detail = f"The version that git has in {repository.work_tree} lacks the entries."
                yield Finding(FROM_GIT, detail, healable=healable)

    def _wait_for_git(self) -> None:
        """Between two commands git leaves no sign of being at work, and the next refuses a changed file."""
        for repository in self._repositories:
            left = AFTER_GIT_SECONDS - repository.idle_seconds()
            if 0 < left <= AFTER_GIT_SECONDS and (
                repository.has_this_version() or not repository.file.exists()
            ):
                raise NotYet(left)

    def _wait_for_writer(self) -> None:
        may_be_open = self._writer_search.may_be_open()  # first, so that the search runs during the wait
        self._stillness.wait_for(BROKEN_SECONDS, backdated=True)
        if may_be_open:
            raise NotYet(_WRITER_LOOK_SECONDS)

    def _as_it_was(self, healed: Document) -> Document:
        """If the entries were all that the file held, its comments and its layout come back with them."""
        good, format = self._file.last_good(), self._file.format
        if good and format.equivalent(good.value, healed.value) and not any(self._findings(good)):
            return good
        return healed

    def _healed_wipe(self) -> Document:
        blank = self._file.format.blank()
        with contextlib.suppress(ShapeError):
            return mended(blank, self._rules)
        return blank

    def _findings(self, document: Document) -> Iterator[Finding]:
        for rule in self._rules:
            yield from rule.check(document)

    def _starting_point(self, data: bytes | None) -> Document:
        file = self._file
        if data is None:
            self._stillness.wait_for(NO_FILE_SECONDS if file.path.parent.is_dir() else NO_FOLDER_SECONDS)
            return file.format.blank()
        if not data.strip():  # valid in some formats, but more likely about to be written
            self._wait_for_writer()
        try:
            return file.format.parse(data)
        except ParseError as error:
            self._wait_for_writer()
            good = file.last_good()
            if self._on_broken == "alert":
                raise CannotHeal("It was left as it is, as on_broken says.") from error
            if good is None and data.strip():
                raise CannotHeal("There is no earlier version to put back. Mend it by hand.") from error
            return good or file.format.blank()

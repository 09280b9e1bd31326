"""Decide whether a change to a path is one that the gate refuses."""

import os
import re
import stat
from collections.abc import Iterator
from functools import cached_property

from warden.analysis.commands.disk import Disk, Parts, agree, fits, located, parts, spellings, status
from warden.analysis.commands.model import Access, Action
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN
from warden.gate.context import Context
from warden.gate.self_protection.protected_paths import Place, places, start_up_files
from warden.gate.self_protection.refusal import Refusal
from warden.model.event import Replacement

_USE_EDIT_TOOL = "Use your file-editing tool, whose result warden can check"
_LARGEST_RESULT = 64 * 1024 * 1024


class FileRules:
    """Lives for one tool call, so that nothing it learns from the disk goes stale."""

    def __init__(self, context: Context, call: object) -> None:
        self.disk = Disk()
        self._context = context
        self._call = call

    def refusal(self, change: Access, *, by_git: bool = False) -> Refusal | None:
        path = located(change, str(self._context.paths.home))
        reached = [
            (place, is_parent)
            for place, is_parent in dict.fromkeys(self._reached(path, change))
            if not place.is_worked_on or (change.certain and not (is_parent and by_git))
        ]
        if not reached:
            return None
        file = self.disk.resolve(path)
        before = after = None
        if change.content is not None or change.replacements:
            before = self.disk.text(file)
            after = _result(before, change)
        for place, is_parent in reached:
            if is_parent or place.objection is None or after is None:
                if refusal := self._unseen(place, is_parent, path, change):
                    return refusal
            elif objection := place.objection(before, after):
                return Refusal(f"a change to {backticked(path)}: {objection.rstrip('.')}")
        if after is not None:
            self.disk.note_text(file, after)
        return None

    @cached_property
    def _call_text(self) -> str:
        return str(self._call)

    @cached_property
    def _places(self) -> list[tuple[Place, Parts]]:
        return _spelt(list(places(self._context)))

    @cached_property
    def _start_up_files(self) -> list[tuple[Place, Parts]]:
        return _spelt(list(start_up_files(self._context)))

    @cached_property
    def _call_names_a_variable(self) -> bool:
        return self._names_a_variable(self._call_text)

    def _names_a_variable(self, text: str) -> bool:
        return any(name in text for harness in self._context.off_switches for name in harness.variables)

    def _reached(self, path: str, change: Access) -> Iterator[tuple[Place, bool]]:
        """The places that the change touches, each with whether it does so by way of a parent folder."""
        targets = set()
        if path.startswith("/"):
            targets.add(parts(self.disk.resolve(path, follow=False)))
            if change.action is not Action.REMOVE:
                targets.add(parts(self.disk.resolve(path)))
            if ".." not in path:
                targets.add(parts(os.path.normpath(path)))
        else:
            targets.add(parts(os.path.normpath(path)))
        if UNKNOWN in path:
            targets |= self._guesses(path)

        candidates = self._places
        if change.replacements or self._names_a_variable(change.content or "") or self._call_names_a_variable:
            candidates = candidates + self._start_up_files
        for target in targets:
            for place, name in candidates:
                if not place.path.startswith("/"):
                    if len(target) >= len(name) and agree(target[-len(name) :], name, change.path.is_glob):
                        yield place, False
                    elif len(name) > 1 and target[1 - len(name) :] == name[:-1]:
                        yield from self._as_parent(place, name[-1:], path, change)
                elif agree(target, name, change.path.is_glob):
                    if len(target) >= len(name):
                        yield place, False
                    else:
                        yield from self._as_parent(place, name[len(target) :], path, change)
        if change.action is not Action.REMOVE:
            yield from ((place, False) for place in self._hard_linked(path))

    def _as_parent(
        self, place: Place, below: Parts, path: str, change: Access
    ) -> Iterator[tuple[Place, bool]]:
        if change.action is Action.WRITE or not place.guards_parents:
            return
        if change.action is Action.FILL and not (place.guards_siblings and len(below) == 1):
            return
        if change.only:
            # `find` matches a glob against a name, or against the path as it prints it.
            entries = ["/".join(below[:depth]) for depth in range(1, len(below) + 1)]
            entries += [f"{entries[-1]}/{name}" for name in place.holds]
            names = [entry.rpartition("/")[2] for entry in entries]
            names += [f"{root}/{entry}" for root in (path, change.path.text) for entry in entries]
            if not any(fits(name, glob) for glob in change.only for name in names):
                return
        yield place, True

    def _guesses(self, path: str) -> set[Parts]:
        """`/home/$USER/.config/warden` is taken for this home's. `$X/warden` could be any project."""
        head, tail = path.partition(UNKNOWN)[0], parts(path.rpartition(UNKNOWN)[2])
        return {
            name + tail[start + 2 :]
            for place, name in self._places
            if place.path.startswith("/") and place.path.startswith(head)
            for start in range(min(len(tail) - 1, len(name)))
            if name[-start - 2 :] == tail[: start + 2]
        }

    def _hard_linked(self, path: str) -> Iterator[Place]:
        target = status(path)
        if target is None or target.st_nlink < 2 or not stat.S_ISREG(target.st_mode):
            return
        for place, _ in self._places:
            for name in (place.path, *(f"{place.path}/{name}" for name in place.holds)):
                if name.startswith("/") and (found := status(name)) and os.path.samestat(found, target):
                    yield place

    def _unseen(self, place: Place, is_parent: bool, path: str, change: Access) -> Refusal | None:
        what = f"a change to {backticked(path)}"
        if not change.certain:
            what = f"to give {backticked(path)} to a program that may change it"
        if is_parent:
            return Refusal(f"{what}: it reaches {backticked(place.path)}, which {place.purpose}")
        if place.objection is None:
            return Refusal(f"{what}: it {place.purpose}", "" if change.certain else "Read it with `cat`")
        if place.purpose:
            return Refusal(
                f"{what}: it {place.purpose}, and the result cannot be seen beforehand", _USE_EDIT_TOOL
            )
        if change.action is not Action.REMOVE and place.giveaway:
            said = f"{self._call_text}\n{change.content}\n{change.replacements}"
            if found := re.search(place.giveaway, said):
                return Refusal(f"{what}: {found[0]} there can turn the hooks off", _USE_EDIT_TOOL)
        return None


def _spelt(found: list[Place]) -> list[tuple[Place, Parts]]:
    """Each place under each of its names."""
    names = spellings(tuple(place.path for place in found))
    return [(place, name) for place, each in zip(found, names, strict=True) for name in each]


def _result(before: str | None, change: Access) -> str | None:
    """The file's text after the change, or None if that cannot be told."""
    text = before or ""
    if change.content is not None:
        text = text + change.content if change.appends else change.content
    for replacement in change.replacements:
        replaced = _replaced(text, replacement)
        if replaced is None:
            return None
        text = replaced
    return None if UNKNOWN in text else text


def _replaced(text: str, replacement: Replacement) -> str | None:
    old, new = replacement.old.replace("\r\n", "\n"), replacement.new
    if not old:
        return None if text.strip() else new
    # Some harnesses match loosely, so an edit whose old text is not there may still go through.
    count = text.count(old) if replacement.everywhere else int(old in text)
    return text.replace(old, new, count) if 0 < count * max(len(new), 1) < _LARGEST_RESULT else None

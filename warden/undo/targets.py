"""The paths that a command's words stand for, on the disk as it is now."""

import glob
import os
import re
import subprocess
from collections.abc import Iterator
from itertools import takewhile

from warden.analysis.commands.disk import absolute
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, Word, find_roots
from warden.undo.limits import Budget, CannotKeep

# The parts of a `find` expression that only look.
_TESTS_WITH_VALUE = re.compile(
    r"-(?:i?(?:name|path|wholename|regex)|regextype|type|size|perm|user|group|[mac](?:time|min)|newer(?:mt)?"
    r"|m(?:ax|in)depth)"
)
_TESTS = re.compile(r"[()!]|-(?:not|a|and|o|or|empty|prune|depth|xdev|true|false)")


def untold(command: Command) -> CannotKeep:
    return CannotKeep(f"it cannot tell the targets of {backticked(spelt(command))}")


def spelt(command: Command) -> str:
    return " ".join(word.text for word in command.words).replace(UNKNOWN, "*")


def expanded(word: Word, folder: str, budget: Budget, *, hidden: bool = False) -> list[str]:
    """As a shell hands the word over. Where shells differ, as on `**`, it has the matches of each."""
    if not word.is_glob:
        return [word.text]
    if "[:" in word.text:
        raise CannotKeep(f"it cannot tell which files {backticked(word.text)} stands for")
    found = set()
    # The word no longer shows whether its brackets were quoted, as in "app/[id]"/*.
    for pattern in {word.text.replace("[^", "[!"), word.text.replace("[", "[[]")}:
        for match in glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=hidden):
            budget.spend()
            found.add(match)
    return sorted(found) or [word.text]


def search_behind(word: Word) -> Command | None:
    """The `find` whose results the word is, with nothing added or filtered."""
    if len(word.sources) != 1 or (find := word.sources[0]).program != "find":
        return None
    return (
        find
        if word.text in (UNKNOWN, f"{UNKNOWN}/{UNKNOWN}", f"{find_roots(find)[0].text}/{UNKNOWN}")
        else None
    )


def found_by(find: Command, budget: Budget) -> list[str]:
    """What it would act on. The system's `find` gets the same tests, and prints in place of any action."""
    if UNKNOWN in find.folder or not all(word.known for word in find.words):
        raise untold(find)
    if not os.path.isdir(find.folder):
        return []
    roots = find_roots(find)
    words = [word.text for word in find.arguments]
    tests = list(_looking(find, words[len(roots) :] if words[:1] == [roots[0].text] else words))
    starts = [text for root in roots for text in expanded(root, find.folder, budget)]
    if any(start.startswith("-") for start in starts):
        raise untold(find)
    if not (starts := [start for start in starts if os.path.lexists(absolute(start, find.folder))]):
        return []
    tests = tests if "-print0" in tests else ["(", *(tests or ["-true"]), ")", "-print0"]
    try:
        listed = subprocess.run(
            ["find", *starts, *tests], cwd=find.folder, capture_output=True, timeout=budget.seconds_left()
        )
    except subprocess.TimeoutExpired:
        raise CannotKeep("the search takes too long") from None
    if listed.returncode and not listed.stdout:
        raise untold(find)
    return [absolute(name, find.folder) for name in os.fsdecode(listed.stdout).split("\0")[:-1]]


def _looking(find: Command, words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        if _TESTS_WITH_VALUE.fullmatch(word):
            yield from (word, next(rest, ""))
        elif _TESTS.fullmatch(word):
            yield word
        elif word == "-delete":
            yield from ("-depth", "-print0")
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            # A command may also serve as a test, which would decide what the rest acts on.
            list(takewhile(lambda end: end not in (";", "+"), rest))
            if not {"-o", "-or", "!", "-not"}.isdisjoint(words[words.index(word) - 1 :]):
                raise untold(find)
            yield "-print0"
        elif word in ("-print", "-print0"):
            yield "-print0"
        else:
            raise untold(find)

"""`find`, and the paths that a search hands to another command."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from warden.analysis.commands.model import Access, Action, Effect, Facts, Reason, is_file
from warden.analysis.commands.table import Table
from warden.analysis.commands.use import Use
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, find_roots
from warden.analysis.shell.limits import Budget

_FILTERS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_MISTYPED = re.compile(r"(?:.-|[\u2013\u2014])(?:exec|execdir|ok|delete)$")


def find(use: Use) -> Facts:
    """The commands of `-exec` are judged by themselves."""
    previous, started, in_command, deletes = "", False, False, False
    for word in use.words:
        text = word.text
        if in_command:
            in_command = text not in (";", "+")
        elif text in ("-exec", "-execdir", "-ok", "-okdir"):
            in_command = True
        elif text == "-delete":
            deletes = True
        elif previous.startswith(("-fprint", "-fls")) and is_file(word):
            yield Reason(Effect.WRITE, f"makes changes with {backticked(previous)}")
            yield from use.accesses([word])
        elif _MISTYPED.search(text) or (
            text.startswith(UNKNOWN) and started and (previous[:1] != "-" or previous.startswith("-print"))
        ):
            yield Reason(Effect.UNKNOWN, "has an argument that may be an action")
        started |= text.startswith("-") and len(text) > 2
        previous = text
    if deletes:
        yield Reason(Effect.WRITE, "makes changes with `-delete`")
        yield from _found(use.command, Action.REMOVE, certain=True)


def traced(accesses: Iterable[Access], table: Table, budget: Budget) -> Iterator[Access]:
    """Each access, and the same access to whatever a search fed into its path."""
    for access in accesses:
        yield access
        pending, seen = list(access.path.sources if not access.path.known else ()), set()
        reads = access.action is Action.READ
        while pending:
            source = pending.pop()
            if source in seen:
                continue
            seen.add(source)
            budget.spend(len(source.words) / 10)
            rule = table.rule(source.program)
            if rule and rule.language == "find":
                yield from _found(source, access.action, access.certain)
            elif rule and rule.lists and not source.input.sources:
                for word in Use.of(source, rule, source.arguments).select(("all",)):
                    action = Action.READ if reads else Action.WRITE
                    yield Access(word, source.folder, action, certain=access.certain)
            else:
                pending += source.input.sources


def _found(find: Command, action: Action, certain: bool) -> Iterator[Access]:
    texts = [word.text for word in find.words]
    only = tuple(
        glob
        for index, (option, glob) in enumerate(pairwise(texts))
        if option in _FILTERS
        and texts[index - 1] not in ("!", "-not")
        and texts[index + 2 : index + 4] != ["-prune", "-o"]
    )
    if action not in (Action.READ, Action.REMOVE):
        # What an unknown program does to every file in a wide search is most likely reading.
        action = Action.ALTER if certain else Action.WRITE
    return (Access(root, find.folder, action, only=only, certain=certain) for root in find_roots(find))

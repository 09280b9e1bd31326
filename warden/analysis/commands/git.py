"""The working files that git changes, and those that a patch does."""

import re

from warden.analysis.commands.model import Action, Facts
from warden.analysis.commands.use import Use
from warden.analysis.shell import Word, split_arguments

_PATCHED_FILE = re.compile(
    r"^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ (?:b/)?)([^\t\r\n]+)", re.MULTILINE
)
_REMOVING = ("clean", "rm", "mv")
_FILLING = ("checkout", "restore", "reset", "switch", "stash", "pull", "merge", "rebase", "revert")
_PATCHING = ("cherry-pick", "apply", "am")


def git(use: Use) -> Facts:
    outer = split_arguments(use.command.arguments, ("-C", "-c", "--git-dir", "--work-tree"), in_order=True)
    verb = outer.operands[0].text if outer.operands else ""
    arguments = split_arguments(outer.operands[1:], ("-m", "-b", "-B", "-c", "-e", "--source", "--output"))
    texts = [word.text for word in arguments.operands]
    if verb in ("clone", "init", "worktree"):
        yield from use.accesses(arguments.operands[1:2] if texts[:1] == ["add"] else arguments.operands[-1:])
    elif verb == "config" and (use.arguments.operands[1:] or use.arguments.has(*use.rule.write_if)):
        yield from use.accesses(use.arguments.values("-f", "--file"))
    if (
        verb not in (*_REMOVING, *_FILLING, *_PATCHING)
        or arguments.has("--dry-run", "--cached", "--help")
        or (verb == "reset" and not arguments.has("--hard", "--merge", "--keep"))
        or (verb == "restore" and arguments.has("--staged") and not arguments.has("--worktree"))
        or (verb in ("checkout", "switch") and arguments.has("-b", "-c") and not texts)
    ):
        return
    names_paths = verb in (*_REMOVING, "restore") or Word("--") in outer.operands
    paths = arguments.operands if names_paths and texts else [Word("."), *arguments.operands]
    if verb == "mv":
        yield from use.accesses(paths[-1:])
        paths = paths[:-1]
    yield from use.accesses(paths, Action.REMOVE if verb in _REMOVING else Action.FILL)
    if verb == "apply":
        yield from patch(use)


def patch(use: Use) -> Facts:
    text = "\n".join([use.command.input.text, *(word.text for word in use.command.arguments)])
    return use.accesses(map(Word, _PATCHED_FILE.findall(text)))

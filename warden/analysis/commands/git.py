"""The files that git shows or changes, and those that a patch changes."""

import os
import re

from warden.analysis.commands.disk import absolute
from warden.analysis.commands.model import Action, Facts
from warden.analysis.commands.use import Use
from warden.analysis.shell import Word, split_arguments

_PATCHED_FILE = re.compile(
    r"^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ (?:b/)?)([^\t\r\n]+)", re.MULTILINE
)
_REMOVING = ("clean", "rm", "mv")
_FILLING = ("checkout", "restore", "reset", "switch", "stash", "pull", "merge", "rebase", "revert")
_PATCHING = ("cherry-pick", "apply", "am")
_NAMES_ONLY = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet", "--no-patch")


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


def contents(use: Use) -> Facts:
    """The named files whose lines `git show`, `git diff` and their like print, from whichever commit."""
    given, words = use.arguments, list(use.words)
    verb = use.command.words[-len(words) - 1].text
    if not given.has("-p", "-u", "--patch") and (verb == "log" or given.has(*_NAMES_ONLY)):
        return
    if verb == "cat-file" and given.has("-e", "-s", "-t"):
        return
    after_dashes = words[words.index(Word("--")) :] if Word("--") in words else []
    for word in given.operands:
        if word in after_dashes or os.path.lexists(absolute(word.text, use.command.folder)):
            yield from use.accesses([word], Action.READ)
        elif ":" in word.text or re.match(r"\.[^.]|/", word.text):  # no commit has such a name
            yield from use.accesses([word.with_text(word.text.rpartition(":")[2])], Action.READ)


def patch(use: Use) -> Facts:
    text = "\n".join([use.command.input.text, *(word.text for word in use.command.arguments)])
    return use.accesses(map(Word, _PATCHED_FILE.findall(text)))

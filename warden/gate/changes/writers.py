"""The changes that a shell command would make to files."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from warden import lazy_regex
from warden.gate.changes.change import Action, Change
from warden.gate.changes.copies import COPIERS, copied
from warden.gate.changes.disk import Disk, absolute
from warden.gate.changes.programs import GIT_WRITERS, LISTERS, PROSE_OPTIONS, READERS, WRITERS, Writer
from warden.gate.shell import UNKNOWN, Command, Word, find_roots, output_of, split_arguments

_MODE_THAT_LOCKS_NOBODY_OUT = lazy_regex.compile(r"0?7[0-7]{2}|[ugoa]*\+[rwxX]+|[go]+[-=][rwx]*")
_SED_OUTPUT = lazy_regex.compile(r"(?:^|[;/\d$gp{])\s?w (\S[^\n]*)")
_AWK_OUTPUT = lazy_regex.compile(r'>\s*"([^"]+)"')
_PATCHED_FILE = lazy_regex.compile(
    r"^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ (?:b/)?)([^\t\r\n]+)", re.MULTILINE
)
_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree")
_FIND_FILTERS = ("-name", "-iname", "-path", "-ipath", "-wholename")


def redirected(command: Command) -> Iterator[Change]:
    for redirect in command.redirects:
        if redirect.writes:
            shown = redirect.descriptor == 1 and redirect.operator != "<>" and not command.is_wrapper
            content = output_of(command) if shown else UNKNOWN
            yield from _traced([_written(redirect.target, command, content, redirect.operator == ">>")])


def changes(command: Command, disk: Disk) -> Iterator[Change]:
    program = command.program
    if program in READERS:
        return iter(())
    if program in COPIERS:
        return _traced(copied(command, disk))
    if program in WRITERS:
        return _traced(_from_table(command, WRITERS[program]))
    return _traced(_SPECIAL.get(program, _unknown_program)(command))


def _traced(found: Iterable[Change]) -> Iterator[Change]:
    """Each change, and the same change to whatever a search fed into its path."""
    for change in found:
        yield change
        pending, seen = list(change.path.sources if not change.path.known else ()), set()
        while pending:
            source = pending.pop()
            if source in seen:
                continue
            seen.add(source)
            if source.program == "find":
                yield from _found(source, change.action, change.certain)
            elif source.program in LISTERS and not source.input.sources:
                operands = split_arguments(source.arguments).operands
                for word in operands if source.program == "ls" else operands[1:]:
                    yield Change(word, source.folder, certain=change.certain)
            else:
                pending += source.input.sources


def _written(path: Word, command: Command, content: str, appends: bool) -> Change:
    return Change(path, command.folder, content=None if content == UNKNOWN else content, appends=appends)


def _each(words: Iterable[Word], command: Command, action: Action = Action.WRITE) -> Iterator[Change]:
    return (Change(word, command.folder, action) for word in words)


def _unknown_program(command: Command) -> Iterator[Change]:
    for previous, word in pairwise(command.words):
        name, assigns, value = word.text.partition("=")
        if previous.text in PROSE_OPTIONS or name in PROSE_OPTIONS:
            continue
        if assigns:
            yield Change(word.with_text(value), command.folder, certain=False)
        if not name.startswith("-"):
            yield Change(word, command.folder, certain=False)


def _from_table(command: Command, writer: Writer) -> Iterator[Change]:
    arguments = split_arguments(command.arguments, f"{writer.valued} {writer.outputs}".split())
    if arguments.has(*writer.unless.split()):
        return
    yield from _each(arguments.values(*writer.outputs.split()), command, writer.action)
    if writer.operands and (not writer.only_with or arguments.has(*writer.only_with.split())):
        yield from _each(arguments.operands[writer.operands], command, writer.action)


def _chmod(command: Command) -> Iterator[Change]:
    words = [word for word in command.arguments if not re.fullmatch(r"-[Rvcf]+|--.*", word.text)]
    recursive = split_arguments(command.arguments).has("-R", "--recursive")
    harmless_above = words and not recursive and _MODE_THAT_LOCKS_NOBODY_OUT.fullmatch(words[0].text)
    return _each(words, command, Action.WRITE if harmless_above else Action.ALTER)


def _tee(command: Command) -> Iterator[Change]:
    arguments = split_arguments(command.arguments)
    appends = arguments.has("-a", "--append")
    return (_written(word, command, command.input.text, appends) for word in arguments.operands)


def _dd(command: Command) -> Iterator[Change]:
    return _each((w.with_text(w.text[3:]) for w in command.arguments if w.text.startswith("of=")), command)


def _sed(command: Command) -> Iterator[Change]:
    arguments = split_arguments(command.arguments, ("-e", "--expression", "-f", "--file"))
    files = [word for word in arguments.operands if word.text]  # BSD's `-i ''`
    scripts = arguments.values("-e", "--expression")
    if not scripts and not arguments.has("-f", "--file"):
        scripts, files = files[:1], files[1:]
    yield from _each((Word(path) for word in scripts for path in _SED_OUTPUT.findall(word.text)), command)
    if arguments.has("-i", "-I", "--in-place"):
        yield from _each(files, command)


def _awk(command: Command) -> Iterator[Change]:
    arguments = split_arguments(command.arguments, ("-F", "-v", "-f", "-i"))
    for script in arguments.operands[:1]:
        yield from _each(map(Word, _AWK_OUTPUT.findall(script.text)), command)
    if arguments.has("-i"):
        yield from _each(arguments.operands, command)


def _tar(command: Command) -> Iterator[Change]:
    words = list(command.arguments)
    if words and not words[0].text.startswith("-"):
        words[0] = Word(f"-{words[0].text.replace('f', '')}{'f' * ('f' in words[0].text)}")
    arguments = split_arguments(words, ("-f", "--file", "-C", "--directory", "--exclude"))
    folders = arguments.values("-C", "--directory") or [Word(".")]
    folder = absolute(folders[-1].text, command.folder)
    if arguments.has("-x", "--extract", "--get"):
        if not arguments.has("-O", "--to-stdout"):
            yield from (Change(word, folder, Action.FILL) for word in arguments.operands or [Word(".")])
    elif not arguments.has("-t", "--list"):
        yield from _each(arguments.values("-f", "--file"), command)
        if arguments.has("--remove-files"):
            yield from (Change(word, folder, Action.REMOVE) for word in arguments.operands)


def _find(command: Command) -> Iterator[Change]:
    if any(word.text == "-delete" for word in command.arguments):
        yield from _found(command, Action.REMOVE, certain=True)
    outputs = (
        word for option, word in pairwise(command.words) if option.text.startswith(("-fprint", "-fls"))
    )
    yield from _each(outputs, command)


def _found(find: Command, action: Action, certain: bool) -> Iterator[Change]:
    texts = [word.text for word in find.words]
    only = tuple(
        glob
        for index, (option, glob) in enumerate(pairwise(texts))
        if option in _FIND_FILTERS
        and texts[index - 1] not in ("!", "-not")
        and texts[index + 2 : index + 4] != ["-prune", "-o"]
    )
    # What an unknown program does to every file in a wide search is most likely reading.
    below = (Action.REMOVE if action is Action.REMOVE else Action.ALTER) if certain else Action.WRITE
    return (Change(root, find.folder, below, only=only, certain=certain) for root in find_roots(find))


def git_folder(command: Command) -> str:
    folder = command.folder
    for word in split_arguments(command.arguments, _GIT_VALUED, in_order=True).values("-C", "--work-tree"):
        folder = absolute(word.text, folder)
    return folder


def _git(command: Command) -> Iterator[Change]:
    outer = split_arguments(command.arguments, _GIT_VALUED, in_order=True)
    command = command._replace(folder=git_folder(command))
    verb = outer.operands[0].text if outer.operands else ""
    arguments = split_arguments(outer.operands[1:], ("-m", "-b", "-B", "-c", "-e", "--source", "--output"))
    texts = [word.text for word in arguments.operands]
    yield from _each(arguments.values("--output"), command)
    if verb in ("clone", "init", "worktree"):
        yield from _each(arguments.operands[-1:], command)
    elif verb == "config" and len(texts) > 1:
        yield from _each(arguments.operands[:1] if arguments.has("-f", "--file") else [], command)
    if (
        verb not in GIT_WRITERS
        or arguments.has("-n", "--dry-run", "--cached", "--check", "--help")
        or (verb == "reset" and not arguments.has("--hard", "--merge", "--keep"))
        or (verb == "restore" and arguments.has("--staged") and not arguments.has("--worktree"))
        or (verb == "stash" and texts[:1] in (["list"], ["show"]))
        or (verb in ("checkout", "switch") and arguments.has("-b", "-c") and not texts)
    ):
        return
    names_paths = verb in ("clean", "rm", "mv", "restore") or Word("--") in outer.operands
    paths = arguments.operands if names_paths and texts else [Word("."), *arguments.operands]
    if verb == "mv":
        yield from _each(paths[-1:], command)
        paths = paths[:-1]
    yield from _each(paths, command, GIT_WRITERS[verb])
    if verb == "apply":
        yield from _patched(command)


def _plutil(command: Command) -> Iterator[Change]:
    """It rewrites its files in place, unless `-o` names another. Its long options have one dash."""
    texts = [word.text for word in command.arguments]
    extracts = "-extract" in texts and "raw" not in texts  # a raw value is printed
    if outputs := [word for option, word in pairwise(command.words) if option.text == "-o"]:
        yield from _each(outputs, command)
    elif extracts or not {"-convert", "-create", "-insert", "-remove", "-replace"}.isdisjoint(texts):
        yield from _each(command.arguments, command)


def _defaults(command: Command) -> Iterator[Change]:
    """A domain is a path, with or without `.plist`, or the name of a file in ~/Library/Preferences."""
    match split_arguments(command.arguments, ("-host", "-app")).operands:
        case [verb, domain, *_] if verb.text in ("write", "delete", "rename", "import"):
            folder = "" if "/" in domain.text else "~/Library/Preferences/"
            yield Change(
                domain.with_text(f"{folder}{domain.text.removesuffix('.plist')}.plist"), command.folder
            )
        case [verb, _, file] if verb.text == "export":
            yield Change(file, command.folder)


def _patched(command: Command) -> Iterator[Change]:
    text = "\n".join([command.input.text, *(word.text for word in command.arguments)])
    return _each(map(Word, _PATCHED_FILE.findall(text)), command)


def _patch(command: Command) -> Iterator[Change]:
    yield from _patched(command)
    yield from _unknown_program(command)


_SPECIAL: dict[str, Callable[[Command], Iterator[Change]]] = {
    "apply_patch": _patched,
    "awk": _awk,
    "chmod": _chmod,
    "dd": _dd,
    "defaults": _defaults,
    "find": _find,
    "gawk": _awk,
    "git": _git,
    "gsed": _sed,
    "patch": _patch,
    "plutil": _plutil,
    "sed": _sed,
    "tar": _tar,
    "tee": _tee,
}

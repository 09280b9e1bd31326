"""Programs that run another command, and how to find that command among their arguments."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from warden.analysis.shell.arguments import Arguments, split_arguments
from warden.analysis.shell.model import UNKNOWN, Command, Stream, Word
from warden.analysis.shell.scope import enter, join_words


class Wrapper(NamedTuple):
    """Each text lists options, with spaces between."""

    valued: str = ""  # take a value
    chdir: str = ""  # take the folder to run in
    script: str = ""  # take shell text to run
    inert: str = ""  # make it run nothing
    skip: int = 0  # operands before the command
    joins: bool = False  # gives its operands to a shell, as one text
    package: bool = False  # names the command as a package, perhaps with a version


_UV = Wrapper(
    "--with --with-editable --with-requirements -w --from --python -p --project --package --extra --group "
    "--env-file --index --index-url --cache-dir --config-file",
    chdir="--directory",
    package=True,
)
_NPX = Wrapper("-p --package -w --workspace --prefix --filter", script="-c --call", package=True)
_CONDA = Wrapper("-n --name -p --prefix", chdir="--cwd")
_TIMEOUT = Wrapper("-s --signal -k --kill-after", skip=1)
_TMUX = Wrapper("-s -n -t -x -y -e", chdir="-c", joins=True)

WRAPPERS: dict[str, Wrapper] = {
    "builtin": Wrapper(),
    "bun x": _NPX,
    "bundle exec": Wrapper(),
    "bunx": _NPX,
    "busybox": Wrapper(),
    "caffeinate": Wrapper("-t -w"),
    "chronic": Wrapper(),
    "chrt": Wrapper(skip=1, inert="-p"),
    "command": Wrapper(inert="-v -V"),
    "conda run": _CONDA,
    "coproc": Wrapper(),
    "direnv exec": Wrapper(skip=1),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u --unset -P", chdir="-C --chdir", script="-S --split-string"),
    "eval": Wrapper(joins=True),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w --timeout -E", script="-c --command", skip=1),
    "gtimeout": _TIMEOUT,
    "hatch run": Wrapper(),
    "ionice": Wrapper("-c -n", inert="-p"),
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "nice": Wrapper("-n --adjustment"),
    "noglob": Wrapper(),
    "nohup": Wrapper(),
    "npm exec": _NPX,
    "npx": _NPX,
    "pdm run": Wrapper(),
    "pipenv run": Wrapper(),
    "pipx run": Wrapper("--spec --python --pip-args --index-url", package=True),
    "pnpm dlx": _NPX,
    "pnpm exec": _NPX,
    "poetry run": Wrapper(),
    "runuser": Wrapper("-u --user -g -s", script="-c --command"),
    "script": Wrapper(script="-c --command", skip=1),
    "setsid": Wrapper(),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -p -s -u"),
    "su": Wrapper("-s --shell -g", script="-c --command", skip=1),
    "sudo": Wrapper("-u --user -g --group -h -p -C -r -t -T -U", chdir="-D --chdir", inert="-e --edit -l"),
    "systemd-run": Wrapper("-u --unit -p --property -E --setenv", chdir="--working-directory"),
    "taskset": Wrapper(skip=1, inert="-p"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": _TIMEOUT,
    "tmux new": _TMUX,
    "tmux new-session": _TMUX,
    "tmux new-window": _TMUX,
    "unbuffer": Wrapper(),
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "watch": Wrapper("-n --interval", joins=True),
    "yarn dlx": _NPX,
    "yarn exec": _NPX,
}
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})

_FIRST_WORDS = frozenset(name.split()[0] for name in WRAPPERS)
_XARGS_VALUED = ("-I", "-J", "-n", "-P", "-L", "-s", "-d", "-E", "-a", "-j", "--max-args", "--max-procs")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
_PACKAGE_VERSION = re.compile(r"(?<=\w)(?:@|==)[\w.^~-]+$")
_MOST_ITEMS = 100
_LONGEST_FILLING = 20_000


class ShellText(NamedTuple):
    """Text that a command gives to a shell."""

    text: str
    folder: str
    positional: Sequence[Word] | None = None
    input: Stream = Stream()


def wrapped(command: Command) -> Sequence[Command | ShellText]:
    """What the command runs in its turn, as far as its arguments and input show."""
    program = command.program
    if program in _FIRST_WORDS:
        for length in (3, 2, 1):
            name = " ".join([program, *(word.text for word in command.words[1:length])])
            if name in WRAPPERS and length <= len(command.words):
                return _from_table(command, WRAPPERS[name], command.words[length:])
    if program in SHELLS:
        return _shell(command)
    if program in ("python", "pypy"):
        return _python_module(command)
    if program in ("xargs", "parallel"):
        return _xargs(command)
    if program == "find":
        return _find(command)
    if program == "trap" and len(command.arguments) > 1:
        return [ShellText(command.arguments[0].text, command.folder)]
    if program in ("source", ".") and command.arguments:
        return _script_file(command, command.arguments)
    return []


def find_roots(command: Command) -> list[Word]:
    """The folders that a `find` searches."""
    words = [word for word in command.arguments if word.text not in ("-H", "-L", "-P", "-E")]
    return list(takewhile(lambda word: not word.text.startswith(("-", "(", "!")), words)) or [Word(".")]


def _inner(outer: Command, words: Sequence[Word]) -> Command:
    return Command(tuple(words), outer.folder, outer.environment, input=outer.input)


def _from_table(command: Command, wrapper: Wrapper, words: Sequence[Word]) -> list[Command | ShellText]:
    valued = f"{wrapper.valued} {wrapper.chdir} {wrapper.script}".split()
    arguments = split_arguments(words, valued, in_order=True)
    if arguments.has("--help", *wrapper.inert.split()):
        return []
    operands = arguments.operands[1:] if arguments.operands[:1] == [Word("-")] else arguments.operands
    if wrapper.skip:
        later = split_arguments(operands[wrapper.skip :], valued, in_order=True)
        arguments, operands = Arguments(arguments.options + later.options, []), later.operands
    folder = command.folder
    for path in arguments.values(*wrapper.chdir.split()):
        folder = enter(folder, path.text)
    script = arguments.values(*wrapper.script.split())
    if script or (wrapper.joins and operands):
        return [ShellText(join_words(script + operands, " ").text, folder, input=command.input)]

    environment = dict(command.environment)
    for name in arguments.values("-u", "--unset") if command.program == "env" else ():
        environment.pop(name.text, None)
    for index, word in enumerate(operands):
        if assignment := _ASSIGNMENT.match(word.text):
            environment[assignment[1]] = word.with_text(word.text[assignment.end() :])
            continue
        program = word.with_text(_PACKAGE_VERSION.sub("", word.text)) if wrapper.package else word
        return [Command((program, *operands[index + 1 :]), folder, environment, input=command.input)]
    return []


def _shell(command: Command) -> list[ShellText]:
    arguments = split_arguments(command.arguments, ("-o", "-O", "--rcfile", "--init-file"), in_order=True)
    operands = arguments.operands
    if arguments.has("-n", "--version"):
        return []
    if arguments.has("-c"):
        return [ShellText(word.text, command.folder, operands[1:], command.input) for word in operands[:1]]
    return _script_file(command, operands if operands and not arguments.has("-s") else [Word("-"), *operands])


def _script_file(command: Command, words: Sequence[Word]) -> list[ShellText]:
    from_input = words[0].text in ("-", "/dev/stdin") and command.input.text != UNKNOWN
    return [ShellText(command.input.text, command.folder, words)] if from_input else []


def _python_module(command: Command) -> list[Command]:
    rest = iter(command.arguments)
    for word in rest:
        if word.text in ("-W", "-X"):
            next(rest, None)
        elif option := re.fullmatch(r"-[bBdEIOPqsSuv]*m(.*)", word.text):
            words = [Word(option[1]), *rest] if option[1] else list(rest)
            return [_inner(command, words)] if words else []
        elif word.text in ("-", "-c") or not word.text.startswith("-"):
            break
    return []


def _xargs(command: Command) -> list[Command]:
    arguments = split_arguments(command.arguments, _XARGS_VALUED, in_order=True)
    words, given = arguments.operands or [Word("echo")], command.input
    if Word(":::") in words:
        mark = words.index(Word(":::"))
        words, given = words[:mark], Stream(join_words(words[mark + 1 :], "\n").text)
    placeholders = [word.text for word in arguments.values("-I", "-J") if word.text]
    if arguments.has("-i", "--replace") or (command.program == "parallel" and Word("{}") in words):
        placeholders.append("{}")
    texts = given.text.splitlines() if placeholders or arguments.has("-0") else given.text.split()
    items = [Word(text, sources=given.sources) for text in texts]
    command = command._replace(input=Stream())
    if not placeholders:
        return [_inner(command, [*words, *items])]
    if len(items) > _MOST_ITEMS:
        items = [Word(UNKNOWN, sources=given.sources)]
    return [_inner(command, _filled(words, placeholders[0], item)) for item in items]


def _find(command: Command) -> list[Command]:
    roots = find_roots(command)
    found = Word(f"{roots[0].text if len(roots) == 1 else UNKNOWN}/{UNKNOWN}", sources=(command,))
    rest = iter(command.arguments)
    return [
        _inner(command, _filled(list(takewhile(lambda end: end.text not in (";", "+"), rest)), "{}", found))
        for word in rest
        if word.text in _FIND_ACTIONS
    ]


def _filled(words: Sequence[Word], placeholder: str, item: Word) -> list[Word]:
    """An item is left unknown where it would make the words far longer than real ones."""
    count = sum(word.text.count(placeholder) for word in words)
    text = item.text if count * len(item.text) <= _LONGEST_FILLING else UNKNOWN
    return [
        Word(word.text.replace(placeholder, text), word.is_glob, word.sources + item.sources)
        if placeholder in word.text
        else word
        for word in words
    ]

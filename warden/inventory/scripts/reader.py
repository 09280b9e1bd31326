"""Following a hook's command into the scripts that it starts."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from warden.analysis import launch
from warden.analysis.shell import UNKNOWN, Command, LimitError, Stream, Word, split_arguments
from warden.analysis.shell.model import program_name
from warden.analysis.shell.trace import Step, Trace
from warden.inventory.scripts import programs, shell
from warden.inventory.scripts.javascript import read_javascript
from warden.inventory.scripts.model import PROJECT, WORKING, Exit, Reading, Source, Start
from warden.inventory.scripts.python import read_python

_MOST_SCRIPTS = 20
_PROBE = re.compile(r"\s-[defrsxL] |\b(?:command -v|which|type|hash) ")
_SETS_PATH = re.compile(r"\bPATH\+?=|sh +(?:-\w*l|--login)|\beval ")
_SHELL_OPTION = re.compile(r"-[a-z]*[eo][a-z]*")
_DRAINS = re.compile(r"load\(sys\.stdin\)|stdin\.read\(\)|readFileSync\(0\b")
_BY_SUFFIX = {".py": "python", ".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "tsx"}


class Surroundings(NamedTuple):
    shell: str  # that runs the command
    variables: Mapping[str, str]
    project: Path | None
    within: Path | None = None  # if given, no file outside it is read

    def file(self, path: str) -> Path | None:
        """None where the path has no one meaning."""
        if self.project and path.startswith((WORKING, PROJECT)):
            path = path.replace(WORKING, str(self.project), 1).replace(PROJECT, str(self.project), 1)
        return (
            Path(os.path.normpath(path)) if os.path.isabs(path) and not re.search(r"[\0*?]", path) else None
        )


class _Way(NamedTuple):
    """How a script is reached."""

    certain: bool = True
    lost: str = ""
    gets_payload: bool = True
    vital: bool = True
    imported: bool = False
    needed: bool = False


def read_command(command: str | Sequence[str], surroundings: Surroundings, parsed: dict[str, Any]) -> Reading:
    """A list of words is a command that no shell reads. `parsed` keeps the modules that hooks share."""
    reader = _Reader(surroundings, parsed)
    text, words = (command, []) if isinstance(command, str) else ('"$@"', command)
    given = [Word(word) for word in ("sh", *words)]
    reader.shell(text, None, surroundings.shell, given, WORKING, surroundings.variables, _Way())
    return reader.reading


class _Reader:
    def __init__(self, surroundings: Surroundings, parsed: dict[str, Any]) -> None:
        self.reading, self._around, self._parsed = Reading(), surroundings, parsed
        self._seen: set[Path] = set()

    def shell(
        self,
        text: str,
        file: Path | None,
        dialect: str,
        words: Sequence[Word],
        folder: str,
        variables: Mapping[str, str],
        way: _Way,
    ) -> None:
        included: dict[str, Source] = {}
        read: list[tuple[Word, ...]] = []

        def include(command: Command) -> str | None:
            path = self._around.file(_path(command, command.arguments[0].text)) if command.arguments else None
            if path is None or (inner := self._text(path)) is None:
                return "" if path in self._seen else None
            sourced = way._replace(certain=False, imported=True)
            included[inner] = self._add(shell.read_shell(inner, path, 1)[0], sourced)
            included[inner].bash_only = ""
            read.append(command.words)
            return inner

        trace, source = Trace(include, self._output), Source("shell", file, opaque=True)
        try:
            source, unquoted = shell.read_shell(text, file, len(words) - 1)
            self.reading.unquoted |= unquoted
            self._add(source, way)
            trace.follow(text, folder, variables, words)
        except (LimitError, RecursionError):
            self._add(Source("shell", file, opaque=True), way)
            return
        source.opaque |= not (trace.clean and trace.complete)
        source.bash_only *= dialect in ("sh", "dash") and "BASH_VERSION" not in text
        self.reading.sets_path |= bool(_SETS_PATH.search(source.code))
        if trace.clean and not re.search(r"\bexec +0?<", source.code):
            self.reading.starved += _starved(trace.steps)
        probed, options = not trace.clean, shell.options_in(trace.steps)
        for index, step in enumerate(trace.steps):
            owner = included.get(step.places[-1].text, source)
            if step.command.program == "exit":
                exit = shell.exit_of(step, options)
                owner.exits.append(exit._replace(lost=exit.lost or way.lost))
                probed |= bool(_PROBE.search(exit.context))
            elif step.command.words and not step.is_function:
                source.chatter |= not source.exits and shell.is_chatter(step)
                if step.command.program in programs.INERT and not step.command.words[0].text.count("/"):
                    continue
                certain = way.certain and not probed and shell.is_certain(step)
                lost = shell.status_lost(step, options) or way.lost
                inherits = way.gets_payload and shell.inherits_input(step)
                vital = way.vital and (file is None or "exec" in step.wrappers or shell.is_last(step))
                needed = way.vital and shell.needed_source(trace.steps, index, read)
                self._step(step, owner, variables, _Way(certain, lost, inherits, vital, needed=needed))
        self._inherit_crash(source)

    def _step(self, step: Step, caller: Source, variables: Mapping[str, str], way: _Way) -> None:
        command = step.command
        words, name = [word.text for word in command.words], command.program
        refuses = bool(re.search(r"\bexit 2\b", shell.fallback(step)))
        fed = way.gets_payload or bool(command.input.sources)

        def start(index: int, interpreter: str) -> Path | None:
            word = words[index]
            path = _path(command, word) if interpreter or "/" in word else word
            later = tuple(words[index + 1 :])
            self.reading.starts.append(
                Start(path, interpreter, caller, way.certain, word, later, fed, refuses, way.needed)
            )
            return self._around.file(path)

        caller.reads_input |= way.gets_payload and name in programs.FILTERS and _reads_input(command)
        direct = programs.TRANSPARENT.issuperset(step.wrappers)
        file, interpreter, index = None, "", 0
        if "uv" in step.wrappers and name.endswith(".py"):
            file, interpreter = start(0, "uv"), "python"
        elif direct and words[0] not in programs.BUILT_IN:
            file = start(0, "")
        if command.is_wrapper:
            return
        if script := launch.script_of(words):
            interpreter, index = name, words.index(script, 1)
            file = start(index, interpreter)
        if name in ("source", "."):
            caller.opaque |= file not in self._seen and not words[-1].endswith(
                ".env"
            )  # it only sets variables
            self.reading.sets_path |= file not in self._seen
            if file and way.needed:
                caller.needs = [*caller.needs, file]
        elif (inline := _inline(command)) is not None and not script:
            certain, vital = way.certain and UNKNOWN not in inline, way.vital or "tool_input" in inline
            self._other(
                inline.replace(UNKNOWN, "_"), None, name, 1, way._replace(certain=certain, vital=vital)
            )
        elif name in programs.CHECKERS or (
            name in programs.BUILDERS and programs.CHECKING_VERBS & {*words[1:3]}
        ):
            self.reading.runs_checks = True
            caller.exits.append(Exit(None, 0, "", lost=way.lost))
        elif name not in programs.PLAIN:
            # `bash -e guard.sh` does what `set -e` does, and only that is followed.
            caller.opaque |= name in launch.SHELLS and any(map(_SHELL_OPTION.fullmatch, words[1:index]))
            exported = {**variables, **{key: word.text for key, word in command.environment.items()}}
            given = [Word(str(file)), *command.words[index + 1 :]]
            if not (file and self._script(file, interpreter, given, command.folder, exported, way)):
                caller.exits.append(Exit(None, 0, "", lost=way.lost))
                caller.opaque |= not (way.lost and shell.is_silenced(step))

    def _script(
        self,
        file: Path,
        interpreter: str,
        words: list[Word],
        folder: str,
        variables: Mapping[str, str],
        way: _Way,
    ) -> bool:
        """Whether it could be read."""
        if (text := self._text(file)) is None:
            return False
        if not interpreter:
            interpreter = program_name((launch.shebang(text[:200].encode()) or [self._around.shell])[-1])
            interpreter = _BY_SUFFIX.get(file.suffix, "") if interpreter in ("uv", "npx") else interpreter
        if interpreter in launch.SHELLS and interpreter != "zsh":
            self.shell(text, file, interpreter, words, folder, variables, way)
            return True
        return self._other(text, file, interpreter, len(words) - 1, way)

    def _other(self, text: str, file: Path | None, interpreter: str, arguments: int, way: _Way) -> bool:
        if interpreter != "python" and interpreter not in launch.JAVASCRIPT:
            return False
        if (key := f"{file} {bool(arguments)} {interpreter} {text}") not in self._parsed:
            self._parsed[key] = _read(text, file, arguments, interpreter)
        source = self._parsed[key]
        source = replace(source, exits=[exit._replace(lost=exit.lost or way.lost) for exit in source.exits])
        source.reads_input &= way.gets_payload
        self._add(source, way)
        for imported in source.imports:
            if imported not in self._seen and imported.suffix != ".json":
                inner = self._text(imported)
                source.opaque |= inner is None
                self._other(inner or "", imported, interpreter, 1, way._replace(certain=False, imported=True))
        self._inherit_crash(source)
        return True

    def _inherit_crash(self, source: Source) -> None:
        """Only from a file that does not parse. What else a module lacks, its importer may supply."""
        for each in self.reading.sources:
            if each.file in source.needs and re.search("syntax error|merge conflict", each.crash):
                source.crash = source.crash or f"loads {each.file}, which {each.crash}"

    def _add(self, source: Source, way: _Way) -> Source:
        source.certain, source.vital, source.imported = way.certain, way.vital, way.imported
        self.reading.sources.append(source)
        return source

    def _text(self, file: Path) -> str | None:
        """None for a file that was read before, or that is no script of a size to read."""
        within = self._around.within
        if (
            file in self._seen
            or len(self._seen) >= _MOST_SCRIPTS
            or (within and not file.is_relative_to(within))
        ):
            return None
        if (data := launch.script_in(file)) is None:
            return None
        self._seen.add(file)
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace"))
        return text.replace("${BASH_SOURCE[0]", "${BASH_SOURCE")

    def _output(self, command: Command) -> str | None:
        if [word.text for word in command.words] == ["git", "rev-parse", "--show-toplevel"]:
            return PROJECT
        return None


def _read(text: str, file: Path | None, arguments: int, interpreter: str) -> Source:
    if interpreter == "python":
        return read_python(text, file, arguments)
    return read_javascript(text, file, arguments, interpreter)


def _path(command: Command, word: str) -> str:
    return word if word.startswith(UNKNOWN) else os.path.join(command.folder, word)


def _reads_input(command: Command) -> bool:
    """Where a filter may have been given no file."""
    operands = [word.text for word in split_arguments(command.arguments).operands]
    if command.program == "cat":
        return operands in ([], ["-"])
    return not (command.program == "jq" and split_arguments(command.arguments).has("-n"))


def _starved(steps: list[Step]) -> Iterator[str]:
    """Standard input can be read only once, and a script in a here-document takes its place."""
    spent = False
    for step in steps:
        command, place = step.command, step.places[-1]
        if command.program not in ("cat", "jq", "python", "node") or step.is_function:
            continue
        script, words = _inline(command) or "", split_arguments(command.arguments)
        drains = bool(_DRAINS.search(script)) and not re.search(r"\b(?:environ|getenv|env|argv)\b", script)
        if drains and script == command.input.text:
            yield script
        elif command.input == Stream() and shell.always_inherits_input(step):
            plain = len(words.operands) == (command.program == "jq") and _reads_input(command)
            if drains or (plain and command.program in ("cat", "jq")):
                yield from [place.text_of(place.node)] * spent
                spent = True


def _inline(command: Command) -> str | None:
    """The script of `python -c`, of `node -e`, or in a here-document."""
    if command.program != "python" and command.program not in launch.JAVASCRIPT:
        return None
    options = ("-c",) if command.program == "python" else ("-e", "-p", "--eval", "--print")
    arguments = split_arguments(command.arguments, options)
    texts = [word.text for word in arguments.values(*options)]
    if not texts and [word.text for word in arguments.operands[:1]] in ([], ["-"]):
        texts = [command.input.text]
    return texts[0] if texts and texts[0].strip(f"{UNKNOWN}\n") else None

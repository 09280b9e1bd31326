"""What a script given to `python -c`, `node -e` and the like does to files and processes.

One rough reading serves all these languages: follow strings through variables and path joins into the
calls that read and write. A path that a script only mentions then counts for nothing.
"""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from warden.analysis.commands.model import Access, Action
from warden.analysis.shell import UNKNOWN, Command, Word, split_arguments

# `re` compiles these on first use, which most calls of the fallback never come to.
_TOKEN = r"""(?sx)(?P<comment>(?<!\S)(?:\#|//\ )[^\n]*)
      | (?P<prefix>[rbfRBF]{0,2})(?P<string>'''.*?'''|\"\"\".*?\"\"\"
          |'(?>[^'\\\n]|\\.)*+'|"(?>[^"\\\n]|\\.)*+"|`[^`]*`)
      | (?P<name>\$ENV\{\w+\}|(?:os\.environ|ENV)\[['"]\w+['"]\]|[.$]?[A-Za-z_][\w.]*)(?P<call>[ ]?\()?
      | (?P<mark>[=!<>]=+|=>|[(),;:\n/=]) | \\."""
_INTERPOLATION = r"\$ENV\{\w+\}|[$#]?\{[^{}]*\}|\$\w+"
_HOME = r"""\$ENV\{HOME\}|(?:os\.environ|ENV)\[['"]HOME['"]\]|process\.env\.HOME|Dir\.home"""
_HOME_CALL = re.compile(r"(?:\w+\.)*home(?:dir)?\(\)")
_WRITING_MODE = re.compile(r"[wax][bt+]{0,2}|r[bt]?\+b?|\+?>>?")

_JOINS = frozenset({"join", "joinpath", "Path", "PurePath", "resolve", "Pathname", "catfile"})
_KEEPS = frozenset({"", "str", "expanduser", "expandvars", "expand_path", "abspath", "realpath", "absolute"})
_OPENS = frozenset({"open", "openSync", "fopen"})
_MOVES = frozenset({"rename", "renameSync", "move", "mv", "os.replace"})
_COPIES = frozenset(
    {"copy", "copy2", "copyfile", "copytree", "copyFile", "copyFileSync", "cp", "cpSync", "symlink", "link"}
)
_SPAWNS = frozenset(
    {"system", "popen", "Popen", "run", "call", "check_call", "check_output", "getoutput", "shell_exec"}
    | {"exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync"}
)
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("read_text", "read_bytes", "readFile", "readFileSync", "File.read"), Action.READ),
    **dict.fromkeys(("file_get_contents", "createReadStream"), Action.READ),
    **dict.fromkeys(("write_text", "write_bytes", "touch", "truncate", "mkdir", "makedirs"), Action.WRITE),
    **dict.fromkeys(("writeFile", "writeFileSync", "appendFile", "appendFileSync"), Action.WRITE),
    **dict.fromkeys(("File.write", "file_put_contents", "createWriteStream", "symlink_to"), Action.WRITE),
    **dict.fromkeys(("chmod", "chmodSync", "chown"), Action.ALTER),
    **dict.fromkeys(
        ("unlink", "unlinkSync", "os.remove", "File.delete", "rmdir", "rmdirSync"), Action.REMOVE
    ),
    **dict.fromkeys(("rmtree", "remove_tree", "rm", "rmSync", "rm_r", "rm_rf", "rm_f"), Action.REMOVE),
}
# Perl and Ruby call these without parentheses too.
_BARE_CALLS = frozenset({"unlink", "open", "rename", "system", "exec", "rmtree", "rm_rf", "chmod"})
_LONGEST_VALUE = 4096


class Code(NamedTuple):
    text: str
    files: Sequence[Word] = ()  # its arguments
    bare_calls: bool = False
    in_place: bool = False

    def read(self, folder: str, home: str) -> tuple[list[Access], list[str]]:
        """What it does to files, and the shell texts that it starts."""
        reader = _Reader(folder, home, bare_calls=self.bare_calls)
        reader.read(self.text)
        files = self.files if reader.writes_unknown_path or self.in_place else ()
        return reader.accesses + [Access(word, folder) for word in files], reader.shell_texts


def code_of(command: Command, options: tuple[str, ...]) -> Code | None:
    """None unless it can be seen. `options` are those with which the interpreter takes code."""
    arguments = split_arguments(command.arguments, options, in_order=True)
    if command.arguments and command.arguments[0].text in options and not arguments.options:  # `deno eval`
        return Code(" ".join(word.text for word in command.arguments[1:]))
    text, operands = "\n".join(word.text for word in arguments.values(*options)), arguments.operands
    if not text:
        if command.input.text == UNKNOWN or operands[:1] not in ([], [Word("-")]):
            return None
        text, operands = command.input.text, operands[1:]
    bare_calls = command.program in ("perl", "ruby")
    return Code(text, operands, bare_calls, bare_calls and arguments.has("-i"))


class _Call:
    """An open parenthesis, or the script itself."""

    def __init__(self, name: str = "", receiver: str | None = None, *, bare: bool = False) -> None:
        self.name, self.receiver, self.bare = name, receiver, bare
        self.arguments: list[str] = []
        self.value: str | None = None  # of the expression so far
        self.last: str | None = None  # its last term, which a method may yet replace
        self.variable = self.last_name = ""

    def add(self, term: str) -> None:
        joined = (self.value or "") + (self.last or "")
        self.value = joined if len(joined) <= _LONGEST_VALUE else UNKNOWN
        self.last = term if len(term) <= _LONGEST_VALUE else UNKNOWN

    def take(self) -> str | None:
        taken = None if self.last is None else (self.value or "") + self.last
        self.value = self.last = None
        return taken


class _Reader:
    def __init__(self, folder: str, home: str, *, bare_calls: bool) -> None:
        self.accesses: list[Access] = []
        self.shell_texts: list[str] = []
        self.writes_unknown_path = False
        self.bare_calls = bare_calls
        self._folder, self._home = folder, home
        self._variables: dict[str, str] = {}
        self._calls = [_Call()]

    def read(self, script: str) -> None:
        for token in re.finditer(_TOKEN, script + "\n"):
            if token["string"]:
                self._calls[-1].add(self._string(token["string"], token["prefix"]))
            elif token["name"]:
                self._name(token["name"], opens=bool(token["call"]))
            elif token["mark"]:
                self._mark(token["mark"])

    def _string(self, literal: str, prefix: str) -> str:
        width = 3 if literal[:3] in ("'''", '"""') else 1
        text = literal[width:-width]
        if "f" in prefix.lower() or literal[0] == "`" or (self.bare_calls and literal[0] == '"'):
            text = re.sub(_INTERPOLATION, self._interpolated, text[:_LONGEST_VALUE])
        return text.replace("$HOME/", f"{self._home}/")

    def _interpolated(self, found: re.Match[str]) -> str:
        name = found[0] if "ENV{" in found[0] else found[0].strip("$#{}")
        return self._home if _HOME_CALL.fullmatch(name) else self._value(name)

    def _value(self, name: str) -> str:
        return self._home if re.fullmatch(_HOME, name) else self._variables.get(name.lstrip("$"), UNKNOWN)

    def _name(self, name: str, *, opens: bool) -> None:
        call = self._calls[-1]
        owner, dot, method = name.rpartition(".")
        if name in ("in", "as", "of", "const", "let", "var", "my", "with", "for", "await", "or", "and", "if"):
            self._mark("=" if name in ("in", "of") else ";")
        elif opens or (self.bare_calls and method in _BARE_CALLS):
            receiver = self._variables.get(owner)
            if dot and name.startswith("."):
                receiver, call.last = call.last, None
            self._calls.append(_Call(name, receiver, bare=not opens))
        else:
            call.last_name = name.lstrip("$")
            call.add(self._value(name))

    def _mark(self, mark: str) -> None:
        call = self._calls[-1]
        if mark == "/":
            call.add("/")
        elif mark == "(":
            self._calls.append(_Call())
        elif mark == "=":
            call.take()
            call.variable = call.last_name
        elif mark != "\n" or call.bare or len(self._calls) == 1:
            variable, call.variable = call.variable, ""
            if (value := call.take()) is not None:
                if variable:
                    self._variables[variable] = value
                if not variable or variable in ("mode", "file", "args"):
                    call.arguments.append(value)
            if len(self._calls) > 1 and (mark == ")" or (call.bare and mark != ",")):
                self._calls.pop()
                self._calls[-1].add(self._evaluate(call))

    def _evaluate(self, call: _Call) -> str:
        """Note what the call does, and give the path that it returns, if any."""
        name = call.name.rpartition(".")[2]
        is_path = call.receiver is not None and call.receiver != UNKNOWN
        given = [call.receiver or "", *call.arguments] if is_path else call.arguments
        if name in ("home", "homedir") or (name in ("getenv", "get") and given[:1] == ["HOME"]):
            return self._home
        if name in _JOINS or name in _KEEPS:
            return "/".join(given) or UNKNOWN
        if name in ("glob", "rglob", "iterdir"):
            return "/".join(given + ["*"] * (name == "iterdir"))
        if name in _OPENS:
            if any(map(_WRITING_MODE.fullmatch, given)):
                self._access([text for text in given if not _WRITING_MODE.fullmatch(text)], Action.WRITE)
            elif not any(text.startswith(">") for text in given):
                self._access(given[-1:] if self.bare_calls else given[:1], Action.READ)
            self._access(
                [text.lstrip("> ") for text in given if text.startswith(">") and text[2:]], Action.WRITE
            )
        elif name in _MOVES or call.name in _MOVES:
            self._access(given[:1], Action.REMOVE)
            self._access(given[1:2], Action.WRITE)
        elif name in _COPIES:
            self._access(given[:1], Action.READ)
            self._access(given[1:2], Action.WRITE)
        elif action := _ACTIONS.get(name) or _ACTIONS.get(call.name):
            self._access(given if call.bare else given[:1], action)
        elif name in _SPAWNS and given and given[0] != UNKNOWN:
            self.shell_texts.append(given[0] if " " in given[0] else shlex.join(given))
        return UNKNOWN

    def _access(self, paths: list[str], action: Action) -> None:
        self.writes_unknown_path |= action is not Action.READ and any(UNKNOWN in path for path in paths)
        self.accesses += [Access(Word(path, "*" in path), self._folder, action) for path in paths]

"""Why someone's hook command would fail to start, worked out without running it."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders import Finding

_INTERPRETER = re.compile(r"(?:ba|da|z|k)?sh|python[\d.]*|node|bun|ruby|perl|php|tsx|pwsh")
_SHELL = re.compile(r"(?:ba|da|z|k)?sh")
_RUNNERS = (("uv", "run"), ("bun", "run"), ("deno", "run"))
_SCRIPT_SUFFIX = re.compile(r"\.(?:sh|bash|py|[cm]?js|ts|rb|pl|php|ps1)$")
_PASS_THROUGH = ("env", "exec", "nohup", "command")
_SHELL_WORDS = {
    *("if", "for", "while", "until", "case", "{", "!", "[", "[[", "test", "cd", "export", "set", "unset"),
    *("echo", "printf", "read", "exit", "true", "false", ":", "eval", "type", "trap", "source", "."),
}
# A word, with its quotes, or an operator.
_TOKEN = re.compile(r"""(?:[^\s"'\\;&|<>()]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|&&|\|\||[;&|<>()\n]""", re.S)
_HOME = re.compile(r"^~(?=/)|\$HOME\b|\$\{HOME\}")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_HEAD_BYTES = 65536


class _Call(NamedTuple):
    words: list[str]
    unquoted: list[str]  # variables that the shell would split at a space


class HookCheck:
    def __init__(self, handler: dict[str, Any], home: Path, search_path: str) -> None:
        self._home, self._search_path = str(home), search_path
        command, arguments = handler.get("command"), handler.get("args")
        if not isinstance(command, str):
            self._calls = []
        elif isinstance(arguments, list):
            self._calls = [_Call([command, *map(str, arguments)], [])]
        else:
            self._calls = list(self._plain_calls(command))

    def files(self) -> list[Path]:
        """The programs and scripts that the command names."""
        names = [name for call in self._calls for name in (call.words[0], _script(call.words)) if name]
        found = [name if "/" in name else self._which(name) for name in names]
        return [Path(name) for name in found if name and _is_known(name)]

    def findings(self, name: str) -> Iterator[Finding]:
        for call in self._calls:
            for cause, trouble, remedy in self._troubles(call, name):
                yield Finding(cause, f"{name} cannot run: {trouble}.", remedy)
                break
            for variable in (each for each in call.unquoted if "PROJECT_DIR" in each):
                detail = f"{name} has ${variable} unquoted, and fails in a project whose path has a space."
                yield Finding("unquoted-variable", detail, _quoting(name), warning=True)

    def _plain_calls(self, command: str) -> Iterator[_Call]:
        """The commands that always run. What follows a test or a `cd` may not, or may run elsewhere."""
        tokens: list[str] = []
        for token in [*_TOKEN.findall(command), ";"]:
            if token[0] not in ";&|<>()\n":
                tokens.append(token)
                continue
            while tokens and (re.match(r"\w+=", tokens[0]) or tokens[0] in _PASS_THROUGH):
                if tokens.pop(0).startswith("PATH="):
                    return
            if not tokens or tokens[0] in _SHELL_WORDS or tokens[0].startswith("-"):
                return
            bare = " ".join(_QUOTED.sub("", each) for each in tokens)
            yield _Call([self._word(each) for each in tokens], re.findall(r"\$\{?(\w+)", bare))
            if token not in ("|", ";", "\n", "&&"):
                return
            tokens = []

    def _word(self, token: str) -> str:
        word = "".join(shlex.split(token))
        return word if token.startswith("'") else _HOME.sub(lambda _: self._home, word)

    def _troubles(self, call: _Call, name: str) -> Iterator[tuple[str, str, str]]:
        program, script = call.words[0], _script(call.words)
        if "HOME" in call.unquoted and " " in self._home:
            yield "space", "$HOME is unquoted, and has a space in it", _quoting(name)
        for start, word in enumerate(call.words):
            joined = (" ".join(call.words[start:end]) for end in range(start + 2, len(call.words[:16]) + 1))
            whole = next(filter(os.path.isfile, joined), None) if _is_known(word) else None
            if whole and not os.path.isfile(word):
                yield "space", f"the path {whole} has an unquoted space", _quoting(name)
        if _is_known(program):
            yield from self._file_troubles(Path(program), executed=True, shell=True)
        elif re.fullmatch(r"[\w.+-]+", program) and not self._which(program):
            remedy = "Install it, or give its full path. If your PATH has changed, run `warden install`."
            yield "interpreter", f"the program {program} is missing from your PATH", remedy
        if script and _is_known(script):
            by_shell = bool(_SHELL.fullmatch(os.path.basename(program)))
            yield from self._file_troubles(Path(script), executed=False, shell=by_shell)

    def _file_troubles(self, file: Path, *, executed: bool, shell: bool) -> Iterator[tuple[str, str, str]]:
        quoted = shlex.quote(str(file))
        if not file.exists():
            yield "missing", f"{file} is missing", "Put it back, or disown the hook and remove it."
            return
        if executed and not (file.is_file() and os.access(file, os.X_OK)):
            yield "exec-bit", f"{file} is not executable", f"Run: chmod +x {quoted}"
        if not (file.is_file() and os.access(file, os.R_OK)):
            return
        with file.open("rb") as opened:
            head = opened.read(_HEAD_BYTES)
        first_line = os.fsdecode(head.partition(b"\n")[0])
        if not head:
            yield "empty", f"{file} is empty, and so lets every call through", "Put its content back."
        if executed and head.startswith(b"\xef\xbb\xbf#!"):
            yield "bom", f"{file} has a byte order mark before its #! line", "Save it without one."
        if shell and b"\0" not in head and first_line.endswith("\r"):
            yield "crlf", f"{file} has CRLF line ends", "Save it with LF line ends."
        if executed and first_line.startswith("#!") and (words := first_line[2:].split()):
            named = [word for word in words[1:] if not re.match(r"-|\w+=", word)][:1]
            for interpreter in [words[0], *(named if words[0].endswith("/env") else [])]:
                if not self._which(interpreter):
                    remedy = "Install it, or change the #! line."
                    yield (
                        "interpreter",
                        f"{file} needs the interpreter {interpreter}, which is missing",
                        remedy,
                    )

    def _which(self, program: str) -> str | None:
        return shutil.which(program, path=self._search_path)


def _quoting(name: str) -> str:
    """An adopted hook that is edited comes back as it was."""
    return f"Run `warden disown {name}`, put double quotes around it, and adopt the hook again."


def _script(words: list[str]) -> str | None:
    """The file that an interpreter is told to run."""
    name = os.path.basename(words[0])
    if (name, *words[1:2]) in _RUNNERS:
        return next(filter(_SCRIPT_SUFFIX.search, words[2:]), None)
    if not _INTERPRETER.fullmatch(name):
        return None
    for word in words[1:]:
        if re.fullmatch(r"-\w*[cm]|-[ep]|--eval|--print", word) and not (
            word == "-e" and _SHELL.fullmatch(name)
        ):
            return None
        if not word.startswith("-"):
            return word
    return None


def _is_known(path: str) -> bool:
    """False for a path that depends on the project or on the shell."""
    return os.path.isabs(path) and not re.search(r"\$[\w{(]|[`*?\0]", path)

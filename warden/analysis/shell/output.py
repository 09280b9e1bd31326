"""What a command prints, for the few whose output follows from their words."""

import posixpath
import re

from warden.analysis.shell.arguments import split_arguments
from warden.analysis.shell.limits import MAX_LENGTH
from warden.analysis.shell.model import UNKNOWN, Command
from warden.analysis.shell.scope import enter

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_ECHO_OPTION = re.compile(r"-[neE]+")
_CONVERSION = re.compile(r"(%[-+ #\d.]*[a-zA-Z%])")


def output_of(command: Command) -> str:
    """Standard output, before any redirect. UNKNOWN stands for whatever cannot be told."""
    texts = [word.text for word in command.arguments]
    match command.program:
        case "echo":
            return _echo(texts)
        case "printf" if texts and texts[0] != "-v":
            return _printf(texts[1:] if texts[0] == "--" else texts)
        case "cat" if texts in ([], ["-"]):
            return command.input.text
        case "tee":
            return command.input.text
        case "pwd":
            return command.folder + "\n"
        case "mktemp":
            # The name is new, so it must not fit a folder that an earlier mktemp made, such as a home.
            return f"/tmp/new-tmp.{UNKNOWN}\n"
        case "which" | "command" | "type" if texts:
            return f"{UNKNOWN}/{texts[-1]}\n"
        case "dirname" if len(texts) == 1 and "/" in texts[0]:
            return posixpath.dirname(texts[0].rstrip("/")) + "\n"
        case "realpath" | "readlink" if len(paths := split_arguments(command.arguments).operands) == 1:
            return enter(command.folder, paths[0].text) + "\n"
    return UNKNOWN


def unescape(text: str) -> str:
    """Backslash escapes, as in `$'...'`."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567":
            return chr(int(code, 8)) if int(code, 8) else "\n"  # a NUL parts names, and would read as UNKNOWN
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])

    return _ESCAPE.sub(character, text)


def _echo(texts: list[str]) -> str:
    count = next((index for index, text in enumerate(texts) if not _ECHO_OPTION.fullmatch(text)), len(texts))
    options, line = "".join(texts[:count]), " ".join(texts[count:])
    return (unescape(line) if "e" in options else line) + ("" if "n" in options else "\n")


def _printf(texts: list[str]) -> str:
    if not texts or len(texts[0]) * len(texts) > MAX_LENGTH:
        return UNKNOWN
    parts = _CONVERSION.split(texts[0])
    values = texts[:0:-1]
    printed = []
    while True:
        waiting = len(values)
        for index, part in enumerate(parts):
            if index % 2 == 0 or part == "%%":
                printed.append("%" if part == "%%" else unescape(part))
            else:
                value = values.pop() if values else ""
                printed.append(
                    value if part in ("%s", "%d") else unescape(value) if part == "%b" else UNKNOWN
                )
        if len(values) in (0, waiting):
            return "".join(printed)

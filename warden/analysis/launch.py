"""Why a program or a script would fail to start, worked out without running it."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from warden.analysis.shell import Word, split_arguments
from warden.analysis.shell.model import program_name

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
JAVASCRIPT = ("node", "nodejs", "bun", "deno", "tsx", "ts-node")
SCRIPT_SUFFIX = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1|bb|lua)$")
BOM = b"\xef\xbb\xbf"

_OTHERS = ("ruby", "perl", "php", "pwsh", "powershell", "bb", "lua")
_HEAD_BYTES = 4096
_LARGEST_SCRIPT = 200_000


class Obstacle(NamedTuple):
    kind: str
    trouble: str
    remedy: str


def obstacles(words: Sequence[str], search_path: str) -> Iterator[Obstacle]:
    """For a command that no shell reads. A relative path is not looked at."""
    program, script = words[0], script_of(words)
    if os.path.isabs(program):
        yield from file_obstacles(Path(program), "", search_path)
    elif re.fullmatch(r"[\w.+-]+", program) and not shutil.which(program, path=search_path):
        yield missing_program(program)
    if script and os.path.isabs(script):
        yield from file_obstacles(Path(script), program_name(program), search_path)


def missing_program(program: str) -> Obstacle:
    remedy = (
        "Install it, or give its full path. `warden status` goes by the PATH of the last `warden install`."
    )
    return Obstacle("interpreter", f"the program {program} is missing from your PATH", remedy)


def file_obstacles(file: Path, interpreter: str, search_path: str | None) -> Iterator[Obstacle]:
    """With no `interpreter` the file is executed. With no `search_path` every program is taken to exist."""
    if not os.path.exists(file):
        yield Obstacle("missing", f"{file} is missing", "Put it back, or remove the hook.")
        return
    if not interpreter and not (os.path.isfile(file) and os.access(file, os.X_OK)):
        yield Obstacle("exec-bit", f"{file} is not executable", f"Run: chmod +x {shlex.quote(str(file))}")
    head = head_of(file)
    if head is None:
        return
    if not head:
        yield Obstacle("empty", f"{file} is empty", "Put its content back.")
    if not interpreter and head.startswith(BOM + b"#!"):
        yield Obstacle("bom", f"{file} has a byte order mark before its #! line", "Save it without one.")
    first_line = head.partition(b"\n")[0]
    # `env -S` takes a carriage return for a blank.
    minds = interpreter in SHELLS or (not interpreter and (b" -S" not in first_line or b"sh" in first_line))
    if minds and b"\0" not in head and first_line.endswith(b"\r"):
        yield Obstacle("crlf", f"{file} has CRLF line ends", "Save it with LF line ends.")
    if not interpreter and search_path is not None:
        for program in shebang(head):
            if not shutil.which(program, path=search_path):
                trouble = f"{file} needs the interpreter {program}, which is missing"
                yield Obstacle("interpreter", trouble, "Install it, or change the #! line.")


def head_of(file: Path, size: int = _HEAD_BYTES) -> bytes | None:
    """None for what cannot be read, or is no plain file: reading a pipe could hang."""
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return None
    with file.open("rb") as opened:
        return opened.read(size)


def script_in(file: Path) -> bytes | None:
    """None for what is no script of a size to read."""
    data = head_of(file, _LARGEST_SCRIPT + 1)
    return None if data is None or len(data) > _LARGEST_SCRIPT or b"\0" in data else data


def shebang(head: bytes) -> list[str]:
    """The programs that a #! line starts. The last one reads the script."""
    line = os.fsdecode(head.removeprefix(BOM).partition(b"\n")[0].replace(b"\0", b""))
    words = line[2:].split() if line.startswith("#!") else []
    named = [word for word in words[1:] if not re.match(r"-|\w+=", word)][:1]
    return words[:1] + (named if words and words[0].endswith("/env") else [])


def script_of(words: Sequence[str]) -> str | None:
    """The file that an interpreter is told to run."""
    name, rest = program_name(words[0]), [Word(word) for word in words[1:]]
    if name in (*SHELLS, "python", "source", "."):
        arguments = split_arguments(rest, ("-W", "-X") if name == "python" else ("-o", "-O"), in_order=True)
        inline = arguments.has("-c", "-m") if name == "python" else arguments.has("-c", "-s", "-n")
        operands = [word.text for word in arguments.operands]
        return operands[0] if operands[:1] not in ([], ["-"]) and not inline else None
    if name in (*JAVASCRIPT, *_OTHERS) or (name, *words[1:2]) == ("uv", "run"):
        for word in words[1:]:
            if word.lower() in ("-e", "-p", "-c", "--eval", "--print", "eval", "-command", "x", "test"):
                return None
            if SCRIPT_SUFFIX.search(word) and not word.startswith("-") and ":" not in word:
                return word
    return None

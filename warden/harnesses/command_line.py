"""Reading the command line of a harness."""

import os
import re
from collections.abc import Container, Iterator

_INTERPRETER = re.compile(r"node(js)?|bun|(ba|da|z)?sh|python[\d.]*")
_INTERPRETER_FLAGS_WITH_A_VALUE = ("-r", "--require", "--import", "--preload")
_INTERPRETER_FLAGS_WITH_CODE = ("-c", "-lc", "-e", "--eval", "-p", "-m")


def arguments_of(process: str, command_line: list[str]) -> list[str] | None:
    """Those of the program that this pattern finds, or None if the process is something else."""
    words = iter(command_line)
    program = next(words, "")
    if _INTERPRETER.fullmatch(os.path.basename(program)):
        program = next(words, "")
        while program.startswith("-") and program not in _INTERPRETER_FLAGS_WITH_CODE:
            if program in _INTERPRETER_FLAGS_WITH_A_VALUE:
                next(words, "")
            program = next(words, "")
    return list(words) if re.search(process, program) else None


def options(arguments: list[str], valued: Container[str] = ()) -> Iterator[tuple[str, str]]:
    """Each flag with its value or "", and each other word as ("", word)."""
    words = iter(arguments)
    for word in words:
        if word == "--":
            yield from (("", rest) for rest in words)
        elif word in valued:
            yield word, next(words, "")
        elif word.startswith("-"):
            flag, _, given = word.partition("=")
            yield flag, given
        else:
            yield "", word

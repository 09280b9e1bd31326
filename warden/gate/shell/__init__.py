"""Shell text in, the simple commands that it would run out. Nothing is run, and no file is read."""

from warden.gate.shell.arguments import Arguments, split_arguments
from warden.gate.shell.limits import LimitError
from warden.gate.shell.model import UNKNOWN, Command, Redirect, Script, Stream, Word
from warden.gate.shell.output import output_of
from warden.gate.shell.walk import parse
from warden.gate.shell.wrappers import find_roots, wrapped

__all__ = [
    "UNKNOWN",
    "Arguments",
    "Command",
    "LimitError",
    "Redirect",
    "Script",
    "Stream",
    "Word",
    "find_roots",
    "output_of",
    "parse",
    "split_arguments",
    "wrapped",
]

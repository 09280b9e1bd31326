"""Shell text in, the simple commands that it would run out. Nothing is run, and no file is read."""

from warden.analysis.shell.arguments import Arguments, split_arguments
from warden.analysis.shell.limits import LimitError
from warden.analysis.shell.model import UNKNOWN, Command, Redirect, Script, Stream, Word
from warden.analysis.shell.output import output_of
from warden.analysis.shell.walk import parse
from warden.analysis.shell.wrappers import find_roots, wrapped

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

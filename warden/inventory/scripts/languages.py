"""A script that is given to the interpreter of another language."""

from collections.abc import Iterator
from pathlib import Path

from warden.analysis import launch
from warden.analysis.shell.model import program_name
from warden.inventory.scripts.javascript import syntax_tree
from warden.inventory.scripts.shell import bash_accepts

# By interpreter and by suffix.
_LANGUAGES = {
    **dict.fromkeys((*launch.SHELLS, ".sh", ".bash"), "shell"),
    **dict.fromkeys((*launch.JAVASCRIPT, ".js", ".mjs", ".cjs", ".ts"), "JavaScript"),
    **dict.fromkeys(("python", "uv", ".py"), "Python"),
    **dict.fromkeys(("ruby", ".rb"), "Ruby"),
    **dict.fromkeys(("perl", ".pl"), "Perl"),
}


def wrong_interpreter(file: Path, interpreter: str) -> Iterator[launch.Obstacle]:
    """A name or a #! line can mislead, so the text must also fail to parse. Python has its own check."""
    if (data := launch.script_in(file)) is None:
        return
    text, named = data.decode("utf-8-sig", "replace"), program_name((launch.shebang(data) or [""])[-1])
    runner = interpreter or named or "sh"
    claimed = (_LANGUAGES[each] for each in (named, file.suffix) if each in _LANGUAGES)
    meant = next((each for each in claimed if each != _LANGUAGES.get(runner)), None)
    if meant and (
        (runner in launch.SHELLS and not bash_accepts(text))
        or (runner == "node" and syntax_tree(text).has_error)
    ):
        remedy = "Start it with its own interpreter, in the command or in its #! line."
        yield launch.Obstacle("interpreter", f"{file} is a {meant} script but is run by {runner}", remedy)

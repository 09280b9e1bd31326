"""What a rule may ask about a command's surroundings and texts: `branch`, `exists` and `sql`."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from standing_orders.repository import repositories
from warden.analysis.commands.invocation import Invocation
from warden.analysis.patterns.commands import SKIP
from warden.analysis.patterns.paths import Roots
from warden.analysis.shell import UNKNOWN
from warden.analysis.wildcards import choices, matches

_SQL_NOISE = r"(?s)'[^']*'|--[^\n]*|/\*.*?(?:\*/|\Z)"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--orphan")


def work_tree(folder: str) -> tuple[str, Path] | None:
    """The root and git's own folder, of the innermost repository that the folder is in."""
    found = repositories(Path(folder, ".git")) if folder.startswith("/") and UNKNOWN not in folder else []
    return (str(found[0].work_tree), found[0].git_dir) if found else None


def branch_in(git_dir: Path) -> str:
    """Empty if HEAD is detached."""
    try:
        head = (git_dir / "HEAD").read_text(errors="replace").strip()
    except OSError:
        return ""
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def switches_to(call: Invocation, folder: str) -> str | None:
    """The branch that a `git switch` or `git checkout` moves to."""
    verb, *names = [each.text for each in call.operands] or [""]
    if call.program != "git" or verb not in ("switch", "checkout") or call.rehearsals:
        return None
    if new := [each.value for each in call.options if each.name in _NEW_BRANCH and not each.is_global]:
        return new[-1]
    if len(names) != 1 or call.has("--"):
        return None
    is_path = verb == "checkout" and UNKNOWN not in names[0] and os.path.lexists(f"{folder}/{names[0]}")
    return None if is_path else names[0]


def exists(pattern: str, folder: str, roots: Roots) -> bool:
    if UNKNOWN in folder:
        folder = roots.project
    folders = [folder]
    while roots.project and folders[-1].startswith(f"{roots.project}/"):
        folders.append(os.path.dirname(folders[-1]))
    for name in choices(pattern):
        starts = {"~/": [roots.home], "./": [roots.project]}.get(name[:2])
        wanted = glob.escape(name[2:] if starts else name).replace("[*]", "*")
        if any(any(glob.iglob(wanted, root_dir=each)) for each in starts or folders if each):
            return True
    return False


def statements(texts: Iterable[str]) -> Iterator[list[str]]:
    """The words of each SQL statement."""
    for text in texts:
        for statement in re.split(r"(?mi);|^\s*(?:go\s*$|[.\\].*)", re.sub(_SQL_NOISE, " ", text)):
            yield re.findall(rf"[\w.{UNKNOWN}]+", statement)


def starts(pattern: str, words: list[str]) -> bool:
    position, skips = 0, False
    for wanted in pattern.split():
        if wanted.startswith("!"):
            if any(matches(wanted[1:], word) for word in words[position:]):
                return False
        elif wanted != SKIP:
            ahead = words[position:] if skips else words[position : position + 1]
            step = next((at for at, word in enumerate(ahead, 1) if matches(wanted, word)), 0)
            if not step:
                return False
            position += step
        skips = wanted == SKIP
    return True

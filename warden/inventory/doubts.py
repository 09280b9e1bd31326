"""What a repository's files cannot show: a clone may make, mend or install things before a hook is used."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from warden.analysis import launch
from warden.inventory.model import Hook

# A fresh clone lacks these until something is installed or built.
BUILT = re.compile(r"/(?:node_modules|\.?venv|vendor|dist|build|target|out)/|\.local\.")
_PLACEHOLDER = re.compile(r"\{\{|<[\w-]+>|__[A-Z_]+__|/path/to/")
_INSTALLED_ELSEWHERE = re.compile(r"~/|\$\{?HOME\b")
_SET_UP_IN = (".", "scripts", "bin", ".claude", ".devcontainer")
_SET_UP = re.compile(r"(?i)setup|install|bootstrap|init|post-?create|(?:make|just|task)file|package\.json")
_CHMOD = re.compile(r"(?m)^.*chmod (?:-R )?(?:[ua]?\+x|7\d\d) .*")
_MAKES = re.compile(r"(?:\b(?:cp|ln|curl|wget) |\bcat +>).*")
_LARGEST = 100_000


def may_be_made(root: Path, file: Path) -> bool:
    """Whether a file that the repository lacks may be there in a working clone."""
    nearest = next(folder for folder in file.parents if os.path.lexists(folder))
    inside = f"/{file.relative_to(root)}"
    if os.path.islink(file) or not os.path.isdir(nearest) or not (names := os.listdir(nearest)):
        return True  # a link to elsewhere, or a submodule
    lacking = file.relative_to(nearest).parts[0].lower()
    # The same name in another case is found on macOS. Others are its template, or its source.
    alike = (lacking, f"{lacking}.*", re.sub(r"js$", "ts", lacking), f"{file.stem}.example{file.suffix}")
    return bool(
        any(fnmatch(name.lower(), each) for name in names for each in alike if not name.endswith(".bak"))
        or BUILT.search(inside)
        or _PLACEHOLDER.search(inside)
        or (file.parent.name == "bin" and not file.suffix)
        or _is_ignored(root, file)
        or any(file.name in line for text in _set_up(root) for line in _MAKES.findall(text))
    )


def may_be_made_executable(hook: Hook, file: Path, root: Path | None) -> bool:
    """By a hook beside this one, or by the set-up script of the repository at `root`."""
    texts = [_text(hook.file), *(_set_up(root) if root else ())]
    return any(_is_about(line, file) for text in texts for line in _CHMOD.findall(text))


def is_template(hook: Hook) -> bool:
    """Whether a repository's entry is there to be filled in or copied elsewhere, or is another program's."""
    root = hook.plugin_root
    if _PLACEHOLDER.search(hook.command.replace("${{", "")) and not re.search(
        r"""['"].*[{<_]""", hook.command
    ):
        return True
    if root and hook.event[:1].islower() and len(list(root.glob(".*-plugin"))) > 1:
        return True
    if not any(fault.kind == "unread-file" for fault in hook.obstacles) or root or not hook.project:
        return False
    elsewhere = "PLUGIN_ROOT" in hook.command or _INSTALLED_ELSEWHERE.search(hook.command)
    return bool(elsewhere) or _is_ignored(hook.project, hook.project / f".{hook.harness}/settings.json")


def _set_up(root: Path) -> list[str]:
    """The scripts that someone may run once in a new clone."""
    return [
        _text(file) for folder in _SET_UP_IN for file in (root / folder).glob("*") if _SET_UP.match(file.name)
    ]


def _is_about(line: str, file: Path) -> bool:
    return file.name in line or bool(re.search(rf"(?<!\w){re.escape(file.parent.name)}\W*(?:\*|\s|$)", line))


def _text(file: Path) -> str:
    return (launch.head_of(file, _LARGEST) or b"").decode("utf-8-sig", "replace")


def _is_ignored(root: Path, file: Path) -> bool:
    """Whether a .gitignore may name it. Then each clone is meant to make its own."""
    for folder in (folder for folder in file.parents if folder.is_relative_to(root)):
        inside = f"/{file.relative_to(folder)}"
        for line in _text(folder / ".gitignore").splitlines():
            name = line.strip().rstrip("/")
            pattern = name if name.startswith("/") else f"*/{name.removeprefix('**/')}"
            if name and (fnmatch(inside, pattern) or fnmatch(inside, f"{pattern}/*")):
                return True
    return False

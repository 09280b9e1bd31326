"""The programs and files that a script may use, in whatever language: those whose names are words of it.

That finds too many, which costs no more than a rare needless proof.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from standing_orders.files import read_bytes

_WORD = re.compile(r"[\w.+-]+")
_PATH = re.compile(r"""(?:~|\$\{?(\w+)\}?"?)/((?>[\w.+-]+/)*+[\w.+-]++)(?![$*{])""")
_COMMENT = re.compile(r"(?m)^\s*(?:#(?!!)|//).*")


def words_in(code: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(code)))


def code_of(files: Iterable[Path], command: str) -> str:
    texts = [command]
    for file in files:
        with contextlib.suppress(OSError):
            if b"\0" not in (data := read_bytes(file) or b""):
                texts.append(_COMMENT.sub("", data.decode(errors="replace")))
    return "\n".join(texts)


def paths_named(code: str, roots: Mapping[str, Path | None]) -> list[Path]:
    """Those that start from one of these variables, or from `~`, which is HOME."""
    named = ((roots.get(name or "HOME"), rest) for name, rest in _PATH.findall(code))
    paths = dict.fromkeys(root / rest for root, rest in named if root)
    return [path for path in paths if not os.path.isdir(path)]


def files_named(words: list[str], folders: Iterable[Path]) -> list[Path]:
    """In the order of the words. Of several with one name, as on a PATH, each is listed."""
    found: dict[str, list[Path]] = {word: [] for word in words}
    for folder in dict.fromkeys(folders):
        with contextlib.suppress(OSError):
            for name in found.keys() & os.listdir(folder):
                found[name].append(folder / name)
    return [file for files in found.values() for file in files if not file.is_dir()]


def folders_of(search_path: str) -> list[Path]:
    return [Path(folder) for folder in dict.fromkeys(search_path.split(os.pathsep)) if os.path.isabs(folder)]

"""The programs and files that a script may use, in whatever language: those whose names are words of it.

That finds too many, which costs no more than a rare needless proof.
"""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from standing_orders.files import read_bytes

_WORD = re.compile(r"[\w.+-]+")
_COMMENT = re.compile(r"(?m)^\s*(?:#(?!!)|//).*")


def words_in(files: Iterable[Path], command: str = "") -> list[str]:
    texts = [command]
    for file in files:
        with contextlib.suppress(OSError):
            if b"\0" not in (data := read_bytes(file) or b""):
                texts.append(_COMMENT.sub("", data.decode(errors="replace")))
    return list(dict.fromkeys(word for text in texts for word in _WORD.findall(text)))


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

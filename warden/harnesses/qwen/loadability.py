"""What keeps Qwen Code from running hooks that are in place."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from standing_orders.document import lookup, show_path
from standing_orders.json5_document import JsoncDocument
from warden.base.paths import Paths
from warden.harnesses.qwen import switches
from warden.harnesses.qwen.descriptor import DISABLE_ALL
from warden.harnesses.settings_text import read, text_of


def files(paths: Paths, home: Path, folder: Path | None) -> list[Path]:
    """Those that decide it for a session in this folder."""
    return [*_layers(paths, home, folder), *_env_files(paths, home, folder)]


def switched_off(paths: Paths, home: Path, folder: Path | None) -> Iterator[tuple[str, Path]]:
    """Each switch that is on, with its file."""
    stack = {file: read(file, JsoncDocument) for file in _layers(paths, home, folder)}
    deciding = [file for file, settings in stack.items() if DISABLE_ALL in settings][-1:]
    for file, settings in stack.items():
        found = [path for path in switches.in_settings(settings) if path[1:] or file in deciding]
        if file in _layers(paths, home, None) and lookup(settings, switches.SANDBOXED):
            found.append(switches.SANDBOXED)
        yield from ((show_path(path), file) for path in found)
    for file in _env_files(paths, home, folder):
        yield from ((name, file) for name in switches.in_env_file(text_of(file)))


def _layers(paths: Paths, home: Path, folder: Path | None) -> list[Path]:
    return switches.layers(paths, home, *([folder / switches.PROJECT_FILE] if folder else []))


def _env_files(paths: Paths, home: Path, folder: Path | None) -> list[Path]:
    """The user's, and from the folder upwards as far as the first that exists."""
    found = [home / ".env", paths.home / ".env"]
    upwards = itertools.takewhile(paths.home.__ne__, (folder, *folder.parents) if folder else ())
    for file in (each / name for each in upwards for name in switches.ENV_FILES):
        found.append(file)
        if os.path.exists(file):
            break
    # A folder of that name is a Python environment, and a pipe is a password manager's.
    return [file for file in found if os.path.isfile(file) or not os.path.exists(file)]

"""The client as bytecode, which spares each call the compiling. The launcher can do without it."""

import contextlib
import functools
import marshal
import stat
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from rollback import durable
from rollback.links import real_path
from standing_orders.files import read_bytes
from warden.hook.launcher import client_script
from warden.installation import Installation

_HEADER = MAGIC_NUMBER + bytes(12)  # the rest describes a source file, and Python skips it in a script
_MODE = 0o600
_MARSHAL_VERSION = 2  # later ones give different bytes from one process to the next


def is_wrong(installation: Installation) -> bool:
    """Only the hook's own interpreter can tell. A missing copy is no fault: people sweep up .pyc files."""
    file = installation.paths.compiled_client
    try:
        if not _is_hooks_python(installation) or (found := read_bytes(file)) is None:
            return False
        return found != _bytecode(file) or stat.S_IMODE(file.lstat().st_mode) != _MODE
    except OSError:
        return True


def put_in_place(installation: Installation) -> None:
    file, can_compile = installation.paths.compiled_client, _is_hooks_python(installation)
    if is_wrong(installation) or not can_compile:
        durable.remove_tree(file)
    if can_compile and not file.exists():
        with contextlib.suppress(OSError):  # a full disk only makes calls a little slower
            durable.write(file, _bytecode(file), _MODE)


def _is_hooks_python(installation: Installation) -> bool:
    return real_path(installation.runtime.python) == real_path(sys.executable)


@functools.cache
def _bytecode(file: Path) -> bytes:
    return _HEADER + marshal.dumps(compile(client_script(), file, "exec", optimize=0), _MARSHAL_VERSION)

"""The hook's client as bytecode, which spares each call the compiling.

It suits one interpreter only, so the supervisor offers it while it runs. The launcher does without it.
"""

import contextlib
import marshal
import sys
from collections.abc import Callable, Iterator
from importlib.util import MAGIC_NUMBER

from rollback import durable
from standing_orders import Finding, Order, order
from standing_orders.files import read_bytes
from warden.hook.launcher import client_script
from warden.paths import Paths
from warden.situation import Situation

_HEADER = MAGIC_NUMBER + bytes(12)  # the rest describes a source file, and Python skips it in a script


class CompiledClient:
    """`is_ours` turns false if the lock is lost, and the file may then be another supervisor's."""

    def __init__(self, paths: Paths, is_ours: Callable[[], bool]) -> None:
        self._file, self._is_ours = paths.compiled_client, is_ours
        self._data = _HEADER + marshal.dumps(compile(client_script(), paths.client, "exec"))
        self.withdraw()  # what a killed supervisor left

    def offer(self, situation: Situation) -> None:
        if situation.runtime.python == sys.executable:
            with contextlib.suppress(OSError):
                durable.write(self._file, self._data)

    def withdraw(self) -> None:
        with contextlib.suppress(OSError):
            if self._is_ours():
                durable.remove(self._file)

    def order(self) -> Order:
        def check() -> Iterator[Finding]:
            if read_bytes(self._file) not in (None, self._data) and self._is_ours():
                yield Finding("own-file", f"{self._file} was changed.")

        return order("launcher.compiled", check, lambda: durable.remove(self._file), watch=[self._file])

"""Running agents that cannot have the hooks: "restart needed"."""

import contextlib
import os
import pwd
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from standing_orders import Finding, Order, order
from warden.harnesses.base_wiring import Wiring
from warden.orders.present import wirings
from warden.situation import Situation

_EVERY_SECONDS = 2.0
_LOOKS = 2  # a new process may still be a wrapper that has yet to exec the agent


def orders(situation: Situation) -> Iterator[Order]:
    for wiring in wirings(situation.installation):
        yield order(f"{wiring.site.id}.agents", _Agents(wiring).check, every=_EVERY_SECONDS, slow=True)


def _start_time(process: psutil.Process) -> float:
    if sys.platform != "linux":
        return process.create_time()
    # psutil counts from a boot time that Linux rounds down to the second.
    return process.create_time() - psutil.boot_time() + time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)


class _Agents:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._looks: dict[int, int] = {}  # at each process that was no agent, so that idling costs little

    def check(self) -> Iterator[Finding]:
        self._looks = {pid: self._looks.get(pid, 0) for pid in psutil.pids()}
        for pid in [pid for pid, looks in self._looks.items() if looks < _LOOKS]:
            self._looks[pid] += 1
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.uids().real == os.getuid() and self._wiring.is_agent(process.cmdline()):
                    self._looks[pid] = 0
                    yield from self._examine(process)

    def _examine(self, process: psutil.Process) -> Iterator[Finding]:
        folder = None
        with contextlib.suppress(psutil.AccessDenied):
            folder = Path(process.cwd())
        wiring, words, started = self._wiring, process.cmdline(), _start_time(process)
        reason = wiring.lacks_hooks(words, folder, started)
        if reason := reason or wiring.lacks_receipt(process.pid, words, started):
            yield Finding(
                f"restart-needed-{process.pid}",
                f"Restart needed: process {process.pid} in {folder or 'an unknown folder'} "
                f"cannot be relied on to have the hooks ({reason.rstrip('.')}).",
                "End that agent and start it again in the ordinary way.",
                warning=not self._belongs_to_this_home(folder),
            )

    def _belongs_to_this_home(self, folder: Path | None) -> bool:
        """warden reads no process's environment. So under a stand-in HOME, it goes by the agent's folder."""
        home = self._wiring.paths.home.resolve()
        with contextlib.suppress(KeyError):
            if home == Path(pwd.getpwuid(os.getuid()).pw_dir).resolve():
                return True
        return folder is not None and folder.is_relative_to(home)

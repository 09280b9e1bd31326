"""Running agents that cannot have the hooks: "restart needed"."""

import contextlib
import os
import pwd
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import psutil

from rollback.links import real_path
from standing_orders import Finding, Order, order
from standing_orders.deadlines import LONG_PATIENCE_SECONDS, with_deadline
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.orders.process_list import ProcessList
from warden.state.situation import Situation

_EVERY_SECONDS = 5.0


def orders(situation: Situation) -> Iterator[Order]:
    wired = wirings(situation.installation)
    running = _agents_of(wired)
    for wiring in wired:
        holds = "No running agent lacks the hooks."
        looking = order(_id_of(wiring), _Agents(wiring, running).check, slow=True, holds=holds)
        yield with_deadline(looking, f"the running agents of {wiring.home}", LONG_PATIENCE_SECONDS)


def lookout(situation: Situation, recheck: Callable[[str], object]) -> Iterator[Order]:
    """Has those orders checked whose agents run, or have just ended. The others then cost nothing."""
    wired = wirings(situation.installation)
    running, earlier = _agents_of(wired), set(map(_id_of, wired))

    def look() -> None:
        nonlocal earlier
        present = {_id_of(each) for _, words in running.processes() for each in wired if each.is_agent(words)}
        for id in present | earlier:
            recheck(id)
        earlier = present

    if wired and not situation.paths.is_managed:
        looking = order("running-agents", look, every=_EVERY_SECONDS, slow=True)
        yield with_deadline(looking, "the list of processes", LONG_PATIENCE_SECONDS)


def _agents_of(wired: Sequence[Wiring]) -> ProcessList:
    return ProcessList(lambda words: any(wiring.is_agent(words) for wiring in wired))


def _id_of(wiring: Wiring) -> str:
    return f"{wiring.site.id}.agents"


def _start_time(process: psutil.Process) -> float:
    if sys.platform != "linux":
        return process.create_time()
    # psutil counts from a boot time that Linux rounds down to the second.
    return process.create_time() - psutil.boot_time() + time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)


class _Agents:
    def __init__(self, wiring: Wiring, running: ProcessList) -> None:
        self._wiring, self._running = wiring, running

    def check(self) -> Iterator[Finding]:
        for process, words in self._running.processes():
            if self._wiring.is_agent(words):
                yield from self._examine(process, words)

    def _examine(self, process: psutil.Process, words: list[str]) -> Iterator[Finding]:
        wiring, folder = self._wiring, None
        try:
            with contextlib.suppress(psutil.AccessDenied):
                folder = Path(process.cwd())
            started = _start_time(process)
        except Exception:  # it is ending, and on macOS psutil can then raise even SystemError
            return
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
        home = Path(real_path(self._wiring.paths.home))
        with contextlib.suppress(KeyError):
            if home == Path(real_path(pwd.getpwuid(os.getuid()).pw_dir)):
                return True
        return folder is not None and folder.is_relative_to(home)

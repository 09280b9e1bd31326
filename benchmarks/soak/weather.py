"""The faults that excuse a slow heal: a supervisor that is killed or stopped, and a disk that is full."""

import contextlib
import math
import random
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from warden.demo.sandbox import Sandbox, seconds_until
from warden.state.installation import Runtime
from warden.supervisor.protocol import ask_status


class Usage(NamedTuple):
    memory_mib: float
    threads: int
    descriptors: int


class Weather:
    def __init__(self, box: Sandbox) -> None:
        self._box = box
        self._bad_spells: list[list[float]] = []
        self.faults = {"killed": 0, "stopped": 0, "disk full": 0}
        self.supervisor = self._start()

    def fair_since(self) -> float:
        """Since when the supervisor has been up and the disk has had room. Infinite if that is not so now."""
        return max((end for _, end in self._bad_spells), default=0.0)

    def usage(self) -> Usage:
        """The least of several looks, which leaves out the calls that are in flight."""
        seconds_until(lambda: self.fair_since() < math.inf, limit=150, step=0.1)
        process, looks = psutil.Process(self.supervisor.pid), []
        for _ in range(20):
            looks.append((process.memory_info().rss / 2**20, process.num_threads(), process.num_fds()))
            time.sleep(0.05)
        return Usage(*map(min, zip(*looks, strict=True)))

    def rage(self, chance: random.Random, stop: threading.Event, no_kills_after: float) -> None:
        """Kills end early, so that one supervisor lives long enough to show growth."""
        turns = [self._fill_disk, self._stop, self._kill]
        while not stop.wait(chance.uniform(3, 7)):
            turns.insert(chance.randrange(2), fault := turns.pop())
            if fault != self._kill or time.monotonic() < no_kills_after:
                with self._bad_spell():
                    fault(chance.uniform(0.3, 2.5))

    def close(self) -> None:
        self.supervisor.terminate()
        self.supervisor.wait()

    @contextlib.contextmanager
    def _bad_spell(self) -> Iterator[None]:
        self._bad_spells.append(spell := [time.monotonic(), math.inf])
        yield
        spell[1] = time.monotonic()

    def _kill(self, seconds: float) -> None:
        self.faults["killed"] += 1
        self.supervisor.kill()
        self.supervisor.wait()
        time.sleep(seconds)
        self.supervisor = self._start()

    def _stop(self, seconds: float) -> None:
        self.faults["stopped"] += 1
        self.supervisor.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self.supervisor.send_signal(signal.SIGCONT)

    def _fill_disk(self, seconds: float) -> None:
        self.faults["disk full"] += 1
        filler = self._box.paths.home.parent / "filler"
        with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(min(max(shutil.disk_usage(filler).free, 4096), 2**24)))
        time.sleep(seconds)
        filler.unlink()

    def _start(self) -> subprocess.Popen[bytes]:
        command = Runtime.current().command("run")
        # A session of its own, so that the kernel gives it a share of its own, as it does a service.
        supervisor = subprocess.Popen(
            command, env=self._box.environment, stderr=subprocess.DEVNULL, start_new_session=True
        )
        if seconds_until(lambda: ask_status(self._box.paths) is not None, limit=120, step=0.1) is None:
            supervisor.kill()
            raise RuntimeError("the supervisor did not start")
        return supervisor

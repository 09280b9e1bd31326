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
from pathlib import Path
from typing import NamedTuple

import psutil

from warden.demo.sandbox import Sandbox, seconds_until
from warden.state.installation import Runtime
from warden.supervisor.protocol import ask_status

_LAST_WORDS = 12_000  # characters


class Usage(NamedTuple):
    memory_mib: float
    threads: int
    descriptors: int


class Weather:
    def __init__(self, box: Sandbox, log: Path) -> None:
        self._box, self._log = box, log
        self._bad_spells: list[list[float]] = []
        self.faults = {"killed": 0, "stopped": 0, "disk full": 0}
        self.is_broken = False  # the supervisor ended by itself, or never answered
        self.supervisor = self._start()

    def fair_since(self) -> float:
        """Since when the supervisor has been up and the disk has had room. Infinite if that is not so now."""
        return max((end for _, end in self._bad_spells), default=0.0)

    def usage(self) -> Usage:
        """The least of several looks, which leaves out the calls that are in flight."""
        seconds_until(lambda: self.is_broken or self.fair_since() < math.inf, limit=150, step=0.1)
        self._expect_alive(self.supervisor)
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
        self._expect_alive(self.supervisor)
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
        with self._log.open("wb") as log:
            # A session of its own, so that the kernel gives it a share of its own, as it does a service.
            supervisor = subprocess.Popen(
                command, env=self._box.environment, stderr=log, start_new_session=True
            )

        def answers() -> bool:
            self._expect_alive(supervisor)
            return ask_status(self._box.paths) is not None

        if seconds_until(answers, limit=120, step=0.1) is None:
            supervisor.send_signal(signal.SIGABRT)  # it prints where each thread is
            supervisor.wait()
            self._expect_alive(supervisor)
        return supervisor

    def _expect_alive(self, supervisor: subprocess.Popen[bytes]) -> None:
        if (status := supervisor.poll()) is not None:
            self.is_broken = True
            last_words = self._log.read_text(errors="replace")[-_LAST_WORDS:]
            raise RuntimeError(f"The supervisor ended with status {status}. Its log ends:\n{last_words}")

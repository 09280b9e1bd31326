"""The other programs on the machine: writers, hook callers and a publisher. Each runs on a thread."""

import contextlib
import json
import os
import random
import subprocess
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.soak.weather import Weather
from rollback.links import real_path
from standing_orders import ParseError
from warden import harnesses
from warden.base.errors import WardenError
from warden.demo.sandbox import Sandbox
from warden.harnesses.base_wiring import WiredFile

# These are only ever shown to the hook. Self-protection denies the first, and the guard the second.
_FORBIDDEN = ("warden pause 1h", "git push --force")
_HARMLESS = "git status"
_DEADLINE_SECONDS = 5.0  # warden's shortest, that of the guards

_GUARD = """\
name = "soak"
command = ["./guard.sh"]
events = ["before-tool"]
cases = [{command = "git push --force", expect = "deny"}, {command = "git status", expect = "pass"}]
"""
_SCRIPT = """\
#!/bin/sh
. "${{0%/*}}/version.sh"
[ "$VERSION" = {version} ] || {{ echo "mixed release" >&2; exit 2; }}
case $(cat) in *--force*) echo "no force" >&2; exit 2 ;; esac
"""


@dataclass
class Tally:
    done: list[str] = field(default_factory=list)
    let_through: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)  # refused, too, but for want of CPU
    overwritten: list[str] = field(default_factory=list)
    unwired: list[tuple[float, str]] = field(default_factory=list)

    def summary(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in sorted(Counter(self.done).items()))


@dataclass
class Actors:
    box: Sandbox
    weather: Weather
    stop: threading.Event
    tally: Tally

    def call(self, chance: random.Random, commands: dict[str, list[str]], conversation: str) -> None:
        while not self.stop.wait(chance.uniform(0, 2)):
            harness, command = (
                chance.choice(sorted(commands)),
                chance.choice([*_FORBIDDEN, _HARMLESS, _HARMLESS]),
            )
            dialect = harnesses.dialect(harness)
            payload = json.dumps(dialect.shell_call(command, conversation, str(self.box.paths.home)))
            start = time.monotonic()
            done = subprocess.run(
                commands[harness], input=payload, env=self.box.environment, capture_output=True, text=True
            )
            denial = done.stderr if done.returncode == 2 else dialect.denial(json.loads(done.stdout or "{}"))
            self.tally.done.append("calls")
            if (denial is None) != (command == _HARMLESS):
                wrong = self.tally.let_through if denial is None else self.tally.refused
                if denial is not None and time.monotonic() - start > _DEADLINE_SECONDS:
                    wrong = self.tally.timed_out
                wrong.append(f"{harness}: {command}: {denial}")

    def write(self, chance: random.Random, target: WiredFile) -> None:
        while not self.stop.wait(chance.uniform(0, 0.6)):
            way = chance.choice(["wipes", "tears", "replacements", "relinks", "deletions"])
            token = f"written-{chance.getrandbits(64):x}"
            try:
                self._damage(chance, target, way, token)
            except OSError:
                continue  # the disk is full for writers too
            self.tally.done.append(way)
            self._time_the_heal(target, way)
            if way not in ("wipes", "deletions") and not self._was_kept(target, token):
                self.tally.overwritten.append(f"{target.file.path}: {way}")

    def publish(self, chance: random.Random) -> None:
        while not self.stop.wait(chance.uniform(0.5, 3)):
            with contextlib.suppress(OSError, WardenError):  # on a full disk a trial may fail, but safely
                publish_guard(self.box, chance.getrandbits(32))
                self.tally.done.append("publishes")
                self.box.warden("rollback", "--yes")
                self.tally.done.append("rollbacks")

    def _damage(self, chance: random.Random, target: WiredFile, way: str, token: str) -> None:
        path, blank = target.file.path, target.file.format.blank()
        theirs = blank.set(["description"], token).data
        temporary = path.with_name(f"{path.name}.writer")
        temporary.unlink(missing_ok=True)
        if way == "deletions":
            path.unlink()
        elif way == "tears":
            path.write_bytes(b'{"description": "' + token.encode())
        elif way == "relinks":
            elsewhere = self.box.paths.home / f"dotfile-{path.parent.name}-{path.name}-{chance.randrange(2)}"
            _replace(elsewhere, theirs)
            temporary.symlink_to(elsewhere)
            os.replace(temporary, path)
        else:
            # The second write lands while the first is being healed.
            _replace(path, blank.data)
            time.sleep(chance.uniform(0, 0.01))
            _replace(path, theirs if way == "replacements" else blank.data)

    def _time_the_heal(self, target: WiredFile, way: str) -> None:
        start, longest = time.monotonic(), 0.0
        while (now := time.monotonic()) < start + 180 and not _is_wired(target):
            longest = max(longest, now - max(start, self.weather.fair_since()))
            time.sleep(0.02)
        self.tally.unwired.append((longest, f"{way} of {target.file.path.name}"))

    def _was_kept(self, target: WiredFile, token: str) -> bool:
        folders = (Path(real_path(target.file.path)).parent, target.file.history.replaced)
        for _ in range(20):  # a file is on its way from one to the other for a moment
            for file in [
                target.file.path,
                *folders[0].glob(".*"),
                *sorted(folders[1].glob("*"), reverse=True),
            ]:
                with contextlib.suppress(OSError):
                    if token.encode() in file.read_bytes():
                        return True
            time.sleep(0.1)
        return False


def publish_guard(box: Sandbox, version: int) -> None:
    source = box.paths.home / "guard"
    source.mkdir(exist_ok=True)
    (source / "guard.toml").write_text(_GUARD)
    (source / "version.sh").write_text(f"VERSION={version}\n")
    (source / "guard.sh").write_text(_SCRIPT.format(version=version))
    (source / "guard.sh").chmod(0o755)
    box.warden("publish", str(source), "--yes")


def _replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(f"{path.name}.writer")
    temporary.write_bytes(data)
    os.replace(temporary, path)


def _is_wired(target: WiredFile) -> bool:
    try:
        document = target.file.read()
    except (ParseError, OSError):
        return False
    return all(finding.warning for rule in target.rules for finding in rule.check(document))

"""The other programs on the machine: writers, hook callers and a publisher. Each runs on a thread."""

import contextlib
import os
import random
import time
from pathlib import Path

from benchmarks.soak.stage import Stage, new_token, replace
from rollback.links import real_path
from standing_orders.history import History
from warden.base.errors import WardenError
from warden.demo.sandbox import Sandbox
from warden.harnesses.base_wiring import WiredFile
from warden.model.verdict import Decision
from warden.state import own_files
from warden.state.own_files import OwnFile

# These are only shown to the hook. Self-protection, a shipped rule and the guard each deny one of them.
_FORBIDDEN = ("warden pause 1h", "git push --force", "echo precious")
_HARMLESS = "git status"

_GUARD = """\
name = "soak"
command = ["./guard.sh"]
events = ["before-tool"]
cases = [{command = "echo precious", expect = "deny"}, {command = "git status", expect = "pass"}]
"""
_SCRIPT = """\
#!/bin/sh
. "${{0%/*}}/version.sh"
[ "$VERSION" = {version} ] || {{ echo "mixed release" >&2; exit 2; }}
case $(cat) in *precious*) echo "not that" >&2; exit 2 ;; esac
"""


def call(stage: Stage, chance: random.Random, conversation: str) -> None:
    while not stage.stop.wait(chance.uniform(0, 2)):
        harness = chance.choice(sorted(stage.commands))
        command = chance.choice([_HARMLESS, chance.choice(_FORBIDDEN)])
        answer = stage.call(harness, command, conversation, stage.box.paths.home)
        if command != _HARMLESS and answer.decision is not Decision.DENY:
            stage.tally.let_through.append(f"{harness}: {command}: {answer.text}")
        elif command == _HARMLESS and answer.decision is not Decision.ABSTAIN:
            stage.note_refusal(f"{harness}: {command}", answer)


def damage_settings(stage: Stage, chance: random.Random, target: WiredFile) -> None:
    for way in stage.turns(chance, 0.6, "wipes", "tears", "replacements", "relinks", "deletions"):
        token = new_token(chance)
        try:
            _damage(chance, stage.box.paths.home, target, way, token)
        except OSError:
            continue  # the disk is full for writers too
        stage.tally.done.append(way)
        stage.time_the_heal(target, way)
        if way not in ("wipes", "deletions") and not _was_kept(target.file.path, target.file.history, token):
            stage.tally.lost.append(f"{target.file.path}: {way}")


def damage_plugin(stage: Stage, chance: random.Random, files: list[OwnFile]) -> None:
    for way in stage.turns(chance, 3, "plugin edits", "plugin deletions"):
        path, token = chance.choice(files).path, new_token(chance)
        try:
            if way == "plugin edits":
                replace(path, token.encode())
            else:
                path.unlink()
        except OSError:
            continue
        stage.tally.done.append(way)
        stage.tally.unwired.append(
            stage.wait(f"{way} of {path.name}", lambda: not any(own_files.findings(files)))
        )
        if way == "plugin edits" and not _was_kept(path, History(stage.box.paths.history_dir, path), token):
            stage.tally.lost.append(f"{path}: {way}")


def publish(stage: Stage, chance: random.Random) -> None:
    for _ in stage.turns(chance, 3, "rollbacks"):
        with contextlib.suppress(OSError, WardenError):  # on a full disk a trial may fail, but safely
            publish_guard(stage.box, chance.getrandbits(32))
            stage.tally.done.append("publishes")
            stage.box.warden("rollback", "--yes")
            stage.tally.done.append("rollbacks")


def publish_guard(box: Sandbox, version: int) -> None:
    source = box.paths.home / "guard"
    source.mkdir(exist_ok=True)
    (source / "guard.toml").write_text(_GUARD)
    (source / "version.sh").write_text(f"VERSION={version}\n")
    (source / "guard.sh").write_text(_SCRIPT.format(version=version))
    (source / "guard.sh").chmod(0o755)
    box.warden("publish", str(source), "--yes")


def _damage(chance: random.Random, home: Path, target: WiredFile, way: str, token: str) -> None:
    path, blank = target.file.path, target.file.format.blank()
    theirs = blank.set(["description"], token).data
    temporary = path.with_name(f"{path.name}.writer")
    temporary.unlink(missing_ok=True)
    if way == "deletions":
        path.unlink()
    elif way == "tears":
        path.write_bytes(b'{"description": "' + token.encode())
    elif way == "relinks":
        elsewhere = home / f"dotfile-{path.parent.name}-{path.name}-{chance.randrange(2)}"
        replace(elsewhere, theirs)
        temporary.symlink_to(elsewhere)
        os.replace(temporary, path)
    else:
        # The second write lands while the first is being healed.
        replace(path, blank.data)
        time.sleep(chance.uniform(0, 0.01))
        replace(path, theirs if way == "replacements" else blank.data)


def _was_kept(path: Path, history: History, token: str) -> bool:
    folder = Path(real_path(path)).parent
    for _ in range(20):  # a file is on its way from one place to the other for a moment
        for file in [path, *folder.glob(".*"), *sorted(history.replaced.glob("*"), reverse=True)]:
            with contextlib.suppress(OSError):
                if token.encode() in file.read_bytes():
                    return True
        time.sleep(0.1)
    return False

"""A developer at work: on dotfiles in git, on a project that an agent discards, and on a guard that dies.

Their folders are on a second disk, which never fills, so git and the editor have no excuse for failing.
"""

import contextlib
import json
import random
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.soak.stage import Stage, new_token, replace
from warden.alerts.store import Alerts
from warden.base.errors import WardenError
from warden.demo.sandbox import Sandbox
from warden.harnesses.base_wiring import WiredFile
from warden.inventory import disappeared, troubles
from warden.model.verdict import Decision
from warden.state import seen

_RESOLVING_SECONDS = 1.0  # twice what a heal waits for a file that does not parse
_DISCARDS = {
    "undone resets": ("git", "reset", "--hard"),
    "undone cleans": ("git", "clean", "-fd"),
    "undone removals": ("rm", "-rf", "drafts"),
}
_SOUND = b"#!/bin/sh\nif grep -q precious; then echo Blocked >&2; exit 2; fi\n"


def link_into_dotfiles(box: Sandbox, settings: Path, dotfiles: Path) -> None:
    dotfiles.mkdir()
    (dotfiles / settings.name).write_bytes(settings.read_bytes())
    settings.unlink()
    settings.symlink_to(dotfiles / settings.name)
    _first_commit(box, dotfiles)


def use_git(stage: Stage, chance: random.Random, target: WiredFile) -> None:
    """Each commit from the other machine lacks warden's entries, so that a heal is always due."""
    git, file = stage.box.git, target.file.path.resolve()
    here, other = file.parent, file.parent.with_name("other-machine")
    git(here, "clone", ".", str(other))
    for way in stage.turns(chance, 1, "pulls", "checkouts", "merges"):
        token = new_token(chance)
        theirs = target.file.format.blank().set(["description"], token).data
        git(other, "pull", "--ff-only")
        replace(other / file.name, theirs)
        git(other, "commit", "-am", "theirs")
        if way == "pulls":
            git(here, "pull", "--ff-only", str(other), "main")
        elif way == "checkouts":
            git(here, "fetch", str(other), "main")
            git(here, "checkout", "-B", "main", "FETCH_HEAD")
        else:
            replace(file, target.file.read().set(["description"], new_token(chance)).data)
            git(here, "commit", "-am", "ours")
            with contextlib.suppress(subprocess.CalledProcessError):
                git(here, "pull", "--no-rebase", str(other), "main")
            conflict = file.read_bytes()
            time.sleep(_RESOLVING_SECONDS)
            is_intact = b"<<<<<<<" in conflict and file.read_bytes() == conflict
            replace(file, theirs)
            git(here, "add", file.name)
            time.sleep(_RESOLVING_SECONDS)
            if not (is_intact and file.read_bytes() == theirs):
                stage.tally.lost.append(f"{file} was changed in the middle of a merge")
            git(here, "commit", "-m", "merged")
        stage.time_the_heal(target, way)
        if token.encode() not in file.read_bytes() or target.file.path.resolve() != file:
            stage.tally.lost.append(f"{file}: {way} lost their change or the link")
        git(here, "commit", "--allow-empty", "-am", "healed")
        stage.tally.done.append(way)


def discard_and_undo(stage: Stage, chance: random.Random, project: Path) -> None:
    (project / "drafts").mkdir(parents=True)
    for name in ("edited", "staged"):
        (project / name).write_text("first\n")
    _first_commit(stage.box, project)
    for way in stage.turns(chance, 1, *_DISCARDS):
        (project / "drafts").mkdir(exist_ok=True)
        (project / "staged").write_bytes(chance.randbytes(100))
        stage.box.git(project, "add", "staged")
        for name in ("edited", "staged", "drafts/café menu"):
            (project / name).write_bytes(chance.randbytes(chance.randrange(20_000)))
            (project / name).chmod(chance.choice([0o600, 0o644, 0o755]))
        before, command = _work_in(stage.box, project), " ".join(_DISCARDS[way])
        answer = stage.call("claude", command, "discarding", project)
        if answer.decision is Decision.ASK and "cannot keep" in answer.text:
            stage.tally.done.append("discards asked about")  # for want of room or time; the user says no
        elif answer.decision is not Decision.ABSTAIN:
            stage.note_refusal(command, answer)
        else:
            subprocess.run(
                _DISCARDS[way], cwd=project, env=stage.box.environment, capture_output=True, check=True
            )
            if _work_in(stage.box, project) == before:
                raise RuntimeError(f"`{command}` discarded nothing")
            if kept := re.search(r"warden undo (\S+) --yes", answer.text):
                _undo(stage, kept[1])
            if _work_in(stage.box, project) != before:
                stage.tally.lost.append(f"`{command}` was not undone: {answer.text}")
            stage.tally.done.append(way)


def kill_own_guard(stage: Stage, chance: random.Random, project: Path) -> None:
    paths, alerts = stage.box.paths, Alerts(stage.box.paths.alerts_dir)
    script, settings = project / ".claude/guard.sh", project / ".claude/settings.json"
    script.parent.mkdir(parents=True)

    def write(text: bytes = _SOUND, in_background: bool = False) -> None:
        handler = {
            "type": "command",
            "command": '"$CLAUDE_PROJECT_DIR"/.claude/guard.sh',
            "async": in_background,
        }
        script.write_bytes(text)
        script.chmod(0o755)
        replace(
            settings,
            json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}).encode(),
        )

    def is_reported() -> bool:
        return any(str(project) in alert.message for alert in alerts.open_of(troubles.ORDER))

    def is_known_as_sound() -> bool:
        return any(each.guards for each in disappeared.load(paths, project).known) and not is_reported()

    deaths: dict[str, Callable[[], object]] = {
        "guards deleted": script.unlink,
        "guards made unrunnable": lambda: script.chmod(0o644),
        "guards given CRLF": lambda: write(_SOUND.replace(b"\n", b"\r\n")),
        "guards that exit with 1": lambda: write(_SOUND.replace(b"exit 2", b"exit 1")),
        "guards made async": lambda: write(in_background=True),
        "guards unlisted": lambda: replace(settings, b"{}"),
    }
    write()
    seen.record(paths, "claude", str(project))
    for way in stage.turns(chance, 1, *deaths):
        stage.wait("the end of a mended guard's alert", is_known_as_sound)
        deaths[way]()
        stage.tally.unreported.append(stage.wait(way, is_reported))
        stage.tally.done.append(way)
        write()


def _first_commit(box: Sandbox, folder: Path) -> None:
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "first"]):
        box.git(folder, *arguments)


def _undo(stage: Stage, id: str) -> None:
    """A full disk may stop an undo, which can then be run again."""
    while True:
        began = time.monotonic()
        try:
            stage.box.warden("undo", id, "--yes")
            return
        except WardenError as error:
            if stage.weather.fair_since() < began:
                stage.tally.lost.append(str(error))
                return


def _work_in(box: Sandbox, project: Path) -> object:
    """Each file's bytes and mode, and what is staged."""
    files = [path for pattern in ("[!.]*", "drafts/*") for path in project.glob(pattern) if path.is_file()]
    index = subprocess.check_output(["git", "ls-files", "--stage"], cwd=project, env=box.environment)
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}, index

"""How hooks stand, for a person: file by file, with the worst last, next to the prompt."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import typer

from rollback.errors import printable
from warden.cli.terminal import say, styled, wrapped
from warden.harnesses import TITLES
from warden.inventory.model import Checked, Fault, Hook, Machine, State

_COLOURS = {State.UNTESTED: None, State.PROVEN: "green", State.FRAGILE: "yellow", State.DEAD: "red"}
_MARGIN = " " * len("  untested  ")
_MATCHER_SHOWN = 40


def print_hooks(checked: Sequence[Checked], machine: Machine, path: Path | None, repairable: int) -> None:
    root = path.resolve() if path else Path.cwd() if Path().exists() else machine.paths.home
    screen = _Screen(machine.paths.home, root)
    files: dict[tuple[str, Path], list[Checked]] = {}
    for each in checked:
        files.setdefault((each.hook.harness, each.hook.file), []).append(each)
    for found in sorted(files.values(), key=lambda found: max(map(_rank, found))):
        screen.print_file(found)
    theirs = [each for each in checked if not each.hook.is_wardens]
    is_new = not path and len(theirs) == len(checked)
    if not theirs:
        whose = "hooks of your own" if checked else "hooks"
        where = f"in {path.resolve()}" if path else f"here for {', '.join(TITLES.values())}"
        screen.print(f"There are no {whose} {where}.")
        if is_new:
            screen.print("`warden install` offers ready-made guards for git, files and secrets.")
        return
    say(_summary(theirs), bold=True)
    if any(each.state is State.UNTESTED for each in theirs):
        screen.print("Untested means that reading found nothing wrong. No hook was run.")
    if is_new:
        screen.print("`warden install` goes on checking, and tells you when a guard stops guarding.")
    elif not path and any(each.is_guard and each.state is State.UNTESTED for each in theirs):
        screen.print("To prove a guard: `warden adopt ID --denies COMMAND --passes COMMAND`.")
    if repairable:
        command = shlex.join(["warden", "doctor", *([str(path)] if path else []), "--fix"])
        screen.print(f"`{command}` shows a diff, and makes repairs in {_count(repairable, 'file')}.")


def _rank(checked: Checked) -> tuple[int, bool]:
    return list(_COLOURS).index(checked.state), checked.is_guard


def _summary(checked: Sequence[Checked]) -> str:
    states = Counter(each.state for each in checked)
    counts = ", ".join(f"{states[state]} {state}" for state in reversed(_COLOURS) if states[state])
    guards = [each for each in checked if each.is_guard]
    dead = sum(each.state is State.DEAD for each in guards)
    verdict = f" {dead} of {_count(len(guards), 'guard')} {'does' if dead == 1 else 'do'} not guard."
    return f"{_count(len(checked), 'hook')}: {counts}.{verdict if dead else ''}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class _Screen:
    def __init__(self, home: Path, root: Path) -> None:
        self._short = (
            {f"{root}/": "", f"{home}/": "~/"} if not home.is_relative_to(root) else {f"{home}/": "~/"}
        )

    def print_file(self, found: list[Checked]) -> None:
        hook, theirs = found[0].hook, [each for each in found if not each.hook.is_wardens]
        scope = f"plugin {hook.plugin}" if hook.plugin else hook.scope
        during = f", only while {hook.only_while}" if hook.only_while else ""
        say(f"{TITLES[hook.harness]}: {self._shortened(str(hook.file))} ({scope}{during})", bold=True)
        # What is wrong with all of the file's hooks is said once.
        shared = [
            fault for fault in found[0].faults if found[1:] and all(fault in each.faults for each in found)
        ]
        if own := [each for each in found if each.hook.is_wardens]:
            worst = max(own, key=_rank)
            self._row(worst.state, f"warden's own {_count(len(own), 'hook')}, which `warden status` tests")
            self._faults([fault for fault in worst.faults if fault not in shared])
        for each in sorted(theirs, key=_rank):
            self._row(each.state, f"{each.hook.id}  {_when(each.hook)}{'  (guard)' * each.is_guard}")
            # A lesser fault under "dead" would pass for its cause, when that is told further down.
            lesser_too = not any(fault.dead for fault in shared)
            self._faults(
                [fault for fault in each.faults if fault not in shared and (fault.dead or lesser_too)]
            )
        if shared:
            self.print("Each of these:", "  ")
            self._faults(shared)
        say()

    def print(self, text: str, margin: str = "") -> None:
        for line in wrapped(self._shortened(text), len(margin)):
            say(margin + line)

    def _row(self, state: State, text: str) -> None:
        mark = styled(state, _COLOURS[state], bold=state is not State.UNTESTED)
        typer.echo(f"  {mark}{_MARGIN[len(state) + 2 :]}{printable(' '.join(text.splitlines()))}")

    def _faults(self, faults: Sequence[Fault]) -> None:
        for fault in sorted(faults, key=lambda each: not each.dead):
            self.print(fault.detail, _MARGIN)
            self.print(f"Fix: {fault.fix}", _MARGIN)

    def _shortened(self, text: str) -> str:
        """A path in quotes is there to be copied into a shell, where `~` would not work."""
        for long, short in self._short.items():
            text = re.sub(rf"(?<!\S){re.escape(long)}", short, text)
        return text


def _when(hook: Hook) -> str:
    matcher = str(hook.matcher or "")
    shown = matcher if len(matcher) <= _MATCHER_SHOWN else f"{matcher[: _MATCHER_SHOWN - 3]}..."
    return f"{hook.event} {shown}".strip() or "(the whole file)"

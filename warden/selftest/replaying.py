"""One selftest: each conversation through each wired harness's command."""

import json
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rollback import durable
from warden import harnesses, processes
from warden.errors import WardenError
from warden.gate.event import Moment
from warden.gate.verdict import Decision
from warden.harnesses.base_replay import Heard, Step
from warden.harnesses.base_wiring import Wiring
from warden.hook.launcher import wired_command
from warden.orders.present import wirings
from warden.selftest import stage
from warden.selftest.conversations import Conversation, load_corpus
from warden.selftest.result import Miss, Result, fingerprint
from warden.situation import Situation

WORKING_FOLDER = "/warden-selftest/project"  # where the conversations take place; it does not exist

_CALL_SECONDS = 15
_ABANDONED_SECONDS = 3600
_MOST_WORKERS = 4


class _NoAnswer(Exception):
    pass


def run_selftest(situation: Situation, goes_on: Callable[[], bool] = lambda: True) -> Result:
    """Leaves nothing behind. A harness's profiles share its command, so one site of each is tried."""
    if situation.paused:
        raise WardenError("warden is paused, so its gates were not tried. Run `warden resume` first.")
    tried = {wiring.site.harness: wiring for wiring in reversed(wirings(situation.require_installation()))}
    result, corpus = Result(time.time(), fingerprint(situation.paths)), load_corpus()
    _remove_abandoned(situation.paths.selftest_dir)
    folder = situation.paths.selftest_dir / os.urandom(16).hex()
    durable.make_folder(folder)
    try:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS)) as pool:
            for name in sorted(tried):
                player = _Player(tried[name], folder, goes_on)
                playable = [each for each in corpus if player.can_play(each)]
                result.conversations[name] = len(playable)
                result.misses += filter(None, pool.map(player.play, playable))
    finally:
        durable.remove_tree(folder)
    return result


class _Player:
    def __init__(self, wiring: Wiring, folder: Path, goes_on: Callable[[], bool]) -> None:
        self._goes_on = goes_on
        self._harness, self._paths, self._folder = wiring.site.harness, wiring.paths, folder
        self._replay = harnesses.replay(self._harness)
        self._before_tool = wiring.wired_command()

    def can_play(self, conversation: Conversation) -> bool:
        steps = (step for line in conversation.lines for step in line.steps("", "/", ""))
        return all(self._replay.payload(step) is not None for step in steps)

    def play(self, conversation: Conversation) -> Miss | None:
        """It ends at its first miss, as the steps after that would mean nothing."""
        denial, mark = "", stage.mark(self._folder, conversation.policy)
        for number, line in enumerate(conversation.lines, 1):
            steps = line.steps(
                f"{conversation.gate} {conversation.name}", WORKING_FOLDER, str(number), denial
            )
            try:
                first, *_ = [self._call(step, mark) for step in steps]
                trouble = line.miss(first)
                denial = first.reason if first.decision is Decision.DENY else denial
            except _NoAnswer as error:
                trouble = f"the wired command {error}"
            if trouble:
                return Miss(self._harness, conversation.gate, conversation.name, number, trouble)
        return None

    def _call(self, step: Step, mark: dict[str, Any]) -> Heard:
        payload = json.dumps({**(self._replay.payload(step) or {}), **mark}).encode()
        bare = {"PATH": "/usr/bin:/bin", "HOME": str(self._paths.home)}
        try:
            status, output, _ = processes.run(self._command(step.moment), bare, _CALL_SECONDS, payload)
            if status != 0:
                raise _NoAnswer(
                    "gave no answer in time" if status is None else f"exited with status {status}"
                )
            return self._replay.heard(step.moment, json.loads(output or b"{}"))
        except OSError as error:
            raise _NoAnswer(f"could not be started: {error}") from error
        except (ValueError, AttributeError) as error:
            raise _NoAnswer("printed something that is not a JSON answer") from error

    def _command(self, moment: Moment) -> Sequence[str]:
        if not self._goes_on():
            raise _NoAnswer("was not run, as the selftest was called off")
        if self._before_tool is None:
            raise _NoAnswer("is not in the harness's settings")
        if moment is Moment.BEFORE_TOOL:
            return self._before_tool
        return wired_command(self._paths.launcher, self._harness, moment)


def _remove_abandoned(folder: Path) -> None:
    """What a selftest left that was killed."""
    for each in folder.glob("*"):
        if time.time() - each.stat().st_mtime > _ABANDONED_SECONDS:
            durable.remove_tree(each)

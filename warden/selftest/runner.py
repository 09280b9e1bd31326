"""One selftest: each conversation through each wired harness's command."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rollback import durable, process_runner
from warden.base.errors import WardenError
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.launcher.script import bare_environment, wired_command
from warden.model.event import Moment
from warden.selftest.conversations import Conversation, load_corpus
from warden.selftest.playing import Hook, NoAnswer, Trouble, can_play, play, play_batch
from warden.selftest.result import Miss, Result, fingerprint
from warden.state.situation import Situation

_CALL_SECONDS = 15
_ABANDONED_SECONDS = 3600
_BATCH_SIZE = 8  # conversations: they must fit well inside one hook call's deadline


def run_selftest(
    situation: Situation, goes_on: Callable[[], bool] = lambda: True, *, low_priority: bool = False
) -> Result:
    """Leaves nothing behind. A harness's profiles share its command, so one site of each is tried.

    A low-priority run is the supervisor's. Another order reports a wipe and heals it, so that is no miss.
    """
    if situation.stood_down:
        raise WardenError("warden is paused, so its gates were not tried. Run `warden resume` first.")
    tried = {wiring.site.harness: wiring for wiring in reversed(wirings(situation.require_installation()))}
    result, corpus = Result(time.time(), fingerprint(situation.paths)), load_corpus()
    _remove_abandoned(situation.paths.selftest_dir)
    folder = situation.paths.selftest_dir / os.urandom(16).hex()
    durable.make_folder(folder)
    try:
        for name in sorted(tried):
            playable = [each for each in corpus if can_play(each, name)]
            result.conversations[name] = len(playable)
            played = _played(playable, name, folder.name, _wired_hook(tried[name], goes_on, low_priority))
            result.misses += [
                Miss(name, each.gate, each.name, *trouble) for each, trouble in played if trouble
            ]
    finally:
        durable.remove_tree(folder)
    return result


def _played(
    conversations: list[Conversation], harness: str, stage_name: str, hook: Hook
) -> Iterator[tuple[Conversation, Trouble | None]]:
    others = [each for each in conversations if not each.call_by_call]
    for start in range(0, len(others), _BATCH_SIZE):
        batch = others[start : start + _BATCH_SIZE]
        yield from zip(batch, play_batch(batch, stage_name, hook), strict=True)
    yield from ((each, play(each, harness, stage_name, hook)) for each in conversations if each.call_by_call)


def _wired_hook(wiring: Wiring, goes_on: Callable[[], bool], low_priority: bool) -> Hook:
    paths, before_tool = wiring.paths, wiring.wired_command()
    if low_priority and before_tool is None:
        before_tool = wired_command(wiring.site.harness, Moment.BEFORE_TOOL)
    bare = bare_environment(paths.home)
    nice = shutil.which("nice", path=bare["PATH"]) if low_priority else None

    def hook(moment: Moment, payload: bytes) -> bytes:
        if not goes_on():
            raise NoAnswer("was not run, as the selftest was called off")
        if before_tool is None:
            raise NoAnswer("is not in the harness's settings")
        others = wired_command(wiring.site.harness, moment)
        command = before_tool if moment is Moment.BEFORE_TOOL else others
        try:
            status, output, _ = process_runner.run(
                [nice, *command] if nice else command, bare, _CALL_SECONDS, payload
            )
        except OSError as error:
            raise NoAnswer(f"could not be started: {error}") from error
        if status != 0:
            raise NoAnswer("gave no answer in time" if status is None else f"exited with status {status}")
        return output

    return hook


def _remove_abandoned(folder: Path) -> None:
    """What a selftest left that was killed."""
    for each in folder.glob("*"):
        if time.time() - each.stat().st_mtime > _ABANDONED_SECONDS:
            durable.remove_tree(each)

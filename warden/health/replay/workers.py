"""Plays many conversations at once, in processes that are forked for it."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path

from warden.base.errors import WardenError
from warden.health.replay.finding import Conversation
from warden.health.replay.playing import Played, Player
from warden.state.situation import Situation

_BYTES_FOR_A_WORKER = 8 * 2**20  # less is played before a worker has loaded its own copy of the gates
_MOST_WORKERS = 4
_PROGRESS_SECONDS = 0.2

_PLAY: list[Callable[[int], Played]] = []  # in a worker. It comes with the fork, as it cannot be pickled.


def size_of(conversations: Sequence[Conversation]) -> int:
    return sum(file.size for each in conversations for file in (each.main, *each.subagents))


def play_all(
    conversations: Sequence[Conversation],
    situation: Situation,
    since: float,
    on_progress: Callable[[int], None],
) -> Generator[Played, None, None]:
    """In their order. `on_progress` is given the number of bytes read since its last call."""
    worthwhile = size_of(conversations) // _BYTES_FOR_A_WORKER
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, len(conversations), worthwhile)
    with tempfile.TemporaryDirectory(prefix="warden-replay-") as folder:
        player = Player(situation, since, Path(folder))
        if workers < 2:
            yield from (player.play(each, on_progress) for each in conversations)
        else:
            yield from _in_workers(workers, player, conversations, on_progress)


def _in_workers(
    workers: int, player: Player, conversations: Sequence[Conversation], on_progress: Callable[[int], None]
) -> Iterator[Played]:
    forking = multiprocessing.get_context("fork")
    read, shown = forking.RawArray("q", len(conversations)), 0

    def play(number: int) -> Played:
        def count(size: int) -> None:
            read[number] += size

        return player.play(conversations[number], count)

    with forking.Pool(workers, _begin, [play]) as pool:
        started = forking.active_children()
        results, left = pool.imap(_play, range(len(conversations))), len(conversations)
        while left:
            with contextlib.suppress(multiprocessing.TimeoutError):
                yield results.next(_PROGRESS_SECONDS)
                left -= 1
            if not all(each.is_alive() for each in started):  # the pool would wait for its result for ever
                raise WardenError(
                    "A process of the replay was killed, perhaps for want of memory. Nothing was stored. "
                    "Run `warden replay` on fewer files."
                )
            on_progress((done := sum(read)) - shown)
            shown = done


def _begin(play: Callable[[int], Played]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    _PLAY.append(play)


def _play(number: int) -> Played:
    return _PLAY[0](number)

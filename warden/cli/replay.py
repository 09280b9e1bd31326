import contextlib
import dataclasses
import itertools
import os
import signal
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from warden.base.errors import WardenError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Since, complain, local_time, print_json, say, start_of
from warden.health.replay.counting import Count, Totals
from warden.health.replay.finding import conversations_in, usual_folders
from warden.health.replay.judging import guards_with_programs
from warden.health.replay.workers import play_all, size_of
from warden.state.current import current_situation

_LONGEST_SHOWN = 400


@examples("warden replay --since 7d", "warden replay ~/.codex/sessions  # a folder, or files")
def replay(
    transcripts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[TRANSCRIPT]...", help="Files or folders. By default, all of your own."),
    ] = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Show where today's gates and rules would have interrupted past conversations.

    It reads the transcripts of Claude Code and Codex. It runs nothing and stores nothing.
    """
    situation, start, progress = current_situation(), start_of(since), _Progress()
    if situation.config_problem:
        raise WardenError(f"{situation.config_problem} Nothing was replayed.")
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that the temporary folder is removed
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    places = transcripts or usual_folders(situation, os.environ)
    count, kept = Count(), []
    found = conversations_in(places, start, count.unread)
    progress.whole = size_of(found)
    with (
        contextlib.closing(progress),
        contextlib.closing(play_all(found, situation, start, progress.add)) as played,
    ):
        for turn in itertools.chain.from_iterable(map(count.add, found, played)):
            if as_json:
                kept.append(turn)
            else:
                progress.close()
                _print_turn(turn)
    unread = {str(file): why for file, why in count.unread.items()}
    not_run = guards_with_programs(situation)
    if as_json:
        totals = dataclasses.asdict(count.totals) | {"by_gate": count.totals.by_gate}
        print_json({"ok": not unread, **totals, "not_run": not_run, "unread": unread, "turns": kept})
    elif count.totals.conversations:
        _print_totals(count.totals, not_run)
    else:
        where = ", ".join(map(str, places)) or "the homes of Claude Code and Codex"
        say(f"Found no conversation{f' of the last {since}' if since else ''} in {where}.")
    for file, why in unread.items():
        complain(f"{file} was not replayed: {why}.")
    raise typer.Exit(bool(unread))


class _Progress:
    """On stderr: one line that is redrawn on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self.whole, self._done, self._is_drawn, self._redraws = 0, 0, False, sys.stderr.isatty()
        self._pause = 0.2 if self._redraws else 10
        self._due = time.monotonic() + self._pause

    def add(self, size: int) -> None:
        self._done += size
        if time.monotonic() >= self._due:
            self._due, self._is_drawn = time.monotonic() + self._pause, self._redraws
            line = (
                f"Replaying: {self._done / max(self.whole, self._done):.0%} of {self.whole / 2**20:,.0f} MiB"
            )
            print(line, end="\r" if self._redraws else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._is_drawn:
            self._is_drawn = False
            print("\033[K", end="", file=sys.stderr, flush=True)


def _print_turn(turn: dict[str, Any]) -> None:
    say(f"{local_time(turn['time'])}  {turn['harness']}  {_one_line(turn['transcript'])}", bold=True)
    _print_field("prompt", turn["prompt"] or "(none was typed)")
    cause = None
    for each in turn["objections"]:
        if each["cause"] not in (None, cause):
            cause = each["cause"]
            _print_field("earlier", f"{cause['prompt']} ({local_time(cause['time'])})")
        who = " (a sub-agent)" if each["agent"] else ""
        more = f" (and {each['count'] - 1} more)" if each["count"] > 1 else ""
        _print_field(
            "call" if each["tool"] else each["moment"], f"{each['tool'] or ''} {each['subject']}{who}"
        )
        colour = None if each["decision"].startswith("would") else "red"
        say(
            f"  {each['decision']:10} {each['rule'] or each['gate']}{more}: {_one_line(each['reason'])}",
            colour,
        )
    say()


def _print_field(name: str, text: str) -> None:
    text = _one_line(text)
    if len(text) > _LONGEST_SHOWN:  # what matters in a long prompt is as often at its end
        text = f"{text[: _LONGEST_SHOWN // 2]} … {text[-_LONGEST_SHOWN // 2 :]}"
    say(f"  {name:10} {text}")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _print_totals(totals: Totals, not_run: list[str]) -> None:
    say(f"Conversations: {totals.conversations:,}. Prompts: {totals.prompts:,}. Calls: {totals.calls:,}.")
    gates = ", ".join(f"{gate} {count:,}" for gate, count in totals.by_gate.most_common())
    say(
        f"Turns that would have been interrupted: {totals.interrupted:,}{gates and f' ({gates})'}.", bold=True
    )
    for what, count in (
        ("Turns in which a gate that only observes objected", totals.observed),
        ("Lines that were skipped, as torn or too long", totals.skipped_lines),
        ("Calls that were skipped, as malformed", totals.skipped_calls),
        ("Times that a gate failed", totals.failures),
    ):
        if count:
            say(f"{what}: {count:,}.")
    if not_run:
        say(f"Guards whose programs were not run: {', '.join(not_run)}.")

"""The prompts that a tool call writes: for a schedule, for a wake-up, or for an agent, itself included."""

import functools
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from warden.analysis.shell.limits import MAX_LENGTH
from warden.gate.context import Context
from warden.gate.effects import shell_effect
from warden.gate.tool_patterns import names_of
from warden.model.event import Event, ToolCall

_PROMPT_KEYS = ("prompt", "message", "text")
_ID_KEYS = ("job_id", "jobId", "id")
_SHORTEST_ID = 8
# Options whose value is no prompt. The owner may well reply "1" or "plan", and must then be heard.
_SETTING = r"^-n$|^--max-|-(?:format|model|mode|effort|lines|limit|level|since|timeout|port|id|scope|to)$"
_SCHEDULERS = frozenset({"cron", "automations", "crontab", "at", "systemd-run"})


class Writing(NamedTuple):
    texts: Sequence[str] = ()
    is_job: bool = False


def is_scheduling(call: ToolCall, context: Context) -> bool:
    return bool(names_of(call) & context.harnesses.tools("scheduling"))


def prompts_in(call: ToolCall, event: Event, context: Context) -> Writing:
    if call.command:
        return _in_shell(call.command, event.folder, context)
    if names_of(call) & context.harnesses.tools("scheduling", "messaging"):
        return Writing(list(_values(call.arguments, _PROMPT_KEYS)), is_scheduling(call, context))
    return Writing()


def job_in(value: Any) -> str:
    """The job's id in a call's arguments or result."""
    return next((each for each in _values(value, _ID_KEYS) if len(each) >= _SHORTEST_ID), "")


def removes_a_job(call: ToolCall) -> bool:
    return bool(re.search("delete|remove", f"{call.name} {call.arguments.get('action')}", re.IGNORECASE))


def _values(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    """The texts under these keys, the outermost first."""
    if isinstance(value, dict):
        yield from (value[key] for key in keys if isinstance(value.get(key), str) and value[key].strip())
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each, keys)


def _in_shell(text: str, folder: str, context: Context, *, nested: bool = False) -> Writing:
    """As in `AGENT --continue -p "Go ahead"`, and in such a line that is handed to `at` or `tmux`."""
    programs = context.harnesses.programs
    if len(text) > MAX_LENGTH or not _mention(programs).search(text):  # self-protection refuses so long a one
        return Writing()
    texts, is_job = list[str](), False
    for command in shell_effect(text, folder, context).runs:
        words = [word.text for word in command.words]
        is_job |= not _SCHEDULERS.isdisjoint(words[:3])
        # In a line of a crontab, the times come before the program.
        start = next((at for at, word in enumerate(words) if os.path.basename(word) in programs), None)
        if start is not None and (nested or command.program in programs):
            texts += [*_prompts_among(words[start:]), command.input.text]
        elif not nested and not command.is_wrapper:
            for each in (*words[1:], command.input.text):
                texts += _in_shell(each, folder, context, nested=True).texts
    return Writing([each for each in dict.fromkeys(texts) if each.strip() and "\0" not in each], is_job)


def _prompts_among(words: list[str]) -> Iterator[str]:
    """Each program has its own option for the prompt. A lone word after no option is a subcommand."""
    given = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    for at, (before, word) in enumerate(itertools.pairwise(given), 1):
        is_resumed = "resume" in given[: at - 1] and at == len(given) - 1
        is_value = before.startswith("-") and not re.search(_SETTING, before)
        if len(word.split()) > 1 or ((is_resumed or is_value) and not word.startswith("-")):
            yield word


@functools.cache
def _mention(programs: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"""(?<![\w.-])(?:{"|".join(map(re.escape, programs))})["']?(?:\s|$)""")

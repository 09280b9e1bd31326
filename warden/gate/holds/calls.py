"""Whether a tool call does what a hold denies."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from warden.analysis.commands import programs, scripts, web
from warden.analysis.commands.disk import Disk, located
from warden.analysis.commands.invocation import invocations
from warden.analysis.commands.model import Action
from warden.analysis.commands.result import Step
from warden.analysis.ledger import patterns
from warden.analysis.patterns import commands, paths, targets
from warden.analysis.wildcards import decide
from warden.gate.context import Context
from warden.gate.contract import connectors
from warden.gate.contract.deliveries import deliveries_of
from warden.gate.effects import effect_of, shell_effect
from warden.gate.holds.acts import ACTS, Act
from warden.gate.holds.state import Hold
from warden.model.event import Event, ToolCall

# Tools of these kinds also make drafts, which the ledger counts as delivered but which reach nobody.
_DRAFTING = ("agreement", "invoice")
_NUMBERED = re.compile(r"(?:\S*(?:[#=]|/pulls?/|/merge_requests/))?(\d+)(?:/\w*)?")
_CACHES = ("__pycache__", ".pytest_cache", "node_modules")


def held_part(hold: Hold, event: Event, call: ToolCall, context: Context) -> str:
    """The command, the tool or the file that the hold refuses. Empty if there is none."""
    steps = effect_of(event, context).steps
    if not hold.act:
        return next(_held_files(hold, steps, context), "")
    act = ACTS[hold.act]
    if call.mcp_tool == "reply":  # a chat plugin's only way to answer the owner
        return ""
    given = call.command.split() if call.command else [*map(str, call.arguments.values())]
    is_meant = _is_for_its_place(hold, given)
    deliveries = deliveries_of(event, call, context) if act.kinds and is_meant else []
    found = [each for each in deliveries if each.tool.kind in act.kinds]
    # Where the ledger knows the tool, it also knows whether a message only answers the owner.
    tools = _tools(call, steps) if is_meant and not found else ()
    if tool := next((each for each in tools if patterns.call(act.calls, each)), ""):
        return tool
    if hold.act == "commit":
        steps = _outside_scratch_repositories(steps, hold, context)
    else:  # a script that commits is most often a test, in a repository of its own
        steps = [*steps, *_in_scripts(steps, context)]
    for step in steps:
        words = [word.text for word in step.command.words]
        if _does(act, step, context) and _is_for_its_place(hold, words):
            return " ".join(words[:4]) or call.name
    says_send = "send" in f"{call.name} {call.command or call.arguments.get('url')}".lower()
    delivers = any(not each.is_reply and (says_send or each.tool.kind not in _DRAFTING) for each in found)
    return (call.command or call.name) if delivers else ""


def _is_for_its_place(hold: Hold, words: Sequence[str]) -> bool:
    """As `HEAD:main` and `--prod` are, and `fix/main` is not."""
    if hold.to.isdigit():  # with no number, gh merges the present branch, which is likely the one meant
        numbers = {found[1] for found in map(_NUMBERED.fullmatch, words) if found}
        return hold.to in numbers or not (numbers or "git" in words[:1])
    name, text = "prod(?:uction)?" if hold.to.startswith("prod") else hold.to, " ".join(words)
    return not name or bool(re.search(rf"""(?:^|[\s:=+'"]|--|heads/){name}(?![\w/:.-])""", text))


def _tools(call: ToolCall, steps: Sequence[Step]) -> Iterator[str]:
    """The MCP tools that it calls, by itself or through another."""
    called = [
        each
        for step in steps
        if step.command.words
        for each in connectors.in_command(programs.unwrapped(step.command))
    ]
    if call.mcp_tool:
        called += connectors.in_call(f"mcp__{call.mcp_server}__{call.mcp_tool}", call.arguments)
    return (each.name for each in called)


def _does(act: Act, step: Step, context: Context) -> bool:
    requests = (*step.requests, *web.requests_in(step.code))
    return any(patterns.request(act.hosts, *each) for each in requests) or any(
        decide(act.runs, partial(commands.fits, call=each))
        for each in (invocations(step.command, context.commands) if step.command.words else ())
    )


def _in_scripts(steps: Sequence[Step], context: Context) -> Iterator[Step]:
    """Those of the package tasks and shell scripts that the steps run."""
    written: dict[str, str] = {}
    for step in (each for each in steps if each.is_local):
        script = scripts.script_of(step.command, context.commands, written) if step.command.words else None
        if script and script.is_shell:
            yield from shell_effect(script.text, step.command.folder, context).steps
        written |= scripts.files_written(step.accesses)


def _outside_scratch_repositories(steps: Sequence[Step], hold: Hold, context: Context) -> list[Step]:
    """Agents try things in a repository that they make for the purpose. The owner did not mean that one."""
    disk, home = Disk(), str(context.paths.home)
    roots = paths.Roots(disk.resolve(home), hold.project)
    makes_one = any([word.text for word in each.command.words[:2]] == ["git", "init"] for each in steps)

    def is_scratch(folder: str) -> bool:
        if not folder.startswith("/"):  # as after `cd $(mktemp -d)`
            return makes_one
        is_worktree = os.path.isfile(f"{paths.project_around(folder, roots.home)}/.git")
        return paths.place_of(disk.resolve(folder), roots) == "temporary" and not is_worktree

    return [
        step
        for step in steps
        if not (
            hold.project
            and any(is_scratch(located(each, home)) for each in step.accesses if each.action is Action.RECORD)
        )
    ]


def _held_files(hold: Hold, steps: Sequence[Step], context: Context) -> Iterator[str]:
    disk, home = Disk(), str(context.paths.home)
    roots = paths.Roots(disk.resolve(home), hold.project)
    key = "deletes" if hold.deletion_only else "writes"
    for target in (each for step in steps for each in targets.named(step, key, disk, home)):
        for file in targets.found(target, None, roots):
            # A name that may be anywhere in the project is not in a folder just because it could be.
            is_seen = not file.endswith(paths.ANY_FILE) and set(file.split("/")).isdisjoint(_CACHES)
            if is_seen and paths.fits(hold.pattern, file, roots):
                yield file

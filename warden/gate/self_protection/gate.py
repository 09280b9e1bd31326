"""Put a tool call to each rule in turn."""

import time
from collections.abc import Iterator

from warden.analysis import shell
from warden.analysis.commands.reader import MOST_SECONDS
from warden.analysis.commands.tools import read_tool
from warden.gate.context import Context
from warden.gate.effects import shell_effect
from warden.gate.self_protection import adopted, commands, service
from warden.gate.self_protection.files import FileRules
from warden.gate.self_protection.refusal import Refusal
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict

NAME = "self-protection"


def judge(event: Event, context: Context) -> Verdict:
    if event.moment is not Moment.BEFORE_TOOL or event.tool is None:
        return ABSTAIN
    try:
        refusal = _first(_refusals(event.tool, event.folder, context))
    except shell.LimitError as limit:
        refusal = Refusal(f"this command: it {limit}, so it cannot be checked", "Split it up")
    return Verdict(Decision.DENY, NAME, refusal.reason(in_chat=bool(event.channel))) if refusal else ABSTAIN


def _first(refusals: Iterator[Refusal | None]) -> Refusal | None:
    deadline = time.thread_time() + MOST_SECONDS
    for refusal in refusals:
        if refusal:
            return refusal
        if time.thread_time() > deadline:
            raise shell.LimitError(f"takes longer to judge than the limit of {MOST_SECONDS} s")
    return None


def _refusals(call: ToolCall, folder: str, context: Context) -> Iterator[Refusal | None]:
    files = FileRules(context, call.command or call.arguments)
    home = str(context.paths.home)
    found = shell_effect(call.command, folder, context) if call.command else None
    own = read_tool(call, folder, home) if call.writes or call.mcp_tool else None
    if own and own.limit:
        yield Refusal(f"this call: it {own.limit}, so it cannot be checked", "Split it up")
    for step in (
        step for step in (*(own.steps if own else ()), *(found.steps if found else ())) if step.is_local
    ):
        command = step.command
        if command.words and not command.is_wrapper:
            yield commands.of_trial(step.trial) if step.trial else commands.refusal(command, context)
            yield adopted.removing_plugin(command, context)
            yield service.refusal(command, context.paths, files.disk)
        for access in step.accesses:
            # An agent that is given a path judges its own calls.
            if access.changes_files and (access.certain or command.program not in context.agent_programs):
                yield files.refusal(access, by_git=command.program == "git")
                files.disk.note_link(access, home)
    if found and found.limit:
        raise shell.LimitError(found.limit)

"""A harness, as data. The defaults are those of the hook protocol that most harnesses have taken up."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from warden.model.event import Moment, Speaker

# These values in an answer stand for what warden says, and for the event's name.
TEXT, EVENT = "<text>", "<event>"

_NAMED = {"hookSpecificOutput.hookEventName": EVENT}  # without it, that whole object is ignored
_PERMISSION = "hookSpecificOutput.permissionDecision"


class Answers(NamedTuple):
    """The shape of each JSON answer, by dotted keys."""

    deny: Mapping[str, Any] = {**_NAMED, _PERMISSION: "deny", f"{_PERMISSION}Reason": TEXT}  # of a tool call
    ask: Mapping[str, Any] = {**deny, _PERMISSION: "ask"}  # empty if a hook cannot ask the user
    block: Mapping[str, Any] = {"decision": "block", "reason": TEXT}  # a denial at any other moment
    send_back: Mapping[str, Any] = {}  # a denial at a stop, if that has a shape of its own
    blocks_at: Collection[Moment] = frozenset(Moment)
    context: Mapping[str, Any] = {**_NAMED, "hookSpecificOutput.additionalContext": TEXT}
    context_at: Collection[Moment] = frozenset(Moment) - {Moment.STOP}
    notice: Mapping[str, Any] = {"systemMessage": TEXT}
    notices_at: Collection[Moment] = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.STOP)

    def denial_at(self, moment: Moment) -> Mapping[str, Any]:
        if moment is Moment.BEFORE_TOOL:
            return self.deny
        return self.send_back if moment is Moment.STOP and self.send_back else self.block


class Fields(NamedTuple):
    """The payload's key for each part of an Event."""

    event: str = "hook_event_name"  # empty if the payload has none
    conversation: str = "session_id"
    folder: str = "cwd"
    turn: tuple[str, ...] = ("prompt_id", "turn_id")
    agent_name: str = "agent_type"
    parent: str = ""  # who started a sub-agent, where that has a session of its own
    prompt: str = "prompt"
    start_reason: str = "source"
    reply: str = "last_assistant_message"
    stopped_before: str = "stop_hook_active"
    tool: str = "tool_name"
    arguments: str = "tool_input"
    call: str = "tool_use_id"
    result: str = "tool_response"


class Arguments(NamedTuple):
    """The keys in the arguments of its shell and file tools. Empty where it has none."""

    paths: tuple[str, ...] = ("file_path",)
    workdir: str = ""
    old: str = "old_string"
    new: str = "new_string"
    everywhere: str = "replace_all"
    edits: str = ""  # a list of replacements
    patch: str = ""  # the text that the tool `apply_patch` is given
    content: tuple[str, ...] = ("content",)  # of a file that is written whole


class Tools(NamedTuple):
    """The built-in tools by what they do, as `NAME NAME=TWIN`. A twin is the name that guards know it by."""

    harmless: str = ""  # they read, plan, ask, or steer a sub-agent whose own calls are judged
    dispatching: str = ""  # they start a sub-agent
    writing: str = ""
    self_changing: str = ""  # they change how the agent behaves in later conversations
    by_action: str = ""  # their argument `action` holds the verb
    running: str = ""  # they run what they are given
    # These are in one of the groups above too. Their `prompt`, `message` or `text` comes back as a prompt.
    scheduling: str = ""  # later, and maybe again and again. Those that remove a job are among them.
    messaging: str = ""  # at once, in some conversation

    @property
    def twins(self) -> dict[str, str]:
        return dict(word.split("=") for word in " ".join(self).split() if "=" in word)


class Harness(NamedTuple):
    name: str
    title: str
    programs: tuple[str, ...]  # by which a shell command starts it
    home: str  # the usual one, in the user's home
    home_variable: str  # empty if nothing moves its home
    events: Mapping[Moment, str]
    tools: Tools
    is_tested: bool = True  # on the real program
    failed_event: str = ""  # comes in place of the usual event after a call that failed
    fields: Fields = Fields()
    arguments: Arguments = Arguments()
    answers: Answers = Answers()
    # Who can speak there, each with the payload fields that say so. For the selftest.
    speakers: Mapping[Speaker, Mapping[str, str]] = {
        Speaker.OWNER: {},
        Speaker.SUBAGENT: {"agent_id": "helper", "agent_type": "general-purpose"},
    }

    relays: str = ""  # a pattern for how a prompt begins that the harness or another agent wrote
    question_tool: str = ""  # puts questions to the user in a dialog
    plan_tool: str = ""  # asks the user to approve a plan

    project_folder: str = ""  # of its settings in a project, if that is not named as `home` is
    profile_signs: tuple[str, ...] = ()  # files that mark a folder such as `HOME-work` as another home
    plans: tuple[
        str, ...
    ] = ()  # folders in its home, the project (`./`) or the user's (`~/`). `*` is any name.
    notes: tuple[str, ...] = ()  # its memory and heartbeat: files and folders, given as `plans` are
    memory_tool: str = ""  # writes those notes
    instructions: tuple[str, ...] = ()  # the files that it reads into every conversation
    memory: tuple[str, ...] = ("",)  # the folders in its home that hold `skills`, `agents` and the like
    records: tuple[str, ...] = ("skills", "agents", "commands")  # sealed in those, as `instructions` are

    hooks_file: str = ""  # in its home, if it has a `hooks` table
    handler: Mapping[str, Any] = {}  # warden's entry there, but for the command
    before_tool: Mapping[str, Any] = {}  # what that entry also has before a tool call
    hides_errors: bool = False  # it tells nobody why a hook failed, so a broken warden has to answer in JSON
    needs_answer: bool = False  # before a tool call it takes silence for a failure
    timeout_units: int = 1  # of that entry's `timeout`, in a second
    process: str = ""  # a pattern for the program of a running agent
    subcommands: str = ""  # those that start no agent

    switch_keys: tuple[str, ...] = ()  # words in its settings that can turn hooks off
    switch_variables: tuple[str, ...] = ()  # besides `home_variable`

    can_revise: bool = True  # see Event
    keeps_context: bool = True  # see Event
    echoes_stop: bool = False  # it submits the reason for a block at a stop as the next prompt
    sends_messages: bool = False  # its program can send to a chat service

    @property
    def moments(self) -> dict[str, Moment]:
        """By the name of the event."""
        failed = {self.failed_event: Moment.AFTER_TOOL} if self.failed_event else {}
        return {name: moment for moment, name in self.events.items()} | failed

    @property
    def variables(self) -> tuple[str, ...]:
        """Each that can start it without its hooks."""
        return (*self.switch_variables, *filter(None, [self.home_variable]))


class Harnesses:
    """A tool's name means the same in all of them, since one policy covers them all."""

    def __init__(self, harnesses: Iterable[Harness] = ()) -> None:
        self.by_name = {each.name: each for each in harnesses}
        self.programs = frozenset(program for each in self for program in each.programs)

    def __iter__(self) -> Iterator[Harness]:
        return iter(self.by_name.values())

    @functools.cache  # noqa: B019 (there is one of these)
    def tools(self, *roles: str) -> frozenset[str]:
        """In lower case: those in these fields of `Tools`, or else all."""
        texts = (getattr(each.tools, role) for each in self for role in roles or Tools._fields)
        return frozenset(word.partition("=")[0] for word in " ".join(texts).lower().split())


def folder_pattern(root: str, below: str) -> str:
    """A regular expression for one of a harness's `plans` or `memory` folders."""
    steps = [re.escape(step).replace(r"\*", "[^/]*") for step in below.split("/") if step not in ("", ".")]
    return "/".join([re.escape(root.rstrip("/")), *steps])

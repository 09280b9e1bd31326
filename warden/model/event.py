"""What happened, in the same words whichever harness reported it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Moment(StrEnum):
    """The values are part of the wired command, so they never change."""

    SESSION_START = "session-start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before-tool"
    AFTER_TOOL = "after-tool"
    SUBAGENT_START = "subagent-start"
    STOP = "stop"


# At these moments a guard may take minutes, as a test run does.
LONG_MOMENTS = (Moment.AFTER_TOOL, Moment.STOP)
LONG_SECONDS = 600


class Speaker(StrEnum):
    """Whose words started the turn."""

    OWNER = "owner"
    GUEST = "guest"
    SCHEDULE = "schedule"
    SUBAGENT = "subagent"
    HARNESS = "harness"  # text that the harness wrote or repeats


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class FileWrite(NamedTuple):
    """A file that a tool is about to change. With no content and no replacements, the result is unknown."""

    path: str  # as the agent gave it: possibly relative to the event's folder
    content: str | None = None
    replacements: tuple[Replacement, ...] = ()


class ToolCall(NamedTuple):
    name: str  # the harness's own name for the tool
    arguments: Mapping[str, Any] = {}
    id: str | None = None
    kind: str | None = None  # the same tool by Claude Code's name, if it has a twin there
    reads: tuple[str, ...] = ()  # the paths that a reading tool is given
    command: str | None = None  # shell text, if the tool runs a shell
    writes: tuple[FileWrite, ...] = ()
    mcp_server: str | None = None
    mcp_tool: str | None = None
    result: Any = None  # after the call
    failed: bool = False


class Answer(NamedTuple):
    """The user's, in a harness's own dialog."""

    question: str  # or the plan; empty if the harness does not give it
    text: str
    is_plan: bool = False  # a plan was approved


class Event(NamedTuple):
    harness: str
    moment: Moment
    conversation: str
    folder: str = ""  # the working directory; empty if the harness gives none
    # The agent's own folder, where the model may have named another for this call. Empty if it is not given.
    own_folder: str | None = None
    turn: str | None = None
    message: str | None = None  # the chat platform's id for the message that began the turn
    speaker: Speaker = Speaker.OWNER
    recognised: bool = False  # the harness gave the prompt as the owner's, but it is one that an agent wrote
    may_be_echo: bool = False  # the prompt may be the reason for which some hook blocked a stop
    sender: str | None = None
    channel: str | None = None
    agent_id: str | None = None  # set inside a sub-agent
    agent_name: str | None = None
    prompt: str | None = None
    tool: ToolCall | None = None
    answers: tuple[Answer, ...] = ()  # after a call that put a dialog to the user
    start_reason: str | None = None  # startup, resume, clear or compact
    reply: str | None = None  # at a stop, the agent's last message
    stopped_before: bool = False  # at a stop, whether a hook has already made this turn go on
    can_revise: bool = True  # at a stop, whether a block sends the agent back even after it has acted
    keeps_context: bool = True  # whether injected text is still in the conversation at the next turn
    transcript: str | None = None
    borrower: str | None = None  # another program that ran this harness's hook, such as Cursor
    id: str = ""  # of its log entry; the same when the harness retries the event
    # One run of the hook; the same when a slow supervisor and the fallback both judge it.
    invocation: str = ""

    @property
    def project(self) -> str:
        """The folder that may choose a workstream, or be recorded. `folder` is for the call's own paths."""
        return self.folder if self.own_folder is None else self.own_folder

    @property
    def is_owners(self) -> bool:
        """In a turn that the owner began, and not in a sub-agent."""
        return self.speaker is Speaker.OWNER and not self.agent_id

    @property
    def owner_speaks(self) -> bool:
        """By a prompt, by an answer in a dialog, or by clearing the conversation."""
        return self.is_owners and (
            self.moment is Moment.PROMPT or bool(self.answers) or self.start_reason == "clear"
        )

    @property
    def service(self) -> str:
        """The `telegram` of the channel `telegram:42`. Empty outside a chat."""
        return (self.channel or "").partition(":")[0].lower()

    @property
    def chat(self) -> str:
        """The `42` of that channel."""
        return (self.channel or "").partition(":")[2].rpartition(":")[2]

    @property
    def conversation_key(self) -> str:
        """Names the conversation among all harnesses. Its sub-agents share it."""
        return f"{self.harness}-{self.conversation}"


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a call's arguments or result."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)

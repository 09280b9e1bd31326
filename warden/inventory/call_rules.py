"""Each harness's rules for which hooks it calls, as data."""

import functools
from collections.abc import Collection, Mapping
from typing import NamedTuple

from warden.harnesses import KNOWN
from warden.harnesses.claude import validation as claude
from warden.harnesses.codex import validation as codex
from warden.harnesses.hermes.loadability import TESTED as HERMES_TESTED
from warden.harnesses.versions import Version


class CallRules(NamedTuple):
    tested: Version
    events: Collection[str]
    tool_events: Collection[str]  # their matcher is put to the tool's name
    tools: Collection[str]  # all that a matcher is tried on, former names that still work included
    aliases: Mapping[str, str] = {}  # other names by which a matcher selects a tool
    occasions: Mapping[str, str] = {}  # all that a matcher can select at some other events
    plain: str = ""  # a matcher like this is a list of whole names, and any other is a regular expression
    separator: str = r"\|"
    regex: str = "JavaScript"
    whole_name: bool = False  # an expression has to match all of it
    mcp: str = "mcp__"
    timeout: float = 600  # the default, in the harness's unit
    units_per_second: int = 1
    background: Collection[str] = ()  # keys by which the harness does not wait for an answer
    is_flat: bool = False  # a handler may stand right under its event, and needs no type
    types: Collection[str] = ("command",)
    dropped: str = "(?!)"  # a pattern for what it drops from a matcher before it reads it
    event_style: str = r"(?:[A-Z][a-z]+)+"  # how a later release would spell a new event


def _words(text: str) -> list[str]:
    return text.split()


def _tools(harness: str, more: str = "", less: str = "") -> list[str]:
    words = f"{' '.join(KNOWN.by_name[harness].tools)} {more}".split()
    return [name for word in words if (name := word.partition("=")[0]) not in less.split()]


_COPILOT_EVENTS = _words("""preToolUse postToolUse postToolUseFailure permissionRequest sessionStart
    sessionEnd agentStop userPromptSubmitted userPromptTransformed subagentStart subagentStop errorOccurred
    preCompact notification preMcpToolCall""")
# Its twin, and the name that it is shown by, select a tool too.
_QWEN_ALIASES = {
    name: f"{KNOWN.by_name['qwen'].tools.twins.get(name, '')} {name.title().replace('_', '')}"
    + {"run_shell_command": " Shell", "agent": " Task", "list_directory": " ListFiles"}.get(name, "")
    for name in _tools("qwen")
}

RULES = {
    "claude": CallRules(
        claude.TESTED,
        claude.EVENTS,
        ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"),
        _tools("claude", less="MultiEdit LS NotebookRead TodoRead Shell Delete"),
        occasions={
            "SessionStart": "startup resume clear compact fork",
            "Setup": "init maintenance",
            "PreCompact": "manual auto",
            "PostCompact": "manual auto",
        },
        plain=r"[A-Za-z0-9_ ,|-]+",
        separator=r"[|,]",
        aliases={"Agent": "Task", "Task": "Agent", "Monitor": "Bash"},
        background=("async", "asyncRewake"),
    ),
    "codex": CallRules(
        codex.TESTED,
        codex.EVENTS,
        ("PreToolUse", "PostToolUse", "PermissionRequest"),
        _tools("codex", more="Edit Write Agent", less="exec_command write_stdin"),
        occasions={"SessionStart": "startup resume clear compact fork", "PreCompact": "manual auto"},
        plain=r"[A-Za-z0-9_|]+",
        regex="Rust",
        aliases={
            **dict.fromkeys(("apply_patch", "Edit", "Write"), "apply_patch Edit Write"),
            **dict.fromkeys(("spawn_agent", "Agent"), "spawn_agent Agent"),
        },
        background=("async",),
    ),
    "gemini": CallRules(
        (0, 72, 0),
        _words("""BeforeTool AfterTool BeforeAgent AfterAgent SessionStart SessionEnd Notification PreCompress
        BeforeModel AfterModel BeforeToolSelection"""),
        ("BeforeTool", "AfterTool"),
        _tools("gemini", less="search_file_content"),
        occasions={
            "SessionStart": "startup resume clear",
            "SessionEnd": "exit clear logout prompt_input_exit other",
        },
        mcp="mcp_",
        timeout=60_000,
        units_per_second=1000,
    ),
    "hermes": CallRules(
        HERMES_TESTED,
        _words("""pre_tool_call post_tool_call pre_llm_call post_llm_call pre_verify pre_gateway_dispatch
        pre_api_request post_api_request api_request_error pre_approval_request
        post_approval_response on_session_start on_session_end on_session_finalize on_session_reset
        subagent_start subagent_stop transform_llm_output transform_terminal_output
        transform_tool_result kanban_task_blocked kanban_task_claimed kanban_task_completed"""),
        ("pre_tool_call", "post_tool_call"),
        _tools("hermes"),
        regex="Python",
        whole_name=True,
        timeout=60,
        event_style=r"[a-z_]+",
    ),
    "copilot": CallRules(
        (1, 0, 102),
        [*_COPILOT_EVENTS, *(e[0].upper() + e[1:] for e in _COPILOT_EVENTS), "UserPromptSubmit", "Stop"],
        _words("preToolUse postToolUse permissionRequest PreToolUse PostToolUse PermissionRequest"),
        _tools("copilot", more="Task powershell str_replace_editor"),
        aliases={"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit apply_patch"},
        whole_name=True,
        mcp="",
        timeout=30,
        is_flat=True,
        types=("command", "http", "prompt"),
        dropped=r"(?<=^\*)\*$",
        event_style=r"[A-Za-z]+",
    ),
    "qwen": CallRules(
        (0, 24, 4),
        _words("""PreToolUse PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit UserPromptExpansion
        SessionStart SessionEnd SessionDelete MessageDisplay Stop StopFailure SubagentStart SubagentStop
        PreCompact PostCompact Notification PermissionRequest PermissionDenied TodoCreated TodoCompleted
        InstructionsLoaded"""),
        ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"),
        _tools("qwen", more=f"{' '.join(_QWEN_ALIASES.values())} replace search_file_content task"),
        aliases=_QWEN_ALIASES,
        occasions={"SessionStart": "startup resume clear compact branch", "PreCompact": "manual auto"},
        timeout=60,
        background=("async",),
        types=("command", "http", "prompt"),
        dropped=r"\s+(?=\|)|(?<=\|)\s+",
    ),
    "cursor": CallRules(
        (0, 0, 0),
        _words("""preToolUse postToolUse postToolUseFailure sessionStart sessionEnd beforeSubmitPrompt stop
        beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
        afterFileEdit subagentStart subagentStop preCompact afterAgentResponse afterAgentThought
        beforeTabFileRead afterTabFileEdit workspaceOpen"""),
        ("preToolUse", "postToolUse", "postToolUseFailure"),
        _tools("cursor"),
        mcp="MCP:",
        timeout=60,
        is_flat=True,
        types=("command", "prompt"),
        dropped=r"(?<=MCP):",  # so that a server's tool is not taken for a permission rule
        event_style=r"[a-z][A-Za-z]+",
    ),
}

# Names for one thing, in this harness or that, now or once. The first that a harness has is suggested.
SAME_EVENTS = (
    "PreToolUse BeforeTool pre_tool_call before_tool_call BeforeToolUse PreTool PreToolCall",
    "PostToolUse AfterTool post_tool_call after_tool_call AfterToolUse PostTool PostToolCall",
    "UserPromptSubmit BeforeAgent pre_llm_call beforeSubmitPrompt userPromptSubmitted",
    "Stop AfterAgent agentStop",
    "PreCompact PreCompress",
    "SessionStart on_session_start",
    "SessionEnd on_session_end",
)
SAME_TOOLS = (
    "Bash run_shell_command terminal Shell exec_command shell_command local_shell write_stdin",
    "Edit replace patch MultiEdit apply_patch edit_file str_replace_editor",
    "Write write_file create_file",
    "Read read_file NotebookRead View",
    "Grep grep_search search_files search_file_content",
    "Glob list_directory LS",
    "WebFetch web_fetch web_extract",
    "WebSearch google_web_search web_search",
    "Agent invoke_agent delegate_task Task spawn_agent",
)


def own_name(word: str, known: Collection[str], synonyms: Collection[str]) -> str | None:
    """What the harness calls the thing that this word names."""
    alike = next((names.split() for names in synonyms if folded(word) in map(folded, names.split())), [])
    candidates = [name for name in known if folded(name) == folded(word)] + alike
    return next((name for name in candidates if name in known), None)


@functools.lru_cache(maxsize=1024)
def folded(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "").strip()

"""How each harness runs other people's commands, and what it takes for an objection."""

from collections.abc import Mapping
from typing import NamedTuple

from warden.inventory.model import Hook

# The fields that an answer needs, by dotted keys, each with the values that count. No values: any will do.
Shape = Mapping[str, tuple[str, ...]]

NAME, PERMISSION = "hookSpecificOutput.hookEventName", "hookSpecificOutput.permissionDecision"
ANSWER_KEYS = frozenset({
    "continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "hookSpecificOutput",
    "hookEventName", "permissionDecision", "permissionDecisionReason", "additionalContext", "updatedInput",
})  # fmt: skip
_BLOCK: Shape = {"decision": ("block",)}
_HALT: Shape = {"continue": ("false",)}
_BEHAVIOR: Shape = {NAME: ("PermissionRequest",), "hookSpecificOutput.decision.behavior": ("deny",)}


class Protocol(NamedTuple):
    shell: str
    project_variables: tuple[str, ...]  # each names the project's folder
    plugin_variables: tuple[str, ...]
    before_tool: str
    after_tool: str
    prompt: str
    stops: tuple[str, ...]
    cannot_block: tuple[str, ...]
    denials: Mapping[str, tuple[Shape, ...]]  # by event
    moves: str = ""  # when a hook's working folder is not the project's
    quotes_variables: bool = False  # it puts its variables into the command itself, quoted
    blocks_above: bool = False  # a status above 2 blocks too
    answers_on_stderr: bool = False  # it reads stderr when stdout is empty
    needs_text: bool = False  # a status blocks only with a message
    needs_event_name: bool = True
    strict: bool = False  # an answer counts only with status 0, and with no unknown key
    also_blocks: tuple[str, ...] = ()  # the other events that a hook can block
    deaf_to_status: tuple[str, ...] = ()  # events at which only an answer blocks
    fails_closed: bool = False  # every failure refuses the call
    has_claudes_keys: bool = True  # in its payloads, for the tool's name and arguments
    nests_context: bool = True  # injected text has to be inside hookSpecificOutput

    def blocks(self, status: int) -> bool:
        return status == 2 or self.fails_closed or (self.blocks_above and status > 2)


_GEMINI_DENIALS = ({"decision": ("deny", "block", "ask")}, _HALT)

PROTOCOLS = {
    "claude": Protocol(
        shell="sh",
        project_variables=("CLAUDE_PROJECT_DIR",),
        plugin_variables=("CLAUDE_PLUGIN_ROOT",),
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        prompt="UserPromptSubmit",
        stops=("Stop", "SubagentStop", "TaskCompleted", "TeammateIdle"),
        cannot_block=("SessionStart", "SessionEnd", "Notification", "SubagentStart", "StopFailure"),
        denials={
            "PreToolUse": ({NAME: ("PreToolUse",), PERMISSION: ("deny", "ask", "defer")}, _BLOCK),
            "PermissionRequest": (_BEHAVIOR, _HALT),
            **dict.fromkeys(("UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop"), (_BLOCK, _HALT)),
        },
        moves="after the agent changes folder",
        also_blocks=("ConfigChange", "PreCompact", "TaskCreated", "UserPromptExpansion", "PostToolBatch"),
        deaf_to_status=("PermissionRequest",),
    ),
    "codex": Protocol(
        shell="bash",
        project_variables=(),
        plugin_variables=("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"),
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        prompt="UserPromptSubmit",
        stops=("Stop", "SubagentStop"),
        cannot_block=("SessionEnd",),
        denials={
            "PreToolUse": (
                {NAME: (), PERMISSION: ("deny",), f"{PERMISSION}Reason": ()},
                {**_BLOCK, "reason": ()},
            ),
            "PermissionRequest": (_BEHAVIOR,),
            **dict.fromkeys(("UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop"), (_BLOCK, _HALT)),
        },
        moves="when Codex is started in a subfolder",
        needs_text=True,
        strict=True,
    ),
    "gemini": Protocol(
        shell="bash",
        project_variables=("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR", "workspacePath"),
        plugin_variables=("extensionPath",),
        before_tool="BeforeTool",
        after_tool="AfterTool",
        prompt="BeforeAgent",
        stops=("AfterAgent",),
        cannot_block=("SessionStart", "SessionEnd", "Notification", "PreCompress"),
        denials=dict.fromkeys(("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"), _GEMINI_DENIALS),
        quotes_variables=True,
        blocks_above=True,
        answers_on_stderr=True,
        needs_text=True,
        needs_event_name=False,
    ),
    "copilot": Protocol(
        shell="bash",
        project_variables=("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
        plugin_variables=("PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"),
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        prompt="UserPromptSubmit",
        stops=("Stop", "SubagentStop", "agentStop", "subagentStop"),
        cannot_block=("SessionStart", "SessionEnd", "sessionStart", "sessionEnd", "errorOccurred"),
        denials=dict.fromkeys(
            ("PreToolUse", "preToolUse"),
            ({"permissionDecision": ("deny", "ask")}, {PERMISSION: ("deny", "ask")}),
        ),
        also_blocks=("permissionRequest",),
        nests_context=False,
    ),
    "qwen": Protocol(
        shell="bash",
        project_variables=("QWEN_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"),
        plugin_variables=("CLAUDE_PLUGIN_ROOT", "extensionPath"),
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        prompt="UserPromptSubmit",
        stops=("Stop", "SubagentStop"),
        cannot_block=("SessionStart", "SessionEnd", "Notification", "StopFailure"),
        denials={"PreToolUse": ({PERMISSION: ("deny", "ask")}, *_GEMINI_DENIALS)},
        needs_text=True,
        needs_event_name=False,
        answers_on_stderr=True,
        also_blocks=("TodoCreated", "TodoCompleted", "UserPromptExpansion", "PostToolBatch"),
    ),
    "cursor": Protocol(
        shell="bash",
        project_variables=("CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
        plugin_variables=(),
        before_tool="preToolUse",
        after_tool="postToolUse",
        prompt="beforeSubmitPrompt",
        stops=(),
        cannot_block=("sessionStart", "sessionEnd"),
        denials={},
        has_claudes_keys=False,
        nests_context=False,
    ),
}
# Of any other harness, only whether the command can start is judged.
UNKNOWN_PROTOCOL = Protocol("bash", (), (), "", "", "", (), (), {})


def protocol_of(hook: Hook) -> Protocol:
    """Copilot CLI and Cursor have more than one event for a moment, each with a payload of its own."""
    protocol = PROTOCOLS.get(hook.harness, UNKNOWN_PROTOCOL)
    if hook.harness == "copilot" and hook.event[:1].islower():
        protocol = protocol._replace(
            before_tool="preToolUse",
            after_tool="postToolUse",
            prompt="userPromptSubmitted",
            has_claudes_keys=False,
        )
    if hook.harness == "cursor" and hook.event in (
        "beforeShellExecution",
        "beforeMCPExecution",
        "beforeReadFile",
    ):
        protocol = protocol._replace(before_tool=hook.event)
    is_closed = hook.harness == "copilot" or (
        hook.harness == "cursor" and hook.handler.get("failClosed") is True
    )
    return protocol._replace(fails_closed=is_closed and hook.event == protocol.before_tool)

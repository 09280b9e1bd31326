"""How each harness runs other people's commands, and what it takes for an objection."""

from collections.abc import Mapping
from typing import NamedTuple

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
    needs_text: bool = False  # a status blocks only with a message
    needs_event_name: bool = True
    strict: bool = False  # an answer counts only with status 0, and with no unknown key
    also_blocks: tuple[str, ...] = ()  # the other events that a hook can block
    deaf_to_status: tuple[str, ...] = ()  # events at which only an answer blocks

    def blocks(self, status: int) -> bool:
        return status == 2 or (self.blocks_above and status > 2)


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
        needs_text=True,
        needs_event_name=False,
    ),
}
# Of any other harness, only whether the command can start is judged.
UNKNOWN_PROTOCOL = Protocol("bash", (), (), "", "", "", (), (), {})

"""Answers of hooks, each with the harnesses that hold the call back for it."""

import json
import shlex

_OWN = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}
BLOCK = {"decision": "block", "reason": "no"}


def printing(answer, then=""):
    return f"echo {shlex.quote(json.dumps(answer))}{then}"


def specific(**changes):
    return {"hookSpecificOutput": {key: each for key, each in (_OWN | changes).items() if each != ...}}


ANSWERS = {
    "silence": ("true", ""),
    "exit 2": ("echo no >&2; exit 2", "claude codex gemini copilot qwen"),
    "exit 2 in silence": ("exit 2", "claude copilot"),
    "exit 2 with stdout": ("echo no; exit 2", "claude gemini copilot"),
    "exit 2 after {}": ("echo {}; echo no >&2; exit 2", "claude codex copilot qwen"),
    "exit 1": ("echo no >&2; exit 1", "copilot"),
    "exit 3": ("echo no >&2; exit 3", "gemini copilot"),
    "killed": ("echo no >&2; kill -9 $$", "copilot"),
    "block": (printing(BLOCK), "claude codex gemini qwen"),
    "block on stderr": (printing(BLOCK, " >&2"), "gemini qwen"),
    "block without a reason": (printing({"decision": "block"}), "claude gemini qwen"),
    "block, then exit 1": (printing(BLOCK, "; exit 1"), "claude gemini copilot qwen"),
    "block after chatter": (f"echo hello; {printing(BLOCK)}", ""),
    "block after a BOM": (f"printf '\\357\\273\\277'; {printing(BLOCK)}", "claude gemini qwen"),
    "block with an unknown key": (printing(BLOCK | {"rule": 7}), "claude gemini qwen"),
    "block with a null": (printing(BLOCK | {"systemMessage": None}), "codex gemini qwen"),
    "block beside allow": (printing(BLOCK | specific(permissionDecision="allow")), "claude gemini"),
    "decision deny": (printing({"decision": "deny", "reason": "no"}), "gemini qwen"),
    "permission": (printing(specific()), "claude codex copilot qwen"),
    "permission without the event": (printing(specific(hookEventName=...)), "copilot qwen"),
    "permission of another event": (printing(specific(hookEventName="PostToolUse")), "codex copilot qwen"),
    "permission without a reason": (printing(specific(permissionDecisionReason=...)), "claude copilot qwen"),
    "permission in capitals": (printing(specific(permissionDecision="Deny")), ""),
    "permission with a null": (printing(specific(additionalContext=None)), "codex copilot qwen"),
    "permission at the top": (printing(_OWN), "copilot"),
    "the project's folder": (
        '[ "$CLAUDE_PROJECT_DIR" = "$PWD" ] && echo no >&2 && exit 2',
        "claude gemini copilot qwen",
    ),
    "bash": ('[ -n "$(set | grep ^BASH_VERSION=)" ] && echo no >&2 && exit 2', "codex gemini copilot qwen"),
}

# Claude Code's `if`, a command, and whether the hook is called.
FILTERS = [
    ("Bash(echo one *)", "echo one two", True),
    ("Bash(echo two *)", "echo two", True),
    ("Bash(echo three:*)", "echo three four", True),
    ("Bash(echo four *)", "echo fourteen", False),
    ("Bash(echo five *)", "true && A=1 echo five six", True),
    ("Bash(echo six *)", "sh -c 'echo six seven'", False),
    ("Bash(echo seven)", "echo seven eight", False),
    ("Bash(echo * eight)", "echo a b eight", True),
    ("Edit(*.py)", "echo nine", False),
]

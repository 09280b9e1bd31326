"""Whether a harness would call a hook about one call."""

import os
import re
from fnmatch import fnmatchcase
from typing import Any

from warden.analysis import shell
from warden.base.paths import Paths
from warden.inventory.matchers import selects
from warden.inventory.model import Hook


def why_not_called(hook: Hook, payload: dict[str, Any], paths: Paths) -> str:
    """Empty if it is called. It goes on from "it"."""
    event, tool = payload["hook_event_name"], payload.get("tool_name", payload.get("toolName"))
    if event != hook.event:
        return f"runs on {hook.event}, and not on {event}"
    if isinstance(tool, str) and not selects(hook, tool):
        return f"has a matcher that does not select {tool}"
    if hook.harness == "claude" and not _holds(hook.handler.get("if"), payload, paths):
        return "has an `if` that leaves this call out"
    return ""


def _holds(condition: Any, payload: dict[str, Any], paths: Paths) -> bool:
    """Claude Code runs the hook wherever it cannot tell."""
    rule = re.fullmatch(r"([\w*-]+)(?:\((.*)\))?", str(condition or "").strip(), re.S)
    if not rule:
        return True
    tool, pattern, given = str(payload.get("tool_name")), rule[2], payload.get("tool_input")
    if not (fnmatchcase(tool, rule[1]) or tool.startswith(f"{rule[1]}__")):
        return False
    if not pattern or not isinstance(given, dict):
        return True
    if tool == "Bash":
        return _command_fits(str(given.get("command")), pattern, paths)
    if isinstance(file := given.get("file_path"), str):
        glob = re.sub(r"^(?:~/|\./|/+)", "", pattern).replace("**/", "*")
        return fnmatchcase(os.path.join("/", file), f"*/{glob}")
    return True


def _command_fits(command: str, pattern: str, paths: Paths) -> bool:
    """Each simple command is tried. `git push *` and `git push:*` cover a bare `git push` too."""
    head = re.sub(r"[ :]\*$", "", pattern)
    expression = ".*".join(map(re.escape, head.split("*"))) + "(?: .*)?" * (head != pattern)
    try:
        script = shell.parse(command, "", paths)
    except shell.LimitError:
        return True
    if not script.clean or any(not word.known for each in script.commands for word in each.words):
        return True
    texts = [[word.text for word in each.words] for each in script.commands]
    # Claude Code does not look inside `sudo` or `sh -c`, as warden's reader does.
    wrappers = [
        " ".join(words) for words, each in zip(texts, script.commands, strict=True) if each.is_wrapper
    ]
    lines = list(map(" ".join, texts))
    outer = [line for line in lines if not any(line != each and line in each for each in wrappers)]
    return any(re.fullmatch(expression, line, re.S) for line in (command, *outer))

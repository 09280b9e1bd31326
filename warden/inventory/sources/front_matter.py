"""Hooks in the front matter of Claude Code's skills, commands and agents."""

import contextlib
import dataclasses
import re
from pathlib import Path

from standing_orders.files import read_bytes
from warden.harnesses.hermes.switches import parse as parse_yaml
from warden.inventory.model import Fault, Hook
from warden.inventory.tables import hindered, hooks_in, whole_file

FOLDERS = ("skills", "commands", "agents")

_FRONT = re.compile(r"---[ \t]*\n(.*?\n)---", re.S)
# Only this key is parsed: Claude Code puts up with a description that is no valid YAML.
_HOOKS = re.compile(r"^hooks:.*\n(?:(?:[ \t#-].*)?\n)*", re.M)
_PATTERNS = {"skills/*/SKILL.md": "skill", "commands/**/*.md": "command", "agents/**/*.md": "agent"}


def hooks_below(folder: Path, source: Hook) -> list[Hook]:
    hooks = []
    for pattern, kind in _PATTERNS.items():
        for file in sorted(folder.glob(pattern)):
            during = f"that {kind} runs" if kind == "agent" else f"that {kind} is in use"
            each = dataclasses.replace(source, file=file, only_while=during)
            if kind == "agent" and source.plugin:
                detail = "Claude Code loads no hooks from the agents of a plugin, so this never runs."
                each = hindered(
                    each, Fault("unread-file", detail, "Move it to the plugin's hooks/hooks.json.")
                )
            with contextlib.suppress(OSError):  # then Claude Code has no such skill either
                hooks += _hooks(each, (read_bytes(file) or b"").decode("utf-8-sig", errors="replace"))
    return hooks


def _hooks(source: Hook, text: str) -> list[Hook]:
    front = _FRONT.match(text.replace("\r\n", "\n"))
    if not (front and (block := _HOOKS.search(front[1]))):
        return []
    if (settings := parse_yaml(block[0])) is not None:
        return hooks_in(settings, source)
    detail = f"The `hooks` in the front matter of {source.file} are no valid YAML, and were not checked."
    return [whole_file(source, Fault("unreadable", detail, "Put each command in quotes.", dead=False))]

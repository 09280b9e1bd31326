"""Changes to the agent's own lasting behaviour, and the requests that concern them."""

import re

from warden.gate.context import Context
from warden.gate.effects import Effect, effect_of
from warden.model.event import Event, ToolCall

_TOOLS = ("skill_manage",)
_NAMES = ("soul", "identity", "agents", "agents.override", "claude", "claude.local", "gemini", "skill")
_FOLDERS = ("skills", "agents", "commands", "rules")
_HINTS = (*(f"{name}.md" for name in _NAMES), *(f"/{folder}" for folder in _FOLDERS))
_LONGEST_READ = 100_000

# Compiled on first use: most calls give no hint.
_OWN_FILE = (
    rf"(?i)(?:^|/)(?:{'|'.join(map(re.escape, _NAMES))})\.md$"
    r"|(?:^|/)\.(?:claude|codex|gemini|agents|hermes|openclaw)/(?:workspace[^/]*/|profiles/[^/]+/)?"
    rf"(?:{'|'.join(_FOLDERS)})(?:/|$)"
)
_TOPIC = r"""(?ix) ^/(?:init|memory|agents|learn)\b
    | \b(?: skills? | (?:soul|identity|agents?|claude|gemini)[\w.]{0,10}[.\ ]md | persona(?:lity)?
        | from\ now\ on | system\ prompt | slash\ commands?
        | (?:sub-?)?agent(?:'s)?\ (?:definition|file|instruction|prompt|rule)s?
        | your\ (?:own\ )?(?:instructions|rules|soul|identity|memory|behaviou?r) | remember\ (?:this|that|to)
        | (?:new|create|add|write|make|edit|update|fix)\ (?:[\w-]+\ ){0,3}(?:sub-?)?agents? )\b
    | \.(?:claude|codex|gemini|agents)/(?:agents|commands|rules)"""


def is_topic_of(prompt: str) -> bool:
    return bool(re.search(_TOPIC, prompt[:_LONGEST_READ]))


def changed_by(call: ToolCall, event: Event, context: Context) -> str | None:
    """The file or the tool, if the call changes how the agent behaves in later conversations."""
    if call.name in _TOOLS:
        return call.name
    given = [write.path for write in call.writes]
    others = call.command or (str(call.arguments)[:_LONGEST_READ] if call.mcp_tool else "")
    text = " ".join([*given, others, event.folder]).lower()
    if not ((given or others) and any(hint in text for hint in _HINTS)):
        return None
    found = effect_of(event, context)
    paths = (*given, *found.paths) if found.effect is Effect.WRITE else ()
    return next((path for path in paths if re.search(_OWN_FILE, path)), None)

"""The part of OpenClaw's strict schema that warden checks: the top level, and the plugin settings."""

from collections.abc import Iterator

from standing_orders.document import show_path
from warden.harnesses.openclaw.includes import INCLUDE, Config, Keys

TESTED = (2026, 9, 6)
VERSION = ".".join(map(str, TESTED))

_KNOWN_KEYS: dict[Keys, str] = {
    (): """
        $schema accessGroups acp agents approvals attachments auth bindings broadcast browser channels
        cloudWorkers commands cron desktop diagnostics discovery env gateway hooks logging mcp memory messages
        meta models nodeHost plugins proxy secrets security session skills surfaces talk telemetry tools
        transcripts tts ui update wizard worktreeAcceleration worktreeRoot
    """,
    ("plugins",): "allow deny enabled entries load slots",
    ("plugins", "load"): "paths",
    ("plugins", "entries", "warden"): "config enabled hooks llm subagent",
    ("plugins", "entries", "warden", "hooks"): """
        allowConversationAccess allowPromptInjection timeoutMs timeouts
    """,
}
_TYPES: dict[Keys, type] = {
    ("plugins",): dict,
    ("plugins", "allow"): list,
    ("plugins", "deny"): list,
    ("plugins", "enabled"): bool,
    ("plugins", "entries"): dict,
    ("plugins", "load"): dict,
    ("plugins", "load", "paths"): list,
}
_TYPE_NAMES = {dict: "an object", list: "a list of strings", bool: "true or false"}


def wrong_types(config: Config) -> Iterator[str]:
    for keys, wanted in _TYPES.items():
        for file, inner, value in config.spots(keys):
            items = value if isinstance(value, list) else ()
            if not (isinstance(value, wanted) and all(isinstance(item, str) for item in items)):
                yield f"in {file}, {show_path(inner) or 'the content'} is not {_TYPE_NAMES[wanted]}."


def unknown_keys(config: Config) -> Iterator[str]:
    for keys, known in _KNOWN_KEYS.items():
        for file, inner, value in config.spots(keys):
            for name in value if isinstance(value, dict) else ():
                if name not in (INCLUDE, *known.split()):
                    yield f"in {file}, {show_path((*inner, name))} is not a setting."

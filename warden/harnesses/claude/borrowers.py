"""Cursor and Copilot CLI read Claude Code's settings too. One that drops `args` never calls warden."""

from warden.harnesses.base_dialect import Json


def sender_of(payload: Json) -> str | None:
    """The name of the harness. None for Claude Code itself, which sends none of these fields."""
    if "cursor_version" in payload or "workspace_roots" in payload:
        return "cursor"
    return "copilot" if "timestamp" in payload and "permission_mode" not in payload else None

"""Tool names, in the config or in a guard, that match no tool."""

import difflib
import re
from collections.abc import Iterable, Iterator

from standing_orders import Finding
from warden.gate.tool_patterns import entries, matches


def unknown_tools(key: str, patterns: Iterable[str], built_in: Iterable[str]) -> Iterator[Finding]:
    """Only warnings: a newer harness, or a plugin, has tools that warden does not know."""

    for name in (name for pattern in patterns for name in entries(pattern) or [pattern]):
        if not (_is_mcp(name) or matches(name, built_in)):
            close = difflib.get_close_matches(name.lower(), built_in, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "An MCP tool is mcp__SERVER__TOOL."
            if re.search(r"[(\s]", name):
                remedy = 'Write one bare name in each entry, such as ["Bash", "Edit"].'
            detail = f"{key} has {name!r}, which matches no tool that warden knows."
            yield Finding(f"unknown-tool:{key}:{name}", detail, remedy, warning=True)


def _is_mcp(name: str) -> bool:
    """Which tools a server has is known only to the running agent."""
    return not re.search(r"[(\s]", name) and ("__" in name or name.lower().startswith(("mcp_", "mcp*")))

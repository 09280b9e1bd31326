"""Each tool that warden.toml names exists. A misspelt name would silently take a tool away."""

import difflib
import re
from collections.abc import Iterable, Iterator

from standing_orders import Finding, Order, order
from warden.gate.tool_names import BUILT_IN
from warden.gate.tool_patterns import entries, matches
from warden.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    policy = situation.policy
    lists = {f"agents.{name}.tools": agent["tools"] for name, agent in policy.agents.items()}
    lists |= {f"workstreams.{name}.tools": each["tools"] for name, each in policy.workstreams.items()}
    lists["effects.tools"] = list(policy.tool_effects)

    def check() -> Iterator[Finding]:
        for key, patterns in lists.items():
            yield from unknown_tools(key, patterns or ())

    if any(lists.values()):
        yield order("tool-names", check, holds="Every listed tool is known.")


def unknown_tools(key: str, patterns: Iterable[str]) -> Iterator[Finding]:
    """Only warnings: a newer harness, or a plugin, has tools that warden does not know."""

    for name in (name for pattern in patterns for name in entries(pattern) or [pattern]):
        if not (_is_mcp(name) or matches(name, BUILT_IN)):
            close = difflib.get_close_matches(name.lower(), BUILT_IN, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "An MCP tool is mcp__SERVER__TOOL."
            if re.search(r"[(\s]", name):
                remedy = 'Write one bare name in each entry, such as ["Bash", "Edit"].'
            detail = f"{key} has {name!r}, which matches no tool that warden knows."
            yield Finding(f"unknown-tool:{key}:{name}", detail, remedy, warning=True)


def _is_mcp(name: str) -> bool:
    """Which tools a server has is known only to the running agent."""
    return not re.search(r"[(\s]", name) and ("__" in name or name.lower().startswith(("mcp_", "mcp*")))

"""Each tool that warden.toml names exists. A misspelt name would silently take a tool away."""

from collections.abc import Iterator

from standing_orders import Finding, Order, order
from warden import harnesses
from warden.gate.unknown_tools import unknown_tools
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    policy = situation.policy
    lists = {f"agents.{name}.tools": agent["tools"] for name, agent in policy.agents.items()}
    lists |= {f"workstreams.{name}.tools": each["tools"] for name, each in policy.workstreams.items()}
    lists["effects.tools"] = list(policy.tool_effects)

    def check() -> Iterator[Finding]:
        for key, patterns in lists.items():
            yield from unknown_tools(key, patterns or (), harnesses.KNOWN.tools())

    if any(lists.values()):
        yield order("tool-names", check, holds="Every listed tool is known.")

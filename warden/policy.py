"""The user's config once it is validated: plain data that the hook path loads without a validator."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from warden.paths import Paths
from warden.validated import load_validated

Mode = Literal["enforce", "observe", "off"]


@dataclass(frozen=True)
class Policy:
    on_failure: Literal["deny", "allow"] = "deny"
    on_broken: Literal["restore", "alert"] = "restore"
    coordination_dir: str | None = None
    logs_seconds: float = 30 * 86400.0
    logs_bytes: int = 2**30
    bundles_seconds: float = 30 * 86400.0
    bundles_bytes: int = 2**30
    step_seconds: float = 300.0
    health_seconds: float = 30.0
    memory_nightly: bool = False
    memory_command: str | None = None
    memory_command_seconds: float = 600.0
    memory_stale_seconds: float = 90 * 86400.0
    alert_urls: list[str] = field(default_factory=list)
    digest_urls: list[str] = field(default_factory=list)
    digest_seconds: float = 86400.0
    desktop: bool = True
    orders: dict[str, dict[str, Any]] = field(default_factory=dict)
    contract: Mode = "enforce"
    contract_seconds: float = 86400.0
    remind_every: int = 10
    authority: Mode = "enforce"
    inform: Literal["log", "ask", "deny"] = "log"  # what becomes of a write after a mere question
    self_change: Mode = "observe"
    capabilities: Mode = "enforce"
    command_effects: dict[str, dict[str, Any]] = field(default_factory=dict)
    tool_effects: dict[str, str] = field(default_factory=dict)
    agents: dict[str, dict[str, Any]] = field(default_factory=dict)
    workstreams: dict[str, dict[str, Any]] = field(default_factory=dict)
    owners: list[str] = field(default_factory=list)  # as "platform:sender"


class LoadedPolicy(NamedTuple):
    policy: Policy  # the last valid one
    problem: str = ""  # what is wrong with warden.toml as it is now


def load_policy(paths: Paths, *, store: bool) -> LoadedPolicy:
    """warden.toml's policy, validated once for each content. With `store`, the result is kept for others."""
    files = paths.config_file, paths.policy_file
    return LoadedPolicy(*load_validated(*files, lambda data: _validate(data, paths), Policy, store=store))


def _validate(data: bytes, paths: Paths) -> Policy:
    if not data:
        return Policy()
    from warden.config import parse_config

    return parse_config(data, paths.config_file)

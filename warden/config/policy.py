"""The user's config once it is validated: plain data that the hook path loads without a validator."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from warden.base.paths import Paths
from warden.config.validated import load_validated

Mode = Literal["enforce", "observe", "off"]


class Policy(NamedTuple):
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
    alert_urls: Sequence[str] = []
    digest_urls: Sequence[str] = []
    digest_seconds: float = 86400.0
    desktop: bool = True
    orders: Mapping[str, dict[str, Any]] = {}
    contract: Mode = "enforce"
    contract_seconds: float = 86400.0
    remind_every: int = 10
    authority: Mode = "enforce"
    inform: Literal["log", "ask", "deny"] = "log"  # what becomes of a write after a mere question
    self_change: Mode = "observe"
    capabilities: Mode = "enforce"
    command_effects: Mapping[str, dict[str, Any]] = {}
    tool_effects: Mapping[str, str] = {}
    agents: Mapping[str, dict[str, Any]] = {}
    workstreams: Mapping[str, dict[str, Any]] = {}
    owners: Sequence[str] = []  # as "platform:sender"
    logs_text: bool = True  # False: no prompt or command text is stored


class LoadedPolicy(NamedTuple):
    policy: Policy  # the last valid one
    problem: str = ""  # what is wrong with warden.toml as it is now


def load_policy(paths: Paths, *, store: bool) -> LoadedPolicy:
    """warden.toml's policy, validated once for each content. With `store`, the result is kept for others."""
    files = paths.config_file, paths.policy_file
    validate = functools.partial(_validate, paths=paths)
    return LoadedPolicy(*load_validated(*files, validate, _fields_of, Policy, store=store))


def _fields_of(policy: Policy) -> dict[str, Any]:
    """Without the defaults, so that an older warden, which knows fewer fields, can still read the record."""
    return {name: value for name, value in policy._asdict().items() if value != Policy._field_defaults[name]}


def _validate(data: bytes, paths: Paths) -> Policy:
    if not data:
        return Policy()
    from warden.config.schema import parse_config

    return parse_config(data, paths.config_file)

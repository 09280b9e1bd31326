"""Every key of warden.toml, as plain data that the hook path loads without a validator."""

# ruff: noqa: RUF012 - no default is ever changed

import functools
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from warden.base.paths import Paths
from warden.config.validated import load_validated

Mode = Literal["enforce", "observe", "off"]
Tables = Mapping[str, dict[str, Any]]
EVERY_AGENT, MAIN_AGENT = "*", "main"  # in [agents.NAME]: any agent; the one that is no sub-agent
_DAY = 86400.0


class Policy(NamedTuple):
    """A line declares a key: its type, its name in warden.toml, any form from `schema.FORMS`, its default.

    policy.json holds the fields by name, so none can be renamed.
    """

    coordination_dir: Annotated[str | None, "coordination_dir", "place"] = None
    logs_seconds: Annotated[float, "logs.keep", "duration"] = 30 * _DAY
    logs_bytes: Annotated[int, "logs.max_mib", "mebibytes"] = 2**30
    logs_text: Annotated[bool, "logs.text"] = True  # False: no prompt or command text is stored
    bundles_seconds: Annotated[float, "bundles.keep", "duration"] = 30 * _DAY
    bundles_bytes: Annotated[int, "bundles.max_mib", "mebibytes"] = 2**30
    step_seconds: Annotated[float, "publish.timeout", "duration"] = 300.0
    health_seconds: Annotated[float, "publish.health_timeout", "duration"] = 30.0
    memory_nightly: Annotated[bool, "memory.nightly"] = False
    memory_command: Annotated[str | None, "memory.command", "command"] = None
    memory_command_seconds: Annotated[float, "memory.timeout", "duration"] = 600.0
    memory_stale_seconds: Annotated[float, "memory.stale_after", "duration"] = 90 * _DAY
    on_broken: Annotated[Literal["restore", "alert"], "on_broken"] = "restore"
    owners: Annotated[Sequence[str], "owners", "senders"] = []  # as "platform:sender"
    contract: Annotated[Mode, "gates.contract"] = "enforce"
    authority: Annotated[Mode, "gates.authority"] = "enforce"
    inform: Annotated[Literal["log", "ask", "deny"], "gates.inform"] = "log"  # a write after a mere question
    ban_seconds: Annotated[float, "gates.bans_expire_after", "duration"] = _DAY
    self_change: Annotated[Mode, "gates.self_change"] = "observe"
    capabilities: Annotated[Mode, "gates.capabilities"] = "enforce"
    on_failure: Annotated[Literal["deny", "allow"], "gates.on_failure"] = "deny"
    contract_seconds: Annotated[float, "contract.expires_after", "duration"] = _DAY
    remind_every: Annotated[int, "contract.remind_every", "count"] = 10
    alert_urls: Annotated[Sequence[str], "alerts.urls", "urls"] = []
    digest_urls: Annotated[Sequence[str], "alerts.digest_urls", "urls"] = []
    digest_seconds: Annotated[float, "alerts.digest_every", "duration"] = _DAY
    desktop: Annotated[bool, "alerts.desktop"] = True
    alert_chat: Annotated[bool, "alerts.chat"] = True
    command_effects: Annotated[Tables, "effects.commands", "command effects"] = {}
    tool_effects: Annotated[Mapping[str, str], "effects.tools", "tool effects"] = {}
    agents: Annotated[Tables, "agents", "agents"] = {}
    workstreams: Annotated[Tables, "workstreams", "workstreams"] = {}
    rules: Annotated[Mapping[str, str], "rules", "relaxed rules"] = {}  # by GUARD.ID: what it does instead
    guards: Annotated[Tables, "guards", "guards"] = {}
    orders: Annotated[Tables, "orders", "orders"] = {}

    @property
    def holds(self) -> Mode:
        """A hold is a narrow ban, so one key sets both."""
        return self.authority

    def mode_of(self, gate: str) -> Mode:
        """A gate's mode is the field of its name. A gate that has none cannot be switched off."""
        return getattr(self, gate, "enforce")


class LoadedPolicy(NamedTuple):
    policy: Policy  # the last valid one
    problem: str = ""  # what is wrong with warden.toml as it is now


def load_policy(paths: Paths, *, store: bool) -> LoadedPolicy:
    """warden.toml's policy, validated once for each content. With `store`, the result is kept for others."""
    files = paths.config_file, paths.policy_file
    validate = functools.partial(_validate, paths=paths)
    return LoadedPolicy(*load_validated(*files, validate, fields_of, Policy, store=store))


def fields_of(policy: Policy) -> dict[str, Any]:
    """Without the defaults, so that an older warden, which knows fewer fields, can still read the record."""
    return {name: value for name, value in policy._asdict().items() if value != Policy._field_defaults[name]}


def _validate(data: bytes, paths: Paths) -> Policy:
    if not data:
        return Policy()
    from warden.config.validator import parse_config  # pydantic, only when the file has changed

    return parse_config(data, paths.config_file, Policy)

"""warden.toml: its keys, and the policy that they make. Imported only when the file changes."""

# ruff: noqa: RUF012 - pydantic copies each default

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from warden.base.text import parse_duration
from warden.config.policy import Mode, Policy
from warden.config.user_toml import Table, parse_toml


def _duration(text: str) -> str:
    parse_duration(text)
    return text


def _place(path: str) -> str:
    if "\0" in path or not (os.path.isabs(path) or path == "~" or path.startswith("~/")):
        raise ValueError("write a full path, or one that starts with ~/")
    return path


def _url(url: str) -> str:
    if "://" not in url:
        raise ValueError('write an apprise URL, such as "mailto://..." or "json://127.0.0.1:8080"')
    return url


def _sender(sender: str) -> str:
    platform, _, id = map(str.strip, sender.partition(":"))
    if not (platform and id):
        raise ValueError('write the platform and your id there, such as "telegram:123456"')
    return f"{platform.lower()}:{id}"


Sender = Annotated[str, AfterValidator(_sender)]
Duration = Annotated[str, AfterValidator(_duration)]
Place = Annotated[str, AfterValidator(_place)]
Url = Annotated[str, AfterValidator(_url)]


class Gates(Table):
    contract: Mode = "enforce"
    authority: Mode = "enforce"
    inform: Literal["log", "ask", "deny"] = "log"
    self_change: Mode = "observe"
    capabilities: Mode = "enforce"
    on_failure: Literal["deny", "allow"] = "deny"


class Contract(Table):
    expires_after: Duration = "1d"
    remind_every: int = Field(default=10, ge=1)


class Alerts(Table):
    urls: list[Url] = []
    digest_urls: list[Url] = []
    digest_every: Duration = "1d"
    desktop: bool = True


EffectName = Literal["read", "write", "unknown"]


class CommandEffect(Table):
    effect: EffectName | None = None
    valued: list[str] = []
    write_if: list[str] = []
    unknown_if: list[str] = []
    read_if: list[str] = []
    outputs: list[str] = []
    operands: int | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: object) -> object:
        return {"effect": given} if isinstance(given, str) else given


class Effects(Table):
    commands: dict[str, CommandEffect] = {}
    tools: dict[str, EffectName] = {}


class Agent(Table):
    tools: list[str] | None = None
    cap_dispatch: bool = False
    max_depth: int = Field(default=2, ge=0)
    max_dispatches: int = Field(default=12, ge=0)

    @model_validator(mode="after")
    def _a_number_turns_the_cap_on(self) -> Self:
        given = self.model_fields_set
        if "cap_dispatch" not in given and given & {"max_depth", "max_dispatches"}:
            self.cap_dispatch = True
        return self


class Workstream(Agent):
    paths: list[Place] = []
    channels: list[str] = []
    confine: bool = False

    @model_validator(mode="after")
    def _confines_to_somewhere(self) -> Self:
        if self.confine and not self.paths:
            raise ValueError("confine needs paths, the folders in which it may write")
        return self


class DeclaredOrder(Table):
    file: Place | None = None
    path: str | list[str] | None = None
    equals: JsonValue = None
    contains: JsonValue = None
    command: str | None = Field(default=None, min_length=1)
    heal: str | None = Field(default=None, min_length=1)
    watch: list[Place] = []
    every: Duration = "10m"
    timeout: Duration = "30s"
    auto_heal: bool = True

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = self.model_fields_set - {"auto_heal"}
        keeps_value = given in ({"file", "path", "equals"}, {"file", "path", "contains"})
        runs_command = "command" in given and given <= {"command", "heal", "watch", "every", "timeout"}
        if not (keeps_value or runs_command):
            raise ValueError(
                "give either file, path and one of equals and contains; "
                "or command, with heal, watch, every and timeout if you need them"
            )
        if isinstance(self.path, str):
            self.path = self.path.split(".")
        if keeps_value and not (self.path and all(self.path)):
            raise ValueError('write path as keys with dots between, such as "permissions.deny"')
        return self


class Logs(Table):
    keep: Duration = "30d"
    max_mib: int = Field(default=1024, ge=1)
    text: bool = True


class Bundles(Table):
    keep: Duration = "30d"
    max_mib: int = Field(default=1024, ge=1)


class Publish(Table):
    timeout: Duration = "5m"
    health_timeout: Duration = "30s"


class Memory(Table):
    nightly: bool = False
    command: str | None = Field(default=None, min_length=1)
    timeout: Duration = "10m"
    stale_after: Duration = "90d"


class Config(Table):
    coordination_dir: Place | None = None
    logs: Logs = Logs()
    bundles: Bundles = Bundles()
    publish: Publish = Publish()
    memory: Memory = Memory()
    on_broken: Literal["restore", "alert"] = "restore"
    owners: list[Sender] = []
    gates: Gates = Gates()
    contract: Contract = Contract()
    alerts: Alerts = Alerts()
    effects: Effects = Effects()
    agents: dict[str, Agent] = {}
    workstreams: dict[str, Workstream] = {}
    orders: dict[str, DeclaredOrder] = {}


def parse_config(data: bytes, file: Path) -> Policy:
    config = parse_toml(data, file, Config)
    return Policy(
        on_failure=config.gates.on_failure,
        on_broken=config.on_broken,
        coordination_dir=config.coordination_dir,
        logs_seconds=parse_duration(config.logs.keep),
        logs_bytes=config.logs.max_mib * 2**20,
        logs_text=config.logs.text,
        bundles_seconds=parse_duration(config.bundles.keep),
        bundles_bytes=config.bundles.max_mib * 2**20,
        step_seconds=parse_duration(config.publish.timeout),
        health_seconds=parse_duration(config.publish.health_timeout),
        memory_nightly=config.memory.nightly,
        memory_command=config.memory.command,
        memory_command_seconds=parse_duration(config.memory.timeout),
        memory_stale_seconds=parse_duration(config.memory.stale_after),
        alert_urls=config.alerts.urls,
        digest_urls=config.alerts.digest_urls,
        digest_seconds=parse_duration(config.alerts.digest_every),
        desktop=config.alerts.desktop,
        orders={name: order.model_dump(exclude_none=True) for name, order in config.orders.items()},
        contract=config.gates.contract,
        contract_seconds=parse_duration(config.contract.expires_after),
        remind_every=config.contract.remind_every,
        authority=config.gates.authority,
        inform=config.gates.inform,
        self_change=config.gates.self_change,
        capabilities=config.gates.capabilities,
        command_effects={
            name: rule.model_dump(exclude_defaults=True) for name, rule in config.effects.commands.items()
        },
        tool_effects=dict(config.effects.tools),
        agents={name: agent.model_dump() for name, agent in config.agents.items()},
        workstreams={name: workstream.model_dump() for name, workstream in config.workstreams.items()},
        owners=config.owners,
    )

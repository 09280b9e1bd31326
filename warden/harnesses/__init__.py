"""The harnesses. Each is a folder with these modules, imported only when needed:

__init__: `PROGRAMS`, the names by which a shell command starts it. Every tool call loads it.
dialect: payload to Event, and Verdict to answer (see `base_dialect.Dialect`). On the hook path.
switches: `off_switches(paths, home)`, for the self-protection gate. On the hook path.
wiring: `WIRING`, a subclass of `base_wiring.Wiring`.
replay: the harness's side of the dialect, for the selftest (see `base_replay.Replay`).
transcript, if it keeps one that warden reads: `calls_since(file, offset, began)`.
"""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

from warden.base.errors import UsageError

if TYPE_CHECKING:
    from warden.base.paths import Paths
    from warden.harnesses.base_dialect import Dialect
    from warden.harnesses.base_replay import Replay
    from warden.harnesses.base_wiring import Wiring
    from warden.model.event import Event, ToolCall
    from warden.model.off_switches import OffSwitches

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex CLI",
    "gemini": "Gemini CLI",
    "openclaw": "OpenClaw",
    "hermes": "Hermes Agent",
}


@functools.cache
def dialect(name: str) -> "Dialect":
    return cast("Dialect", importlib.import_module(_module(name, "dialect")))


@functools.cache
def programs(name: str) -> tuple[str, ...]:
    return tuple(importlib.import_module(_package(name)).PROGRAMS)


def off_switches(name: str, paths: "Paths", home: Path) -> "OffSwitches":
    return cast("OffSwitches", importlib.import_module(_module(name, "switches")).off_switches(paths, home))


def wiring(name: str) -> "type[Wiring]":
    return cast("type[Wiring]", importlib.import_module(_module(name, "wiring")).WIRING)


def replay(name: str) -> "Replay":
    return cast("Replay", importlib.import_module(_module(name, "replay")))


def calls_since(event: "Event", offset: int, began: float) -> "list[ToolCall]":
    from importlib.util import find_spec

    module = _module(event.harness, "transcript")
    if not (event.transcript and find_spec(module)):
        return []
    return list(importlib.import_module(module).calls_since(event.transcript, offset, began))


def _module(name: str, part: str) -> str:
    return f"{_package(name)}.{part}"


def _package(name: str) -> str:
    if name not in TITLES:
        raise UsageError(f"warden has no harness named {name!r}. It knows: {', '.join(TITLES)}.")
    return f"{__name__}.{name}"

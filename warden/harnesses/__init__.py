"""The harnesses. Each is a folder with three modules, imported only when needed:

dialect: payload to Event, and Verdict to answer (see `base_dialect.Dialect`). On the hook path.
switches: `off_switches(paths, home)`, for the self-protection gate. On the hook path.
wiring: `WIRING`, a subclass of `base_wiring.Wiring`.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

from warden.errors import UsageError

if TYPE_CHECKING:
    from warden.gate.context import OffSwitches
    from warden.harnesses.base_dialect import Dialect
    from warden.harnesses.base_wiring import Wiring
    from warden.paths import Paths

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex CLI",
    "gemini": "Gemini CLI",
    "openclaw": "OpenClaw",
    "hermes": "Hermes Agent",
}


def dialect(name: str) -> "Dialect":
    return cast("Dialect", importlib.import_module(_module(name, "dialect")))


def off_switches(name: str, paths: "Paths", home: Path) -> "OffSwitches":
    return cast("OffSwitches", importlib.import_module(_module(name, "switches")).off_switches(paths, home))


def wiring(name: str) -> "type[Wiring]":
    return cast("type[Wiring]", importlib.import_module(_module(name, "wiring")).WIRING)


def _module(name: str, part: str) -> str:
    if name not in TITLES:
        raise UsageError(f"warden has no harness named {name!r}. It knows: {', '.join(TITLES)}.")
    return f"{__name__}.{name}.{part}"

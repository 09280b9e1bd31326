"""The harnesses. Each is a folder with these modules, of which only the first is always imported:

descriptor: `HARNESS`, all that can be said as data. The other modules hold only what is peculiar.
dialect: `dialect`, a `base_dialect.Dialect`: payload to Event, and Verdict to answer. On the hook path.
switches: `off_switches(paths, home)`, for the self-protection gate. On the hook path.
wiring: `WIRING`, a subclass of `base_wiring.Wiring`.
transcript, if it keeps one that warden reads: `calls_since(file, offset, began)`, and `hook_failures(event)`
    if failed hooks are recorded there.
history, if `warden replay` reads its transcripts: `HISTORY`, a subclass of `history.History`.
managed, if it can be locked for every account: `WIRING`, a subclass of `managed_wiring.ManagedWiring`.
"""

import functools
import importlib
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from warden.base.errors import UsageError
from warden.model.harness import Harnesses

if TYPE_CHECKING:
    from warden.base.paths import Paths
    from warden.harnesses.base_dialect import Dialect
    from warden.harnesses.base_wiring import Wiring
    from warden.model.event import Event, ToolCall
    from warden.model.off_switches import OffSwitches
    from warden.state.evidence import Failure

_NAMES = ("claude", "codex", "gemini", "openclaw", "hermes", "opencode", "pi", "copilot", "qwen", "cursor")

KNOWN = Harnesses(importlib.import_module(f"{__name__}.{name}.descriptor").HARNESS for name in _NAMES)
TITLES = {harness.name: harness.title for harness in KNOWN}


@functools.cache
def dialect(name: str) -> "Dialect":
    return cast("Dialect", _module(name, "dialect").dialect)


def off_switches(name: str, paths: "Paths", home: Path) -> "OffSwitches":
    return cast("OffSwitches", _module(name, "switches").off_switches(paths, home))


def wiring(name: str) -> "type[Wiring]":
    return cast("type[Wiring]", _module(name, "wiring").WIRING)


def calls_since(event: "Event", offset: int, began: float) -> "list[ToolCall]":
    read = event.transcript and _transcript_reader(event.harness, "calls_since")
    return list(read(event.transcript, offset, began)) if read else []


def hook_failures(event: "Event") -> "list[Failure]":
    """Those that the harness has recorded since this process last asked."""
    read = event.transcript and not event.borrower and _transcript_reader(event.harness, "hook_failures")
    return list(read(event)) if read else []


@functools.cache
def _transcript_reader(name: str, function: str) -> Any:
    has_one = importlib.util.find_spec(f"{__name__}.{name}.transcript")
    return has_one and getattr(_module(name, "transcript"), function, None)


def _module(name: str, part: str) -> Any:
    if name not in TITLES:
        raise UsageError(f"warden has no harness named {name!r}. It knows: {', '.join(TITLES)}.")
    return importlib.import_module(f"{__name__}.{name}.{part}")

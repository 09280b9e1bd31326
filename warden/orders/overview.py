"""Every view of the coordination directory: its own, and that of the gates' open contracts."""

import contextlib
import time
from pathlib import Path

from standing_orders.files import signature
from warden.base.errors import WardenError
from warden.base.records import encode_record
from warden.coordination import directory, view_texts, views
from warden.coordination.memory import items
from warden.coordination.runs import Run
from warden.gate.contract import store
from warden.state.situation import Situation

CONTRACTS_VIEW = f"{store.CONTRACTS.folder}/{store.VIEW_NAME}"


def refresh(situation: Situation, *, rebuild: bool = False, active: list[Run] | None = None) -> None:
    root, stale_seconds = situation.coordination_dir, situation.policy.memory_stale_seconds
    views.refresh(
        root, lambda: view_texts.all_views(root, stale_seconds, active) | _contracts(root), rebuild=rebuild
    )


def refresh_if_possible(situation: Situation) -> None:
    """For a command whose own write is done. The supervisor catches up, and reports trouble."""
    with contextlib.suppress(WardenError, OSError):
        refresh(situation)


def sources(root: Path, active: list[Run]) -> int:
    """Changes when a view might. With time alone, runs stop being active and items go stale."""
    contracts = (Path(each.path) for each in directory.listing(root, store.CONTRACTS.folder))
    files = (*items.files(root), *contracts)
    return hash((*active, *map(signature, files), time.time() // 3600))


def _contracts(root: Path) -> dict[str, str]:
    contracts = [
        {key: getattr(each, key) for key in ("id", "conversation", "workstream", "summary", "expires")}
        for each in store.open_contracts(root)
    ]
    return {CONTRACTS_VIEW: encode_record({"contracts": contracts}).decode()} if contracts else {}

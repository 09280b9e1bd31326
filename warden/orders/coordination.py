"""The coordination directory's views are as warden wrote them, and its logs are bounded.

Routine work is done in `remember`, which raises no alert and which `warden status` never runs.
"""

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding, Order, order
from standing_orders.deadlines import LONG_PATIENCE_SECONDS, isolated, with_deadline
from warden.base.errors import WardenError
from warden.coordination import directory, pruning, verdicts, views
from warden.coordination.runs import Census, RunLogs
from warden.coordination.workstreams import DEFAULT_WORKSTREAM
from warden.orders.present import is_at_home
from warden.state.situation import Situation

_REFRESH_SECONDS = 60
_PRUNE_SECONDS = 3600
_REUSE_SECONDS = 3.0
_DELETING_SECONDS = 0.2  # someone who is deleting the whole directory must be let finish


def orders(situation: Situation) -> Iterator[Order]:
    root = situation.coordination_dir
    census = _SharedCensus(root)
    for each in (_views(situation, census), _pruning(situation, census)):
        if is_at_home(root, situation):
            yield each
        else:
            yield isolated(with_deadline(each, f"{root} (for {each.id})", LONG_PATIENCE_SECONDS))


def make_pruning_due(situation: Situation) -> None:
    """For `warden heal`. A directory outside the home, where a read may hang, is always due."""
    if is_at_home(situation.coordination_dir, situation):
        with contextlib.suppress(WardenError, OSError):
            pruning.make_due(situation.coordination_dir)


def is_usable(root: Path) -> bool:
    """The order `state` reports a directory that is not."""
    with contextlib.suppress(WardenError, OSError):
        return directory.check_format(root)
    return False


class _SharedCensus:
    """A start asks for it several times over. So a large one serves for a few seconds."""

    def __init__(self, root: Path) -> None:
        self._logs, self._lock, self._until = RunLogs(root), threading.Lock(), -math.inf

    def __call__(self) -> Census:
        with self._lock:
            if time.monotonic() >= self._until:
                self._census = self._logs.census()
                self._until = time.monotonic() + (_REUSE_SECONDS if self._census.is_large else 0)
            return self._census


def _views(situation: Situation, census: _SharedCensus) -> Order:
    root = situation.coordination_dir
    shown: object = None

    def check() -> Iterator[Finding]:
        for name, what in views.spoiled(root).items() if is_usable(root) else ():
            detail = f"{root / name} was {what}. It is only a view, so no record is lost."
            yield Finding("view", detail, "To record something, use `warden note` or `warden memory add`.")

    def refresh(*, rebuild: bool = False) -> None:
        from warden.orders import overview  # `warden status` only checks

        nonlocal shown
        if rebuild:
            time.sleep(_DELETING_SECONDS)
            overview.refresh(situation, rebuild=True)
        elif is_usable(root):
            active = census().active
            if (sources := overview.sources(root, active)) != shown:
                overview.refresh(situation, active=active)
                shown = sources

    workstreams = dict.fromkeys([DEFAULT_WORKSTREAM, *situation.policy.workstreams])
    watch = ["ACTIVE.md", "MEMORY.md", *(f"active/{directory.escape(name)}.json" for name in workstreams)]
    return order(
        "coordination.views",
        check,
        lambda: refresh(rebuild=True),
        watch=[root / name for name in watch],
        every=_REFRESH_SECONDS,
        slow=True,
        remember=refresh,
        holds="No view was deleted or edited.",
    )


def _pruning(situation: Situation, census: _SharedCensus) -> Order:
    root, policy = situation.coordination_dir, situation.policy
    limits, may_wait = (policy.logs_seconds, policy.logs_bytes), is_at_home(root, situation)

    def check() -> Iterator[Finding]:
        if is_usable(root) and (past := pruning.bytes_past_limit(root, census(), policy.logs_bytes)):
            detail = (
                f"The logs of active runs, which are never pruned, are {past / 2**20:.1f} MiB over the limit."
            )
            yield Finding("size", detail, "Raise logs.max_mib, or end those runs.", warning=True)

    def prune() -> None:
        from warden.gate.gates import STORED_KINDS  # `warden status` never prunes, and loads no gate

        nonlocal may_wait
        is_first, may_wait = may_wait, False
        if situation.paused or not is_usable(root):
            return
        if not (is_first and pruning.can_wait(root, census(), *limits)):
            pruning.prune(root, *limits, STORED_KINDS)
            # So that `log --denied` has few logs left to search.
            list(verdicts.runs_since(root, 0, objected=True))

    return order(
        "coordination.pruning",
        check,
        every=_PRUNE_SECONDS,
        slow=True,
        remember=prune,
        holds="The logs of active runs are within the size limit.",
    )

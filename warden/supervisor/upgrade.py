"""Noticing that the supervisor runs old code, after an upgrade or an install from another environment."""

import contextlib
import importlib
import json
import math
import os
import pkgutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rollback import process_runner
from standing_orders import CannotHeal, Finding, NotYet, Order, Outcome, order
from standing_orders.files import Signature, signature
from standing_orders.stillness import Stillness
from warden import analysis, gate, guards
from warden.base.paths import Paths
from warden.state.installation import Runtime
from warden.state.situation import Situation
from warden.supervisor.installers import installer_is_running

SETTLE_SECONDS = 0.9  # an installer replaces files one by one
QUIET_SECONDS = 3.0  # with no change and no installer, after which missing code counts as removed

_ID = "upgrade"
_LONGEST_INSTALL_SECONDS = 120.0  # the installer that runs may have nothing to do with warden
_LOOK_SECONDS = 0.5
_TRIAL_SECONDS = 30
# These need pydantic, which would add 11 MiB to the supervisor.
_NOT_JUDGING = (".schema", ".publishing", ".git_source", ".staging", ".syncing", ".adding")
# Other releases run this too, so every release keeps these names.
_TRIAL = (
    "import atexit, json, warden.cli, warden.installation, warden.supervisor.supervisor; "
    "atexit.register(print, json.dumps(warden.installation.Runtime.current()[:2])); warden.cli.main()"
)


class Upgrade:
    """`restart` is called with the runtime to go on with, once that has shown that it starts.

    An installer removes warden's files before it writes the new ones, which looks just like a removal.
    So reports of missing code are held back until no installer is at work any more.
    """

    def __init__(self, situation: Situation, restart: Callable[[Runtime], None]) -> None:
        self._restart, self._situation = restart, situation
        self._started_with = self._seen = _stamp(situation.runtime)
        self._changed_at = self._installer_seen_at = -math.inf
        self._held_back: dict[str, tuple[Outcome, float]] = {}  # with the earliest time to report it

    def order(self, situation: Situation) -> Order:
        self._situation, runtime = situation, situation.runtime
        settling = Stillness(_package_file(runtime))

        def check() -> Iterator[Finding]:
            # Code that stays gone is the launcher's finding.
            if _stamp(runtime) != self._started_with and (runtime.is_intact() or self._is_under_way()):
                yield Finding(
                    "upgraded", "warden was upgraded or moved, and the supervisor still runs the old code."
                )

        def heal() -> None:
            if runtime.is_intact():
                settling.wait_for(SETTLE_SECONDS)
                if started_runtime(runtime.python, situation.paths):
                    return self._restart(runtime)
            if installer_is_running():
                self._installer_seen_at = time.monotonic()
            if self._is_under_way() or not runtime.is_intact():
                raise NotYet(_LOOK_SECONDS)
            raise CannotHeal("The new code does not start, so the old goes on. Reinstall warden.")

        return order(_ID, check, heal, watch=runtime.essentials(), slow=True)

    def holds_back(self, outcome: Outcome) -> bool:
        """True if this is not to be reported yet, as an upgrade may be all that is wrong."""
        self._held_back.pop(outcome.order.id, None)
        if outcome.order.id == _ID and outcome.wait:
            return True
        if outcome.ok or outcome.healed or not self._needs_code(outcome):
            return False
        # The probe of the wired command can miss a file before the one that is watched has gone.
        if not (outcome.order.id.endswith(".answers") or self._is_under_way()):
            return False
        # With this marker a call that the launcher cannot pass on goes through, and that cannot wait.
        situation = self._situation
        if situation.paths.fail_open_marker.exists() and not os.path.exists(situation.runtime.python):
            return False
        self._held_back[outcome.order.id] = outcome, time.monotonic() + _LOOK_SECONDS
        return True

    def overdue(self) -> list[Outcome]:
        """What was held back for an upgrade that has not come."""
        if not self._held_back or self._is_under_way():
            return []
        # Another loop's thread may be reporting meanwhile.
        ids = [id for id, (_, due) in self._held_back.copy().items() if due <= time.monotonic()]
        outcomes = [held[0] for id in ids if (held := self._held_back.pop(id, None))]
        has_come = self._seen != self._started_with and self._situation.runtime.is_intact()
        return [] if has_come else outcomes

    def _needs_code(self, outcome: Outcome) -> bool:
        """Whether the order looks at warden's code or runs it, or could not be checked at all."""
        return (
            _package_file(self._situation.runtime) in outcome.order.watch
            or outcome.order.id.endswith(".cases")
            or all(finding.cause == "unchecked" for finding in outcome.findings)
        )

    def _is_under_way(self) -> bool:
        now, stamp = time.monotonic(), _stamp(self._situation.runtime)
        if stamp != self._seen:
            self._seen, self._changed_at = stamp, now
        last_sign = max(self._changed_at, self._installer_seen_at)
        return now - last_sign < QUIET_SECONDS and now - self._changed_at < _LONGEST_INSTALL_SECONDS


def load_all_that_judges(situation: Situation) -> None:
    """In advance, since a ban that is typed while an installer has warden's files away must still be read."""
    for package in (analysis, gate, guards):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(_NOT_JUDGING):
                importlib.import_module(module.name)
    with contextlib.suppress(Exception):  # an order reports what is wrong with these
        _ = situation.ledger, situation.commands


def started_runtime(python: str, paths: Paths) -> Runtime | None:
    """Where this interpreter finds warden, or None if it cannot run the supervisor."""
    command = [python, "-I", "-c", _TRIAL, "run", "--help"]
    status, output, _ = process_runner.run(command, paths.environment(), _TRIAL_SECONDS)
    return Runtime(*json.loads(output.splitlines()[-1])) if status == 0 else None


def _package_file(runtime: Runtime) -> Path:
    return runtime.essentials()[-1]


def _stamp(runtime: Runtime) -> tuple[Path, Signature, bool]:
    """Where the package is, which copy of it, and whether it can run. An installer writes every file anew."""
    return _package_file(runtime), signature(_package_file(runtime)), runtime.is_intact()

"""Noticing that the supervisor runs old code, after an upgrade or an install from another environment."""

from collections.abc import Callable, Iterator
from pathlib import Path

from standing_orders import CannotHeal, Finding, Order, order
from standing_orders.files import Signature, signature
from standing_orders.stillness import Stillness
from warden import processes
from warden.installation import Runtime
from warden.situation import Situation

_SETTLE_SECONDS = 0.9  # an installer replaces files one by one
_TRIAL_SECONDS = 30
_IMPORT_EVERYTHING = "import warden.cli, warden.supervisor.supervisor"


class Upgrade:
    """`restart` is called with the runtime to go on with, once that has shown that it starts."""

    def __init__(self, situation: Situation, restart: Callable[[Runtime], None]) -> None:
        self._restart = restart
        self._started_with = _stamp(_runtime(situation))

    def order(self, situation: Situation) -> Order:
        runtime = _runtime(situation)
        settling = Stillness(_package_file(runtime))

        def check() -> Iterator[Finding]:
            # Code that is gone altogether is the launcher's finding.
            if _stamp(runtime) != self._started_with and all(map(Path.exists, runtime.essentials())):
                yield Finding(
                    "upgraded", "warden was upgraded or moved, and the supervisor still runs the old code."
                )

        def heal() -> None:
            settling.wait_for(_SETTLE_SECONDS)
            command = [runtime.python, "-I", "-c", _IMPORT_EVERYTHING]
            if processes.run(command, situation.paths.environment(), _TRIAL_SECONDS).status != 0:
                raise CannotHeal("The new code does not start, so the old goes on. Reinstall warden.")
            self._restart(runtime)

        return order("upgrade", check, heal, watch=runtime.essentials(), slow=True)


def _runtime(situation: Situation) -> Runtime:
    return situation.installation.runtime if situation.installation else Runtime.current()


def _package_file(runtime: Runtime) -> Path:
    return runtime.essentials()[-1]


def _stamp(runtime: Runtime) -> tuple[Path, Signature]:
    """Where the package is and which copy of it: an installer writes every file anew."""
    return _package_file(runtime), signature(_package_file(runtime))

"""The lock that keeps install, uninstall and heals from undoing one another."""

import contextlib
from collections.abc import Iterator

from warden.base.flock import try_lock
from warden.base.paths import Paths


@contextlib.contextmanager
def wiring_lock(paths: Paths, patience: float = 5.0) -> Iterator[None]:
    """Held only while files are written, never while waiting for a person or a program.

    So a holder that outlasts `patience` is stopped, and the work goes on without the lock. That can repeat
    a heal, but loses nothing: each settings file is compared again as it is replaced.
    """
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            held.enter_context(try_lock(paths.run_dir / "wiring.lock", patience))
        yield

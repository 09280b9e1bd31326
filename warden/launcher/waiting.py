"""How the client keeps its alarm going while a long guard runs, in the supervisor or in the fallback."""

import _signal  # type: ignore[import-not-found]
import posix

ALARM_SECONDS = 14  # whatever hangs, the launcher still answers before the harness gives up


def keep_waiting(longer: bool) -> None:
    """A harness that cancels a hook may end only its shell. Then nobody reads this process's output."""
    import select  # only a call that waits for a guard's program needs it

    harness_side = select.poll()
    harness_side.register(1, 0)
    if any(events & (select.POLLERR | select.POLLHUP) for _, events in harness_side.poll(0)):
        posix._exit(1)  # the guard is ended when this process has gone
    if longer and _signal.getitimer(_signal.ITIMER_REAL)[0]:
        _signal.alarm(ALARM_SECONDS)

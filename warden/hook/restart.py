"""Tells a supervisor that is restarting with new code from one that is down."""

import contextlib
import time

from warden.state.situation import Situation

_RESTART_SECONDS = 10.0
_NEW_CODE_SECONDS = 150.0


def is_restarting(situation: Situation, error: OSError) -> bool:
    """True if the supervisor has just closed its socket, soon after an upgrade or a move.

    It goes by the times of files, since the supervisor that leaves may be of any release.
    `error` is why the client got no answer.
    """
    if isinstance(error, TimeoutError | ConnectionRefusedError):
        return False  # it hangs, or it crashed and left its socket behind
    paths, now = situation.paths, time.time()
    with contextlib.suppress(OSError):
        changed = situation.runtime.essentials()[-1].stat().st_ctime
        if changed <= paths.installation_file.stat().st_mtime:  # not upgraded, but perhaps moved
            changed = paths.move_record.stat().st_mtime
        left = paths.run_dir.stat().st_mtime
        return changed <= left and 0 <= now - left < _RESTART_SECONDS and now - changed < _NEW_CODE_SECONDS
    return False

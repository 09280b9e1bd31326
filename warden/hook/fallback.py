"""When the supervisor is dead or slow, the client answers by itself, with the same gates and state."""

import _signal  # type: ignore[import-not-found]  # the client has loaded it, and `signal` is slow to load
from pathlib import Path

from warden import harnesses
from warden.alerts.raising import raise_alert
from warden.alerts.store import Kind
from warden.base.paths import Paths
from warden.base.waiting_caller import keep_waiting
from warden.guards.store import SECONDS
from warden.hook.answer import answer
from warden.hook.restart import is_restarting
from warden.launcher import waiting
from warden.state.managed import Account
from warden.state.situation import CurrentSituation, Situation


def answer_alone(
    harness: str, moment: str, payload: bytes, invocation: str, folders: list[str], error: OSError
) -> bytes:
    paths = Paths(*map(Path, folders))
    keep_waiting.set(waiting.keep_waiting)
    if paths.is_managed:
        account = Account.calling(paths, {each.name: each.home for each in harnesses.KNOWN})
        seconds = _seconds_for_guards()
        return answer(account, harness, moment, payload, invocation, answered_by="managed", seconds=seconds)
    situation = CurrentSituation(paths)()
    trouble = "did not answer in time" if isinstance(error, TimeoutError) else "is not running"
    restarting = is_restarting(situation, error)
    return answer(
        situation,
        harness,
        moment,
        payload,
        invocation,
        answered_by=f"fallback: the supervisor {'is restarting' if restarting else trouble}",
        on_real_call=lambda: None if restarting else _report_outage(situation, trouble),
        seconds=_seconds_for_guards(),
    )


def _seconds_for_guards() -> float:
    """The client's alarm has been running while it waited for the supervisor. A second is left to answer."""
    left, _ = _signal.getitimer(_signal.ITIMER_REAL)
    return min(SECONDS, left - 1) if left else SECONDS


def _report_outage(situation: Situation, trouble: str) -> None:
    installation = situation.installation
    if not (installation and installation.sites):
        return
    message = f"warden's supervisor is down: it {trouble}. Calls are still judged, but nothing is healed."
    remedy = "Run `warden install` to restart it." if installation.service else "Start it with `warden run`."
    raise_alert(situation, Kind.SUPERVISOR_DOWN, "supervisor", "down", message, remedy)

"""The stored alerts, a file each. This is on the hook path.

    open/<order>.<cause>.json       a problem that stands
    episodes/<order>.<cause>.json   the latest run of heals
    past/<id>.<kind>.json           all the rest
    outbox/<id>.<kind>.json         a copy, until every target has had it
    untold                          exists if an agent's conversation may be owed an alert

The first two are found by name, so no write depends on how many alerts there are.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path

from rollback import durable
from warden.alerts.alert import Alert, Kind, harmless, load, save
from warden.base.locks import try_lock

__all__ = ["Alert", "Alerts", "Kind"]

EPISODE_GAP_SECONDS = 60
FIGHT_FROM = 3
MESSAGES_KEPT = 5
KEEP_SECONDS = 30 * 86400
KEEP_COUNT = 500
LOCK_PATIENCE_SECONDS = 0.5


class Alerts:
    def __init__(self, folder: Path) -> None:
        self._open = folder / "open"
        self._episodes = folder / "episodes"
        self._past = folder / "past"
        self._untold = folder / "untold"
        self._lock = folder / "store.lock"
        self._lock_is_stuck = False
        self.outbox = folder / "outbox"

    def healed(
        self, order: str, cause: str, message: str, remedy: str = "", *, gap: float = EPISODE_GAP_SECONDS
    ) -> Alert:
        """Record a heal. It joins the episode of the last one like it, if that was under `gap` ago."""
        path = self._episodes / _name(order, cause)
        with self._locked():
            alert = _new(Kind.HEALED, order, cause, message, remedy)
            episode = load(path)
            if episode and _is_running(episode, gap):
                alert = _joined(episode, alert)
                if alert.kind is episode.kind:
                    save(path, alert)
                    return alert
            else:
                self._retire(path)
            self._announce(path, alert)
            return alert

    def opened(self, kind: Kind, order: str, cause: str, message: str, remedy: str = "") -> bool:
        """Record a problem that stands until `resolve`. True if it was not open already."""
        path = self._open / _name(order, cause)
        alert = _new(kind, order, cause, message, remedy)._replace(open=True)
        standing = load(path)
        if standing and _reworded(standing, alert) == standing:
            return False
        with self._locked():
            if standing := load(path):
                save(path, _reworded(standing, alert)._replace(last_time=alert.time))
                return False
            self._retire(path)
            self._announce(path, alert)
            return True

    def resolve(self, order: str, keep: Collection[str] = ()) -> None:
        """Close an order's open alerts, but for the causes in `keep`."""
        prefix, kept = _hash(order), {_name(order, cause) for cause in keep}
        names = [name for name in record_names(self._open) if name.startswith(prefix) and name not in kept]
        if names:
            with self._locked():
                for name in names:
                    self._retire(self._open / name)

    def narrow(self, alert: Alert, cause: str, message: str, remedy: str) -> None:
        """Give an open alert another cause and wording, without sending it again."""
        narrowed = _new(alert.kind, alert.order, cause, message, remedy)
        if cause == alert.cause and _reworded(alert, narrowed) == alert:
            return
        before, after = (self._open / _name(alert.order, each) for each in (alert.cause, cause))
        with self._locked():
            if standing := load(before):
                save(after, _reworded(standing, narrowed)._replace(cause=cause))
                if after != before:
                    durable.remove(before)

    def open_of(self, order: str) -> list[Alert]:
        return [alert for _, alert in self._read(self._open) if alert.order == order]

    def open_orders(self) -> set[str]:
        return {alert.order for _, alert in self._read(self._open)}

    def notice(self, order: str, cause: str, message: str, remedy: str = "") -> None:
        alert = _new(Kind.NOTICE, order, cause, message, remedy)
        self._announce(self._past / _own_name(alert), alert)

    def take_untold(self) -> list[Alert]:
        """The unhealed alerts that no conversation has shown. Each is handed out once."""
        if not os.access(self._untold, os.F_OK):
            return []
        taken = []
        # A verdict waits on this, so after any trouble the rest is left for the next call.
        with contextlib.suppress(OSError), try_lock(self._lock, 0.02) as held:
            if held:
                past_fights = self._read(self._past, ending=f".{Kind.FOUGHT_OVER}.json")
                for path, alert in [*self._read(self._open, self._episodes), *past_fights]:
                    if _is_unhealed(alert) and not alert.told:
                        save(path, alert._replace(told=True))
                        taken.append(alert)
                durable.remove(self._untold)
        return _oldest_first(taken)

    def all(self) -> list[Alert]:
        # Files only ever move into past/, so reading that last misses none without a lock.
        found = {alert.id: alert for _, alert in self._read(self._open, self._episodes, self._past)}
        return _oldest_first(found.values())

    def prune(self) -> None:
        """Forget what is old or beyond the count, unless it is open or unsent.

        Heals wait for this, so it goes by the files' times, and reads only those that may go.
        """
        for path, age in _youngest_first(self._episodes):
            if not 0 <= age < EPISODE_GAP_SECONDS:
                with self._locked():
                    if not ((episode := load(path)) and _is_running(episode)):
                        self._retire(path)
        unsent = {name.partition(".")[0] for name in record_names(self.outbox)}
        for rank, (path, age) in enumerate(_youngest_first(self._past)):
            if (
                (rank >= KEEP_COUNT or age > KEEP_SECONDS)
                and (alert := load(path))
                and alert.id not in unsent
            ):
                durable.remove(path)

    def _announce(self, path: Path, alert: Alert) -> None:
        # The record comes last: a crash in between may repeat an alert, but cannot silence one.
        save(self.outbox / _own_name(alert), alert)
        if _is_unhealed(alert):
            durable.write(self._untold, b"")
        save(path, alert)

    def _retire(self, path: Path) -> None:
        if os.path.lexists(path):
            alert = load(path)
            durable.make_folder(self._past)
            durable.move(path, self._past / (_own_name(alert) if alert else f"{_new_id()}.unreadable.json"))

    def _read(self, *folders: Path, ending: str = "") -> Iterator[tuple[Path, Alert]]:
        for folder in folders:
            for name in record_names(folder):
                if name.endswith(ending) and (alert := load(folder / name, is_open=folder == self._open)):
                    yield folder / name, alert

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        """Go on without a lock whose holder is stopped: writes are atomic, so the risk is a miscount."""
        with try_lock(self._lock, 0 if self._lock_is_stuck else LOCK_PATIENCE_SECONDS) as held:
            self._lock_is_stuck = not held
            yield


def record_names(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _youngest_first(folder: Path) -> list[tuple[Path, float]]:
    changed = {}
    for name in reversed(record_names(folder)):  # among equal times, a later id is the younger
        with contextlib.suppress(FileNotFoundError):
            changed[name] = os.lstat(os.path.join(folder, name)).st_mtime
    now = time.time()
    return [(folder / name, now - changed[name]) for name in sorted(changed, key=lambda name: -changed[name])]


def _new(kind: Kind, order: str, cause: str, message: str, remedy: str) -> Alert:
    now = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")
    return Alert(
        _new_id(), kind, harmless(order), harmless(cause), harmless(message), harmless(remedy), now, now
    )


def _new_id() -> str:
    return f"{time.time_ns():016x}{os.urandom(3).hex()}"


def _joined(episode: Alert, repeat: Alert) -> Alert:
    said = [episode.message, *episode.later_messages]
    remedy = episode.remedy
    if repeat.message not in said and len(said) < MESSAGES_KEPT:
        said.append(repeat.message)
    if repeat.remedy not in remedy and repeat.message in said:
        remedy = harmless(f"{remedy} {repeat.remedy}".lstrip())
    count = episode.count + 1
    kind = Kind.FOUGHT_OVER if count >= FIGHT_FROM else Kind.HEALED
    return episode._replace(
        kind=kind, count=count, last_time=repeat.time, later_messages=said[1:], remedy=remedy
    )


def _reworded(standing: Alert, new: Alert) -> Alert:
    return standing._replace(kind=new.kind, message=new.message, remedy=new.remedy)


def _is_running(episode: Alert, gap: float = EPISODE_GAP_SECONDS) -> bool:
    return abs(time.time() - episode.last_timestamp) < gap  # The clock can be set back.


def _is_unhealed(alert: Alert) -> bool:
    return alert.open or alert.kind is Kind.FOUGHT_OVER


def _oldest_first(alerts: Collection[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: (alert.time, alert.id))


def _own_name(alert: Alert) -> str:
    return f"{alert.id}.{alert.kind}.json"


def _name(order: str, cause: str) -> str:
    return f"{_hash(order)}.{_hash(cause)}.json"


def _hash(text: str) -> str:
    return hashlib.sha256(harmless(text).encode()).hexdigest()[:16]

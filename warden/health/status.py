"""Every order, checked afresh: status never shows green from an earlier pass."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from standing_orders import Finding, Outcome, inspect
from standing_orders.orders import healable
from warden import orders, service
from warden.alerts.problems import delivery_problems, no_route
from warden.base.administrator import for_administrator
from warden.base.errors import WardenError
from warden.base.text import show_duration
from warden.harnesses import KNOWN
from warden.harnesses.installed import wirings
from warden.health import managed
from warden.inventory import troubles
from warden.orders import selftest
from warden.selftest.result import fingerprint, last_result
from warden.setup import lost_settings
from warden.state import seen
from warden.state.managed import Shared, is_managed_here
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status, is_listening

_STALLED_SECONDS = 5.0
_UNTESTED = "warden is untested on this harness, and follows its documentation."


@dataclass(frozen=True)
class Row:
    id: str
    ok: bool
    detail: str
    remedy: str = ""
    warning: bool = False


@dataclass(frozen=True)
class Status:
    rows: list[Row]
    supervisor: dict[str, Any]
    paused_until: str | None
    last_seen: dict[str, str | None]
    healing_paused_until: str | None
    guards_paused_until: dict[str, str | None]
    homes: dict[str, str]

    @property
    def ok(self) -> bool:
        return all(row.ok for row in self.rows)

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "supervisor": self.supervisor,
            "orders": [dataclasses.asdict(row) for row in self.rows],
            "paused_until": self.paused_until,
            "healing_paused_until": self.healing_paused_until,
            "guards_paused_until": self.guards_paused_until,
            "last_seen": self.last_seen,
            "homes": self.homes,
        }


def take_status(situation: Situation, folders: Sequence[Path]) -> Status:
    answer = ask_status(situation.paths)
    with ThreadPoolExecutor(8 + len(situation.sites)) as pool:
        # The probes are other processes, so they can run while the other orders are being loaded.
        begun = {each.id: pool.submit(inspect, each) for each in orders.probes(situation)}
        everything = orders.everything(situation, folders)
        checks = [begun.get(each.id) or pool.submit(inspect, each) for each in everything]
    outcomes = [each.result() for each in checks]
    times = {site.id: _last_call(situation, site.harness) for site in situation.sites}
    of_machine = list(_managed_rows(situation))
    rows = (
        []
        if situation.sites or of_machine
        else [Row("installed", False, situation.absence, "Run `warden install`.")]
    )
    with_siblings = {site.id for site in situation.sites if situation.has_siblings(site)}
    untested = {site.id for site in situation.sites if not KNOWN.by_name[site.harness].is_tested}
    for outcome in outcomes:
        rows += rows_of(outcome)
        site, _, step = outcome.order.id.rpartition(".")
        if step == "answers" and site in times and not situation.paths.is_managed:
            rows.append(_seen_row(site, times[site], site in with_siblings, site in untested))
    off = _guards_off(situation, rows)
    rows += [Row(f"guard.{name}.paused", True, "Off: it judges no call.", warning=True) for name in off]
    rows += [*of_machine, *_other_rows(situation, answer)]
    manager = situation.installation.service if situation.installation else None
    return Status(
        rows,
        {"running": answer is not None, "service": manager, **(answer or {})},
        _iso(situation.pause.until if situation.stood_down else None),
        {site: _iso(last) for site, last in times.items()},
        _iso(situation.pause.healing_resumes if situation.paused else None),
        {name: _iso(situation.pause.guard_resumes(name)) for name in off},
        {site.id: site.home for site in situation.sites},
    )


def check_install(situation: Situation, folders: Sequence[Path]) -> tuple[list[Row], bool]:
    """The harnesses' rows, and whether they guard. Trouble in one project or one agent fails no install."""
    sites = tuple(f"{site.id}." for site in situation.sites)
    everything = orders.everything(situation, folders)
    rows = [row_of(inspect(each)) for each in everything if each.id.startswith(sites)]
    wired = all(row.ok for row in rows if row.id.split(".")[1] in ("plugin", "present", "answers"))
    everywhere = [finding for wiring in wirings(situation.installation) for finding in wiring.obstacles([])]
    return rows, wired and all(finding.warning for finding in everywhere)


def users_own_rows(situation: Situation, rows: list[Row]) -> Iterator[Row]:
    """The guards and the adopted hooks that are sound and on, by name. The others get rows of their own."""
    guards: dict[str, bool] = {}
    hooks = {hook.id for hook in situation.installation.adopted} if situation.installation else set()
    for row in rows:
        if row.id.startswith("guard.") and row.id not in hooks:  # a hook's script may be guard.sh
            name = row.id.removeprefix("guard.").rpartition(".")[0]
            guards[name] = guards.get(name, True) and row.ok and not situation.guard_is_off(name)
    for id, found in (("guards", guards), ("adopted", {row.id: row.ok for row in rows if row.id in hooks})):
        if sound := [name for name, ok in found.items() if ok]:
            yield Row(id, True, ", ".join(sound))


def _guards_off(situation: Situation, rows: Sequence[Row]) -> list[str]:
    ids = (row.id.removeprefix("guard.") for row in rows if row.id.startswith("guard."))
    return sorted(filter(situation.guard_is_off, {id.rpartition(".")[0] for id in ids if "." in id}))


def rows_of(outcome: Outcome) -> list[Row]:
    """One for an order, but one for each finding about the user's own hooks."""
    if outcome.order.id != troubles.ORDER or not outcome.findings:
        return [row_of(outcome)]
    return [
        Row(f"{troubles.ORDER}.{e.cause}", e.warning, e.detail, e.remedy, e.warning) for e in outcome.findings
    ]


def row_of(outcome: Outcome) -> Row:
    order = outcome.order
    if not outcome.findings:
        return Row(order.id, True, order.holds)
    remedies = [finding.remedy for finding in outcome.findings]
    if healable(outcome) and not outcome.error:
        remedies.insert(0, "Run `warden heal`.")
    details = [*(finding.detail for finding in outcome.findings), outcome.error]
    detail, remedy = (" ".join(dict.fromkeys(filter(None, each))) for each in (details, remedies))
    return Row(order.id, outcome.ok, detail, remedy, warning=outcome.ok)


def _last_call(situation: Situation, harness: str) -> float | None:
    return next((each.time for each in seen.sightings(situation.paths, harness)), None)


def _seen_row(site: str, last: float | None, has_siblings: bool, is_untested: bool) -> Row:
    call = "real call from any of its profiles" if has_siblings else "real call"
    when = f"The last {call} came {show_duration(time.time() - last)} ago." if last else "No real call yet."
    if is_untested:
        when = f"{when if last else 'It is wired, never seen: no real call has come.'} {_UNTESTED}"
    return Row(f"{site}.seen", True, when)


def _managed_rows(situation: Situation) -> Iterator[Row]:
    paths, installation = situation.paths, situation.installation
    if is_managed_here(paths):
        from warden.health.managed_checks import orders_for_an_account  # it loads the rules and the gates

        try:
            installation, checks = Shared.load(paths).installation, list(orders_for_an_account(paths))
        except (WardenError, OSError):
            detail = f"{paths.managed.shared_policy} cannot be used, so tool calls are refused."
            yield Row("managed", False, detail, for_administrator(managed.REMEDY))
            return
        for row in map(row_of, map(inspect, checks)):
            yield dataclasses.replace(row, id=f"managed.{row.id}", remedy=for_administrator(row.remedy))
        detail = f"{paths.managed.config_file} is this machine's policy. Your config and guards add to it."
        remedy = for_administrator("Only root can see whether its service runs: `warden status`.")
        yield Row("managed", True, detail, remedy, warning=True)
    elif not paths.is_managed:
        return
    if installation and installation.sites:
        for name, limit in managed.limits(installation).items():
            yield Row(f"managed.{name}", True, limit, warning=True)


def _selftest_row(situation: Situation) -> Row:
    last = last_result(situation.paths)
    if last is None:
        return Row(selftest.ID, True, "Not run yet. `warden selftest` tries the gates.")
    when = f"It ran {show_duration(time.time() - last.time)} ago"
    if last.fingerprint != fingerprint(situation.paths):
        return Row(selftest.ID, True, f"{when}, before the latest change: {last.summary}.")
    if not last.misses:
        return Row(selftest.ID, True, f"{when}: {last.summary}.")
    found = selftest.finding_for(last, situation)
    return Row(selftest.ID, found.warning, f"{found.detail} {when}.", found.remedy, found.warning)


def _other_rows(situation: Situation, answer: dict[str, Any] | None) -> Iterator[Row]:
    if situation.sites:
        if not situation.paths.is_managed:
            yield _selftest_row(situation)
        for note in lost_settings.notes(situation):
            yield Row(note.cause, True, note.detail, note.remedy, warning=True)
    if problems := delivery_problems(situation.paths, situation.policy):
        yield Row("alerts", True, " ".join(problems), "`warden alerts --test` tries each route.", True)
    elif situation.sites and (advice := no_route(situation.paths, situation.policy)):
        yield Row("alerts", True, advice, warning=True)
    if detail := " ".join(situation.pause.sentences()):
        yield Row("pause", True, detail, "`warden resume` ends it.", warning=True)
    trouble = _supervisor_trouble(situation, answer) if situation.sites or answer else None
    if trouble:
        yield Row("supervisor", trouble.warning, trouble.detail, trouble.remedy, trouble.warning)
    elif answer:
        yield Row("supervisor", True, f"Running as process {answer['pid']}.")


def _supervisor_trouble(situation: Situation, answer: dict[str, Any] | None) -> Finding | None:
    name = situation.installation.service if situation.installation else None
    manager = service.manager_named(name, situation.paths) if name else None
    remedy = (
        f"Run `{manager.restart_command}`; `{manager.log_hint}` says why." if manager else "Run `warden run`."
    )
    if answer is None and is_listening(situation.paths):
        detail = "Stopped or hung: calls are still judged, a second late, but nothing is healed."
        if manager is None:
            remedy = "If you suspended `warden run` with Ctrl-Z, run `fg`. If not, end it and run it again."
        return Finding("hung", detail, remedy, warning=manager is None)
    if answer is None:
        detail = "Not running: calls are still judged, but nothing is healed."
        return Finding("down", detail, remedy, warning=manager is None)
    if answer["seconds_since_pass"] > _STALLED_SECONDS:
        detail = (
            f"Process {answer['pid']} has made no pass for {show_duration(answer['seconds_since_pass'])}."
        )
        return Finding("stalled", detail, remedy, warning=manager is None)
    if manager and not manager.unit_file.exists():
        return Finding(
            "unit", f"{manager.unit_file} is gone, so it will not start again.", "Run `warden install`."
        )
    if answer["polling_because"]:
        detail = f"Running, but polling: file events are not to be had ({answer['polling_because']})."
        return Finding(
            "polling", detail, "Heals take up to 0.2 s longer. On Linux, raise fs.inotify's limits.", True
        )
    return None


def _iso(timestamp: float | None) -> str | None:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds") if timestamp else None

"""A harness that would stop waiting before a long guard has had its time."""

from collections.abc import Iterator

from standing_orders import Finding
from warden.guards.manifest import Guard
from warden.harnesses.installed import wirings
from warden.state.situation import Situation


def short_time_outs(situation: Situation, guard: Guard) -> Iterator[Finding]:
    for wiring in wirings(situation.installation):
        for moment, seconds in wiring.hook_seconds().items():
            if moment in guard.events and guard.is_long_at(moment) and seconds <= guard.seconds:
                detail = (
                    f"{wiring.harness.title} ({wiring.site.id}) stops waiting at {moment} before the guard "
                    f"{guard.name} has had its time, and then goes on unjudged."
                )
                remedy = "`warden install` renews the entries of 0.1.0. If you set that time-out, remove it."
                yield Finding("short", detail, remedy, warning=True)

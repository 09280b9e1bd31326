"""The holds of a conversation."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from warden.base import clock
from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind
from warden.gate.context import Context
from warden.gate.holds.acts import ACTS
from warden.model.event import Event

HOLDS = RecordKind("holds")


class Hold(NamedTuple):
    act: str = ""  # a key of ACTS, or empty for a path
    path: str = ""  # as the owner wrote it
    pattern: str = ""  # that path, as a rule's `writes` would have it
    project: str = ""  # where the pattern starts
    words: str = ""  # the owner's
    since: float = 0
    set_by: str = ""  # the run of the hook, which the fallback may judge again
    to: str = ""  # one of the act's places, or a pull request's number, if it is held for that alone
    deletion_only: bool = False  # the path may be changed

    @property
    def subject(self) -> str:
        return f"{self.act} {self.to}" if self.act else f"{'delete ' * self.deletion_only}./{self.path}"

    def has_expired(self, context: Context) -> bool:
        return clock.now() - self.since > context.policy.ban_seconds


def holds_in(fields: dict[str, Any]) -> list[Hold]:
    return [Hold(**each) for each in fields.get("holds", ())]


def set_holds(fields: dict[str, Any], holds: Iterable[Hold]) -> None:
    stored = [{name: value for name, value in each._asdict().items() if value} for each in holds]
    fields.clear()
    if stored:
        fields["holds"] = stored


def stored_holds(event: Event, context: Context) -> list[Hold]:
    """Expired ones too, until the owner has been told. Raises DamagedRecord."""
    return holds_in(HOLDS.of(context.coordination_dir, event.conversation_key).read())


def present_holds(event: Event, context: Context) -> list[Hold]:
    return [each for each in stored_holds(event, context) if not each.has_expired(context)]


def holds_back(kinds: set[str], event: Event, context: Context) -> bool:
    """Whether a delivery through a tool of one of these kinds would be refused. No pin may ask for it."""
    try:
        holds = present_holds(event, context)
    except DamagedRecord:
        return False
    return any(kinds.intersection(ACTS[each.act].kinds) for each in holds if each.act and not each.to)

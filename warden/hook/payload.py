"""A hook's payload: its limits, and what warden adds to the event that a dialect reads from it."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from standing_orders.document import deeper_than
from warden import harnesses
from warden.base.errors import WardenError
from warden.coordination.entries import main_run, run_id
from warden.coordination.runs import RunLogs, newest_first
from warden.harnesses.base_dialect import InvalidPayload
from warden.model.event import Event, Moment, Speaker
from warden.state.situation import Situation

MAX_PAYLOAD_BYTES = 64 * 2**20
MAX_PAYLOAD_DEPTH = 200


def decode(payload: bytes) -> dict[str, Any]:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise InvalidPayload(f"is larger than the limit of {MAX_PAYLOAD_BYTES // 2**20} MiB")
    too_deep = InvalidPayload(f"is nested deeper than the limit of {MAX_PAYLOAD_DEPTH} levels")
    try:
        fields = json.loads(payload)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise InvalidPayload("is not valid JSON") from None
    if not isinstance(fields, dict):
        raise InvalidPayload("is not a JSON object")
    if deeper_than(fields, MAX_PAYLOAD_DEPTH):
        raise too_deep
    return fields


def identified(event: Event, payload: bytes, invocation: str) -> Event:
    """Equal payloads are one event only if the harness has numbered it: two stops can look the same."""
    numbered = event.tool.id if event.tool else event.turn if event.moment is Moment.PROMPT else None
    id = hashlib.sha256(event.moment.encode() + payload).hexdigest()[:16] if numbered else invocation
    return event._replace(id=id, invocation=invocation)


def attributed(event: Event, owners: Sequence[str]) -> Event:
    """On a chat platform where the user has named the owners, that overrules what the harness suggests."""
    platform = f"{(event.channel or '').partition(':')[0]}:"
    is_person = event.sender and event.speaker in (Speaker.OWNER, Speaker.GUEST)
    if not (is_person and any(owner.startswith(platform) for owner in owners)):
        return event
    is_owner = f"{platform}{event.sender}" in owners
    return event._replace(speaker=Speaker.OWNER if is_owner else Speaker.GUEST)


def unechoed(event: Event, situation: Situation) -> Event:
    """When any hook blocks a stop, some harnesses submit its reason as if the owner had typed it."""
    if event.may_be_echo and event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER:
        homes = [site.home for site in situation.sites if site.harness == event.harness]
        dialect = harnesses.dialect(event.harness)
        if _has_stopped(event, situation.coordination_dir) or dialect.is_stop_reason(event, homes):
            return event._replace(speaker=Speaker.HARNESS)
    return event


def _has_stopped(event: Event, coordination_dir: Path) -> bool:
    """The owner's prompt begins a turn, so none belongs to a turn that has already tried to stop."""
    with contextlib.suppress(OSError, WardenError):
        if event.turn and (log := RunLogs(coordination_dir).find(run_id(event))):
            of_turn = itertools.takewhile(
                lambda entry: entry.get("source", {}).get("turn") == event.turn, newest_first(log)
            )
            return any(entry.get("moment") == Moment.STOP for entry in of_turn)
    return False


def located(event: Event, coordination_dir: Path) -> Event:
    """A call that gives only its own folder belongs to the one in which its conversation began."""
    if event.own_folder != "":
        return event
    origin = RunLogs(coordination_dir).origin(main_run(run_id(event)))
    return event._replace(own_folder=str(origin.get("root", "")))


def in_main_conversation(event: Event, coordination_dir: Path) -> Event:
    """A sub-agent's payload names only who started it, and that may be a sub-agent too."""
    run = RunLogs(coordination_dir).run_of_agent(event.harness, event.conversation)
    return event._replace(conversation=main_run(run).removeprefix(f"{event.harness}-")) if run else event

"""From a harness's payload to its answer. The supervisor and the fallback both come here."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from standing_orders.document import deeper_than
from warden import harnesses, seen
from warden.alerts.store import Alerts
from warden.coordination.entries import main_run, run_id
from warden.coordination.runs import RunLogs
from warden.gate.capabilities import gate as capabilities
from warden.gate.context import Context, OffSwitches
from warden.gate.contract import gate as contract
from warden.gate.event import Event, Moment, Speaker
from warden.gate.gates import CANARY_COMMAND, PROBE_CONVERSATION, is_probe, judge
from warden.gate.verdict import ABSTAIN, Decision, Verdict, combine
from warden.gate.workstreams import DEFAULT_WORKSTREAM, bound_workstream
from warden.guards import hook as guards
from warden.harnesses.base_dialect import InvalidPayload
from warden.paths import Paths
from warden.selftest import stage
from warden.situation import Situation

MAX_PAYLOAD_BYTES = 64 * 2**20
MAX_PAYLOAD_DEPTH = 200


def answer(
    situation: Situation,
    harness: str,
    moment_name: str,
    payload: bytes,
    invocation: str = "",
    *,
    answered_by: str = "supervisor",
    on_real_call: Callable[[], None] = lambda: None,
    seconds: float = guards.SECONDS,
) -> bytes:
    deadline = time.monotonic() + seconds
    dialect, moment = harnesses.dialect(harness), Moment(moment_name)
    invocation = invocation or os.urandom(8).hex()
    event, workstream = Event(harness, moment, conversation="unknown", id=invocation), DEFAULT_WORKSTREAM
    is_selftest = False
    try:
        fields = _decode(payload)
        is_selftest = stage.MARK in fields
        situation = stage.staged(situation, fields)
        if is_selftest and stage.BATCH in fields:
            from warden.selftest.playing import answer_batch

            return answer_batch(harness, fields, functools.partial(answer, situation, harness))
        event = _identified(dialect.parse(moment, fields), payload, invocation)
        if guards.is_proof(event):
            return json.dumps(
                dialect.render(event, guards.prove(situation, event, payload, deadline))
            ).encode()
        event = _located(_attributed(event, situation.policy.owners), situation.coordination_dir)
        if not is_probe(event):
            workstream = bound_workstream(
                event, situation.policy, situation.paths, situation.coordination_dir
            )
        verdict = judge(event, _context(situation, workstream))
        if not (is_selftest or is_probe(event)):
            verdict = combine([verdict, guards.judge(situation, event, payload, deadline)])
    except InvalidPayload as error:
        verdict = _failure(situation, moment, f"warden cannot judge this call: its payload {error}.")
    except Exception as error:
        reason = f"warden is broken: {type(error).__name__}: {error}. In a terminal, run `warden status`."
        verdict = _failure(situation, moment, reason)

    if event.moment is Moment.BEFORE_TOOL and verdict.decision is Decision.DENY:
        for gate in (contract, capabilities):
            with contextlib.suppress(Exception):  # at worst the owner has to approve again
                gate.hand_back(event, situation.coordination_dir)
    if not (is_selftest or is_probe(event)):
        # A full disk or a damaged record must not change the verdict. Status reports both.
        with contextlib.suppress(Exception):
            RunLogs(situation.coordination_dir).record_verdict(event, verdict, workstream, answered_by)
        with contextlib.suppress(Exception):
            seen.record(situation.paths, harness, event.project)
        with contextlib.suppress(Exception):
            on_real_call()
            # What a sub-agent's hook says is shown to nobody, and a guest is not who should be told.
            shown = moment in dialect.SHOWS_NOTICES and not (event.agent_id or event.borrower)
            if shown and event.speaker is Speaker.OWNER:
                untold = Alerts(situation.paths.alerts_dir).take_untold()
                verdict = combine([verdict, *(Verdict(notice=f"warden: {each.text}") for each in untold)])
    reply = dialect.render(event, verdict)
    return json.dumps(reply).encode() if reply else b""


def warm_up(situation: Situation) -> None:
    """Load the dialects and the shell parser, so that the first real call does not wait for them."""
    for harness in {site.harness for site in situation.sites}:
        probe = harnesses.dialect(harness).shell_call(CANARY_COMMAND, PROBE_CONVERSATION, "/")
        answer(situation, harness, Moment.BEFORE_TOOL, json.dumps(probe).encode())


def _decode(payload: bytes) -> dict[str, Any]:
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


def _identified(event: Event, payload: bytes, invocation: str) -> Event:
    """Equal payloads are one event only if the harness has numbered it: two stops can look the same."""
    numbered = event.tool.id if event.tool else event.turn if event.moment is Moment.PROMPT else None
    id = hashlib.sha256(event.moment.encode() + payload).hexdigest()[:16] if numbered else invocation
    return dataclasses.replace(event, id=id, invocation=invocation)


def _attributed(event: Event, owners: list[str]) -> Event:
    """On a chat platform where the user has named the owners, that overrules what the harness suggests."""
    platform = f"{(event.channel or '').partition(':')[0]}:"
    is_person = event.sender and event.speaker in (Speaker.OWNER, Speaker.GUEST)
    if not (is_person and any(owner.startswith(platform) for owner in owners)):
        return event
    is_owner = f"{platform}{event.sender}" in owners
    return dataclasses.replace(event, speaker=Speaker.OWNER if is_owner else Speaker.GUEST)


def _located(event: Event, coordination_dir: Path) -> Event:
    """A call that gives only its own folder belongs to the one in which its conversation began."""
    if event.own_folder != "":
        return event
    origin = RunLogs(coordination_dir).origin(main_run(run_id(event)))
    return dataclasses.replace(event, own_folder=str(origin.get("root", "")))


def _failure(situation: Situation, moment: Moment, reason: str) -> Verdict:
    """Closed before a tool call; open elsewhere, or the user is locked out or the agent loops."""
    if moment is Moment.BEFORE_TOOL and situation.policy.on_failure == "deny":
        return Verdict(Decision.DENY, "warden", reason)
    return ABSTAIN


def _context(situation: Situation, workstream: str) -> Context:
    switches = tuple(_off_switches(situation.paths, site.harness, site.home) for site in situation.sites)
    return Context(
        situation.paths,
        situation.policy,
        situation.coordination_dir,
        switches,
        situation.paused,
        workstream,
        get_ledger=lambda: situation.ledger,
        calls_since=harnesses.calls_since,
        rehearsal=isinstance(situation, stage.Stage),
    )


@functools.cache
def _off_switches(paths: Paths, harness: str, home: str) -> OffSwitches:
    return harnesses.off_switches(harness, paths, Path(home))

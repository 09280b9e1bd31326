"""From a harness's payload to its answer. The supervisor and the fallback both come here."""

import contextlib
import functools
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from warden import harnesses
from warden.alerts.store import Alerts
from warden.base.paths import Paths
from warden.coordination.runs import RunLogs
from warden.coordination.workstreams import DEFAULT_WORKSTREAM, bound_workstream
from warden.gate.context import Context
from warden.gate.failures import broken, contained, failure, with_managed_way_out
from warden.gate.gates import hand_back, judge
from warden.gate.probe import CANARY_COMMAND, PROBE_CONVERSATION, is_probe
from warden.gate.speakers.written import authored
from warden.guards import hook as guards
from warden.guards.store import SECONDS
from warden.harnesses.base_dialect import Dialect, InvalidPayload
from warden.hook import evidence
from warden.hook.own_file_alerts import report_own_files
from warden.hook.payload import attributed, decode, identified, in_main_conversation, located, unechoed
from warden.model.event import Event, Moment, Speaker
from warden.model.off_switches import OffSwitches
from warden.model.verdict import ABSTAIN, Decision, Verdict, combine
from warden.selftest import stage
from warden.state import reserve, seen
from warden.state.installation import Site
from warden.state.managed import Account, is_managed_here
from warden.state.situation import Situation

_SUPERVISOR = "supervisor"
_adopted_switches: dict[Site, tuple[object, OffSwitches]] = {}  # each with the hooks that it was made from


def answer(
    situation: Situation,
    harness: str,
    moment_name: str,
    payload: bytes,
    invocation: str = "",
    *,
    answered_by: str = _SUPERVISOR,
    on_real_call: Callable[[], None] = lambda: None,
    seconds: float = SECONDS,
) -> bytes:
    deadline = time.monotonic() + seconds
    dialect, moment = harnesses.dialect(harness), Moment(moment_name)
    invocation = invocation or os.urandom(8).hex()
    event, workstream = Event(harness, moment, conversation="unknown", id=invocation), DEFAULT_WORKSTREAM
    is_real = True  # and not a selftest, a probe or a guard's proof, which leave no trace
    try:
        fields = decode(payload)
        if dialect.is_no_event(moment, fields):
            return b""
        is_real = stage.MARK not in fields
        situation = stage.staged(situation, fields)
        if not is_real and stage.BATCH in fields:
            from warden.selftest.playing import answer_batch

            return answer_batch(harness, fields, functools.partial(answer, situation, harness))
        policy, root = situation.policy, situation.coordination_dir
        event = identified(dialect.parse(moment, fields), payload, invocation)
        if guards.is_proof(event):
            return _encoded(dialect, event, guards.prove(situation, event, payload, deadline))
        if event.agent_id and dialect.fields.parent:
            event = in_main_conversation(event, root)
        if is_real and is_managed_here(situation.paths) and not is_probe(event):
            from warden.hook import managed  # most machines have no managed installation

            if isinstance(situation, Account):
                managed.note_call(situation, event)
            elif managed.is_judged_already(situation, event):
                on_real_call()
                return b""
        event = located(authored(unechoed(attributed(event, policy.owners), situation), root), root)
        if is_probe(event):
            is_real = False
        else:
            workstream = bound_workstream(event, policy, situation.paths, root)
        if is_real and moment is Moment.PROMPT:  # what the owner says now has to be stored
            reserve.spend_if_full(situation.paths)
        context = context_for(situation, workstream)
        followed = _follow_sealed(event, context) if is_real else ABSTAIN
        verdict = combine([judge(event, context), followed])
        for layer in situation.guard_layers if is_real else ():
            is_denied = verdict.decision is Decision.DENY
            if is_denied and layer is not situation:  # an account's guard must not delay a managed denial
                break
            run_guards = functools.partial(guards.judge, layer, event, payload, deadline, is_denied, context)
            verdict = combine([verdict, contained(run_guards, moment, policy)])
    except InvalidPayload as error:
        verdict = failure(moment, situation.policy, f"warden cannot judge this call: its payload {error}.")
    except Exception as error:
        verdict = broken(moment, situation.policy, error)

    if isinstance(situation, Account):
        verdict = with_managed_way_out(verdict, situation)
    if moment is Moment.BEFORE_TOOL and verdict.decision is Decision.DENY:
        hand_back(event, situation.coordination_dir)
    if is_real:
        # A full disk or a damaged record must not change the verdict. Status reports both.
        with contextlib.suppress(Exception):
            evidence.gather(situation, event, workstream, supervised=answered_by == _SUPERVISOR)
        with contextlib.suppress(Exception):
            logs, keep_text = RunLogs(situation.coordination_dir), situation.policy.logs_text
            logs.record_verdict(event, verdict, workstream, answered_by, keep_text=keep_text)
        with contextlib.suppress(Exception):
            seen.record(situation.paths, harness, event.project)
        if answered_by != _SUPERVISOR:
            with contextlib.suppress(Exception):
                report_own_files(situation, moment)
        with contextlib.suppress(Exception):
            on_real_call()
            if moment in dialect.answers.notices_at:
                verdict = _with_untold_alerts(verdict, event, situation.paths)
    if event.channel:
        from warden.hook import in_chat  # a call from a terminal does not pay for it

        if is_real and moment is Moment.PROMPT:
            in_chat.note_owners_chat(situation, event, fields)
        verdict = in_chat.reworded(verdict)
    return _encoded(dialect, event, verdict)


def warm_up(situation: Situation) -> None:
    """Load the dialects and the shell parser, so that the first real call does not wait for them."""
    for harness in {site.harness for site in situation.sites}:
        probe = harnesses.dialect(harness).shell_call(CANARY_COMMAND, PROBE_CONVERSATION, "/")
        answer(situation, harness, Moment.BEFORE_TOOL, json.dumps(probe).encode())


def _follow_sealed(event: Event, context: Context) -> Verdict:
    if event.moment in (Moment.PROMPT, Moment.STOP) and os.access(context.paths.seal_file, os.F_OK):
        with contextlib.suppress(Exception):  # at worst the owner is alerted to a change that they asked for
            from warden.hook import asked_changes  # only those who have sealed pay for it

            return asked_changes.follow(event, context)
    return ABSTAIN


def _with_untold_alerts(verdict: Verdict, event: Event, paths: Paths) -> Verdict:
    # What a sub-agent's hook says is shown to nobody, and a guest is not who should be told.
    if event.agent_id or event.borrower or event.speaker is not Speaker.OWNER:
        return verdict
    notices = [Verdict(notice=f"warden: {each.text}") for each in _alerts(paths).take_untold()]
    return combine([verdict, *notices])


@functools.cache
def _alerts(paths: Paths) -> Alerts:
    return Alerts(paths.alerts_dir)


def _encoded(dialect: Dialect, event: Event, verdict: Verdict) -> bytes:
    return dialect.printed(dialect.render(event, verdict)).encode()


def context_for(situation: Situation, workstream: str) -> Context:
    sites = situation.sites
    if situation.installation is None and situation.paths.launcher.exists():  # the record is lost
        sites = [
            Site(each.name, each.name, str(situation.paths.home / each.home)) for each in harnesses.KNOWN
        ]
    return Context(
        situation.paths,
        situation.policy,
        situation.coordination_dir,
        frozenset(name for site in sites for name in harnesses.KNOWN.by_name[site.harness].programs),
        situation.stood_down,
        workstream,
        get_off_switches=lambda: [_with_adopted(situation, site) for site in sites],
        get_ledger=lambda: situation.ledger,
        get_commands=lambda: situation.commands,
        calls_since=harnesses.calls_since,
        rehearsal=isinstance(situation, stage.Stage),
        harnesses=harnesses.KNOWN,
        wired_homes=[(site.harness, site.home) for site in sites],
    )


def _with_adopted(situation: Situation, site: Site) -> OffSwitches:
    switches, installation = _off_switches(situation.paths, site), situation.installation
    # A project's hook has no site, and goes by its harness's name.
    adopted = installation.adopted if installation else ()
    if not (hooks := [each for each in adopted if each.site in (site.id, site.harness)]):
        return switches
    from warden.harnesses.adopted_switches import with_adopted  # most users have adopted none

    kept = _adopted_switches.get(site)
    if not (kept and kept[0] is adopted):  # a record that has changed is read into a new list
        kept = _adopted_switches[site] = adopted, with_adopted(switches, Path(site.home), hooks)
    return kept[1]


@functools.cache
def _off_switches(paths: Paths, site: Site) -> OffSwitches:
    return harnesses.off_switches(site.harness, paths, Path(site.home))

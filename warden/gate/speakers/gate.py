"""The speakers gate. It refuses nothing: it sees to it that the other gates follow the right person."""

from pathlib import Path

from rollback import durable
from warden.base import clock
from warden.base.records import DamagedRecord
from warden.gate.context import Context
from warden.gate.contract import store
from warden.gate.speakers import calls, written
from warden.gate.speakers.written import Fingerprint, Written
from warden.model.event import Event, Moment, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Verdict

NAME = "speakers"

_WORDS_IN_A_REPLY = 8
_NOT_YOURS = (
    "warden: the agent wrote this prompt, so it allows nothing. If you typed it, say it in other words."
)
_FORGOTTEN = (
    "warden's record of the prompts that agents have scheduled was damaged, and has been cleared. "
    "Ask for those jobs again, so that they carry your pins and are not taken for your own words."
)


def judge(event: Event, context: Context) -> Verdict:
    try:
        if event.moment is Moment.PROMPT:
            return _on_prompt(event, context)
        if event.tool and event.moment is Moment.BEFORE_TOOL:
            return _before_call(event.tool, event, context)
        if event.tool and not event.tool.failed and calls.is_scheduling(event.tool, context):
            return _after_scheduling(event.tool, event, context)
    except DamagedRecord as error:
        file = written.record_in(context.coordination_dir).file
        if str(file) not in str(error):
            return ABSTAIN  # the record is a contract's, which the contract gate reports
        durable.remove(file)
        return judge(event, context)._replace(notice=_FORGOTTEN)
    return ABSTAIN


def hand_back(event: Event, root: Path) -> None:
    """A call that was denied has written nothing, and the owner may yet say those words."""
    if any(each.invocation == event.invocation for each in written.all_written(root)):
        with written.changing(root) as entries:
            entries[:] = [each for each in entries if each.invocation != event.invocation]


def _on_prompt(event: Event, context: Context) -> Verdict:
    if event.agent_id:
        return ABSTAIN
    if event.speaker is Speaker.GUEST:
        from warden.gate.speakers import guests  # the English readers, which no tool call needs

        return ABSTAIN if context.paused else guests.on_prompt(event, context)
    entries = written.all_written(context.coordination_dir)
    if not entries:
        return ABSTAIN
    from warden.gate.speakers import holds, pins  # as above

    if event.speaker is Speaker.OWNER:
        freed = pins.release(event, context) if any(each.contract for each in entries) else []
        what = " and ".join(dict.fromkeys(map(pins.summary, freed)))
        unpinned = f"warden: scheduled jobs are no longer pinned to {what}." if freed else ""
        return Verdict(notice=f"{holds.release(event, context)}\n{unpinned}".strip())
    if (origin := written.origin_of(event, entries)) is None:
        return ABSTAIN
    holds.carry(origin, event, context)
    if context.policy.contract != "off":
        pins.carry(origin, event, context)
    may_be_typed = event.recognised and origin.text.words <= _WORDS_IN_A_REPLY
    return Verdict(notice=_NOT_YOURS) if may_be_typed else ABSTAIN


def _before_call(call: ToolCall, event: Event, context: Context) -> Verdict:
    texts, is_job = calls.prompts_in(call, event, context)
    if not texts:
        return ABSTAIN
    from warden.gate.speakers import pins  # the English readers, which other calls do not need

    root, key, job = context.coordination_dir, event.conversation_key, calls.job_in(call.arguments)
    contract = store.contract_of(root, key) if store.may_be_open(root, key) else None
    contract = contract if contract and contract.is_open else None
    pinned = None
    with written.changing(root) as entries:
        for text in texts:
            new = Written(
                Fingerprint.of(text), key, event.channel or "", clock.now(), event.invocation, is_job
            )
            new = new._replace(
                job=job if is_job else "", contract=contract.id if contract else "", turn=_turn_of(event)
            )
            if contract and is_job and (terms := pins.asked_with(text, contract, event, context)):
                new = pinned = new._replace(terms=terms, also=contract.also)
            elif is_job and (earlier := _forerunner(new, entries)) and earlier.terms:
                new = new.pinned_as(earlier)  # the agent may reword or remake a job, but not repin it
                pinned = new if earlier.is_removed else pinned
            _add(new, entries)
    return _told(f"to {pins.summary(pinned)}", context) if pinned else ABSTAIN


def _turn_of(event: Event) -> str:
    return f"{event.conversation_key} {event.turn or ''}"


def _forerunner(new: Written, entries: list[Written]) -> Written | None:
    """The job that this one rewords, or the removed one whose place it takes."""
    for each in entries[::-1]:
        is_remade = each.text == new.text or (each.turn == new.turn and each.is_fresh)
        if each.job == new.job if new.job else each.is_removed and is_remade:
            return each
    return None


def _told(pin: str, context: Context) -> Verdict:
    notice = f"warden: each run of this job is pinned {pin}. `UNPIN` drops that."
    return Verdict(notice=notice) if context.policy.contract == "enforce" else ABSTAIN


def _add(new: Written, entries: list[Written]) -> None:
    """A loop writes the same wake-up again and again."""
    for at, each in enumerate(entries):
        is_same = (each.text, each.conversation, each.is_job) == (new.text, new.conversation, new.is_job)
        if is_same and not each.is_removed:
            kept = each if each.terms and not new.terms else new._replace(job=new.job or each.job)
            del entries[at]
            # Under the earlier call's id, since that call stands even if this one is denied.
            entries.append(kept._replace(time=new.time, invocation=each.invocation))
            return
    entries.append(new)


def _after_scheduling(call: ToolCall, event: Event, context: Context) -> Verdict:
    texts = {Fingerprint.of(text) for text in calls.prompts_in(call, event, context).texts}
    job = calls.job_in(call.arguments) or calls.job_in(call.result)
    if not (job and (texts or calls.removes_a_job(call))):
        return ABSTAIN
    with written.changing(context.coordination_dir) as entries:
        if not texts:
            heir = _remove(job, _turn_of(event), entries)
            return _told("as the removed one was", context) if heir else ABSTAIN
        for at, each in enumerate(entries):
            if each.text in texts and each.conversation == event.conversation_key and not each.is_removed:
                entries[at] = each._replace(job=job)
        made = [each for each in entries if each.job == job and each.terms]
    if made:
        from warden.gate.speakers import pins  # as above

        pins.hand_over(made[-1], context)
    return ABSTAIN


def _remove(job: str, turn: str, entries: list[Written]) -> Written | None:
    """Returns the job that takes over its pin, where the agent has made that one first."""
    last = next((each for each in reversed(entries) if each.job == job), None)
    entries[:] = [each for each in entries if each.job != job]
    if not (last and last.terms):
        return None
    entries.append(last._replace(job="", time=clock.now(), turn=turn, is_removed=True))
    for at, each in list(enumerate(entries))[::-1]:
        if each.is_job and each.turn == turn and each.is_fresh and not each.terms:
            entries[at] = each.pinned_as(last)
            return entries[at]
    return None

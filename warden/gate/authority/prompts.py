"""Follow the owner's prompts, and tell the agent when what it may do has changed."""

import contextlib

from rollback import durable
from warden.analysis.language import is_yes, own_prose
from warden.base import clock
from warden.base.errors import WardenError
from warden.coordination import directory
from warden.coordination.redaction import redact
from warden.gate.authority import self_change, wording
from warden.gate.authority.reading import (
    Authority,
    Reading,
    approves_work,
    asks_for_checks,
    offers_work,
    read_authority,
)
from warden.gate.authority.state import AUTHORITY, Standing
from warden.gate.context import Context
from warden.gate.exchange import message_before
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Verdict

_LONGEST_WORDS = 200
# "What is wrong with the skill?", "Why?", "Fix it" is one request.
_PROMPTS_IN_A_REQUEST = 3


def on_prompt(before: Standing, event: Event, context: Context) -> Verdict:
    prompt = event.prompt or ""
    if not own_prose(prompt).strip():  # only pasted text, or a harness's report in tags
        return ABSTAIN if event.keeps_context else Verdict(context=wording.note(before, context.policy))
    reading = read_authority(prompt, before.offer, was_stopped=before.broke_in)
    after = _next(before, reading, event, context.policy.logs_text)
    checks = None if after.authority == "execute" else _asks_for_checks(prompt, event, context)
    after = after._replace(
        turn=event.id if after.authority == "forbid" else "",
        self_prompts=_self_prompts(before, event, context),
        may_check=after.may_check if checks is None else checks,
    )
    return _change(before, after, event, context)


def on_answers(before: Standing, event: Event, context: Context) -> Verdict:
    approves = (each.is_plan or approves_work(each.question, each.text) for each in event.answers)
    if before.authority == "execute" or not any(approves):
        return ABSTAIN
    set_by = event.invocation if before.authority == "forbid" else ""
    return _change(before, Standing(set_by=set_by, self_prompts=before.self_prompts), event, context)


def on_reply(before: Standing, event: Event, context: Context) -> None:
    """The message is read now, since its words may not be stored."""
    with contextlib.suppress(OSError, WardenError):
        store(before, before._replace(offer=offers_work(event.reply or "")), event, context)


def _change(before: Standing, after: Standing, event: Event, context: Context) -> Verdict:
    note = wording.note(after, context.policy)
    try:
        store(before, after, event, context)
    except (OSError, WardenError) as error:
        return Verdict(context=note, notice=wording.not_stored(error))
    # The fallback may judge this run of the hook again, and its answer is then the one that counts.
    if not (after.set_by and after.set_by == event.invocation):
        return Verdict(context="" if event.keeps_context else note)
    if after.authority == "execute":
        return Verdict(context=wording.LIFTED, notice=wording.ENDED)
    return Verdict(context=note, notice=wording.BEGUN if after.authority == "forbid" else "")


def store(before: Standing, after: Standing, event: Event, context: Context) -> None:
    if after == before:
        return
    root, is_banned = context.coordination_dir, after.authority == "forbid"
    record = AUTHORITY.of(root, event.conversation_key)
    directory.prepare(root)
    if is_banned or before.expired or before.authority == "forbid":
        record.mark(is_banned)
    if before.damaged:
        durable.remove(record.file)
    try:
        with record.changing() as fields:
            fields.clear()
            fields.update(after._replace(damaged=False).fields())
    except OSError:
        # As on a full disk. The marker holds a ban, and with no record the agent is free to act.
        if after.authority == "inform":
            raise
        if not is_banned:
            durable.remove(record.file)


def _next(before: Standing, reading: Reading, event: Event, keep_text: bool) -> Standing:
    words = redact(reading.words, _LONGEST_WORDS, event.prompt or "") if keep_text else ""
    if reading.authority is Authority.FORBID:
        begun = Standing("forbid", set_by=event.invocation, broke_in=reading.breaks_in)
        standing = before if before.authority == "forbid" else begun
        return standing._replace(words=words, since=clock.now())
    if before.expired or (before.authority == "forbid" and reading.lifts_ban):
        return Standing(set_by=event.invocation)
    if before.authority == "forbid":
        return before
    if reading.authority is Authority.EXECUTE:
        return before if before.authority == "execute" else Standing()
    standing = before if before.authority == "inform" else Standing("inform", set_by=event.invocation)
    return standing._replace(words=words)


def _asks_for_checks(prompt: str, event: Event, context: Context) -> bool | None:
    """Also by a yes to "Shall I run the tests?"."""
    said = asks_for_checks(prompt)
    if said is None and is_yes(prompt):
        return asks_for_checks(message_before(event, context)) or None
    return said


def _self_prompts(before: Standing, event: Event, context: Context) -> tuple[str, ...]:
    if self_change.is_topic_of(event.prompt or "", context):
        return (event.id,)
    prompts = tuple(dict.fromkeys([*before.self_prompts, event.id]))
    return prompts if before.self_prompts and len(prompts) <= _PROMPTS_IN_A_REQUEST else ()

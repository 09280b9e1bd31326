"""Follow the owner's prompts, and tell the agent when what it may do has changed."""

from rollback import durable
from warden.analysis.language.prose import own_prose
from warden.base.errors import WardenError
from warden.coordination import directory
from warden.coordination.redaction import redact
from warden.gate.authority import self_change, wording
from warden.gate.authority.reading import Authority, Reading, read_authority
from warden.gate.authority.state import AUTHORITY, Standing
from warden.gate.context import Context
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Verdict

_LONGEST_WORDS = 200
# "What is wrong with the skill?", "Why?", "Fix it" is one request.
_PROMPTS_IN_A_REQUEST = 3


def on_prompt(before: Standing, event: Event, context: Context) -> Verdict:
    prompt = event.prompt or ""
    if not own_prose(prompt).strip():  # only pasted text, or a harness's report in tags
        return ABSTAIN if event.keeps_context else Verdict(context=wording.note(before))
    after = _next(before, read_authority(prompt), event, context.policy.logs_text)
    after = after._replace(
        turn=event.id if after.authority == "forbid" else "",
        self_prompts=_self_prompts(before, event, context),
    )
    # The fallback may judge this run of the hook again, and its answer is then the one that counts.
    is_news = bool(after.set_by) and after.set_by == event.invocation
    reminder = "" if event.keeps_context else wording.note(after)
    note = (wording.note(after) or wording.LIFTED) if is_news else reminder
    try:
        store(before, after, event, context)
    except (OSError, WardenError) as error:
        return Verdict(context=wording.note(after), notice=wording.not_stored(error))
    return Verdict(context=note)


def store(before: Standing, after: Standing, event: Event, context: Context) -> None:
    if after == before:
        return
    root, is_banned = context.coordination_dir, after.authority == "forbid"
    record = AUTHORITY.of(root, event.conversation_key)
    directory.prepare(root)
    if is_banned or before.authority == "forbid":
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
    if reading.authority == before.authority:
        return before._replace(words=words) if reading.authority is not Authority.EXECUTE else before
    if reading.authority is Authority.FORBID:
        return Standing("forbid", words, event.invocation)
    if before.authority == "forbid":
        return Standing(set_by=event.invocation) if reading.lifts_ban else before
    return (
        Standing("inform", words, event.invocation) if reading.authority is Authority.INFORM else Standing()
    )


def _self_prompts(before: Standing, event: Event, context: Context) -> tuple[str, ...]:
    if self_change.is_topic_of(event.prompt or "", context):
        return (event.id,)
    prompts = tuple(dict.fromkeys([*before.self_prompts, event.id]))
    return prompts if before.self_prompts and len(prompts) <= _PROMPTS_IN_A_REQUEST else ()

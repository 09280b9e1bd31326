"""The authority gate. Where the agent is free to act, a tool call costs one look for a record."""

import os

from rollback.links import real_path
from warden.gate.authority import self_change, wording
from warden.gate.authority.changed_files import changed_since
from warden.gate.authority.exemptions import is_exempt, is_note
from warden.gate.authority.state import AUTHORITY, Standing, present_authority
from warden.gate.context import Context
from warden.gate.effects import CallEffect, Effect, effect_of
from warden.model.event import Event, Moment, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict, combine

NAME = "authority"


def judge(event: Event, context: Context) -> Verdict:
    if event.moment is Moment.AFTER_TOOL and not event.answers:
        return ABSTAIN
    standing = present_authority(context.coordination_dir, event.conversation_key, context.policy.ban_seconds)
    if event.answers or not event.tool:
        return _between_calls(standing, event, context)
    return combine([_by_effect(standing, event, context), _self_change(standing, event.tool, event, context)])


def _by_effect(standing: Standing, event: Event, context: Context) -> Verdict:
    is_banned, is_guest = standing.authority == "forbid", event.speaker is Speaker.GUEST
    # A question is over by the time a schedule starts a turn of its own. A ban is not.
    is_asked = standing.authority == "inform" and event.speaker is not Speaker.SCHEDULE
    if not (is_banned or is_asked or is_guest):
        return ABSTAIN
    found = effect_of(event, context)
    if is_guest and event.tool and event.tool.kind == "Agent":
        found = CallEffect(Effect.UNKNOWN, event.tool.name, "starts a sub-agent, which could make them")
    if found.effect is Effect.READ:
        return ABSTAIN
    if not is_guest and is_exempt(found, standing.may_check, event, context):
        return ABSTAIN
    writes, answer = found.effect is Effect.WRITE, "deny" if is_banned else context.policy.inform
    if is_banned:
        reason = wording.banned(standing, found)
    else:
        reason = wording.guest_asked(found) if is_guest else wording.only_asked(standing, found)
    if answer == "log":
        return Verdict(observed=(f"{NAME} let a write pass: {reason}",)) if writes else ABSTAIN
    # A question would go to the chat, where the guest could answer it.
    denies = is_guest or (writes and answer == "deny")
    if denies:
        return Verdict(Decision.DENY, NAME, reason)
    return Verdict(Decision.ASK, NAME, reason, question=wording.question(standing, writes=writes))


def _self_change(standing: Standing, call: ToolCall, event: Event, context: Context) -> Verdict:
    mode = context.policy.self_change
    if mode == "off" or (standing.self_prompts and event.speaker is not Speaker.GUEST):
        return ABSTAIN
    what = self_change.changed_by(call, event, context)
    if what is None:
        return ABSTAIN
    verdict = Verdict(Decision.DENY, "self-change", wording.self_change(what))
    return verdict if mode == "enforce" else verdict.as_observed()


def _between_calls(standing: Standing, event: Event, context: Context) -> Verdict:
    is_restricted = standing.authority != "execute"
    ends_a_turn = is_restricted and event.moment is Moment.STOP and event.is_owners and standing.turn
    if not (event.owner_speaks or ends_a_turn):
        return _reminder(standing, event, context) if is_restricted else ABSTAIN
    from warden.gate.authority import prompts  # the English readers, which no tool call needs

    if not event.owner_speaks:
        verdict = _changed_anyway(event, context) if os.path.isabs(event.folder) else ABSTAIN
        prompts.on_reply(standing, event, context)
        return verdict
    if event.moment is Moment.PROMPT:
        return prompts.on_prompt(standing, event, context)
    if event.answers:
        return prompts.on_answers(standing, event, context)
    prompts.store(standing, Standing(), event, context)
    return ABSTAIN


def _reminder(standing: Standing, event: Event, context: Context) -> Verdict:
    """For an agent that has not been told what it may do, or has lost that from its context."""
    is_forgotten = event.moment is Moment.PROMPT and not event.keeps_context
    is_untold = event.moment is Moment.SUBAGENT_START or is_forgotten
    if event.moment is Moment.SESSION_START or (is_untold and standing.authority == "forbid"):
        return Verdict(context=wording.note(standing, context.policy))
    return ABSTAIN


def _changed_anyway(event: Event, context: Context) -> Verdict:
    # The record was written as the turn began, by the clock that stamps the other files too.
    began = AUTHORITY.of(context.coordination_dir, event.conversation_key).file.stat().st_mtime_ns
    changed = changed_since(event.folder, began, context.coordination_dir)
    files = [each for each in changed if not is_note(real_path(f"{event.folder}/{each}"), event, context)]
    notice = wording.changed_anyway(files)
    return Verdict(notice=notice, observed=(notice,)) if files else ABSTAIN

"""Follow the owner's prompts and answers, and tell the owner when a hold begins or ends."""

import os
from collections.abc import Iterator, Sequence

from rollback import durable
from rollback.links import real_path
from warden.analysis.language import Clause
from warden.analysis.patterns.paths import project_around
from warden.base import clock
from warden.base.errors import WardenError
from warden.base.records import DamagedRecord
from warden.coordination import directory
from warden.coordination.redaction import redact
from warden.gate.context import Context
from warden.gate.exchange import message_before
from warden.gate.holds import NAME, ending, wording
from warden.gate.holds.beginning import Held, clauses_of, holds_begun
from warden.gate.holds.state import HOLDS, Hold, fields_of, stored_holds
from warden.model.event import Answer, Event, Moment
from warden.model.verdict import ABSTAIN, Verdict

_LONGEST_WORDS = 200
_MOST_HOLDS = 20
_UNDOING = ("revert", "undo", "restore", "rollback")
_MAKING = ("add", "create", "write", "edit")
_KEEPING_OUT = frozenset({"gitignore", ".gitignore", "gitignored", "untracked", ".env"})


def follow(event: Event, context: Context) -> Verdict:
    record, said = HOLDS.of(context.coordination_dir, event.conversation_key), []
    try:
        before = stored_holds(event, context)
    except DamagedRecord:
        durable.remove(record.file)
        before, said = [], [wording.DAMAGED]
    after = [each for each in before if not (each.has_expired(context) or event.start_reason == "clear")]
    answers = event.answers
    if event.moment is Moment.PROMPT:
        answers = (Answer(message_before(event, context) if after else "", event.prompt or ""),)
    for answer in answers:
        after = _next(after, answer, event, context)
    if after != before:
        try:
            directory.prepare(context.coordination_dir)
            with record.changing() as fields:
                fields.clear()
                fields.update(fields_of(after))
        except (OSError, WardenError) as error:
            return Verdict(notice=wording.not_stored(error))
    begun = [each for each in after if each.set_by == event.invocation]
    ended = [each for each in before if all(each.subject != other.subject for other in after)]
    notice = "\n".join(filter(None, [*said, wording.news(begun, ended)]))
    return Verdict(notice=notice, observed=(f"{NAME}: {notice}",)) if notice else ABSTAIN


def begun_by(text: str) -> list[Held]:
    """Without what the same prompt goes on to ask for, as "don't commit yet: test it, then commit" does."""
    clauses = clauses_of(text)
    if not (places := holds_begun(clauses)):
        return []
    begun = [held for each in places.values() for held in each]
    others = {at: each for at, each in enumerate(clauses) if at not in places}
    # Only outright: "rebase it, but don't commit" means what it says.
    asked = ending.acts_asked(list(others.values()), outright=True) - {"send", "post"}
    # In "reply to Sam, but don't send it" the reply is a draft. In "don't email him, text him" it is not.
    sending = [
        each
        for at, each in others.items()
        if at > min(places) or each.verb in ("send", "post") or "me" in each.first(2)
    ]
    asked |= {"send", "post"} if ending.acts_asked(sending) & {"send", "post"} else set()
    # "Email the report, don't send it to Slack" only chooses the way.
    if "send" in ending.acts_asked(list(others.values())) and any(" to " in each.words for each in begun):
        asked.add("send")
    asked |= {"commit", "push"} if "pr" in asked else set()
    # "Add a .env, but don't commit it" keeps one file out of the commits.
    if any(not _KEEPING_OUT.isdisjoint(each.words) for each in clauses if not each.negated):
        asked |= {each.act for each in begun if each.words.lower().endswith(("commit it", "commit them"))}
    rest = [each for each in others.values() if not each.negated]
    # "Push it, but don't push to main" asks for the act and holds one place.
    return [
        each
        for each in begun
        if each.to or not (each.act in asked if each.act else _is_worked_on(each.path, rest))
    ]


def _is_worked_on(path: str, clauses: Sequence[Clause]) -> bool:
    """As in "revert it, and don't touch yarn.lock" and "add a migration, but don't touch db/migrations"."""
    return any(
        each.verb in _UNDOING or (each.verb in _MAKING and ending.names(path, " ".join(each.first(4))))
        for each in clauses
    )


def _next(holds: list[Hold], answer: Answer, event: Event, context: Context) -> list[Hold]:
    kept = {each.subject: each for each in _not_ended(holds, answer)} if holds else {}
    known = {each.subject: each.set_by for each in holds}
    for held in begun_by(answer.text):
        if hold := _placed(held, event, context):
            words = redact(held.words, _LONGEST_WORDS, answer.text) if context.policy.logs_text else ""
            set_by = known.get(hold.subject, event.invocation)
            kept[hold.subject] = hold._replace(words=words, since=clock.now(), set_by=set_by)
    return list(kept.values())[-_MOST_HOLDS:]


def _not_ended(holds: list[Hold], answer: Answer) -> Iterator[Hold]:
    text = answer.question if answer.is_plan else answer.text  # an approved plan's steps are the owner's
    clauses = clauses_of(text)
    agreed = answer.question if not answer.is_plan and ending.agrees(text, clauses) else ""
    accepted = ending.acts_offered(agreed) - ending.acts_declined(clauses) if agreed else set()
    asked = ending.with_needs(ending.acts_asked(clauses, text) | accepted)
    for hold in () if ending.lifts_all(clauses) else holds:
        if hold.act:
            is_ended = hold.act in asked
        else:
            is_ended = ending.asks_to_change(hold.path, clauses) or ending.names(
                hold.path, ending.offer_in(agreed)
            )
        if not is_ended:
            yield hold


def _placed(held: Held, event: Event, context: Context) -> Hold | None:
    """A name that is not in the working folder stands for each of that name in the project."""
    folder = real_path(event.project) if os.path.isabs(event.project) else ""
    project = project_around(folder, real_path(str(context.paths.home)))
    if held.act:
        return Hold(held.act, project=project, to=held.to)
    path = held.path.rstrip("/")
    here = os.path.join(folder, str(context.paths.home) + path[1:] if path.startswith("~/") else path)
    if held.must_exist and not (folder and (os.path.isfile if "." in path else os.path.isdir)(here)):
        return None
    if os.path.isabs(here) and (os.path.lexists(here) or path.startswith(("~/", "../"))):
        pattern = real_path(here)
    elif path.startswith("/") and os.path.isdir(os.path.dirname(path).rstrip("/")):
        pattern = real_path(path)
    else:  # people also write /docs for the project's own
        pattern = ("./**/" if project else "") + path.removeprefix("./").lstrip("/")
    return Hold(path=held.path, pattern=pattern, project=project)

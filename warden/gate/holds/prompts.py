"""Follow the owner's prompts and answers, and tell the owner when a hold begins or ends."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from rollback import durable
from rollback.links import real_path
from warden.analysis.patterns.paths import project_around
from warden.base import clock
from warden.base.errors import WardenError
from warden.base.records import DamagedRecord
from warden.coordination import directory
from warden.coordination.redaction import redact
from warden.gate.context import Context
from warden.gate.exchange import message_before
from warden.gate.holds import NAME, ending, wording
from warden.gate.holds.beginning import Held, begun_by, clauses_of
from warden.gate.holds.named_paths import USUAL_FILES
from warden.gate.holds.state import HOLDS, Hold, set_holds, stored_holds
from warden.model.event import Answer, Event, Moment
from warden.model.verdict import ABSTAIN, Verdict

_LONGEST_WORDS = 200
_MOST_HOLDS = 20
_MOST_FOLDERS = 200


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
                set_holds(fields, after)
        except (OSError, WardenError) as error:
            return Verdict(notice=wording.not_stored(error))
    begun = [each for each in after if each.set_by == event.invocation]
    ended = [each for each in before if all(each.subject != other.subject for other in after)]
    notice = "\n".join(filter(None, [*said, wording.news(begun, ended)]))
    return Verdict(notice=notice, observed=(f"{NAME}: {notice}",)) if notice else ABSTAIN


def _next(holds: list[Hold], answer: Answer, event: Event, context: Context) -> list[Hold]:
    kept = {each.subject: each for each in not_ended(holds, answer)} if holds else {}
    known = {each.subject: each.set_by for each in holds}
    for held in begun_by(answer.text):
        if hold := _placed(held, event, context):
            words = redact(held.words, _LONGEST_WORDS, answer.text) if context.policy.logs_text else ""
            set_by = known.get(hold.subject, event.invocation)
            kept[hold.subject] = hold._replace(words=words, since=clock.now(), set_by=set_by)
    return list(kept.values())[-_MOST_HOLDS:]


def not_ended(holds: list[Hold], answer: Answer) -> Iterator[Hold]:
    text = answer.question if answer.is_plan else answer.text  # an approved plan's steps are the owner's
    clauses = clauses_of(text)
    agreed = answer.question if not answer.is_plan and ending.agrees(text, clauses) else ""
    left = ending.acts_left(agreed) if ending.goes_ahead(clauses) else set()
    accepted = (ending.acts_offered(agreed) | left) - ending.acts_declined(clauses) if agreed else set()
    asked = ending.acts_asked(clauses, text) | accepted
    offer = ending.work_offered(agreed)
    for hold in () if ending.lifts_all(clauses) else holds:
        if hold.act:
            is_ended = ending.frees(hold.act, hold.to, asked, f"{text} {offer}")
        elif hold.deletion_only:
            is_ended = ending.is_about_deleting(hold.path, offer) or ending.asks_to_delete(hold.path, clauses)
        else:
            names = [hold.path, *_files_named(hold, f"{text} {offer}")]
            is_ended = any(
                ending.names(each, offer) or ending.asks_to_change(each, clauses) for each in names
            )
        if not is_ended:
            yield hold


def _files_named(hold: Hold, text: str) -> set[str]:
    """Those in a held folder, which people name without it."""
    said = set(re.findall(r"(?<![\w./-])[\w-]+(?:\.[\w-]+)+", text))
    folders = islice(os.walk(hold.pattern), _MOST_FOLDERS) if said and os.path.isabs(hold.pattern) else ()
    return {name for _, _, names in folders for name in said.intersection(names)}


def _placed(held: Held, event: Event, context: Context) -> Hold | None:
    """A name that is not in the working folder stands for each of that name in the project."""
    folder = real_path(event.project) if os.path.isabs(event.project) else ""
    project = project_around(folder, real_path(str(context.paths.home)))
    if held.act:
        return Hold(held.act, project=project, to=held.to)
    path = USUAL_FILES.get(held.path.lower()) or held.path.rstrip("/")
    here = os.path.join(folder, str(context.paths.home) + path[1:] if path.startswith("~/") else path)
    if held.must_exist and not (folder and (os.path.isfile if "." in path else os.path.isdir)(here)):
        return None
    if os.path.isabs(here) and (os.path.lexists(here) or path.startswith(("~/", "../"))):
        pattern = real_path(here)
    elif path.startswith("/") and os.path.isdir(os.path.dirname(path).rstrip("/")):
        pattern = real_path(path)
    else:  # people also write /docs for the project's own
        pattern = ("./**/" if project else "") + path.removeprefix("./").lstrip("/")
    return Hold(path=held.path, pattern=pattern, project=project, deletion_only=held.deletion_only)

"""What the words around a mention show: the request that it trails, or that the talk is of a program."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from warden.analysis.language import ASKING, Clause, Mood
from warden.analysis.language import english as en
from warden.gate.contract.pins.frames import MAKING, MOVING, REACH, READING, Frame
from warden.gate.contract.pins.mentions import WORDS, Form, Mention
from warden.gate.contract.pins.model import Slot

_TRIGGER_OPENINGS = ("when", "whenever", "if", "once", "after", "as")
_ANY_ONE = ("a", "an", "any", "new", "someone", "somebody", "anyone", "people")
_TOPIC_LINKS = ("of", "for", "about", "on", "from")
_BUILDING = MAKING | {"add", "implement", "a", "an"}
_NEARBY_CLAUSES = 6
_DOERS = WORDS["software"] | WORDS["automations"]


class Surroundings(NamedTuple):
    previous: Clause | None
    request: Clause | None  # what this sentence has asked for, if only fragments have come since
    is_behaviour: bool  # the sentence says what a program is to do
    is_automation: bool  # the sentence says what is to happen on each push, or when a job fails
    is_specification: bool  # an earlier sentence asked for a program, and this one may describe it
    asks_only_for_work: bool  # nowhere does the prompt ask a question, refuse, or ask to read or to program


def surroundings_of(clauses: Sequence[Clause]) -> Iterator[Surroundings]:
    """One for each clause."""
    previous, has_program = None, False
    asks_only_for_work = not any(map(_asks_for_something_else, clauses))
    for _, group in groupby(clauses, key=lambda clause: clause.sentence):
        sentence, request, is_behaviour = list(group), None, False
        is_specification = has_program and all(WORDS["errands"].isdisjoint(each.words) for each in sentence)
        is_automation = _is_automation([word for clause in sentence for word in clause.words])
        for at, clause in enumerate(sentence):
            is_behaviour |= any(map(_is_program_event, sentence[at : at + 2]))
            is_behaviour &= clause.words[0] not in ("then", "but", "also") and "me" not in clause.words[:4]
            yield Surroundings(
                previous, request, is_behaviour, is_automation, is_specification, asks_only_for_work
            )
            if not clause.is_fragment:
                request = clause if clause.mood in ASKING and not clause.negated else None
            if _asks_for_a_program(clause):
                has_program = True
                leads = (word for word, after in pairwise(clause.words) if after in ("that", "to"))
                is_behaviour |= not WORDS["programs"].isdisjoint(leads)  # "a script that ..."
                is_behaviour |= clause.prose.startswith(":", clause.places[-1].end)  # "implement signup: ..."
            previous = clause


def is_a_plan(clause: Clause) -> bool:
    """What comes after "implement the following plan" describes software."""
    return clause.verb == "implement" and not {"following", "below"}.isdisjoint(clause.first(6))


def is_shown(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Whether it lies in text that the first line points at, as under "the bot ignores this message".

    The speaker may go on after that text, so the last paragraph is theirs, and so is what points back.
    """
    prose, start = clause.prose, clause.places[0].start
    line_end = prose.find("\n", clauses[0].places[0].start)
    if not 0 <= line_end < start or not {"it", "them", "this", "these"}.isdisjoint(clause.words):
        return False
    opening = [each for each in clauses[:_NEARBY_CLAUSES] if each.places[0].start < line_end]
    if all(WORDS["showing"].isdisjoint(each.words) or each.verb == "do" for each in opening):
        return False
    before, after = prose[line_end:start], prose[start:].rstrip()
    is_last_line = "\n" not in after and before.rstrip(" ").endswith("\n")
    return not (is_last_line or ("\n\n" in before.lstrip() and "\n\n" not in after))


def _is_automation(words: Sequence[str]) -> bool:
    """As in "on every push" and "when the job fails", but not "tell me when the job fails"."""
    for at, word in enumerate(words):
        if word in ("when", "whenever", "if", "time", "on", "after"):
            event = set(words[at + 1 : at + 7])
            repeats = word in ("whenever", "time") or words[at + 1 : at + 2] in (["every"], ["each"])
            fails = event & WORDS["failures"] and event & WORDS["things that run"]
            is_bare = word == "on" and set(words[at + 1 : at + 2]) & {"push", "merge", "failure", "error"}
            if (
                fails
                or is_bare
                or (repeats and event & (WORDS["version control"] | WORDS["things that run"]))
            ):
                return "me" not in words
    return False


def _asks_for_something_else(clause: Clause) -> bool:
    is_inquiry = clause.mood in ASKING and (clause.verb in READING or clause.verb in en.TALKING_VERBS)
    return is_inquiry or clause.mood is Mood.QUESTION or clause.negated or _asks_for_a_program(clause)


def _is_program_event(clause: Clause) -> bool:
    """As in "when a player joins" and "as a user", but not "when the tests pass"."""
    opening = "as" if clause.words[0] == "as" else clause.word(clause.head)
    # It can happen to any number of them, so no single delivery is meant.
    if opening in ("when", "whenever") and clause.word(clause.head + 1) in _ANY_ONE:
        return True
    return opening in _TRIGGER_OPENINGS and not WORDS["triggers"].isdisjoint(clause.words)


def _asks_for_a_program(clause: Clause) -> bool:
    if clause.mood not in ASKING or clause.negated:
        return False
    words = clause.first(8)[1:]
    if clause.verb == "implement":  # a feature, but not "implement the plan"
        return bool(words) and words[0] not in en.OBJECTS and words[0] != "the"
    thing = takewhile(lambda word: word not in en.PREPOSITIONS, words)
    return clause.verb in _BUILDING and not WORDS["programs"].isdisjoint(thing)


def is_software(clause: Clause, mention: Mention, frame: Frame, around: Surroundings) -> bool:
    """Whether the mention is a feature of a program, and so nothing for the agent to deliver."""
    is_feature = _is_specified(mention, frame, around) or _is_worded_as_a_feature(clause, mention, frame)
    return is_feature or _follows_software(clause, mention, frame)


def _is_specified(mention: Mention, frame: Frame, around: Surroundings) -> bool:
    """As in "when a user signs up, send an email" and "build an app. Export the rows as CSV"."""
    if around.is_automation or (
        around.is_behaviour and mention.form is not Form.FILE and mention.kind != "hosting"
    ):
        return True
    is_feature = mention.slot is Slot.CHANNEL or frame.verb in ("export", "download")
    return around.is_specification and is_feature and mention.form is Form.NAME


def _is_worded_as_a_feature(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "change the job to write CSV", "save it as CSV by default" and "render it as HTML"."""
    after = clause.words[mention.end : mention.end + 4]
    return (
        (frame.verb_at > clause.head and clause.verb in ("change", "modify", "rename", "refactor"))
        or (frame.verb_at > clause.head and clause.word(frame.verb_at - 1) == "we")  # "say that we deploy"
        or _has_a_program_do_it(clause)
        or _is_an_ability(clause.word(frame.phrase_at - 2))
        or (mention.kind in ("message", "hosting") and _is_machinery(clause))
        or (mention.slot is not Slot.FORMAT and _reroutes_a_stream(clause.words[: mention.start]))
        or after[:2] == ("by", "default")
        or after[:1] == ("automatically",)
        or (after[:1] in (("in",), ("on",), ("to",)) and not WORDS["screens"].isdisjoint(after))
        or (frame.verb, *after[:1]) == ("return", "from")
        or (frame.verb == "render" and mention.value != "pdf")
    )


def _has_a_program_do_it(clause: Clause) -> bool:
    """As in "have the job post to Slack", but not "have the report sent to Slack"."""
    words = clause.first(6)
    is_caused = clause.verb in ("have", "make", "let") and words[1:2] in (("the",), ("our",), ("it",))
    doing = (after for word, after in pairwise(words) if word in _DOERS or word == "it")
    return is_caused and not ((MOVING | MAKING) - en.NOUN_LIKE_VERBS).isdisjoint(doing)


def _reroutes_a_stream(words: Sequence[str]) -> bool:
    """Such as "route the errors to" and "send the alerts to". "Send the logs to" may be one errand."""
    streams = WORDS["streams"].intersection(takewhile(lambda word: word not in _TOPIC_LINKS, words))
    is_standing = streams & {"alerts", "notifications"} or WORDS["rerouting verbs"].intersection(words)
    return bool(streams and is_standing) and "me" not in words


def _is_an_ability(word: str) -> bool:
    """As in "make it downloadable as CSV", but not "make a table in Notion"."""
    stem = word.removesuffix("able")
    return stem not in (word, "deliver") and (stem in MOVING or f"{stem}e" in MOVING)


def _is_machinery(clause: Clause) -> bool:
    """As in "send a password reset email", but not "email me about the checkout"."""
    words = set(takewhile(lambda word: word not in ("about", "that", "saying"), clause.words))
    return "me" not in words and not WORDS["machinery"].isdisjoint(words)


def _follows_software(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "add a field to export as CSV", but not "document the API in Notion"."""
    before = clause.words[max(clause.head, frame.phrase_at - REACH) : frame.phrase_at]
    if frame.verb_at > clause.head or "that" in before[2:]:  # the software is the one to do it
        return not _DOERS.isdisjoint(before[1:] if clause.mood is Mood.COMMAND else before)
    if frame.verb in MOVING or mention.product or mention.kind in ("hosting", "design"):
        return False
    made = takewhile(lambda word: word not in _TOPIC_LINKS, before)  # "a summary of the API" is no software
    return any(word in WORDS["software"] and word != frame.verb for word in made)

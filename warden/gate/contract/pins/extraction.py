"""From a prompt to its pins: judge each mention, then settle the conflicts between them."""

from collections.abc import Iterator
from typing import NamedTuple

from warden.analysis.language import Clause, Mood, read_clauses
from warden.analysis.language import english as en
from warden.analysis.ledger import Ledger
from warden.gate.contract.pins import frames, nouns, rules, timing
from warden.gate.contract.pins.mentions import WORDS, Form, Mention, Vocabulary, stands_alone, vocabulary
from warden.gate.contract.pins.model import Pin, Pins, Slot
from warden.gate.contract.pins.rules import Choice, Role
from warden.gate.contract.pins.surroundings import is_a_plan, is_shown, surroundings_of

_MOST_WORDS = 12
_POINTER_REACH = 2  # clauses over which "it" and "there" reach back
_POINTERS = WORDS.phrases("pointers")
_DELIVERING = frames.MAKING | frames.MOVING | frames.CHOOSING
_BETWEEN_CHOICES = en.DETERMINERS | {"or", "and", "nor", "also", "to", "in", "on", "via", "as", "through"}


class _Candidate(NamedTuple):
    role: Role
    pin: Pin
    kind: str
    clause: int


def extract_pins(text: str, ledger: Ledger) -> Pins:
    names = vocabulary(ledger)
    found = list(_find(read_clauses(text, names.verbs), names))
    # In "email it via Outlook", the word "email" adds nothing.
    mail = {tool.id for tool in ledger.tools.values() if tool.mail}
    if any(each.role is Role.CHOSEN and each.pin.value in mail and not each.pin.any_mail for each in found):
        found = [each for each in found if not (each.pin.any_mail and each.role is Role.CHOSEN)]
    named = [each for each in found if each.pin.explicit]
    # A named tool beats the house default: in the same clause, or anywhere if it is of the same kind.
    chosen = [each for each in named if each.role is Role.CHOSEN and each.pin.slot is not Slot.FORMAT]
    kinds, clauses = {each.kind for each in chosen}, {each.clause for each in chosen}
    last_word = {each.pin.value: each.role for each in named}  # "via Slack. No, not Slack"
    kept: dict[Role, dict[str, Pin]] = {role: {} for role in Role}
    for each in found:
        is_beaten = not each.pin.explicit and (each.kind in kinds or each.clause in clauses)
        if last_word.get(each.pin.value, each.role) is each.role and not is_beaten:
            kept[each.role].setdefault(each.pin.value, each.pin)
    return Pins(tuple(kept[Role.CHOSEN].values()), tuple(kept[Role.RULED_OUT].values()))


def _find(clauses: list[Clause], names: Vocabulary) -> Iterator[_Candidate]:
    spoken_of: tuple[Mention, Clause] | None = None  # the last tool that was mentioned and not chosen
    spoken_at = 0
    last: tuple[Mention, Choice | None] | None = None
    for number, (clause, around) in enumerate(zip(clauses, surroundings_of(clauses), strict=True)):
        if is_a_plan(clause):
            return
        if spoken_of and number - spoken_at <= _POINTER_REACH and _points_back(clause, *spoken_of):
            words = clause.quote(clause.head, clause.head + _MOST_WORDS)
            yield _candidate(Role.CHOSEN, spoken_of[0], words, number, clauses)
        listed = last[1] if last and _lists_more(clauses[number - 1], last[0], clause) else None
        last = None
        for mention in names.mentions(clause):
            frame, is_noun = frames.frame_of(clause, mention, names.verbs), mention.form is Form.NOUN
            if is_noun:
                start = nouns.implied_from(clause, mention, frame, around)
                choice = None if start is None else Choice(Role.CHOSEN, start)
            elif listed and mention.start == clause.head and stands_alone(clause, mention):
                choice = Choice(listed.role, mention.start)
            elif last and _is_coordinated(clause, last[0], mention):
                choice = last[1]
            else:
                choice = rules.choice_of(clause, mention, frame, around)
            last = None if is_noun else (mention, choice)
            if choice and not (rules.is_about_code(clause, mention) or is_shown(clause, clauses)):
                start = max(choice.start, mention.start - _MOST_WORDS)
                words = clause.quote(start, mention.end + (start == mention.start))
                yield _candidate(choice.role, mention, words, number, clauses)
            elif _is_spoken_of(clause, mention, frame):
                spoken_of, spoken_at = (mention, clause), number


def _candidate(role: Role, mention: Mention, words: str, number: int, clauses: list[Clause]) -> _Candidate:
    clause = clauses[number]
    only_tells = mention.slot is Slot.CHANNEL and (
        rules.only_tells(clause, mention) or timing.waits_for_an_event(number, clauses)
    )
    is_due, explicit = timing.is_due(clause, mention, clauses), mention.form is not Form.NOUN
    pin = Pin(mention.slot, mention.value, words, explicit, is_due, only_tells, mention.any_mail)
    return _Candidate(role, pin, mention.kind, number)


def _is_coordinated(clause: Clause, first: Mention, second: Mention) -> bool:
    """The second name gets the role of the first. As in "use PandaDoc or DocuSign"."""
    between = clause.words[first.end : second.start]
    is_joined = between[:1] in (("or",), ("and",), ("nor",)) and _BETWEEN_CHOICES.issuperset(between)
    return is_joined and stands_alone(clause, second)


def _lists_more(previous: Clause, last: Mention, clause: Clause) -> bool:
    """A list runs on past a comma. As in "use PandaDoc, DocuSign or Adobe Sign"."""
    return clause.is_fragment and clause.sentence == previous.sentence and last.end == len(previous.words)


def _is_spoken_of(clause: Clause, mention: Mention, frame: frames.Frame) -> bool:
    """A later clause can point back to it. As in "we track everything in Linear"."""
    if mention.form is Form.NOUN and not nouns.has_house_sense(clause, mention, frame):
        return False
    is_verb = mention.form is Form.NOUN and clause.word(mention.start - 1) in ("to", "not", "never")
    is_tool = mention.form is not Form.ADDRESS and mention.slot is not Slot.FORMAT
    is_tool &= not rules.is_about_code(clause, mention)
    return is_tool and not clause.negated and (is_verb or stands_alone(clause, mention))


def _points_back(clause: Clause, mention: Mention, earlier: Clause) -> bool:
    """As in "we track everything in Linear. File it there"."""
    if clause.mood is not Mood.COMMAND or clause.negated:
        return False
    opening = clause.first(3)[1:]
    if mention.form is Form.NOUN:
        return nouns.is_taken_up(clause, earlier)
    if mention.slot is Slot.CHANNEL and clause.verb in ("reply", "respond", "forward"):
        return not opening or not {"it", "them", "that", "him", "her", "with", "saying"}.isdisjoint(opening)
    if earlier.verb == "go" and earlier.sentence == clause.sentence and mention.kind != "design":
        return clause.verb in ("create", "add", "post") and earlier.word(earlier.head + 1) in ("to", "into")
    return clause.verb in _DELIVERING and _POINTERS.occur_in(clause.words)

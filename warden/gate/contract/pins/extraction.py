"""From a prompt to its pins: judge each mention, then let the mentions bear on each other."""

from collections.abc import Iterator
from typing import NamedTuple

from warden.gate.contract.pins import nouns, rules
from warden.gate.contract.pins.mentions import WORDS, Form, Mention, Vocabulary, stands_alone, vocabulary
from warden.gate.contract.pins.model import Pin, Pins, Slot
from warden.gate.contract.pins.rules import Finding, Role
from warden.gate.language import Clause, Mood, read_clauses
from warden.gate.language import english as en
from warden.gate.ledger import Ledger

_POINTERS = WORDS.phrases("pointers")
_DELIVERING = WORDS.words("making verbs", "sending verbs", "placing verbs", "choosing verbs")
_BETWEEN_CHOICES = en.DETERMINERS | {"or", "and", "nor", "also", "to", "in", "on", "via", "as", "through"}


class _Found(NamedTuple):
    role: Role
    pin: Pin
    kind: str
    clause: int


def extract_pins(text: str, ledger: Ledger) -> Pins:
    names = vocabulary(ledger)
    found = list(_find(read_clauses(text, names.verbs), names))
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


def _find(clauses: list[Clause], names: Vocabulary) -> Iterator[_Found]:
    asks_for_work = any(clause.mood is Mood.COMMAND and not clause.negated for clause in clauses)
    spoken_of: Mention | None = None  # a tool that the clause before only mentioned
    for number, clause in enumerate(clauses):
        if spoken_of and _points_back(clause):
            slot, value, _, kind = spoken_of.meaning
            yield _Found(Role.CHOSEN, Pin(slot, value, clause.quote(clause.head)), kind, number)
        spoken_of = None
        previous = clauses[number - 1] if number else None
        last: tuple[Mention, Finding | None] | None = None
        for mention in names.mentions(clause):
            slot, value, form, kind = mention.meaning
            if form is Form.NOUN:
                frame = rules.frame_of(clause, mention, names.verbs)
                start = nouns.implied_from(clause, mention, frame, asks_for_work=asks_for_work)
                finding = None if start is None else Finding(Role.CHOSEN, start)
            elif last and _is_coordinated(clause, last[0], mention):
                finding = last[1]
            else:
                finding = rules.judge(clause, mention, previous, names.verbs)
            last = None if form is Form.NOUN else (mention, finding)
            if finding:
                start = max(finding.start, mention.start - _MOST_WORDS)
                words = clause.quote(start, mention.end + 2 * (start == mention.start))
                yield _Found(finding.role, Pin(slot, value, words, form is not Form.NOUN), kind, number)
            elif _is_recommended(clause, mention):
                spoken_of = mention


_MOST_WORDS = 12


def _is_coordinated(clause: Clause, first: Mention, second: Mention) -> bool:
    """In "PandaDoc or DocuSign", the second fares as the first."""
    between = clause.words[first.end : second.start]
    is_joined = between[:1] in (("or",), ("and",), ("nor",)) and _BETWEEN_CHOICES.issuperset(between)
    return is_joined and stands_alone(clause, second)


def _is_recommended(clause: Clause, mention: Mention) -> bool:
    """As in "we track everything in Linear", which a later "file it there" can point back to."""
    is_tool = mention.meaning.form is Form.NAME and mention.meaning.slot is not Slot.FORMAT
    is_plain = clause.mood is Mood.STATEMENT and en.NEGATORS.isdisjoint(clause.words[: _MOST_WORDS * 2])
    return is_tool and is_plain and stands_alone(clause, mention)


def _points_back(clause: Clause) -> bool:
    is_request = clause.mood is Mood.COMMAND and not clause.negated and clause.verb in _DELIVERING
    return is_request and _POINTERS.occur_in(clause.words)

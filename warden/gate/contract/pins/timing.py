"""Whether a pinned delivery is owed by the end of this very turn. Only then is an agent sent back for it."""

from collections.abc import Sequence

from warden.analysis.language import ASKING, Clause, Mood
from warden.gate.contract.pins.frames import SENDING
from warden.gate.contract.pins.mentions import WORDS, Mention
from warden.gate.contract.pins.model import Slot

_LONGEST_PROMPT = 1500  # in a longer one, a pin is often a line of a plan or of something pasted
_SOURCE_FORMATS = ("markdown", "html")  # these are named in passing all day


def is_due(clause: Clause, mention: Mention, clauses: Sequence[Clause]) -> bool:
    if clause.mood not in ASKING or mention.value in _SOURCE_FORMATS or len(clause.prose) > _LONGEST_PROMPT:
        return False
    if clause.verb == "draft" or (mention.slot is Slot.CHANNEL and clause.verb in WORDS["drafting verbs"]):
        return False
    if mention.kind != "hosting" and not mention.product and not WORDS["programs"].isdisjoint(clause.words):
        return False
    if any(each.negated and each.verb in SENDING - {"commit", "push"} for each in clauses):
        return False
    return not any(_puts_off(each) for each in clauses if each.sentence == clause.sentence)


def waits_for_an_event(number: int, clauses: Sequence[Clause]) -> bool:
    """Whether the clause before or after this one sets a condition."""
    nearby = clauses[max(number - 1, 0) : number + 2]
    sentence = (each for each in nearby if each.sentence == clauses[number].sentence)
    return any(each.mood is Mood.CONDITION and _puts_off(each) for each in sentence)


def _puts_off(clause: Clause) -> bool:
    """As in "email it every morning" and "email it if it fails", but not "email it when you are done"."""
    if clause.mood is Mood.CONDITION and clause.word(clause.head) != "because":
        return clause.word(clause.head) == "if" or {"done", "finished"}.isdisjoint(clause.words)
    return not WORDS["not now"].isdisjoint(clause.words)

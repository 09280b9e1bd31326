"""House nouns: "get the contract out" implies the house's tool for contracts, "a smart contract" does not."""

from warden.gate.contract.pins.mentions import WORDS, Mention, stands_alone
from warden.gate.contract.pins.rules import Frame, is_asked_for, is_software, takes_an_object
from warden.gate.language import Clause, Mood
from warden.gate.language import english as en

_ISSUING = WORDS.words("making verbs", "sending verbs", "wanting verbs", "issuing verbs") - {"deploy", "open"}
_OTHER_SENSES = WORDS.words("other senses")
_OTHER_SUBJECTS = WORDS.words("other subjects")
_OUTWARD = WORDS.words("outward")
_NEARBY = 12


def implied_from(clause: Clause, mention: Mention, frame: Frame, *, asks_for_work: bool) -> int | None:
    """Where the words start that ask to make or send this thing. None if the clause does not."""
    before = clause.words[frame.phrase_at : mention.start]
    around = clause.words[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
    if clause.negated or not (_OTHER_SENSES.isdisjoint(before) and _OTHER_SUBJECTS.isdisjoint(around)):
        return None
    if mention.start == clause.head and clause.mood is Mood.COMMAND and takes_an_object(clause, mention):
        return mention.start  # "invoice them"
    if not stands_alone(clause, mention) or is_software(clause, frame):
        return None
    after = clause.words[mention.end : mention.end + _NEARBY]
    goes_out = not _OUTWARD.isdisjoint(after)
    if frame.phrase_at <= clause.head and frame.verb != "want":
        # "The proposal has to go out tonight"; and as a note, "NDA to Acme, usual terms".
        is_note = not frame.is_definite and after[:1] in (("to",), ("for",)) and en.FINITE.isdisjoint(after)
        is_due = clause.mood is Mood.WISH and goes_out and en.NEGATORS.isdisjoint(after)
        return frame.phrase_at if is_due or (is_note and clause.mood is not Mood.QUESTION) else None
    if not is_asked_for(clause, frame) or (clause.mood is Mood.STATEMENT and not asks_for_work):
        return None
    if frame.verb in ("get", "have", "want", "put") and frame.is_definite:  # "get the invoice total"
        return frame.verb_at if goes_out and not frame.link else None
    if frame.link == "into" or (frame.link == "as" and not frame.is_definite):
        return None if frame.is_definite else frame.verb_at
    is_particle = frame.link in ("up", "out", "off", "over") or (frame.verb in ("wait", "ask") and frame.link)
    is_object = not frame.link or is_particle
    return frame.verb_at if is_object and frame.verb in _ISSUING else None

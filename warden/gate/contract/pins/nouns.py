"""House nouns: "get the contract out" implies the house's tool for contracts, "a smart contract" does not."""

from warden.gate.contract.pins import frames
from warden.gate.contract.pins.context import Context, is_software
from warden.gate.contract.pins.frames import Frame
from warden.gate.contract.pins.mentions import WORDS, Mention, stands_alone
from warden.gate.language import Clause, Mood
from warden.gate.language import english as en

_NOT_ISSUING = frozenset({"deploy", "commit", "give", "tell", "open", "be"})
_ISSUING = WORDS.words("making verbs", "sending verbs", "wanting verbs", "issuing verbs") - _NOT_ISSUING
_VAGUE = WORDS.words("vague verbs")
_OTHER_SENSES = WORDS.words("other senses")
_OTHER_SUBJECTS = WORDS.words("other subjects")
_OUTWARD = WORDS.words("outward")
_SOFTWARE = WORDS.words("software")
_PURPOSES = en.VERBS - {"go", "be", "send", "review", "get", "bill", "start"}
_NEARBY = 12


def has_house_sense(clause: Clause, mention: Mention, frame: Frame) -> bool:
    before = clause.words[frame.phrase_at : mention.start]
    around = clause.words[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
    if clause.word(mention.end) == "between" and not _SOFTWARE.isdisjoint(around):
        return False
    if clause.word(mention.end + 1) == "how":  # "a proposal for how to test it"
        return False
    return _OTHER_SENSES.isdisjoint(before) and _OTHER_SUBJECTS.isdisjoint(around)


def implied_from(
    clause: Clause, mention: Mention, frame: Frame, context: Context, *, asks_for_work: bool
) -> int | None:
    """Where the words start that ask to make or send this thing. None if the clause does not."""
    if clause.negated or clause.verb in ("remind", "sign") or not has_house_sense(clause, mention, frame):
        return None
    if frames.is_used_as_verb(clause, mention):
        return mention.start
    if not stands_alone(clause, mention) or is_software(clause, mention, frame, context):
        return None
    after = clause.words[mention.end : mention.end + _NEARBY]
    if after[:1] == ("to",) and clause.word(mention.end + 1) in _PURPOSES:
        return None  # "a proposal to drop the old API", "I want the invoice to show the tax"
    goes_out = not _OUTWARD.isdisjoint(after) or clause.word(frame.phrase_at - 1) in ("them", "him", "her")
    if frame.phrase_at <= clause.head and not frame.verb:
        # "The proposal has to go out tonight"; and as a note, "NDA to Acme, usual terms".
        is_note = (
            not frame.is_definite
            and after[:1] in (("to",), ("for",), ("please",))
            and en.FINITE.isdisjoint(after)
        )
        is_due = clause.mood is Mood.WISH and goes_out and en.NEGATORS.isdisjoint(after)
        return frame.phrase_at if is_due or (is_note and clause.mood is not Mood.QUESTION) else None
    if not frames.is_asked_for(clause, frame) or (clause.mood is Mood.STATEMENT and not asks_for_work):
        return None
    if frame.is_definite and frame.verb in _VAGUE:
        return frame.verb_at if goes_out and not frame.link else None  # not "get the invoice from the drive"
    if frame.link in ("into", "as"):
        return None if frame.is_definite or frame.verb in frames.READING else frame.verb_at
    is_particle = frame.link in ("up", "out", "off", "over") or frame.verb in ("wait", "ask")
    return frame.verb_at if (not frame.link or is_particle) and frame.verb in _ISSUING else None

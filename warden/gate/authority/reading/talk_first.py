"""Bans that ask to talk first. They hold back the work that the same prompt asks for."""

from collections.abc import Sequence
from itertools import pairwise

from warden.analysis.language import ASKING, Clause, Mood
from warden.analysis.language import english as en
from warden.analysis.language.words import word_at
from warden.gate.authority.reading.bans import WORDS, Ban, forbids_changes

_CONSULTING = WORDS.phrases("consulting")
_WAITING = WORDS.phrases("waiting for the owner")
_DISCUSSING = WORDS["discussing verbs"]
_ASKING_FOR_A_PLAN = (("tell", "me", "how", "you"), ("explain", "how", "you", "would"))


def talk_first(clause: Clause, sentence: Sequence[Clause]) -> Ban:
    if clause.negated or (clause.mood is Mood.WISH and not clause.head):  # "users must confirm first"
        return Ban.NONE
    return Ban.TOTAL if any(rule(clause, sentence) for rule in _RULES) else Ban.NONE


def _consults_before_changes(clause: Clause, sentence: Sequence[Clause]) -> bool:
    """As in "ask me before you change anything", but not "make a branch before you change anything"."""
    consults = clause.verb in _DISCUSSING or _CONSULTING.occur_in(clause.words)
    consults |= clause.verb == "think" and clause.before_head == "lets"
    is_request = consults and clause.mood in ASKING
    may_ask = clause.mood is Mood.QUESTION or clause.verb == "before"
    is_question = may_ask and not {"what", "why", "how", "which"}.isdisjoint(clause.words)
    return (is_request or is_question) and any(map(forbids_changes, _put_off(sentence)))


def _plans_first(clause: Clause, sentence: Sequence[Clause]) -> bool:
    """As in "plan first" and "show me a plan first", but not "add the free plan first"."""
    leads = (a.words[-1] for a, b in pairwise(sentence) if b is clause and a.head == len(a.words))
    if "first" not in (*leads, clause.before_head, clause.word(clause.head + 1), *clause.words[-2:]):
        return False
    goes_on = any(each.before_head == "then" and each.verb in en.CHANGING_VERBS for each in sentence)
    is_request = clause.mood in ASKING
    # An agent can plan alone and then go on, but it cannot discuss alone.
    goes_on &= clause.verb not in ("discuss", "talk")
    return is_request and (clause.verb in _DISCUSSING or _shows_a_plan(clause)) and not goes_on


def _only_talks(clause: Clause, sentence: Sequence[Clause]) -> bool:
    """As in "let's only discuss" and "we're just planning", but not "the workers only talk to Redis"."""
    words = [word for word in clause.words[: clause.head + 5] if word not in WORDS["about us"]]
    is_only = word_at(words, 0) in ("only", "just") and en.base_verb(word_at(words, 1)) in _DISCUSSING
    is_only |= clause.first(2)[1:] == ("only",) and clause.verb in _DISCUSSING and len(words) == 2
    return is_only and (clause.word(clause.head + 1) != "to" or "me" in clause.words)


def _talk_and_not_work(clause: Clause, sentence: Sequence[Clause]) -> bool:
    """As in "I need a plan, not an implementation", but not "it is a config issue, not code"."""
    rest = [word for word in clause.words if word not in en.DETERMINERS]
    if not (len(rest) == 2 and rest[0] == "not" and rest[1] in WORDS["changes"]):
        return False
    before = (a for a, b in pairwise(sentence) if b is clause)
    return any(each.mood is not Mood.STATEMENT and each.words[-1] in WORDS["talk"] for each in before)


def _waits_for_the_owner(clause: Clause, sentence: Sequence[Clause]) -> bool:
    """As in "wait for me before you edit" and "propose a fix and wait for my ok", but not "wait for me"."""
    starts = (at for at in range(len(clause.words)) if at <= clause.head or clause.word(at - 1) == "and")
    if not any(_WAITING.length_at(clause.words, at) for at in starts):
        return False
    if put_off := _put_off(sentence):
        return any(map(forbids_changes, put_off))
    # Otherwise the owner may only have something to do first, and ends the wait by saying that it is done.
    first = next((each for each in sentence if each.verb), clause)
    return first.verb in _DISCUSSING or _shows_a_plan(first)


def _shows_a_plan(clause: Clause) -> bool:
    is_shown = clause.verb in WORDS["presenting verbs"] and not WORDS["plans"].isdisjoint(clause.first(6))
    return is_shown or clause.first(4) in _ASKING_FOR_A_PLAN


_RULES = (_consults_before_changes, _plans_first, _only_talks, _talk_and_not_work, _waits_for_the_owner)


def _put_off(sentence: Sequence[Clause]) -> list[tuple[str, ...]]:
    """The words after each "before" or "before you"."""
    found = [
        clause.words[at + 1 + (clause.word(at + 1) in ("you", "we", "to")) : at + 12]
        for clause in sentence
        for at, word in enumerate(clause.words)
        if word in ("before", "prior")
    ]
    # "Before any code is written" puts off the code.
    return [
        words[: words.index("is")] if words[:1] == ("any",) and "is" in words else words for words in found
    ]

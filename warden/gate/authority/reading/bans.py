"""Bans: words that say outright to change nothing, as against a limit on work ("leave the tests alone")."""

from collections.abc import Sequence
from enum import IntEnum

from warden.gate.language import Clause, Mood, WordLists
from warden.gate.language import english as en

WORDS = WordLists(__file__)
_ACTING = WORDS.words("acting verbs")
_COMPLETE = WORDS.words("verbs that need no object")
_EVERYTHING = WORDS.words("everything")
_CHANGES = WORDS.words("changes")
_PADDING = WORDS.words("padding") | en.ADVERBS
_FOR_NOW = WORDS.phrases("for now")
_EXCEPTIONS = WORDS.phrases("exceptions")
_SET_PHRASES = WORDS.phrases("set bans")
_LONGEST = 16  # words after the verb that are looked at


class Ban(IntEnum):
    """How far it reaches."""

    NONE = 0
    LIMIT = 1  # beside a request for work, it only limits that work: "no code changes"
    TOTAL = 2  # "don't change anything", "no code yet"


def ban_in(clause: Clause, following: Clause | None) -> Ban:
    words = clause.words[clause.head :]
    if clause.mood is Mood.QUESTION and "without" not in words:
        return Ban.NONE
    if _EXCEPTIONS.occur_in(words) or (following and _EXCEPTIONS.length_at(following.words, 0)):
        return Ban.NONE
    if clause.negated:
        return _forbidden_act(words[:_LONGEST])
    if clause.mood is Mood.CONDITION:  # "before you change anything"
        is_first = words[0] == "before" and _forbidden_act(words[2:_LONGEST]) is Ban.TOTAL
        return Ban.LIMIT if is_first else Ban.NONE
    return max((_ban_at(clause, at) for at in range(clause.head, len(clause.words))), default=Ban.NONE)


def _ban_at(clause: Clause, at: int) -> Ban:
    word, opens = clause.words[at], at == clause.head
    if length := _SET_PHRASES.length_at(clause.words, at):
        rest = clause.words[at + length : at + _LONGEST]
        is_framed = opens or clause.word(at - 1) in ("is", "stay", "in", "strictly", "only", "just")
        is_about_us = opens or clause.word(clause.head) in ("this", "we", "you", "stay")
        return _reach(rest) if is_framed and is_about_us and _is_padding(rest) else Ban.NONE
    rest = clause.words[at + 1 : at + _LONGEST] if word in ("no", "zero", "without", "before", "not") else ()
    if word in ("no", "zero") and rest and rest[0] in _CHANGES | {"file", "more", "actual"}:
        is_ordered = opens or clause.verb in ("make", "write", "do") or clause.word(at - 1) == "want"
        if _is_padding(rest, _CHANGES) and (
            is_ordered or (_FOR_NOW.occur_in(rest) and _is_alone(clause, at))
        ):
            return Ban.TOTAL if clause.verb == "make" and rest[0] != "code" else _reach(rest)
    if word in ("without", "before") and rest:
        named = rest[0] in ("any", *_CHANGES) and _is_padding(rest, _CHANGES)
        return Ban.LIMIT if (named and word == "without") or _forbidden_act(rest) else Ban.NONE
    if word == "not" and rest and (opens or clause.word(at - 1) in ("do", "are", "to")):
        return _forbidden_act(rest) if opens or _FOR_NOW.occur_in(rest) or "anything" in rest else Ban.NONE
    if opens and word in ("hold", "stop") and clause.mood is Mood.COMMAND:  # "hold off on the changes"
        tail = [each for each in clause.words[at + 1 : at + _LONGEST] if each not in ("off", "on")]
        return _forbidden_act(tail) if tail else Ban.LIMIT if "off" in clause.words else Ban.NONE
    return Ban.NONE


def _forbidden_act(words: Sequence[str]) -> Ban:
    """The words after "don't": a verb of acting, with an object so wide that nothing is left to do."""
    if not words:
        return Ban.NONE
    verb, rest = en.base_verb(words[0]), words[1:]
    if verb in ("start", "begin", "go", "jump", "rush", "try", "attempt") and rest:
        while rest and rest[0] in ("to", "into", "with", "on", "straight", "ahead", "and", "the"):
            rest = rest[1:]
        if rest and en.base_verb(rest[0]) in _ACTING:
            verb, rest = en.base_verb(rest[0]), rest[1:]
    if verb not in _ACTING:
        is_noun = words[0] in ("any", *_CHANGES) and _is_padding(
            words, _CHANGES
        )  # "I don't want any changes"
        return _reach(words) if is_noun else Ban.NONE
    for_now = _FOR_NOW.occur_in(rest)
    if not _is_padding(rest, _CHANGES | _EVERYTHING):
        return Ban.LIMIT if for_now else Ban.NONE  # "don't build the second part yet"
    is_wide = not _EVERYTHING.isdisjoint(rest) or "changes" in rest
    if for_now or (is_wide and "code" not in rest):
        return Ban.TOTAL
    return Ban.LIMIT if not _CHANGES.isdisjoint(rest) or verb in _COMPLETE else Ban.NONE


def _reach(rest: Sequence[str]) -> Ban:
    return Ban.TOTAL if _FOR_NOW.occur_in(rest) else Ban.LIMIT


def _is_padding(words: Sequence[str], also: frozenset[str] = frozenset()) -> bool:
    """Whether nothing here narrows the ban. What comes after "yet" is another matter."""
    for at, word in enumerate(words):
        if _FOR_NOW.length_at(words, at) or word in _NEW_MATTER:
            return True
        if word not in _PADDING and word not in also:
            return False
    return True


_NEW_MATTER = en.QUESTION_WORDS | {"i", "just", "only", "tell", "explain", "give"}


def _is_alone(clause: Clause, at: int) -> bool:
    """False for a report: "I see no changes yet"."""
    return clause.word(at - 1) not in en.AUXILIARIES | en.FINITE | {"see", "made"}

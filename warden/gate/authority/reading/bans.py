"""Bans: words that say outright to change nothing, as against a limit on work ("leave the tests alone")."""

from collections.abc import Sequence
from enum import IntEnum

from warden.gate.language import Clause, Mood, WordLists
from warden.gate.language import english as en
from warden.gate.language.breaks import word_at

WORDS = WordLists(__file__)
_ACTING = WORDS.words("acting verbs")
_COMPLETE = WORDS.words("verbs that need no object")
_NARROW = WORDS.words("narrow verbs")
_TALK = WORDS.words("talk")
_EVERYTHING = WORDS.words("everything")
_CHANGES = WORDS.words("changes")
_PADDING = WORDS.words("padding") | en.ADVERBS
_FOR_NOW = WORDS.phrases("for now")
_EXCEPTIONS = WORDS.phrases("exceptions")
_SET_PHRASES = WORDS.phrases("set bans")
_CUES = frozenset({"no", "zero", "not", "nothing", "without", "before", "hold", "stop"})
_NEW_MATTER = en.QUESTION_WORDS | {"i", "just", "only", "tell", "explain", "give", ","}
_LONGEST = 16  # words after the verb that are looked at


class Ban(IntEnum):
    """How far it reaches."""

    NONE = 0
    PART = 1  # of one thing, so that even a wish for another outweighs it: "don't build the form yet"
    LIMIT = 2  # beside a request for work, it only limits that work: "no code changes"
    TOTAL = 3  # "don't change anything", "no code yet"


def ban_in(clause: Clause, following: Clause | None) -> Ban:
    words = clause.words[clause.head :]
    if clause.mood is Mood.QUESTION:  # dictated: "what do you suggest no changes yet"
        at = words.index("no") if "no" in words else None
        return Ban.NONE if at is None else _ban_at(clause, clause.head + at)
    if _EXCEPTIONS.occur_in(words) or (following and _EXCEPTIONS.length_at(following.words, 0)):
        return Ban.NONE
    if any(word == "anything" and _names_one_thing(words[at + 1 : at + 5]) for at, word in enumerate(words)):
        return Ban.NONE
    if clause.negated:
        waits = following and following.words[:2] in (("until", "i"), ("until", "we"), ("till", "i"))
        ban = _forbidden_act(words[:_LONGEST])
        if ban is Ban.PART and following and _names_one_thing(following.words):
            return Ban.NONE
        return ban or (_forbidden_act((*words[:_LONGEST], "yet")) if waits else Ban.NONE)
    if clause.mood is Mood.CONDITION:  # "before you change anything"
        act = words[2 if clause.word(clause.head + 1) in en.SUBJECTS else 1 : _LONGEST]
        is_first = (
            words[0] == "before"
            and not {"any", "anything", "changes"}.isdisjoint(act)
            and _forbidden_act(act)
        )
        return Ban.LIMIT if is_first else Ban.NONE
    return max((_ban_at(clause, at) for at in range(clause.head, len(clause.words))), default=Ban.NONE)


def _names_one_thing(words: Sequence[str]) -> bool:
    """After a ban: "just the theme" is an exception, "just the plan" is not."""
    return (
        word_at(words, 0) in ("just", "only", "but")
        and word_at(words, 1) == "the"
        and _TALK.isdisjoint(words)
    )


def _ban_at(clause: Clause, at: int) -> Ban:
    word, opens = clause.words[at], at == clause.head
    if length := _SET_PHRASES.length_at(clause.words, at):  # "read only", "this is a read-only task"
        rest = clause.words[at + length : at + _LONGEST]
        is_about_us = opens or clause.word(clause.head) in ("this", "we", "you", "stay")
        return _reach(rest) if is_about_us and at - clause.head <= 4 and _is_padding(rest) else Ban.NONE
    if word not in _CUES:
        return Ban.NONE
    rest = clause.words[at + 1 : at + _LONGEST]
    if word == "nothing":
        is_ordered = at == clause.head + 1 and clause.mood is Mood.COMMAND and clause.verb in _ACTING
        if opens and rest[:2] in (("should", "be"), ("must", "be")):  # "nothing should be changed yet"
            return _forbidden_act(rest[2:])
        return Ban.TOTAL if is_ordered and _is_padding(rest) else Ban.NONE
    if word == "stop":  # "stop making changes"
        return (
            min(_forbidden_act(rest), Ban.LIMIT)
            if opens and clause.word(at + 1).endswith("ing")
            else Ban.NONE
        )
    if word == "hold":  # "hold off on the changes"
        if not (opens and rest[:1] == ("off",)):
            return Ban.NONE
        return _forbidden_act(rest[2:]) if rest[1:2] == ("on",) else Ban.LIMIT
    if word == "not":  # "I'd rather you did not change anything"
        is_ours = opens or clause.word(at - 2) in ("you", "we") or clause.word(at - 1) == "you"
        is_told = clause.word(at - 1) in ("do", "are", "to", "you") and _FOR_NOW.occur_in(rest)
        return (
            _forbidden_act(rest) if opens or is_told or (is_ours and "rather" in clause.words) else Ban.NONE
        )
    names_changes = not _CHANGES.isdisjoint(rest[:3]) and _is_padding(rest, _CHANGES)
    if word in ("without", "before"):
        is_wide = _forbidden_act(rest) and (word == "without" or "it" not in rest)
        return Ban.LIMIT if is_wide or (names_changes and word == "without") else Ban.NONE
    is_ordered = opens or (
        (clause.mood is not Mood.STATEMENT or "please" in rest or _FOR_NOW.occur_in(rest))
        and _is_alone(clause, at)
    )
    if not (names_changes and is_ordered):
        return Ban.NONE
    return Ban.TOTAL if clause.word(at - 1) == "make" and rest[0] != "code" else _reach(rest)


def _forbidden_act(words: Sequence[str]) -> Ban:
    """The words after "don't": a verb of acting, with an object so wide that nothing is left to do."""
    if not words:
        return Ban.NONE
    verb, rest = en.base_verb(words[0]), words[1:]
    while (
        rest[1:] and rest[0] in (",", "or", "nor") and (rest[1] == "or" or en.base_verb(rest[1]) in en.VERBS)
    ):
        listed = en.base_verb(rest[1])  # "don't edit, create or delete ..."
        verb, rest = (
            verb if verb in _ACTING - _NARROW or listed not in _ACTING else listed,
            rest[1 if listed == "or" else 2 :],
        )
    if verb in ("start", "begin", "go", "jump", "rush", "try", "attempt") and rest:
        while rest and rest[0] in ("to", "into", "with", "on", "straight", "ahead", "and", "the"):
            rest = rest[1:]
        if rest and en.base_verb(rest[0]) in _ACTING:
            if verb in ("start", "begin") and rest[0] in ("coding", "implementing") and _is_padding(rest[1:]):
                return Ban.TOTAL
            verb, rest = en.base_verb(rest[0]), rest[1:]
    if verb not in _ACTING:
        is_noun = words[0] in ("any", *_CHANGES) and _is_padding(
            words, _CHANGES
        )  # "I don't want any changes"
        return _reach(words) if is_noun else Ban.NONE
    for_now = _FOR_NOW.occur_in(rest)
    if not _is_padding(rest, _CHANGES | _EVERYTHING):
        return Ban.PART if for_now else Ban.NONE
    is_wide = not _EVERYTHING.isdisjoint(rest) or "changes" in rest
    if for_now or (is_wide and "code" not in rest and verb not in _NARROW):
        return Ban.TOTAL
    if is_wide or not _CHANGES.isdisjoint(rest) or verb in ("implement", "code"):
        return Ban.LIMIT
    is_whole = verb in ("do", "build", "write") and tuple(rest) in (("it",), ("that",), ("to", "disk"))
    return Ban.PART if verb in _COMPLETE or is_whole else Ban.NONE


def _reach(rest: Sequence[str]) -> Ban:
    return Ban.TOTAL if _FOR_NOW.occur_in(rest) else Ban.LIMIT


def _is_padding(words: Sequence[str], also: frozenset[str] = frozenset()) -> bool:
    """Whether nothing here narrows the ban. What comes after "yet" is another matter."""
    for at, word in enumerate(words):
        if _FOR_NOW.length_at(words, at) or word in _NEW_MATTER:
            return True
        if word not in _PADDING and word not in also:
            # Dictated, the next request follows with no mark: "don't make edits flag the issues".
            is_request = word in en.VERBS and word_at(words, at + 1) in ("the", "me", "what")
            return is_request and word_at(words, at - 1) in also
    return True


def _is_alone(clause: Clause, at: int) -> bool:
    """False for a report: "I see no changes yet"."""
    before = clause.word(at - 1)
    return not (before in en.FINITE or before in en.PREPOSITIONS or before in ("see", "made", "still", "be"))

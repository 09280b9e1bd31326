"""Bans: words that say outright to change nothing, as against a limit on work ("leave the tests alone")."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import dropwhile

from warden.analysis.language import Clause, Mood, WordLists
from warden.analysis.language import english as en
from warden.analysis.language.words import word_at

WORDS = WordLists(__file__)
_ACTING = WORDS["acting verbs"]
_CHANGES = WORDS["changes"]
_PADDING = WORDS["padding"] | en.ADVERBS
_FOR_NOW = WORDS.phrases("for now")
_EXCEPTIONS = WORDS.phrases("exceptions")
_SET_PHRASES = WORDS.phrases("set bans")
_WIDE_OBJECTS = _CHANGES | WORDS["everything"] | {"repo", "repository", "codebase"}
_AFTER_START = ("to", "into", "with", "on", "straight", "ahead", "and", "the")
_NEXT_REQUEST = en.QUESTION_WORDS | {"i", "just", "only", "tell", "explain", "give", ","}
_LONGEST = 16  # words after the verb that are looked at


class Ban(IntEnum):
    """How much a ban forbids."""

    NONE = 0
    PART = 1  # one thing, so it counts only beside a mere question: "why? don't fix the form yet"
    LIMIT = 2  # beside a request for work, it only limits that work: "no code changes"
    TOTAL = 3  # "don't change anything", "no code yet"


def ban_in(clause: Clause, following: Clause | None) -> Ban:
    words, next_words = clause.words[clause.head :], following.words if following else ()
    if clause.mood is Mood.QUESTION:  # Dictation runs them together: "what do you suggest no changes yet"
        return _ban_at(clause, clause.head + words.index("no")) if "no" in words else Ban.NONE
    if _has_an_exception(words, next_words):
        return Ban.NONE
    if clause.negated:
        return _negated_command(words[:_LONGEST], next_words)
    if clause.mood is Mood.CONDITION:
        return Ban.NONE
    start = clause.head - (clause.before_head == "wait")  # which is also a filler
    cues = (at for at, word in enumerate(clause.words[start:], start) if word in _CUES)
    return max((_ban_at(clause, at) for at in cues), default=Ban.NONE)


def _has_an_exception(words: Sequence[str], next_words: Sequence[str]) -> bool:
    """As in "don't change anything else" and "don't touch anything just the theme"."""
    after_anything = (words[at + 1 : at + 5] for at, word in enumerate(words) if word == "anything")
    has_phrase = _EXCEPTIONS.occur_in(words) or _EXCEPTIONS.length_at(next_words, 0) > 0
    return has_phrase or any(map(_names_one_thing, after_anything))


def _names_one_thing(words: Sequence[str]) -> bool:
    """As in "don't edit, just the theme", but not "don't edit, just the plan"."""
    return words[:2] in (("just", "the"), ("only", "the"), ("but", "the")) and WORDS["talk"].isdisjoint(words)


def _negated_command(words: Sequence[str], next_words: Sequence[str]) -> Ban:
    """As in "don't change anything" and "don't build until I say so", but not "don't touch the tests"."""
    ban = _forbidden_act(words)
    if ban is Ban.PART and _names_one_thing(next_words):
        return Ban.NONE
    waits = next_words[:2] in (("until", "i"), ("until", "we"), ("till", "i"))
    return max(ban, _forbidden_act((*words, "yet")) if waits else Ban.NONE)


def forbids_changes(words: Sequence[str]) -> bool:
    """Whether "don't" before these words would ban changes, and not one act or place."""
    # "Before proceeding" only puts two steps in order.
    verb = en.base_verb(word_at(words, 0))
    is_bare = verb in _ACTING - {"proceed", "go"} and _is_padding(words[1:], _WIDE_OBJECTS)
    return not _EXCEPTIONS.occur_in(words) and (is_bare or _forbidden_act(words) >= Ban.LIMIT)


def _ban_at(clause: Clause, at: int) -> Ban:
    length = _SET_PHRASES.length_at(clause.words, at)
    rule = _set_phrase if length else _RULES.get(clause.words[at])
    return rule(clause, at, clause.words[at + (length or 1) : at + _LONGEST]) if rule else Ban.NONE


def _set_phrase(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "read only" and "this is a read-only task", but not "the disk is read only"."""
    is_about_us = at == clause.head or clause.word(clause.head) in ("this", "we", "you", "stay")
    return _reach(rest) if is_about_us and at - clause.head <= 4 and _is_padding(rest) else Ban.NONE


def _no_changes(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "no code yet" and "make zero changes", but not "I see no changes yet"."""
    before = clause.word(at - 1)
    is_report = before in en.FINITE or before in en.PREPOSITIONS or before in ("see", "made", "still", "be")
    is_request = clause.mood is not Mood.STATEMENT or "please" in rest or _FOR_NOW.occur_in(rest)
    if at == clause.head and word_at(rest, 0).endswith("ing") and word_at(rest, 1) in WORDS["everything"]:
        return _forbidden_act(rest)  # "no touching anything"
    if not (_names_changes(rest) and (at == clause.head or (is_request and not is_report))):
        return Ban.NONE
    is_finding = not ({"needed", "required", "necessary"}.isdisjoint(rest) or _FOR_NOW.occur_in(rest))
    is_narrowed = word_at(rest, 1) == "yet" and word_at(rest, 2) in en.PREPOSITIONS and "the" in rest[3:4]
    if is_finding or is_narrowed:
        return Ban.PART
    return Ban.TOTAL if before == "make" and rest[0] != "code" else _reach(rest)


def _rather_not(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "I'd rather you did not change anything", but not "not implemented yet"."""
    is_about_us = clause.word(at - 2) in ("you", "we") or clause.word(at - 1) == "you"
    is_told = clause.word(at - 1) in ("do", "are", "to", "you") and _FOR_NOW.occur_in(rest)
    is_told &= not word_at(rest, 0).endswith("ed") or rest[0] == "proceed"
    is_ban = (
        is_told or clause.words[:at][-2:] == ("you", "will") or (is_about_us and "rather" in clause.words)
    )
    return _forbidden_act(rest) if is_ban else Ban.NONE


def _change_nothing(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "change nothing" and "nothing should be changed yet"."""
    if at == clause.head and rest[:2] in (("should", "be"), ("must", "be")):
        return _forbidden_act(rest[2:])
    if at == clause.head and rest[:1] == ("gets",) and " until i " in clause.prose.lower():
        return _forbidden_act((*rest[1:], "yet"))
    is_ordered = at == clause.head + 1 and clause.mood is Mood.COMMAND and clause.verb in _ACTING
    if not (is_ordered and _is_padding(rest)):
        return Ban.NONE
    return _reach(rest) if clause.verb == "do" else Ban.TOTAL


def _stop_changing(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "stop making changes"."""
    is_ordered = at == clause.head and clause.word(at + 1).endswith("ing")
    return min(_forbidden_act(rest), Ban.LIMIT) if is_ordered else Ban.NONE


def _hold_off(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "hold off" and "hold off on any changes"."""
    if at != clause.head or rest[:1] != ("off",):
        return Ban.NONE
    return _forbidden_act(rest[2:]) if rest[1:2] == ("on",) else Ban.LIMIT


def _pause(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "pause the edits" and "wait with the implementation", but not "pause the updates"."""
    is_work = not WORDS["the agent's work"].isdisjoint(rest[:3]) and _is_padding(rest, _CHANGES)
    return Ban.LIMIT if at <= clause.head and is_work and word_at(rest, 0) != "for" else Ban.NONE


def _without_changing(clause: Clause, at: int, rest: Sequence[str]) -> Ban:
    """As in "explain it without changing anything"."""
    rest = tuple(dropwhile(en.ADVERBS.__contains__, rest))
    return Ban.LIMIT if _forbidden_act(rest) or _names_changes(rest) else Ban.NONE


# The rule for each word that can start a ban. It is given the word's place and the words after it.
_RULES = {
    "no": _no_changes,
    "zero": _no_changes,
    "not": _rather_not,
    "nothing": _change_nothing,
    "stop": _stop_changing,
    "hold": _hold_off,
    "pause": _pause,
    "wait": _pause,
    "without": _without_changing,
}
_CUES = _SET_PHRASES.first_words.union(_RULES)


def _forbidden_act(words: Sequence[str]) -> Ban:
    """How much the words after "don't" forbid."""
    verb, rest = _widest_verb(words)
    if verb in ("start", "begin", "go", "jump", "rush", "try", "attempt"):
        rest = tuple(dropwhile(_AFTER_START.__contains__, rest))
        is_coding = verb in ("start", "begin") and word_at(rest, 0) in ("coding", "implementing")
        if is_coding and _is_padding(rest[1:]):
            return Ban.TOTAL
        if (started := en.base_verb(word_at(rest, 0))) in _ACTING:  # "don't jump into editing"
            verb, rest = started, rest[1:]
    if verb in _ACTING and words[0] not in ("edits", "changes"):
        return _verb_with_object(verb, rest)
    is_noun = word_at(words, 0) in ("any", *_CHANGES)  # "I don't want any changes"
    return _reach(words) if is_noun and _is_padding(words, _CHANGES) else Ban.NONE


def _widest_verb(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The verb of "edit, create or delete ..." that forbids most, and the words after that list."""
    verb, rest = en.base_verb(word_at(words, 0)), words[1:]
    while word_at(rest, 0) in (",", "or", "nor"):
        listed = en.base_verb(word_at(rest, 1))
        if listed != "or" and listed not in en.VERBS:
            break
        if listed in _ACTING and (verb not in _ACTING or verb in WORDS["narrow verbs"]):
            verb = listed
        rest = rest[1 if listed == "or" else 2 :]
    return verb, rest


def _verb_with_object(verb: str, rest: Sequence[str]) -> Ban:
    """As in "don't edit any files" and "don't build the form yet", but not "don't edit the form yet"."""
    for_now = _FOR_NOW.occur_in(rest)
    if not _is_padding(rest, _WIDE_OBJECTS):
        is_put_off = verb in ("fix", "implement") or (for_now and verb in WORDS["building verbs"])
        return Ban.PART if is_put_off else Ban.NONE
    is_wide = not WORDS["everything"].isdisjoint(rest) or "changes" in rest
    if for_now or (is_wide and "code" not in rest and verb not in WORDS["narrow verbs"]):
        return Ban.TOTAL
    if not _WIDE_OBJECTS.isdisjoint(rest) or verb in ("implement", "code"):
        return Ban.LIMIT
    is_whole = verb in ("do", "build", "write") and rest in (("it",), ("that",), ("to", "disk"))
    return Ban.PART if verb in WORDS["verbs that need no object"] or is_whole else Ban.NONE


def _names_changes(words: Sequence[str]) -> bool:
    return not _CHANGES.isdisjoint(words[:3]) and _is_padding(words, _CHANGES)


def _reach(rest: Sequence[str]) -> Ban:
    return Ban.TOTAL if _FOR_NOW.occur_in(rest) else Ban.LIMIT


def _is_padding(words: Sequence[str], also: frozenset[str] = frozenset()) -> bool:
    """Whether no word here narrows the ban. Words after "yet" or a new request are not looked at."""
    for at, word in enumerate(words):
        if _FOR_NOW.length_at(words, at) or word in _NEXT_REQUEST:
            return True
        if word not in _PADDING and word not in also:
            # In dictation the next request has no comma: "don't make edits flag the issues".
            is_request = word in en.VERBS and word_at(words, at + 1) in ("the", "me", "what")
            return is_request and word_at(words, at - 1) in also
    return True

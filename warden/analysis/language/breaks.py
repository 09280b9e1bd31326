"""Splits a sentence into clauses: at punctuation, or by the words alone in dictated text."""

from collections.abc import Collection, Iterator, Sequence

from warden.analysis.language import english as en
from warden.analysis.language.lexicon import ENGLISH
from warden.analysis.language.words import PAUSE, word_at

_FRESH_STARTS = ENGLISH.phrases("fresh starts")
_WISHES = ENGLISH.phrases("wishes")
_JOINERS = en.CONJUNCTIONS | {"just", "also", "only", "now"}
_OBJECT_STARTS = en.DETERMINERS | en.OBJECTS
_SENTENCE_STARTS = en.SUBJECTS | en.QUESTION_WORDS | en.AUXILIARIES | en.NEGATORS
# After one of these, a verb belongs to what came before: "to send", "we send", "the send".
_BINDERS = _SENTENCE_STARTS | en.DETERMINERS | en.PREPOSITIONS | ENGLISH["binders"]
_CONTINUERS = en.PREPOSITIONS - {"without", "instead", "before", "after"}
_LIST_MARKS = (PAUSE, "or", "nor")
_CLAUSE_ENDS = frozenset({"it", "that", "this", "yes", "thanks", "up", "out", "off"})
_FIRM_BINDERS = _BINDERS - _CLAUSE_ENDS
_POSSIBLE_STARTS = (
    en.SUBORDINATORS | en.QUESTION_WORDS | _JOINERS | en.VERBS | _FRESH_STARTS.first_words
) | {*en.TIME_LINKS, "please"}
_ASKED_ABOUT = en.SUBJECTS | {"this", "that"}
_LEAD_INS = en.FILLERS | en.CONJUNCTIONS | {"please", "just", "also", "now"}


def clause_spans(words: Sequence[str], verbs: Collection[str]) -> Iterator[tuple[int, int]]:
    start, head = 0, None  # head: where the clause's first word of substance stands
    for at, word in enumerate(words):
        if head is not None and word in _LIST_MARKS and _lists_negated_verbs(words, at):
            continue
        if word == PAUSE:
            # "to Dana, via DocuSign" is one clause.
            if not (head is not None and word_at(words, at + 1) in _CONTINUERS):
                if at > start:
                    yield start, at
                start, head = at + 1, None
        elif head is None:
            head = None if word in _LEAD_INS else at
        elif (word in _POSSIBLE_STARTS or word in verbs) and _starts_clause(words, at, head, verbs):
            yield start, at
            start, head = at, None if word in _LEAD_INS else at
    if start < len(words):
        yield start, len(words)


def _starts_clause(words: Sequence[str], at: int, head: int, verbs: Collection[str]) -> bool:
    word, before, after = words[at], words[at - 1], word_at(words, at + 1)
    if word in en.QUESTION_WORDS and after in en.AUXILIARIES and word_at(words, at + 2) in _ASKED_ABOUT:
        return before not in en.PREPOSITIONS  # "I got a 500 what does that mean"
    if word in en.SUBORDINATORS:
        is_in_a_wish = _WISHES.length_at(words, head) > at - head  # "it would be nice if"
        return not is_in_a_wish and _starts_condition(before, word, after)
    if word in en.TIME_LINKS:
        return after in en.SUBJECTS
    if word in _JOINERS and _starts_at_joiner(words, at, head, verbs):
        return True
    if _FRESH_STARTS.length_at(words, at):
        return _starts_at_phrase(words, at)
    if word == "please":
        return after in en.VERBS and before not in ("you", "we")
    return (word in en.VERBS or word in verbs) and _starts_at_verb(words, at, head)


def _starts_condition(before: str, word: str, after: str) -> bool:
    """As in "ping me when it is done", but not "see if you can fix it" or "find the root cause"."""
    if (word, after) == ("if", "you") and before in ("see", "great"):
        return False
    return before not in en.PREPOSITIONS and before not in en.AUXILIARIES and before not in ("the", "root")


def _starts_at_joiner(words: Sequence[str], at: int, head: int, verbs: Collection[str]) -> bool:
    """As in "fix it and push it", but not "go ahead and explain" or "read only check it"."""
    word, before = words[at], words[at - 1]
    if (word == "and" and before in ("ahead", "go", "try")) or (word == "only" and at == head + 1):
        return False
    if not (word in en.CONJUNCTIONS or before not in _FIRM_BINDERS or before == "new"):
        return False
    following = at + 2 if word_at(words, at + 1) in _LEAD_INS else at + 1
    return word in ("but", "so") or _opens(words, following, verbs, loosely=word in en.CONJUNCTIONS)


def _starts_at_phrase(words: Sequence[str], at: int) -> bool:
    """As in "it broke can you look" and "explain it do not code", but not "the tests do not pass"."""
    before = words[at - 1]
    if words[at] == "do" and word_at(words, at + 1) == "not":
        subject = word_at(words, at - 2) if before in en.ADVERBS else before
        return (subject == "it" or subject not in en.SUBJECTS) and not _is_plural(before)
    return before not in en.QUESTION_WORDS and before not in _FIRM_BINDERS


def _starts_at_verb(words: Sequence[str], at: int, head: int) -> bool:
    """As in "they said yes send them the contract" and "no push it", but not "no change it still fails"."""
    before = words[at - 1]
    if before == "no" and at == head + 1:
        return word_at(words, at + 1) in ("it", "them", "the") and en.FINITE.isdisjoint(words[at : at + 5])
    return (
        word_at(words, at + 1) in _OBJECT_STARTS
        and (before not in _BINDERS or (before in _CLAUSE_ENDS and at - head > 1))
        and not (_is_plural(before) or words[head] in en.VERBS or _governs_a_verb(words, head, at))
    )


def _opens(words: Sequence[str], at: int, verbs: Collection[str], *, loosely: bool) -> bool:
    """Whether a verb follows the joiner. With `loosely`, a subject or a question counts too."""
    word, after = word_at(words, at), word_at(words, at + 1)
    if word in en.NOUN_LIKE_VERBS or word in verbs:  # "and email Dana the notes", not "and email history"
        is_for_someone = (
            word in verbs and at + 2 == len(words) and after not in en.FUNCTION_WORDS
        )  # "and email Dana"
        has_object = not _OBJECT_STARTS.isdisjoint(words[at + 1 : at + 3])
        return after in ("to", "back", "up") or has_object or is_for_someone
    is_unlisted_verb = after in ("it", "them") and word not in en.FUNCTION_WORDS and not _is_plural(word)
    return word in en.VERBS or is_unlisted_verb or (loosely and word in _SENTENCE_STARTS)


def _lists_negated_verbs(words: Sequence[str], at: int) -> bool:
    """Whether this comma or `or` is inside one clause. As in "do not edit, create or delete"."""
    following = at + 1 + (word_at(words, at + 1) in _LIST_MARKS)
    goes_on = words[following - 1] != PAUSE or word_at(words, following + 1) in _LIST_MARKS
    if not (goes_on and word_at(words, following) in en.VERBS):
        return False
    for word in reversed(words[max(0, at - 12) : at]):
        if word not in en.VERBS and word not in _LIST_MARKS:
            return word in ("not", "never")
    return False


def _is_plural(word: str) -> bool:
    return word.endswith("s") and word not in _CLAUSE_ENDS and not word.endswith("ss")


def _governs_a_verb(words: Sequence[str], head: int, at: int) -> bool:
    """The later verb is no command. As in "why does the script send it"."""
    opening, nearby = words[head], words[max(head, at - 4) : at]
    asks = opening in en.AUXILIARIES or (opening in en.QUESTION_WORDS and opening != "when")
    return asks or not {"let", "lets", "make", "makes", "help", "should", "does", "did"}.isdisjoint(nearby)

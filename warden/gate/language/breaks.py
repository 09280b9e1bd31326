"""Where a sentence parts into clauses. Dictated text has no marks, so the words alone must tell."""

from collections.abc import Collection, Iterator, Sequence

from warden.gate.language import english as en
from warden.gate.language.lexicon import ENGLISH
from warden.gate.language.words import PAUSE

_FRESH_STARTS = ENGLISH.phrases("fresh starts")
_JOINERS = en.CONJUNCTIONS | {"just", "also", "only", "now"}
_OBJECT_STARTS = en.DETERMINERS | en.OBJECTS
# After one of these, a verb belongs to what came before: "to send", "we send", "the send".
_BINDERS = (
    en.SUBJECTS | en.DETERMINERS | en.AUXILIARIES | en.NEGATORS | en.QUESTION_WORDS | en.PREPOSITIONS
) | ENGLISH.words("binders")
_CONTINUERS = en.PREPOSITIONS - {"without", "instead", "before", "after"}
_TIMES = ("before", "after", "once", "since")
_LIST_MARKS = (PAUSE, "or", "nor")
_FREE_AFTER = frozenset({"it", "that", "this", "yes", "thanks", "up", "out", "off"})
_POSSIBLE_STARTS = (
    en.SUBORDINATORS | en.QUESTION_WORDS | _JOINERS | en.VERBS | _FRESH_STARTS.first_words
) | {*_TIMES, "please"}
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
        elif _starts_clause(words, at, head, verbs):
            yield start, at
            start, head = at, None if word in _LEAD_INS else at
    if start < len(words):
        yield start, len(words)


def word_at(words: Sequence[str], at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""


def _starts_clause(words: Sequence[str], at: int, head: int, verbs: Collection[str]) -> bool:
    if words[at] not in _POSSIBLE_STARTS and words[at] not in verbs:
        return False
    word, before, after = words[at], words[at - 1], word_at(words, at + 1)
    if word in en.QUESTION_WORDS and after in en.AUXILIARIES and word_at(words, at + 2) in _ASKED_ABOUT:
        return before not in en.PREPOSITIONS  # "I got a 500 what does that mean"
    if word in en.SUBORDINATORS:
        if word == "if" and after == "you" and before in ("see", "great"):  # "see if you can fix it"
            return False
        return (
            before not in en.PREPOSITIONS and before not in en.AUXILIARIES and before not in ("the", "root")
        )
    if word == "and" and before in ("ahead", "go", "try"):  # "go ahead and explain"
        return False
    if word == "only" and at == head + 1:  # "read only"
        return False
    if word in _TIMES:
        return after in en.SUBJECTS
    is_free = before not in _BINDERS or before in _FREE_AFTER
    if word in _JOINERS and (word in en.CONJUNCTIONS or is_free or before == "new"):
        following = at + 2 if after in _LEAD_INS else at + 1
        if word in ("but", "so") or _opens(words, following, verbs, loosely=word in en.CONJUNCTIONS):
            return True
    if _FRESH_STARTS.length_at(words, at):
        if word == "do" and after == "not":  # but not "they do not", "the tests do not"
            subject = word_at(words, at - 2) if before in en.ADVERBS else before
            return subject not in en.SUBJECTS - {"it"} and not _is_plural(before)
        return before not in en.QUESTION_WORDS and is_free
    if word == "please":
        return after in en.VERBS and before not in ("you", "we")
    # "they said yes send them the contract"
    return (
        (word in en.VERBS or word in verbs)
        and after in _OBJECT_STARTS
        and (before not in _BINDERS or (before in _FREE_AFTER and at - head > 1))
        and not (_is_plural(before) or words[head] in en.VERBS or _governs_a_verb(words, head, at))
    )


def _opens(words: Sequence[str], at: int, verbs: Collection[str], *, loosely: bool) -> bool:
    word, after = word_at(words, at), word_at(words, at + 1)
    if word in en.NOUN_LIKE_VERBS or word in verbs:  # "and email Dana the notes", not "and email history"
        return (
            after in _OBJECT_STARTS
            or word_at(words, at + 2) in _OBJECT_STARTS
            or after in ("to", "back", "up")
        )
    if word in en.VERBS or (
        after in ("it", "them") and word not in en.FUNCTION_WORDS and not _is_plural(word)
    ):
        return True
    return loosely and (
        word in en.SUBJECTS or word in en.QUESTION_WORDS or word in en.AUXILIARIES or word in en.NEGATORS
    )


def _lists_negated_verbs(words: Sequence[str], at: int) -> bool:
    """Whether this mark or "or" stands inside "do not edit, create or delete"."""
    following = at + 1 + (word_at(words, at + 1) in _LIST_MARKS)
    goes_on = words[following - 1] != PAUSE or word_at(words, following + 1) in _LIST_MARKS
    if not (goes_on and word_at(words, following) in en.VERBS):
        return False
    for word in reversed(words[max(0, at - 12) : at]):
        if word not in en.VERBS and word not in _LIST_MARKS:
            return word in ("not", "never")
    return False


def _is_plural(word: str) -> bool:
    return word.endswith("s") and word not in _FREE_AFTER and not word.endswith("ss")


def _governs_a_verb(words: Sequence[str], head: int, at: int) -> bool:
    """In "why does the script send it" and "let the user send it", the verb is no command."""
    opening, nearby = words[head], words[max(head, at - 4) : at]
    asks = opening in en.AUXILIARIES or (opening in en.QUESTION_WORDS and opening != "when")
    return asks or not {"let", "lets", "make", "makes", "help", "should", "does", "did"}.isdisjoint(nearby)

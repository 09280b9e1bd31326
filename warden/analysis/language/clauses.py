"""What each clause does: it commands, wishes, asks or states, and it may be negated."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from warden.analysis.language import english as en
from warden.analysis.language.breaks import clause_spans
from warden.analysis.language.lexicon import ENGLISH
from warden.analysis.language.prose import QUOTED, own_prose
from warden.analysis.language.words import PAUSE, Word, split_sentences, word_at

_REQUESTS = ENGLISH.phrases("requests")
_WISHES = ENGLISH.phrases("wishes")
_REFUSALS = ENGLISH.phrases("refusals")
_OBLIGATIONS = ENGLISH.phrases("obligations")
_LEAD_INS = en.FILLERS | en.CONJUNCTIONS | en.ADVERBS | {PAUSE}
_CONDITIONS = en.SUBORDINATORS | en.TIME_LINKS
_OBJECT_STARTS = (en.DETERMINERS | en.OBJECTS | {QUOTED}) - {"that", "you"}
_BARE_OPENINGS = _LEAD_INS - {"please"}
_VERB_LEADERS = en.SUBJECTS | en.AUXILIARIES | {"to"}
_SIGNS_OF_A_SENTENCE = en.FINITE | (en.SUBJECTS - {"it"})
_SURE_VERBS = en.VERBS - en.NOUN_LIKE_VERBS
_MODALS = ("can", "could", "will", "would", "should")
_POINTING = ("here", "next", "today", "tomorrow")
_NOUN_STARTS = en.DETERMINERS | en.SUBJECTS | {"anything", "anyone", "everything"}


class Mood(Enum):
    COMMAND = auto()  # "send it", "can you send it?", "let's send it"
    WISH = auto()  # "I want a PDF", "it has to go out today"
    QUESTION = auto()
    CONDITION = auto()  # "when it is done", "because they asked"
    STATEMENT = auto()  # also a fragment with no verb


ASKING = (Mood.COMMAND, Mood.WISH)  # the moods that ask for something to be done


class Clause(NamedTuple):
    words: tuple[str, ...]
    mood: Mood
    head: int  # where the content starts, past an opening such as "ok so can you please"
    verb: str  # the plain form of the word at the head, which in a command is the verb
    negated: bool  # "don't ...", "no need to ..."
    sentence: int  # clauses of one sentence have the same number
    places: Sequence[Word]
    prose: str

    @property
    def before_head(self) -> str:
        return self.word(self.head - 1)

    @property
    def is_fragment(self) -> bool:
        """True for words that only add to an earlier clause: "..., word for word, in a new file"."""
        return self.mood is Mood.STATEMENT and _SIGNS_OF_A_SENTENCE.isdisjoint(self.words[: self.head + 4])

    def word(self, at: int) -> str:
        """The word there, or an empty one outside the clause."""
        return word_at(self.words, at)

    def first(self, count: int) -> tuple[str, ...]:
        """That many words from the head on."""
        return self.words[self.head : self.head + count]

    def quote(self, start: int = 0, end: int | None = None) -> str:
        """Those words as the speaker wrote them, on one line."""
        places = self.places[start:end]
        return " ".join(self.prose[places[0].start : places[-1].end].replace(QUOTED, '"..."').split())


def read_clauses(text: str, verbs: Collection[str] = ()) -> list[Clause]:
    """The clauses of the speaker's own prose. `verbs` are names that may serve as one: "slack it to me"."""
    prose = own_prose(text)
    clauses: list[Clause] = []
    for number, (places, asks) in enumerate(split_sentences(prose)):
        sentence = tuple([place.text for place in places])
        previous, moods, has_or = None, set[Mood](), "or" in sentence
        for start, end in clause_spans(sentence, verbs):
            words = sentence[start:end]
            head, mood, negated = _read_opening(words)
            mood = _mood(words, head, mood, verbs)
            is_bare = mood is Mood.COMMAND and not negated and _BARE_OPENINGS.issuperset(words[:head])
            is_option = mood is Mood.COMMAND and _is_option(words[0], moods, is_bare, asks, has_or)
            if is_option or (mood is Mood.CONDITION and _asks_which(words, head, is_first=previous is None)):
                mood = Mood.QUESTION
            elif is_bare and previous and head and _continues(previous, words[0], sentence[start - 1]):
                is_told = previous.mood in (Mood.CONDITION, Mood.COMMAND) and not previous.negated
                mood, negated = Mood.STATEMENT if is_told else previous.mood, previous.negated
            if asks and end == len(sentence) and Mood.COMMAND not in (mood, *moods):
                mood = Mood.QUESTION
            moods.add(mood)
            verb = en.base_verb(word_at(words, head))
            previous = Clause(words, mood, head, verb, negated, number, places[start:end], prose)
            clauses.append(previous)
    return clauses


def _is_option(first: str, earlier: set[Mood], is_bare: bool, asks: bool, has_or: bool) -> bool:
    """A command that is only offered as a choice. As in "keep it, or drop it?"."""
    signs = (Mood.QUESTION in earlier) + asks + (has_or or first == "maybe")
    return signs >= 2 and (is_bare or first == "or") and Mood.COMMAND not in earlier


def _read_opening(words: Sequence[str]) -> tuple[int, Mood | None, bool]:
    """Skips the opening phrases. Returns the head, the mood that they set, and whether they negate."""
    at, opened, negated = 0, None, False
    while at < len(words):
        wish, request = _WISHES.length_at(words, at), _REQUESTS.length_at(words, at)
        if (refusal := _REFUSALS.length_at(words, at)) and refusal >= wish:
            at, opened, negated = at + refusal, opened or Mood.COMMAND, True
        elif request and request >= wish:
            at, opened = at + request, Mood.COMMAND
        elif wish:
            at, opened = at + wish, opened or Mood.WISH
        elif words[at] == "if" and word_at(words, at + 1) in ("not", "needed", "yes"):
            at += 2
        elif opened and words[at] == "not":
            at, negated = at + 1, True
        elif words[at] in _POINTING and word_at(words, at + 1) in ("is", "are"):
            break  # "here is the log" asks nothing
        elif words[at] in _LEAD_INS or (words[at].isdigit() and not opened):
            at += 1
        else:
            break
    return at, opened, negated


def _mood(words: Sequence[str], head: int, opened: Mood | None, verbs: Collection[str]) -> Mood:
    first = word_at(words, head)
    if first in _CONDITIONS:
        return Mood.CONDITION
    if _is_question(words, head) and not (opened and first in ("do", "have")):
        return Mood.QUESTION
    if opened:
        return opened
    is_verb = first in en.VERBS or first in verbs
    if _is_imperative(words, head, verbs) if is_verb else _is_unlisted_verb(words, head):
        return Mood.COMMAND
    return Mood.WISH if _OBLIGATIONS.occur_in(words) else Mood.STATEMENT


def _is_question(words: Sequence[str], at: int) -> bool:
    first, second = word_at(words, at), word_at(words, at + 1)
    if first in en.PREPOSITIONS:
        return second in ("which", "what", "whom")
    if first in en.QUESTION_WORDS:  # but not "what I want is ..."
        return second not in ("i", "we", "it") or first != "what"
    if first in ("do", "have"):  # "do it" and "have a look" are commands
        return second in ("i", "you", "we", "they")
    if first in ("is", "are", "does", "did"):
        return second != "not" or word_at(words, at + 2) in _NOUN_STARTS
    if first in _MODALS and second not in en.VERBS and second not in en.FUNCTION_WORDS:
        return word_at(words, at + 2) in _SURE_VERBS  # "can sqlite handle it"
    return first in en.AUXILIARIES and word_at(words, at + 1 + (second == "not")) in _NOUN_STARTS


def _is_imperative(words: Sequence[str], at: int, verbs: Collection[str]) -> bool:
    """As in "build the app", but not "build failed" or "export to CSV is broken"."""
    first, second = words[at], word_at(words, at + 1)
    if second in _OBJECT_STARTS or second.endswith("'s"):
        return True
    if second in en.PREPOSITIONS and word_at(words, at + 3) in en.FINITE:
        return word_at(words, at + 2) in en.FUNCTION_WORDS
    for word in words[at + 1 : at + 4]:
        if word in en.FINITE or word == "not" or second == "of":
            return False
        if word in en.FUNCTION_WORDS:
            break
    if first in en.NOUN_LIKE_VERBS and first not in verbs:
        return second in en.FUNCTION_WORDS or word_at(words, at + 2) in (*_OBJECT_STARTS, "via", "through")
    return first in en.VERBS or (second not in en.FUNCTION_WORDS and bool(second))


def _is_unlisted_verb(words: Sequence[str], at: int) -> bool:
    """As in "dockerize the app" and "crank out a report"."""
    first, second = word_at(words, at), word_at(words, at + 1)
    if not first.isalpha() or first in en.FUNCTION_WORDS or first.endswith(("ed", "ing", "s", "ly")):
        return False
    is_phrasal = second in ("out", "up", "off", "together") and word_at(words, at + 2) in ("a", "an")
    return (is_phrasal or second in _OBJECT_STARTS) and en.FINITE.isdisjoint(words[: at + 5])


def _continues(previous: Clause, joiner: str, mark: str) -> bool:
    """A bare verb shares the earlier clause's subject. As in "how do I build it and deploy it"."""
    if joiner not in ("and", "or", "nor"):
        return False
    if previous.negated:
        return joiner != "and" or (mark != PAUSE and len(previous.words) - previous.head == 1)
    if mark == PAUSE:
        return False
    if previous.mood is Mood.COMMAND:
        return previous.verb in ("explain", "tell", "show", "describe", "teach") and "how" in previous.words
    if previous.mood is Mood.WISH:
        return previous.before_head != "to" and previous.word(previous.head) not in en.DETERMINERS
    return any(before in _VERB_LEADERS and word in en.VERBS for before, word in pairwise(previous.words))


def _asks_which(words: Sequence[str], head: int, *, is_first: bool) -> bool:
    """As in "where is it" and "which one wins", but not "it is slow, which is fine"."""
    if words[head] == "which":
        return is_first
    return words[head] in ("when", "where") and word_at(words, head + 1) in en.AUXILIARIES

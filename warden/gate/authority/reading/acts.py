"""What one clause asks of the agent."""

from enum import Enum, auto
from itertools import pairwise, takewhile

from warden.gate.authority.reading.bans import WORDS
from warden.gate.language import Clause, Mood
from warden.gate.language import english as en

_GO_AHEADS = WORDS.phrases("go-aheads")
_TALK = WORDS.words("talk")
_TALK_PHRASES = WORDS.phrases("talking phrases")
_WORK_PHRASES = WORDS.phrases("working phrases")
_WONDERINGS = WORDS.phrases("wonderings")
_WORDING = WORDS.words("verbs that can make talk")
_STARTING = WORDS.words("starting verbs")
_FILES = WORDS.words("files")
_PAPERS = WORDS.words("papers")
_OF_CARE = WORDS.words("verbs of care")
_PLACES = (("in", "the"), ("in", "it"), ("into", "the"), ("to", "the"))
_AMENDING = WORDS.words("amending verbs")
_KNOWN_WORDS = en.VERBS | en.FUNCTION_WORDS
_SHAPING = WORDS.words("shaping verbs")
_OF_BEHAVIOUR = WORDS.words("verbs of behaviour")
_REPORTING = WORDS.words("reporting verbs")
_SAVED_FORMS = WORDS.words("saved forms")
_SIGNS_OF_INQUIRY = en.QUESTION_WORDS | en.AUXILIARIES | {"if", "whether", "that", "me", "any", "all"}
_OWN_STEPS = WORDS.words("steps of the agent")
_SCREENS = WORDS.words("screens")
_HABITS = WORDS.phrases("habits")
_NEARBY = 6


class Act(Enum):
    WORK = auto()  # asks for a change or approves one, in so many words
    WANT = auto()  # says how things should be
    ASK = auto()
    OTHER = auto()


def act_of(clause: Clause) -> Act:
    if clause.negated or clause.mood is Mood.CONDITION:
        return Act.OTHER
    if clause.mood is Mood.QUESTION:
        return Act.WANT if _suggests_a_change(clause) else Act.ASK
    if _is_go_ahead(clause):
        return Act.WORK
    if clause.mood is Mood.STATEMENT:
        if clause.words[-1] == "why" or _WONDERINGS.occur_in(clause.words):
            return Act.ASK
        return Act.WANT if clause.words[-1] == "please" else Act.OTHER  # "option 2 please"
    if clause.verb == "see" and clause.mood is Mood.COMMAND and not clause.head:  # "see the screenshot"
        return Act.OTHER
    if _is_either(clause):
        return Act.WANT
    if _reports_to_a_file(clause):
        return Act.WORK if clause.mood is Mood.COMMAND else Act.WANT
    if _is_talk(clause):
        return Act.ASK
    if clause.mood is Mood.WISH or _amends_the_plan(clause):
        return Act.WANT
    if clause.verb in _SHAPING:
        return Act.OTHER
    if clause.verb in en.CHANGING_VERBS or _WORK_PHRASES.length_at(clause.words, clause.head):
        return Act.WORK
    if clause.verb in _STARTING:  # "start implementing"
        following = clause.words[clause.head + 1 : clause.head + _NEARBY]
        starts_work = any(
            en.base_verb(word) in en.CHANGING_VERBS or "implement" in word for word in following
        )
        goes_on = clause.verb == "try" or (clause.verb == "continue" and not following)
        return Act.WORK if starts_work else Act.WANT if goes_on else Act.OTHER
    if clause.verb in en.TALKING_VERBS:
        return Act.WANT
    is_new_verb = clause.verb.isalpha() and clause.verb not in _KNOWN_WORDS
    return Act.WANT if is_new_verb or clause.verb == "use" or _does_a_step(clause) else Act.OTHER


def wants_answer(clause: Clause) -> bool:
    """False for what only trails a request: "make sense?", "check that it works"."""
    if clause.mood is Mood.QUESTION:
        return len(clause.words) - clause.head > 2 and "sense" not in clause.words
    is_report = clause.words[-1] in ("after", "afterwards", "me")  # "explain it after", "tell me when done"
    return clause.verb not in _OF_CARE and not is_report


def names_talk(clause: Clause) -> bool:
    return not _TALK.isdisjoint(clause.words[clause.head : clause.head + _NEARBY])


def asks_for_paper(clause: Clause) -> bool:
    words = clause.words[clause.head : clause.head + 2 * _NEARBY]
    is_paper = "sure" not in words and any(word in _PAPERS or word.endswith(".md") for word in words)
    return is_paper and clause.verb in ("write", "save", "create", "make", "update", "put", "document", "add")


def _suggests_a_change(clause: Clause) -> bool:
    """A question in form only: "how about moving it", "can it be smaller?"."""
    words = clause.words[clause.head :]
    if words[:2] == ("how", "about"):
        return en.base_verb(clause.word(clause.head + 2)) in en.CHANGING_VERBS
    is_comparative = any(word == "be" and after.endswith("er") for word, after in pairwise(words))
    return clause.word(clause.head) in ("can", "could") and (is_comparative or {"be", "please"} <= {*words})


def _is_go_ahead(clause: Clause) -> bool:
    """At the clause's start. In "go ahead and explain", the opening was taken off and the verb decides."""
    if clause.words[-2:] == ("please", "do"):
        return True
    length = _GO_AHEADS.length_at(clause.words, clause.head)
    rest = clause.words[clause.head + length : clause.head + length + _NEARBY]
    return bool(length) and _TALK.isdisjoint(set(rest) - {"plan", "proposal", "suggestion", "recommendation"})


def _does_a_step(clause: Clause) -> bool:
    """As in "do phase one"."""
    return clause.verb == "do" and clause.word(clause.head + 1) in ("phase", "step", "part", "option", "task")


def _amends_the_plan(clause: Clause) -> bool:
    """As in "add that to the plan", which is part of planning."""
    return clause.verb in _AMENDING and "plan" in clause.words[clause.head : clause.head + 2 * _NEARBY]


def _is_either(clause: Clause) -> bool:
    """Work, as a rule, but no reason to lift a ban: "make sure that it holds", "write a proposal"."""
    words = clause.words[clause.head : clause.head + _NEARBY]
    return words[:2] == ("make", "sure") or (clause.verb in _WORDING and "proposal" in words)


def _reports_to_a_file(clause: Clause) -> bool:
    """As in "list them in a CSV" and "output it as a PDF", but not "list the functions in the file"."""
    if clause.verb not in _REPORTING:
        return False
    words = clause.words[clause.head : clause.head + 4 * _NEARBY]
    if words[1:2] in (("it",), ("them",), ("these",)) and words[-1].rpartition(".")[2] in _SAVED_FORMS:
        return True  # "list them in dupes.xlsx"
    return "how" not in words and any(
        (link in ("as", "into") or (link in ("in", "to", "me") and article in ("a", "an")))
        and _names_a_saved_form(words[at + 1 : at + 5])
        for at, (link, article) in enumerate(pairwise(words))
    )


def _names_a_saved_form(words: tuple[str, ...]) -> bool:
    """True for "a Word doc", but not "a file list" or "a summary of file sizes"."""
    phrase = list(takewhile(lambda word: word in en.INDEFINITE or word not in en.FUNCTION_WORDS, words))
    return bool(phrase) and phrase[-1] in _SAVED_FORMS


def _is_talk(clause: Clause) -> bool:
    """Whether what is asked for is words in the reply: "explain it", "write me a summary"."""
    words = clause.words[clause.head : clause.head + 4 * _NEARBY]
    if clause.mood is Mood.WISH and not clause.head:  # "list view needs a sort option"
        return False
    if _TALK_PHRASES.length_at(words, 0):
        return True
    if _WORK_PHRASES.length_at(words, 0) or (clause.verb in _OF_BEHAVIOUR and _is_behaviour(words)):
        return False
    if clause.verb in ("show", "give", "list", "provide", "tell") and not _is_for_the_speaker(words):
        return False  # "show a spinner while it loads"
    if clause.verb in en.TALKING_VERBS:
        return clause.mood is Mood.COMMAND or clause.verb not in _OF_BEHAVIOUR or _object_is_talk(words)
    names_file = any(word in _FILES or "." in word.strip(".") for word in words)
    names_file |= clause.verb in ("write", "put") and any(pair in _PLACES for pair in pairwise(words))
    is_wording = clause.verb in _WORDING or (clause.mood is Mood.WISH and clause.verb in en.DETERMINERS)
    return is_wording and not names_file and _object_is_talk(words)


def _is_behaviour(words: tuple[str, ...]) -> bool:
    """Whether the program is to do the checking or listing: "verify the signature before parsing"."""
    if "instead" in words:
        return True
    if not _SIGNS_OF_INQUIRY.isdisjoint(words):
        return False
    is_timed = any(
        a in ("before", "after") and b.endswith("ing") and b not in _OWN_STEPS for a, b in pairwise(words)
    )
    is_shown = words[0] in ("list", "show") and not _SCREENS.isdisjoint(words[3:])
    return is_timed or is_shown or _HABITS.occur_in(words)


def _is_for_the_speaker(words: tuple[str, ...]) -> bool:
    return words[0] == "list" or words[1:2] in ((), ("me",), ("us",)) or _object_is_talk(words)


def _object_is_talk(words: tuple[str, ...]) -> bool:
    for at, word in enumerate(words[1:_NEARBY], 1):
        if word in _TALK and (words[0], word) != ("make", "look"):
            return at + 1 == len(words) or words[at + 1] in en.FUNCTION_WORDS  # not "a summary page"
        if word in en.PREPOSITIONS - {"up", "out"} or (word == "that" and at > 1):
            break
    return False

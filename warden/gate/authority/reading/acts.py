"""What one clause asks of the agent."""

import re
from enum import Enum, auto
from itertools import pairwise, takewhile

from warden.analysis.language import Clause, Mood
from warden.analysis.language import english as en
from warden.gate.authority.reading.bans import WORDS

_GO_AHEADS = WORDS.phrases("go-aheads")
_TALK_PHRASES = WORDS.phrases("talking phrases")
_WORK_PHRASES = WORDS.phrases("working phrases")
_WONDERINGS = WORDS.phrases("wonderings")
_DOCUMENTING = ("write", "save", "create", "make", "update", "put", "document", "add")
_PLANS = frozenset({"plan", "proposal", "suggestion", "recommendation"})  # talk that one can go ahead with
_PLACES = (("in", "the"), ("in", "it"), ("into", "the"), ("to", "the"))
_KNOWN_WORDS = en.VERBS | en.FUNCTION_WORDS
_SIGNS_OF_INQUIRY = en.QUESTION_WORDS | en.AUXILIARIES | {"if", "whether", "that", "me", "any", "all"}
_HABITS = WORDS.phrases("habits")
_EXPECTATIONS = WORDS.phrases("expectations")
SAID = WORDS["talk"] | WORDS["things to show"]
_RETELLING = WORDS.phrases("retelling")
_STEPS = ("phase", "step", "part", "option", "task", "item")
_COMPARATIVE = re.compile(r"\bbe (?:a bit |a little |a lot |slightly |much )?\w+er\b")
_NEARBY = 6


class Act(Enum):
    WORK = auto()  # asks for a change or approves one, outright
    WANT = auto()  # wishes for a change
    ERRAND = auto()  # wants something that may need no change
    ASK = auto()
    OTHER = auto()


def act_of(clause: Clause) -> Act:
    if clause.negated or clause.mood is Mood.CONDITION:
        return Act.OTHER
    if clause.mood is Mood.QUESTION:
        return _suggestion(clause) or Act.ASK
    if _is_go_ahead(clause):
        return Act.WORK
    if clause.mood is Mood.STATEMENT:
        if clause.words[-1] == "why" or _WONDERINGS.occur_in(clause.words):
            return Act.ASK
        return Act.ERRAND if clause.words[-1] == "please" else Act.OTHER  # "the numbers please"
    act = next((act for applies, act in _RULES if applies(clause)), Act.OTHER)
    if clause.mood is Mood.WISH and act not in (Act.ASK, Act.ERRAND):
        return Act.WANT if _wishes_for_a_change(clause, act) else Act.ERRAND
    return act


def wants_answer(clause: Clause) -> bool:
    """As in "it should be red. What do you think?", but not "use red. Does that make sense?"."""
    if clause.mood is Mood.QUESTION:
        return len(clause.words) - clause.head > 2 and "sense" not in clause.words
    is_report = clause.words[-1] in ("after", "afterwards", "me")  # "explain it after", "tell me when done"
    return clause.verb not in WORDS["verbs of care"] and not is_report


def asks_for_a_document(clause: Clause) -> bool:
    words = clause.first(2 * _NEARBY)
    is_document = any(word in WORDS["documents"] or word.endswith(".md") for word in words)
    return is_document and clause.verb in _DOCUMENTING and "sure" not in words


def _wishes_for_a_change(clause: Clause, act: Act) -> bool:
    """As in "I want a button" and "it should be blue", but not "maybe we should split it"."""
    words = clause.first(4 * _NEARBY)
    if not WORDS["musing"].isdisjoint(clause.words) or clause.words[: clause.head][-2:] == ("we", "could"):
        return False
    if clause.head and clause.verb in en.VERBS:
        return act in (Act.WORK, Act.WANT) or clause.verb in ("have", "get", "be")
    return not _EXPECTATIONS.occur_in(words) and SAID.isdisjoint(words[:4])


def _suggestion(clause: Clause) -> Act | None:
    """As in "how about moving it" and "can it be smaller?"."""
    words = clause.words[clause.head :]
    if clause.words[: clause.head][-3:] == ("how", "about", "we"):
        return Act.ERRAND if clause.verb in en.CHANGING_VERBS else None
    if words[:2] == ("how", "about"):
        return Act.ERRAND if en.base_verb(clause.word(clause.head + 2)) in en.CHANGING_VERBS else None
    is_asked_for = _COMPARATIVE.search(" ".join(words)) or {"be", "please"} <= {*words}
    return Act.WANT if clause.word(clause.head) in ("can", "could") and is_asked_for else None


def _is_go_ahead(clause: Clause) -> bool:
    """As in "ok do it" and "yes please do", but not "go ahead and explain" or "proceed with the review"."""
    if clause.words[-2:] == ("please", "do"):
        return True
    length = _GO_AHEADS.length_at(clause.words, clause.head)
    rest = clause.first(length + _NEARBY)[length:]
    return bool(length) and WORDS["talk"].intersection(rest) <= _PLANS


def _points_at_material(clause: Clause) -> bool:
    """As in "see the screenshot"."""
    return clause.verb == "see" and clause.mood is Mood.COMMAND and not clause.head


def _shapes_the_answer(clause: Clause) -> bool:
    """As in "include line numbers"."""
    return clause.verb in WORDS["shaping verbs"] and clause.words[:1] not in (("lets",), ("can",))


def _asks_for_a_change(clause: Clause) -> bool:
    """As in "fix it", "get rid of it" and "start implementing"."""
    if clause.verb in en.CHANGING_VERBS or _WORK_PHRASES.length_at(clause.words, clause.head):
        return True
    started = clause.first(_NEARBY)[1:] if clause.verb in WORDS["starting verbs"] else ()
    return any(en.base_verb(word) in en.CHANGING_VERBS or "implement" in word for word in started)


def _implies_work(clause: Clause) -> bool:
    """As in "use Redis", "do phase one", "dockerize the app" and "show a spinner"."""
    verb, following = clause.verb, clause.word(clause.head + 1)
    if verb in ("use", "try"):
        return following != "again" and en.TALKING_VERBS.isdisjoint(clause.first(2 * _NEARBY))
    if verb in en.TALKING_VERBS:
        return following in ("a", "an")
    names_a_step = following.isdigit() or following.removesuffix("s") in _STEPS
    is_step = verb == "do" and names_a_step
    is_step |= verb in ("start", "begin") and (not following or following in en.ADVERBS - {"again"})
    is_requested = not {"lets", "can", "could", "please"}.isdisjoint(clause.words[: clause.head])
    is_step |= is_requested and verb in WORDS["verbs of doing"] and SAID.isdisjoint(clause.first(_NEARBY))
    return is_step or (verb.isalpha() and verb not in _KNOWN_WORDS)


def _carries_on(clause: Clause) -> bool:
    """As in "continue", "try again" and "show the failing test"."""
    return (
        clause.verb in ("use", "try") or clause.verb in en.TALKING_VERBS or clause.first(2) == ("continue",)
    )


def _asks_to_be_shown(clause: Clause) -> bool:
    """As in "send me the log", "write up what you found" and "make it shorter", but not "send the invite"."""
    verb, rest = clause.verb, clause.first(2 * _NEARBY)[1:]
    if _names_a_file(rest) and verb not in WORDS["showing verbs"]:
        return False
    if verb in WORDS["showing verbs"]:
        is_pasted = verb == "paste" and en.PREPOSITIONS.isdisjoint(rest)
        return (
            is_pasted
            or rest[:1] in (("me",), ("us",), ("over",))
            or "here" in rest
            or not SAID.isdisjoint(rest[:3])
        )
    return _RETELLING.length_at(clause.words, clause.head) > 0 or _is_about_the_answer(rest)


def _is_about_the_answer(words: tuple[str, ...]) -> bool:
    """As in "simplify your explanation", but not "apply your suggestion"."""
    return words[:1] == ("your",) and not WORDS["answers"].isdisjoint(words[1:3])


def _names_a_file(words: tuple[str, ...]) -> bool:
    return any(word in WORDS["files"] or "." in word.strip(".") for word in words)


def _amends_the_plan(clause: Clause) -> bool:
    """This is still planning. As in "add that to the plan"."""
    words = clause.first(2 * _NEARBY)
    places = (words[at - 2] for at, word in enumerate(words) if word == "plan")
    return clause.verb in WORDS["amending verbs"] and any(
        word in (clause.verb, "plan") or word in en.PREPOSITIONS for word in places
    )


def _may_need_no_change(clause: Clause) -> bool:
    """Too weak to lift a ban. As in "make sure that it holds" and "write a proposal"."""
    words = clause.first(_NEARBY)
    return words[:2] == ("make", "sure") or (clause.verb in WORDS["composing verbs"] and "proposal" in words)


def _reports_to_a_file(clause: Clause) -> bool:
    """As in "list them in a CSV" and "output it as a PDF", but not "list the functions in the file"."""
    if clause.verb not in WORDS["reporting verbs"]:
        return False
    words = clause.first(4 * _NEARBY)
    extension = words[-1].rpartition(".")[2]
    if words[1:2] in (("it",), ("them",), ("these",)) and extension in WORDS["saved forms"]:
        return True  # "list them in dupes.xlsx"
    return "how" not in words and any(
        (link in ("as", "into") or (link in ("in", "to", "me") and article in ("a", "an")))
        and _names_a_saved_form(words[at + 1 : at + 5])
        for at, (link, article) in enumerate(pairwise(words))
    )


def _names_a_saved_form(words: tuple[str, ...]) -> bool:
    """As in "summarise the call in a Word doc", but not "give me a file list"."""
    phrase = list(takewhile(lambda word: word in en.INDEFINITE or word not in en.FUNCTION_WORDS, words))
    return bool(phrase) and phrase[-1] in WORDS["saved forms"]


def _is_talk(clause: Clause) -> bool:
    """Asks only for words in the reply. As in "explain it" and "write me a summary"."""
    words = clause.first(4 * _NEARBY)
    if clause.mood is Mood.WISH and not clause.head:  # "list view needs a sort option"
        return False
    if _TALK_PHRASES.length_at(words, 0):
        return True
    is_check = clause.verb in WORDS["verbs of behaviour"]
    if _WORK_PHRASES.length_at(words, 0) or (is_check and _is_program_behaviour(words)):
        return False
    is_for_the_speaker = words[:1] == ("list",) or words[1:2] in ((), ("me",), ("us",))
    if clause.verb in ("show", "give", "list", "provide", "tell") and not is_for_the_speaker:
        return _object_is_talk(words)  # "show the options", but not "show a spinner while it loads"
    if clause.verb in en.TALKING_VERBS:
        return clause.mood is Mood.COMMAND or not is_check or _object_is_talk(words)
    return _composes_talk(clause, words)


def _composes_talk(clause: Clause, words: tuple[str, ...]) -> bool:
    """As in "write a summary" and "I want an overview", but not "write a summary in notes.md"."""
    names_file = _names_a_file(words)
    names_file |= clause.verb in ("write", "put") and any(pair in _PLACES for pair in pairwise(words))
    is_wished = clause.mood is Mood.WISH and clause.verb in en.DETERMINERS
    is_composed = is_wished or clause.verb in WORDS["composing verbs"]
    return is_composed and not names_file and _object_is_talk(words)


def _is_program_behaviour(words: tuple[str, ...]) -> bool:
    """The program is to do it, not the agent. As in "verify the signature before parsing"."""
    if "instead" in words:
        return True
    if not _SIGNS_OF_INQUIRY.isdisjoint(words):
        return False
    steps = (step for link, step in pairwise(words) if link in ("before", "after"))
    is_timed = any(step.endswith("ing") and step not in WORDS["steps of the agent"] for step in steps)
    is_shown = words[0] in ("list", "show") and not WORDS["screens"].isdisjoint(words[3:])
    return is_timed or is_shown or _HABITS.occur_in(words)


def _object_is_talk(words: tuple[str, ...]) -> bool:
    for at, word in enumerate(words[1:_NEARBY], 1):
        if word in WORDS["talk"] and (words[0], word) != ("make", "look"):
            return at + 1 == len(words) or words[at + 1] in en.FUNCTION_WORDS  # not "a summary page"
        if (word in en.PREPOSITIONS and word not in ("up", "out")) or (word == "that" and at > 1):
            break
    return False


# What a command or a wish asks for. The first rule that applies decides.
_RULES = (
    (_points_at_material, Act.OTHER),
    (_may_need_no_change, Act.ERRAND),
    (_reports_to_a_file, Act.WORK),
    (_is_talk, Act.ASK),
    (_amends_the_plan, Act.ERRAND),
    (_asks_to_be_shown, Act.ERRAND),
    (_shapes_the_answer, Act.OTHER),
    (_asks_for_a_change, Act.WORK),
    (_implies_work, Act.WANT),
    (_carries_on, Act.ERRAND),
)

"""The words before a mention: which verb governs it, through which preposition, and with which article."""

from typing import NamedTuple

from warden.gate.contract.pins.mentions import WORDS, Form, Mention
from warden.gate.contract.pins.model import Slot
from warden.gate.language import Clause, Mood
from warden.gate.language import english as en

MAKING = WORDS.words("making verbs")
SENDING = WORDS.words("sending verbs")
PLACING = WORDS.words("placing verbs")
HANDLING = WORDS.words("handling verbs")
WANTING = WORDS.words("wanting verbs")
READING = WORDS.words("reading verbs")
CHOOSING = WORDS.words("choosing verbs")
ANSWERING = WORDS.words("answering verbs")
DELIVERING = MAKING | SENDING | PLACING | WANTING | ANSWERING
GOALS = WORDS.words("goals")
LABELS = WORDS.words("labels")
ASKING = (Mood.COMMAND, Mood.WISH)

REACH = 30  # how many words back a verb is looked for; it keeps the work linear
_GOVERNING = DELIVERING | HANDLING | READING | CHOOSING | {"live"}
_VERB_FORMS = WORDS.meanings("verb forms")
_SOFTWARE = WORDS.words("software")
_OTHER_TIMES = WORDS.words("other times")
_NEVER_VERBS = en.FUNCTION_WORDS - {"do", "have"}
_IDIOMS = WORDS.meanings("idioms")
_RESULTS = frozenset({"deliverable", "deliverables", "output"})
_AFTER_RESULTS = en.INDEFINITE | {"to"}
_SPEAKS_OF = "see"  # a reading verb, for any verb under which a mention is only subject matter
_DOUBTS = en.NEGATORS | WORDS.words("doubts")
_BEFORE_TOPICS = ("about", "on", "for", "start", "keep", "continue")
_LINKS = en.PREPOSITIONS | GOALS
_PHRASE_STARTS = _LINKS | en.CONJUNCTIONS | en.NEGATORS | en.AUXILIARIES | en.SUBJECTS | {","}
_BEFORE_VERBS = en.SUBJECTS | en.AUXILIARIES | {"to", "only", "and", "or", "not", "please", "user", "users"}


class Frame(NamedTuple):
    """As in: send (verb) it as (link) a (determiner) short PDF."""

    verb: str
    verb_at: int
    link: str  # the preposition; empty if the mention is the verb's object
    phrase_at: int  # where the determiner and the adjectives start
    determiner: str

    @property
    def is_definite(self) -> bool:
        return bool(self.determiner) and self.determiner not in en.INDEFINITE


def frame_of(clause: Clause, mention: Mention, names: frozenset[str]) -> Frame:
    """`names` are the tools' names, any of which may serve as a verb of sending."""
    at, determiner = mention.start, ""
    while at > max(clause.head, mention.start - 5):
        word = clause.words[at - 1]
        if word in _PHRASE_STARTS or _verb_at(clause, at - 1, names):
            break
        if determiner and not (determiner in en.INDEFINITE and word in ("the", "these", "those", "a")):
            break
        at, determiner = at - 1, word if word in en.DETERMINERS or word.endswith("'s") else ""
    link = clause.words[at - 1] if at > clause.head and clause.words[at - 1] in _LINKS else ""
    if link in ("up", "out") and clause.word(at - 2) == "follow":
        link, at, determiner = "", at - 2, "a"
    for verb_at in range(at - 1 - bool(link), max(clause.head - 1, at - REACH), -1):
        verb = _verb_at(clause, verb_at, names)
        is_aside = link in ("into", "as") and _VERB_FORMS.get(clause.words[verb_at]) == "read"
        if verb and not is_aside:  # "put what we discussed into a PDF"
            return Frame(verb, verb_at, link, at, determiner)
    is_wanted = (
        clause.word(clause.head - 1) in WANTING | {"get", "have", "love", "for"} and clause.mood in ASKING
    )
    return Frame("want" if is_wanted else "", 0, link, at, determiner)


def is_asked_for(clause: Clause, frame: Frame) -> bool:
    """By the speaker, or by someone of whom the speaker says "they only accept ..."."""
    if not _DOUBTS.isdisjoint(clause.words[max(clause.head, frame.verb_at - 3) : frame.verb_at]):
        return False
    if clause.mood is Mood.WISH and not _OTHER_TIMES.isdisjoint((*clause.words[:3], clause.words[-1])):
        return False
    if clause.mood is Mood.STATEMENT:
        return frame.verb in WANTING - {"be"}
    # "It should send an e-mail" describes a program; "it should be sent by e-mail" asks for it.
    is_active = clause.word(frame.verb_at) == frame.verb and frame.verb not in ("be", "become", *WANTING)
    is_behaviour = frame.verb_at > clause.head and clause.word(frame.verb_at - 1) in ("should", "must")
    is_behaviour |= clause.words[clause.head : clause.head + 3] in (
        ("it", "needs", "to"),
        ("it", "has", "to"),
    )
    return clause.mood in ASKING and not (is_active and is_behaviour)


def is_used_as_verb(clause: Clause, mention: Mention) -> bool:
    """As in "email it to Dana", "DocuSign the NDA" and "invoice Acme"."""
    following, form = clause.word(mention.end), mention.meaning.form
    is_verb_place = mention.start == clause.head and clause.mood in ASKING and form in (Form.NAME, Form.NOUN)
    if not (is_verb_place and following) or mention.product or following in _SOFTWARE:
        return False
    opening = clause.word(clause.head - 1)
    if clause.mood is Mood.WISH and opening not in ("to", "should", "can"):
        return False
    if following in en.OBJECTS or following in en.DETERMINERS or "@" in following or following[0] == "#":
        return True
    if following in en.FUNCTION_WORDS or not (mention.meaning.slot is Slot.CHANNEL or form is Form.NOUN):
        return False
    after_name = clause.word(mention.end + 1)
    return (
        clause.quote(mention.end, mention.end + 1).istitle()
        or after_name in en.DETERMINERS
        or after_name in ("about", "to", "for", "with", "and", "saying")
        or opening in ("you", "please", "to", "not", "lets")
    )


def _verb_at(clause: Clause, at: int, names: frozenset[str]) -> str:
    """The verb that stands there, in its plain form, or nothing."""
    word, before = clause.words[at], clause.word(at - 1)
    if word in _VERB_FORMS and before not in en.DETERMINERS:
        is_past = before in ("who", "i") and _VERB_FORMS[word] != "expect"
        return _SPEAKS_OF if is_past else _VERB_FORMS[word]
    if word == "gets" and clause.words[clause.head : clause.head + 2] == ("make", "sure"):
        return "send"
    if word in ("is", "are", "was", "were"):  # "the deliverable is a PDF", but not "the data is in Excel"
        is_result = not _RESULTS.isdisjoint(clause.words[max(0, at - 2) : at])
        return "want" if is_result and clause.word(at + 1) in _AFTER_RESULTS else _SPEAKS_OF
    if word.endswith(("s", "ing")) and word not in _GOVERNING and (plain := en.base_verb(word)) in en.VERBS:
        if word.endswith("s") and before in ("that", "which", "it", "still"):
            return plain if before == "that" else _SPEAKS_OF  # "a job that posts to ..."
        if word.endswith("ing") and before in _BEFORE_TOPICS and word != "using":
            return _SPEAKS_OF  # "a section about deploying to ..."
    is_head = at == clause.head and clause.mood in ASKING and word not in _NEVER_VERBS
    if is_head and clause.mood is Mood.WISH:
        opening = clause.word(at - 2) if before in en.ADVERBS else before
        is_head = opening in ("to", "should", "can", "could", "we")
    if not (is_head or (word in _GOVERNING and before in _BEFORE_VERBS)):
        return ""
    for length in (3, 2):
        if idiom := _IDIOMS.get(" ".join(clause.words[at : at + length])):
            return idiom
    if word == "let" and "know" not in clause.words[at : at + 6]:
        return _SPEAKS_OF
    if word in ("go", "live") and not is_head:  # "it has to go through DocuSign"
        return "send"
    return "send" if word in names and word not in _GOVERNING else en.base_verb(word)

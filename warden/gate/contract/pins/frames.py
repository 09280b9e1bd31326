"""The words before a mention: which verb governs it, through which preposition, and with which article."""

from typing import NamedTuple

from warden.analysis.language import ASKING, Clause, Mood
from warden.analysis.language import english as en
from warden.gate.contract.pins.mentions import WORDS, Form, Mention
from warden.gate.contract.pins.model import Slot

MAKING = WORDS["making verbs"]
SENDING = WORDS["sending verbs"]
PLACING = WORDS["placing verbs"]
HANDLING = WORDS["handling verbs"]
WANTING = WORDS["wanting verbs"]
READING = WORDS["reading verbs"]
CHOOSING = WORDS["choosing verbs"]
ANSWERING = WORDS["answering verbs"]
MOVING = SENDING | PLACING
DELIVERING = MAKING | MOVING | WANTING | ANSWERING
GOALS = WORDS["goals"]

REACH = 30  # how many words back a verb is looked for; it keeps the work linear
_GOVERNING = DELIVERING | HANDLING | READING | CHOOSING | {"live"}
_VERB_FORMS = WORDS.meanings("verb forms")
_NEVER_VERBS = en.FUNCTION_WORDS - {"do", "have"}
_IDIOMS = WORDS.meanings("idioms")
_RESULTS = frozenset({"deliverable", "deliverables", "output"})
_SPEAKS_OF = "see"  # stands for any verb that makes the mention a mere topic
_DOUBTS = en.NEGATORS | WORDS["doubts"]
_AFTER_RECIPIENTS = en.DETERMINERS | {"about", "to", "for", "with", "and", "saying"}
_BEFORE_TOPICS = ("about", "on", "for", "start", "keep", "continue")
_LINKS = en.PREPOSITIONS | GOALS
_PHRASE_STARTS = _LINKS | en.CONJUNCTIONS | en.NEGATORS | en.AUXILIARIES | en.SUBJECTS | {","}
_BEFORE_WANTED = WANTING | {"get", "have", "love", "for"}
_BEFORE_VERBS = en.SUBJECTS | en.AUXILIARIES | {"to", "only", "and", "or", "not", "please", "user", "users"}


class Frame(NamedTuple):
    """The parts of: send (verb) it as (link) a (determiner) short PDF."""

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
    at, determiner = _phrase_start(clause, mention, names)
    link = clause.words[at - 1] if at > clause.head and clause.words[at - 1] in _LINKS else ""
    if link in ("up", "out") and clause.word(at - 2) == "follow":
        link, at, determiner = "", at - 2, "a"
    for verb_at in range(at - 1 - bool(link), max(clause.head - 1, at - REACH), -1):
        verb = _verb_at(clause, verb_at, names)
        is_aside = link in ("into", "as") and _VERB_FORMS.get(clause.words[verb_at]) == "read"
        if verb and not is_aside:  # "put what we discussed into a PDF"
            return Frame(verb, verb_at, link, at, determiner)
    is_wanted = clause.before_head in _BEFORE_WANTED and clause.mood in ASKING
    return Frame("want" if is_wanted else "", 0, link, at, determiner)


def _phrase_start(clause: Clause, mention: Mention, names: frozenset[str]) -> tuple[int, str]:
    at, determiner = mention.start, ""
    while at > max(clause.head, mention.start - 5):
        word = clause.words[at - 1]
        if word in _PHRASE_STARTS or _verb_at(clause, at - 1, names):
            break
        if determiner and not (determiner in en.INDEFINITE and word in ("the", "these", "those", "a")):
            break
        at, determiner = at - 1, word if word in en.DETERMINERS or word.endswith("'s") else ""
    return at, determiner


def is_asked_for(clause: Clause, frame: Frame) -> bool:
    """As in "send it as a PDF" and "they only accept PDF", but not "the steps to send a PDF"."""
    if not _DOUBTS.isdisjoint(clause.words[max(clause.head, frame.verb_at - 3) : frame.verb_at]):
        return False
    if clause.mood is Mood.WISH and WORDS["other times"] & {*clause.words[:3], clause.words[-1]}:
        return False
    if clause.mood is Mood.STATEMENT:
        return frame.verb in WANTING - {"be"}
    # "It should send an e-mail" describes a program; "it should be sent by e-mail" asks for it.
    is_active = clause.word(frame.verb_at) == frame.verb and frame.verb not in ("be", "become", *WANTING)
    is_behaviour = frame.verb_at > clause.head and clause.word(frame.verb_at - 1) in ("should", "must")
    is_behaviour |= clause.first(3) in (("it", "needs", "to"), ("it", "has", "to"))
    return clause.mood in ASKING and not (is_active and is_behaviour)


def is_used_as_verb(clause: Clause, mention: Mention) -> bool:
    """As in "email it to Dana", "DocuSign the NDA" and "invoice Acme"."""
    following, form = clause.word(mention.end), mention.form
    is_verb_place = mention.start == clause.head and clause.mood in ASKING and form in (Form.NAME, Form.NOUN)
    if not (is_verb_place and following) or mention.product or following in WORDS["software"]:
        return False
    if clause.mood is Mood.WISH and clause.before_head not in ("to", "should", "can"):
        return False
    if following in en.OBJECTS or following in en.DETERMINERS or "@" in following or following[0] == "#":
        return True
    if following in en.FUNCTION_WORDS or not (mention.slot is Slot.CHANNEL or form is Form.NOUN):
        return False
    is_name = clause.quote(mention.end, mention.end + 1).istitle()
    is_recipient = is_name or clause.word(mention.end + 1) in _AFTER_RECIPIENTS
    return is_recipient or clause.before_head in ("you", "please", "to", "not", "lets")


def _verb_at(clause: Clause, at: int, names: frozenset[str]) -> str:
    """The verb that stands there, in its plain form, or nothing."""
    if verb := _inflected_verb(clause, at) or _describing_verb(clause, at):
        return verb
    word, is_main = clause.words[at], at == clause.head and _has_main_verb(clause)
    if not (is_main or (word in _GOVERNING and clause.word(at - 1) in _BEFORE_VERBS)):
        return ""
    for length in (3, 2):
        if idiom := _IDIOMS.get(" ".join(clause.words[at : at + length])):
            return idiom
    if word == "let" and "know" not in clause.words[at : at + 6]:
        return _SPEAKS_OF
    is_route = word in ("go", "live") and not is_main  # "it has to go through DocuSign"
    return "send" if is_route or (word in names and word not in _GOVERNING) else en.base_verb(word)


def _has_main_verb(clause: Clause) -> bool:
    """As in "make a PDF" and "I want to make a PDF", but not "I want short PDFs"."""
    opening = clause.word(clause.head - 2) if clause.before_head in en.ADVERBS else clause.before_head
    takes_verb = clause.mood is Mood.WISH and opening in ("to", "should", "can", "could", "we")
    return (clause.mood is Mood.COMMAND or takes_verb) and clause.words[clause.head] not in _NEVER_VERBS


def _inflected_verb(clause: Clause, at: int) -> str:
    """As in "I want it sent by email", "make sure Dana gets a PDF" and "the deliverable is a PDF"."""
    word, before = clause.words[at], clause.word(at - 1)
    if word in _VERB_FORMS and before not in en.DETERMINERS:
        is_past = before in ("who", "i") and _VERB_FORMS[word] != "expect"
        return _SPEAKS_OF if is_past else _VERB_FORMS[word]
    if word in ("is", "are", "was", "were"):  # "the data is in Excel" asks for nothing
        is_result = not _RESULTS.isdisjoint(clause.words[max(0, at - 2) : at])
        return "want" if is_result and clause.word(at + 1) in (*en.INDEFINITE, "to") else _SPEAKS_OF
    return "send" if word == "gets" and clause.first(2) == ("make", "sure") else ""


def _describing_verb(clause: Clause, at: int) -> str:
    """As in "add a job that posts to Slack" and "add a section about deploying to Vercel"."""
    word, before = clause.words[at], clause.word(at - 1)
    is_relative = word.endswith("s") and before in ("that", "which", "it", "still")
    is_topic = word.endswith("ing") and before in _BEFORE_TOPICS and word != "using"
    if (is_relative or is_topic) and word not in _GOVERNING and (plain := en.base_verb(word)) in en.VERBS:
        return plain if before == "that" else _SPEAKS_OF
    return ""

"""The rules that tell "put it in Notion" from "look it up in Notion", "not Notion" and "a vague notion"."""

from enum import Enum, auto
from typing import NamedTuple

from warden.gate.contract.pins.mentions import WORDS, Form, Mention, stands_alone
from warden.gate.contract.pins.model import Slot
from warden.gate.language import Clause, Mood
from warden.gate.language import english as en

_REACH = 30  # how many words back a verb is looked for; it keeps the work linear
_MAKING = WORDS.words("making verbs")
_SENDING = WORDS.words("sending verbs")
_PLACING = WORDS.words("placing verbs")
_HANDLING = WORDS.words("handling verbs")
_WANTING = WORDS.words("wanting verbs")
_READING = WORDS.words("reading verbs")
_CHOOSING = WORDS.words("choosing verbs")
_ANSWERING = WORDS.words("answering verbs")
_DELIVERING = _MAKING | _SENDING | _PLACING | _WANTING | _ANSWERING
_GOVERNING = _DELIVERING | _HANDLING | _READING | _CHOOSING
_PARTICIPLES = WORDS.meanings("participles")
_MEANS = WORDS.words("means")
_GOALS = WORDS.words("goals")
_PLACES = WORDS.words("places")
_EXCLUDERS = WORDS.phrases("excluders")
_APPROVALS = WORDS.phrases("approvals")
_SOFTWARE = WORDS.words("software")
_SOURCES = WORDS.words("sources")
_PROJECT_FILES = WORDS.words("project files")
_EVERYDAY = WORDS.words("everyday words")
_LABELS = WORDS.words("labels")
_PHRASE_STARTS = en.PREPOSITIONS | en.CONJUNCTIONS | en.NEGATORS | en.AUXILIARIES | en.SUBJECTS | {","}
_ASKING = (Mood.COMMAND, Mood.WISH)


class Role(Enum):
    CHOSEN = auto()
    RULED_OUT = auto()


class Finding(NamedTuple):
    role: Role
    start: int  # the first of the words that fired


class Frame(NamedTuple):
    """What stands before a mention, as in: send (verb) it as (link) a (determiner) short PDF."""

    verb: str
    verb_at: int
    link: str  # the preposition; empty if the mention is the verb's object
    phrase_at: int  # where the determiner and the adjectives start
    determiner: str

    @property
    def is_definite(self) -> bool:
        return bool(self.determiner) and self.determiner not in en.INDEFINITE


def judge(clause: Clause, mention: Mention, previous: Clause | None, verbs: frozenset[str]) -> Finding | None:
    if _is_the_verb(clause, mention):
        return Finding(Role.RULED_OUT, 0) if clause.negated else Finding(Role.CHOSEN, mention.start)
    if not stands_alone(clause, mention):
        return None
    frame = frame_of(clause, mention, verbs)
    if _has_everyday_sense(clause, mention, frame):
        return None
    if (start := _excluder(clause, frame)) is not None:
        return Finding(Role.RULED_OUT, start)
    if clause.negated:
        is_meant = _delivers(clause, mention, frame) or frame.phrase_at == clause.head
        return Finding(Role.RULED_OUT, 0) if is_meant else None
    if is_asked_for(clause, frame) and _delivers(clause, mention, frame) and not is_software(clause, frame):
        return Finding(Role.CHOSEN, frame.verb_at)
    return Finding(Role.CHOSEN, 0) if _is_short_answer(clause, mention, frame, previous) else None


def frame_of(clause: Clause, mention: Mention, verbs: frozenset[str]) -> Frame:
    at, determiner = mention.start, ""
    while at > max(clause.head, mention.start - 5) and not determiner:
        word = clause.words[at - 1]
        if word in _PHRASE_STARTS or word in _GOALS or _is_verb_at(clause, at - 1, verbs):
            break
        at, determiner = at - 1, word if word in en.DETERMINERS and word != "new" else ""
    before = clause.word(at - 1)
    link = before if before in en.PREPOSITIONS or before in _GOALS else ""
    for verb_at in range(at - 1 - bool(link), max(-1, at - _REACH), -1):
        if _is_verb_at(clause, verb_at, verbs):
            word = clause.words[verb_at]
            verb = _PARTICIPLES.get(word) or en.base_verb(word)
            return Frame(
                "send" if verb in verbs and verb not in _GOVERNING else verb, verb_at, link, at, determiner
            )
    # "I want" and "we need" were taken off as the opening.
    return Frame("want" if clause.head and clause.mood is Mood.WISH else "", 0, link, at, determiner)


def is_asked_for(clause: Clause, frame: Frame) -> bool:
    """By the speaker, or by someone of whom the speaker says "they only accept ..."."""
    if not en.NEGATORS.isdisjoint(clause.words[max(clause.head, frame.verb_at - 3) : frame.verb_at]):
        return False
    return clause.mood in _ASKING or (clause.mood is Mood.STATEMENT and frame.verb in _WANTING - {"be", "go"})


def is_software(clause: Clause, frame: Frame) -> bool:
    """Whether this is about a program that does it: "add a button to export as CSV"."""
    if frame.verb_at == clause.head and frame.verb in _SENDING:  # "deploy the app to Vercel"
        return False
    before = clause.words[max(0, frame.phrase_at - _REACH) : frame.phrase_at]
    for at, word in enumerate(before):
        # In "a summary of the API as a PDF", the software is only the subject matter.
        if word in ("of", "for", "about", "on", "from") and frame.verb_at <= clause.head:
            return False
        if word in _SOFTWARE and at != clause.head:
            return True
    return False


def _is_verb_at(clause: Clause, at: int, verbs: frozenset[str]) -> bool:
    word, before = clause.words[at], clause.word(at - 1)
    if at == clause.head and clause.mood in _ASKING and (word in en.VERBS or word in verbs):
        return True
    if word in _PARTICIPLES:
        return before not in en.DETERMINERS
    return word in _GOVERNING and (before in en.SUBJECTS or before in _BEFORE_VERBS)


_BEFORE_VERBS = en.AUXILIARIES | {"to", "only", "and", "not", "please"}


def _is_the_verb(clause: Clause, mention: Mention) -> bool:
    """As in "email it to Dana" and "DocuSign the NDA"."""
    if mention.start != clause.head or clause.mood not in _ASKING or mention.meaning.form is not Form.NAME:
        return False
    following = clause.word(mention.end)
    if mention.product or (clause.word(mention.start) in _EVERYDAY and mention.meaning.slot is Slot.FORMAT):
        return False
    return takes_an_object(clause, mention) if following else False


def takes_an_object(clause: Clause, mention: Mention) -> bool:
    following = clause.word(mention.end)
    if following in en.OBJECTS or following in en.DETERMINERS or "@" in following or following[:1] == "#":
        return True
    if following in en.FUNCTION_WORDS or following in _SOFTWARE or not following:
        return False
    # A person's name: "email dana the report", "Slack Dana".
    is_named = clause.quote(mention.end, mention.end + 1).istitle()
    is_addressed = mention.meaning.slot is Slot.CHANNEL or mention.meaning.form is Form.NOUN
    after_name = clause.word(mention.end + 1)
    goes_on = after_name in en.DETERMINERS or after_name in ("about", "to", "for", "with", "and", "saying")
    return is_addressed and (is_named or goes_on or clause.head > 0)


def _has_everyday_sense(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "in a word" and "some slack". With no article, or with a product after it, it is the name."""
    is_everyday = clause.word(mention.start) in _EVERYDAY and not mention.product
    has_modifier = frame.determiner or frame.phrase_at < mention.start
    return (
        is_everyday and (not frame.link or bool(has_modifier)) and not _is_capitalised(clause, mention, frame)
    )


def _is_capitalised(clause: Clause, mention: Mention, frame: Frame) -> bool:
    return clause.quote(mention.start, mention.start + 1)[0].isupper() or (
        frame.verb in _CHOOSING and not frame.determiner
    )


def _excluder(clause: Clause, frame: Frame) -> int | None:
    """Where "instead of", "not" or the like stands right before the mention, or before its preposition."""
    for end in (frame.phrase_at, frame.phrase_at - bool(frame.link)):
        for start in range(max(0, end - 3), end):
            if _EXCLUDERS.length_at(clause.words, start) == end - start:
                return start
    return None


def _delivers(clause: Clause, mention: Mention, frame: Frame) -> bool:
    form, is_format = mention.meaning.form, mention.meaning.slot is Slot.FORMAT
    between = clause.words[frame.verb_at : mention.start]
    if not _SOURCES.isdisjoint(clause.words[frame.phrase_at : mention.start]):  # "the attached PDF"
        return False
    if form is Form.ADDRESS:
        return frame.link == "to" and frame.verb in _SENDING | _ANSWERING
    if form is Form.FILE and _is_project_file(clause.words[mention.start]):
        return frame.verb in ("create", "write", "generate") and not frame.link
    if frame.verb in _ANSWERING and mention.meaning.slot is Slot.CHANNEL:  # "reply to her last e-mail"
        return frame.link != "from"
    if not frame.link:
        return _is_made(mention, frame)
    if frame.verb in _CHOOSING:  # "go with Netlify", "switch to Jira"
        return frame.link in ("with", "to", "for") and not frame.determiner
    is_new = frame.determiner in en.INDEFINITE
    if frame.verb in _READING:  # "summarise it as a PDF", but not "summarise the thread in Slack"
        is_shape = frame.link in ("as", "into") or (frame.link == "in" and is_new and form is Form.NAME)
        is_text = frame.link == "in" and is_format and form is Form.NAME and not frame.determiner
        return frame.verb in _REPORTING and (is_shape or is_text)
    if frame.verb not in _DELIVERING and frame.verb not in _HANDLING:
        return False
    if frame.link in _MEANS:
        is_input = is_format and frame.link not in ("as", "in") and (frame.is_definite or form is Form.FILE)
        return not is_input and (frame.link != "with" or not (frame.is_definite or frame.verb in _HANDLING))
    if frame.link in _GOALS:
        return not (frame.verb in _HANDLING and form is Form.FILE and frame.verb != "add")
    if frame.link in _PLACES:
        # "a chart of the figures in data.csv" reads it; "put the figures in data.csv" writes it.
        names_source = not {"of", "from", "on"}.isdisjoint(between[:-1]) and frame.verb not in _PLACING
        if is_format and (form is Form.FILE or frame.is_definite):
            return frame.verb in _PLACING or (frame.verb == "write" and not names_source)
        return frame.verb in _DELIVERING or is_new or not (is_format or frame.is_definite)
    return False


_REPORTING = WORDS.words("reporting verbs")


def _is_made(mention: Mention, frame: Frame) -> bool:
    """The mention is the verb's object: "file a Jira ticket", "use DocuSign", "send them an email"."""
    is_file, is_format = mention.meaning.form is Form.FILE, mention.meaning.slot is Slot.FORMAT
    if frame.verb in _CHOOSING:
        return not (is_file or (frame.is_definite and (is_format or mention.product)))
    if frame.verb in _MAKING - {"make", "open"}:
        return is_format or bool(mention.product or frame.determiner) or mention.meaning.value.endswith("s")
    if frame.is_definite:
        is_sent = frame.verb in _SENDING and mention.meaning.slot is Slot.CHANNEL
        return is_sent or (frame.verb == "update" and not is_format and bool(mention.product))
    if is_file:
        return frame.verb in ("save", "output", "export", "name", "call")
    is_one = bool(frame.determiner or mention.product)
    return frame.verb in _DELIVERING or (frame.verb in _HANDLING and is_one and not is_format)


def _is_project_file(path: str) -> bool:
    return path.rpartition("/")[2].lstrip("@") in _PROJECT_FILES


def _is_short_answer(clause: Clause, mention: Mention, frame: Frame, previous: Clause | None) -> bool:
    """A clause with no verb of its own: "PDF please", "via Slack", "Format: docx", "Netlify is fine"."""
    if clause.mood is Mood.QUESTION or frame.is_definite or mention.meaning.form is Form.ADDRESS:
        return False
    if frame.phrase_at - bool(frame.link) > clause.head or mention.start - frame.phrase_at > bool(
        frame.determiner
    ):
        return False
    rest = clause.words[mention.end : mention.end + 4]
    if _APPROVALS.length_at(rest, 0):
        return not frame.link
    if not (en.ADVERBS | en.FILLERS).issuperset(rest):
        return False
    is_labelled = previous is not None and previous.words[-1] in _LABELS
    is_urged = not {"please", "only", "instead"}.isdisjoint((*clause.words[: clause.head], *rest))
    return is_labelled or is_urged or frame.link in ("as", "via", "in", "through")

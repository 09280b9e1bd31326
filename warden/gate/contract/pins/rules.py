"""The rules that tell "put it in Notion" from "look it up in Notion", "not Notion" and "a vague notion"."""

from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from warden.analysis.language import ASKING, Clause, Mood
from warden.analysis.language import english as en
from warden.gate.contract.pins import frames
from warden.gate.contract.pins.frames import DELIVERING, HANDLING, MAKING, PLACING, READING, SENDING, Frame
from warden.gate.contract.pins.mentions import PHRASE_ENDS, WORDS, Form, Mention, stands_alone
from warden.gate.contract.pins.model import Slot
from warden.gate.contract.pins.surroundings import Surroundings, is_software

_PRODUCING = (DELIVERING - PLACING - {"open", "upload", "commit"}) | WORDS["producing verbs"]
_NAMING = ("called", "named", "titled", "name", "filename")
_EXCLUDERS = WORDS.phrases("excluders")
_APPROVALS = WORDS.phrases("approvals")
_NO_PRODUCTS = WORDS["features"] | WORDS["software"] | WORDS["no products"]
_PAGE_PARTS = WORDS["page parts"] | WORDS["screens"]
_STORING = frames.MOVING | {"add", "write"}
_PLAIN_WORDS = WORDS["everyday words"] - {"notion", "excel"}
_ASIDES = en.ADVERBS | en.FILLERS


class Role(Enum):
    CHOSEN = auto()
    RULED_OUT = auto()


class Choice(NamedTuple):
    role: Role
    start: int  # the first of the words that decided


def choice_of(clause: Clause, mention: Mention, frame: Frame, around: Surroundings) -> Choice | None:
    """What the clause does with a tool or format that it names. None if it only speaks of it."""
    if frames.is_used_as_verb(clause, mention):
        if clause.negated:
            return Choice(Role.RULED_OUT, 0)
        is_meant = clause.word(mention.start) != "word" and not is_software(clause, mention, frame, around)
        return Choice(Role.CHOSEN, mention.start) if is_meant else None
    if not stands_alone(clause, mention):
        is_meant = _names_a_product(clause, mention, frame)
        is_meant = is_meant and not is_software(clause, mention, frame, around)
        return Choice(Role.CHOSEN, frame.verb_at) if is_meant else None
    if _has_everyday_sense(clause, mention, frame):
        return None
    if (start := _excluder(clause, frame)) is not None:
        return None if clause.mood is Mood.QUESTION else Choice(Role.RULED_OUT, start)
    if clause.negated:
        is_meant = _delivers(clause, mention, frame) or frame.phrase_at == clause.head
        return Choice(Role.RULED_OUT, 0) if is_meant else None
    asked = frame if frames.is_asked_for(clause, frame) else _as_part_of(around.request, clause, frame)
    if asked and _delivers(clause, mention, asked):
        return None if is_software(clause, mention, asked, around) else Choice(Role.CHOSEN, frame.verb_at)
    is_answer = not around.is_behaviour and _is_short_answer(clause, mention, frame, around.previous)
    return Choice(Role.CHOSEN, 0) if is_answer else None


def is_about_code(clause: Clause, mention: Mention) -> bool:
    """GitHub is pinned as a tracker. "Push the fix to GitHub" and "open a PR on GitHub" are everyday work."""
    if mention.value not in ("github", "gitlab"):
        return False
    words = (word for word in clause.words if word in WORDS["tracking"] or word in WORDS["version control"])
    first = next(words, None)
    return first not in WORDS["tracking"] if first else WORDS["hints of tracking"].isdisjoint(clause.words)


def only_tells(clause: Clause, mention: Mention) -> bool:
    """As in "ping me on Slack" and "email me the link", but not "email me the report"."""
    words = (*clause.words[clause.head + 1 : mention.start], *clause.words[mention.end :])
    rest = set(takewhile(lambda word: word not in ("about", "that", "with", "once", "after"), words))
    is_news = rest - en.FUNCTION_WORDS <= WORDS["news"] and {"it", "them", "this"}.isdisjoint(rest)
    return clause.verb in ("ping", "notify", "alert") or (
        is_news and not {"me", "us", "know"}.isdisjoint(rest)
    )


def _names_a_product(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "create a Notion roadmap" and "add it to my Notion reading list"."""
    if clause.negated or not frames.is_asked_for(clause, frame) or _names_no_product(clause, mention, frame):
        return False
    if frame.link:
        is_stored = frame.verb in _STORING and frame.link in ("to", "into", "in", "as")
        return (
            is_stored and bool(frame.determiner) and not (frame.is_definite and mention.slot is Slot.FORMAT)
        )
    return frame.verb in MAKING | {"want", "need", "give"} and frame.determiner in en.INDEFINITE


def _names_no_product(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "write a PDF parser", "write a CSV linter" and "make a linear plot"."""
    name, after = clause.word(mention.start), clause.words[mention.end : mention.end + 4]
    thing = list(takewhile(lambda word: word not in PHRASE_ENDS, after))
    if mention.slot is Slot.CHANNEL or mention.kind == "hosting" or not _NO_PRODUCTS.isdisjoint(thing):
        return True
    if name in _PLAIN_WORDS and not clause.quote(mention.start, mention.end)[0].isupper():
        return True
    is_program = frame.verb == "build" or any(word.endswith(("er", "or")) for word in thing)
    is_page_part = mention.value == "html" and not _PAGE_PARTS.isdisjoint(thing)
    return is_page_part or (is_program and mention.value in ("markdown", "csv", "html"))


def _as_part_of(request: Clause | None, clause: Clause, frame: Frame) -> Frame | None:
    """Words that trail a request share its verb. As in "write a guide, formatted as a Word document"."""
    if request is None or clause.mood is not Mood.STATEMENT:
        return None
    if frame.verb:
        return frame if frame.verb_at == 0 else None
    is_shape = clause.is_fragment and frame.link in ("in", "into", "as", "via") and not frame.is_definite
    return frame._replace(verb=request.verb) if is_shape and request.verb in DELIVERING else None


def _has_everyday_sense(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "put it in a word" and "cut me some slack", but not "put it in slack"."""
    name = clause.word(mention.start)
    if name not in WORDS["everyday words"] or mention.product or (name == "excel" and frame.determiner):
        return False
    is_bare = frame.phrase_at == mention.start or frame.determiner in ("my", "our")
    is_name = is_bare and (frame.link or frame.verb in frames.CHOOSING or frame.verb in ("", "update"))
    return not (is_name or clause.quote(mention.start, mention.start + 1)[0].isupper())


def _excluder(clause: Clause, frame: Frame) -> int | None:
    """Where the excluding words start. As in "instead of Jira", but not "it is not in Jira"."""
    for end in (frame.phrase_at, frame.phrase_at - bool(frame.link)):
        for start in range(max(0, end - 3), end):
            if _EXCLUDERS.length_at(clause.words, start) == end - start:
                return None if clause.word(start - 1) in en.AUXILIARIES - {"do"} else start
    return None


def _delivers(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """Whether the verb makes the mention its result, its means or its destination."""
    if not WORDS["sources"].isdisjoint(clause.words[frame.phrase_at : mention.start]):  # "the attached PDF"
        return False
    if (decided := _special_case(clause, mention, frame)) is not None:
        return decided
    if _is_edited(mention, frame) or _points_at_a_source(clause, mention, frame):
        return False
    if frame.verb in frames.CHOOSING:
        return _is_chosen(clause, mention, frame)
    if not frame.link or (frame.link in ("up", "out", "together") and frame.verb in DELIVERING):
        return _is_made(mention, frame)
    if frame.verb in READING:
        return _shapes_a_report(clause, mention, frame)
    if frame.verb in DELIVERING or frame.verb in HANDLING:
        return _is_destination(clause, mention, frame)
    return frame.link in ("as", "into", "via") and bool(frame.verb) and not frame.is_definite


def _special_case(clause: Clause, mention: Mention, frame: Frame) -> bool | None:
    """As in "send it to a@b.co", "make one called a.pdf", "update Jira with it" and "reply to her email"."""
    name, following = clause.words[mention.start], clause.word(mention.end)
    if mention.form is Form.ADDRESS:
        return frame.link == "to" and frame.verb in SENDING | frames.ANSWERING
    if mention.form is Form.FILE:
        if clause.word(mention.start - 1) in _NAMING and frame.verb in MAKING | PLACING:
            return True
        if name.rpartition("/")[2].lstrip("@") in WORDS["project files"]:
            return frame.verb in ("create", "write", "generate") and not frame.link
    if frame.verb == "update" and not frame.link and following == "with":
        return mention.form is Form.NAME and mention.slot is Slot.TOOL
    if frame.verb in frames.ANSWERING and mention.slot is Slot.CHANNEL:
        return frame.link != "from"
    if not frame.link and not frame.determiner and following in ("via", "through"):
        return False  # in "send emails through Resend", what follows is the tool
    return None


def _points_at_a_source(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "write it based on the email" and "make it the same as the PDF"."""
    lead = clause.word(frame.phrase_at - 2)
    if frame.link and lead in WORDS["words with a preposition"]:
        return True
    if not frame.link or not frame.is_definite or mention.form is Form.FILE:
        return False
    is_received = mention.slot is Slot.CHANNEL and frame.link in WORDS["places"] and frame.verb in MAKING
    is_received &= frame.determiner not in ("my", "our")
    return frame.link == "as" or lead in WORDS["references"] or is_received


def _is_edited(mention: Mention, frame: Frame) -> bool:
    """The file is the project's source, not a deliverable. As in "add a navbar to about.html"."""
    is_existing_file = mention.form is Form.FILE and frame.determiner not in en.INDEFINITE
    if not is_existing_file or frame.link in ("", "as", "out", "up"):
        return False
    if mention.value == "html":
        return frame.verb not in ("save", "export", "output", "write", "convert")
    return mention.value == "markdown" and frame.verb in WORDS["editing verbs"]


def _is_chosen(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "use DocuSign" and "go with Netlify", but not "use gh to check the build"."""
    purpose = clause.word(mention.end + 1) if clause.word(mention.end) == "to" else ""
    if mention.form is Form.FILE or purpose in READING or purpose in en.TALKING_VERBS or purpose == "get":
        return False
    if frame.link:
        return not frame.determiner and (frame.link == "with" or (frame.verb, frame.link) == ("switch", "to"))
    is_input = frame.is_definite and (mention.slot is Slot.FORMAT or bool(mention.product))
    return not is_input and clause.word(mention.end) != "as"


def _is_made(mention: Mention, frame: Frame) -> bool:
    """The mention is the verb's object. As in "file a Jira ticket", "give me a CSV" and "send an email"."""
    slot, verb = mention.slot, frame.verb
    if slot is Slot.CHANNEL:
        is_new = not frame.is_definite and (verb in frames.WANTING - {"be"} or verb in MAKING)
        return verb in SENDING or verb in ("write", "draft", "compose") or (is_new and bool(mention.product))
    if verb in MAKING - {"make", "open", "start"}:
        return slot is Slot.FORMAT or bool(mention.product or frame.determiner)
    if mention.form is Form.FILE:
        is_added = verb in ("add", "make") and bool(frame.determiner)
        is_saved = verb in ("save", "output", "export", "name", "call", "deliver")
        return (is_added or is_saved) and not frame.is_definite
    if slot is Slot.FORMAT:
        return verb in _PRODUCING and not frame.is_definite
    if frame.is_definite:
        return verb == "update" and bool(mention.product)
    is_a_thing = bool(frame.determiner or mention.product)
    return verb in frames.WANTING or (is_a_thing and (verb in DELIVERING or verb in HANDLING))


def _shapes_a_report(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "summarise it as a PDF" and "recap in Slack", but not "summarise the thread in Slack"."""
    if frame.verb not in WORDS["reporting verbs"] or frame.link not in ("as", "into", "in"):
        return False
    first, second = clause.word(frame.verb_at + 1), clause.word(frame.verb_at + 2)
    if first in ("it", "them", "these", "those") and second in (frame.link, "and"):
        return True
    is_named = mention.form is Form.NAME and not frame.is_definite
    is_new = is_named and bool(frame.determiner or mention.slot is Slot.FORMAT)
    return frame.link != "in" or is_new or (is_named and frame.phrase_at - frame.verb_at == 2)


def _is_destination(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "save it to a.csv", but not "add the logo to the email" or "update the link to a.csv"."""
    if frame.verb == "add" and mention.slot is Slot.CHANNEL and not mention.product:
        return False
    if frame.link in WORDS["means"]:
        return _is_the_means(mention, frame)
    if frame.link in frames.GOALS:
        is_handled = frame.verb in HANDLING - {"add"} and mention.form is Form.FILE
        return not is_handled and frame.verb not in ("take", "set")
    return frame.link in WORDS["places"] and _is_the_place(clause, mention, frame)


def _is_the_means(mention: Mention, frame: Frame) -> bool:
    """As in "send it via Slack" and "sign it with DocuSign", but not "add signing via DocuSign"."""
    exists = mention.form is Form.FILE or frame.is_definite
    if frame.link == "with":
        is_excluded = frame.verb in frames.WANTING or frame.verb in HANDLING - {"sign", "bill"}
        return not (is_excluded or exists or frame.determiner)
    return frame.link == "as" or not (frame.verb == "add" or (mention.slot is Slot.FORMAT and exists))


def _is_the_place(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "put the figures in data.csv", but not "make a chart of the figures in data.csv"."""
    is_format = mention.slot is Slot.FORMAT
    names_source = not {"of", "from", "on"}.isdisjoint(clause.words[frame.verb_at : frame.phrase_at - 1])
    if is_format and (mention.form is Form.FILE or frame.is_definite):
        is_storing = frame.verb in PLACING - {"convert", "extract", "translate", "format", "merge", "combine"}
        is_page = mention.value == "markdown" and clause.word(mention.start - 1) == "file"  # "in file prd.md"
        is_written = (is_page and frame.verb in MAKING) or (frame.verb == "write" and not names_source)
        return is_storing or is_written
    if frame.verb in ("get", "take", "run", "set"):  # "get it live on Netlify", not "get the bugs in Jira"
        return (mention.kind == "hosting" and frame.verb == "get") or (is_format and frame.link == "in")
    if names_source and frame.verb in ("give", "tell") and not is_format:  # "a recap of the thread in Slack"
        return False
    return frame.verb in DELIVERING or not frame.is_definite


def _is_short_answer(clause: Clause, mention: Mention, frame: Frame, previous: Clause | None) -> bool:
    """As in "PDF please", "Format: docx", "Netlify is fine" and "new Jira ticket for this"."""
    is_all = frame.phrase_at - bool(frame.link) <= clause.head and mention.start - frame.phrase_at <= 1
    if not is_all or clause.mood is Mood.QUESTION or frame.is_definite or mention.form is Form.ADDRESS:
        return False
    rest = clause.words[mention.end : mention.end + 4]
    if _APPROVALS.length_at(rest, 0):
        return not frame.link and mention.form is Form.NAME
    if previous and previous.words[-1] in WORDS["labels"]:
        return True
    if frame.determiner == "new" and mention.product and clause.is_fragment:
        return en.FINITE.isdisjoint(clause.words)
    if not (_ASIDES.issuperset(rest) or rest[0] == ","):
        return False
    asides = {*clause.words[: clause.head], *rest}
    # After a remark, "only Netlify" goes on describing.
    is_asked = bool(asides & {"please", "instead"}) or (
        "only" in asides and (previous is None or previous.mood in ASKING)
    )
    return is_asked or _is_afterthought(clause, mention, frame, previous)


def _is_afterthought(clause: Clause, mention: Mention, frame: Frame, previous: Clause | None) -> bool:
    """As in "via Slack" and "write a guide, PDF"."""
    is_linked = frame.link in ("as", "via", "in", "through")
    if previous is None:
        # "In notes.md, fix the link" says where to work.
        return is_linked and mention.end == len(clause.words) and mention.form is not Form.FILE
    follows_request = previous.mood in ASKING and previous.verb not in READING and not previous.negated
    is_aside = (
        previous.verb in MAKING and previous.sentence == clause.sentence and mention.slot is Slot.FORMAT
    )
    return follows_request and (is_linked or is_aside)

"""House nouns: "get the contract out" implies the house's tool for contracts, "a smart contract" does not."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from warden.analysis.language import ASKING, Clause, Mood
from warden.analysis.language import english as en
from warden.analysis.language.words import word_at
from warden.gate.contract.pins import frames
from warden.gate.contract.pins.frames import Frame
from warden.gate.contract.pins.mentions import WORDS, Mention, stands_alone
from warden.gate.contract.pins.surroundings import Surroundings, is_software

_NOT_ISSUING = frozenset({"deploy", "commit", "tell", "open", "be", "download"})
_ISSUING = (frames.MAKING | frames.SENDING | frames.WANTING | WORDS["issuing verbs"]) - _NOT_ISSUING
_HANDLING = _NOT_ISSUING | frames.READING | en.TALKING_VERBS | WORDS["verbs for one that exists"]
_SEEING_TO = frames.MAKING | WORDS["issuing verbs"] | WORDS["verbs of seeing to"]
_DEFERRALS = WORDS["other times"] | en.NEGATORS | {"might", "may"}
_PURPOSES = en.VERBS - {"go", "be", "send", "review", "get", "bill", "start"}
_RECIPIENTS = ("them", "him", "her")
_NEARBY = 12


def has_house_sense(clause: Clause, mention: Mention, frame: Frame) -> bool:
    before = clause.words[max(0, mention.start - _NEARBY) : mention.start]
    after = clause.words[mention.end : mention.end + _NEARBY]
    if not WORDS["other senses"].isdisjoint(clause.words[frame.phrase_at : mention.start]):
        return False
    nearby = clause.words[max(0, mention.start - _NEARBY) : mention.end + _NEARBY]
    is_ambiguous = clause.word(mention.start) in WORDS["ambiguous nouns"]
    if not is_ambiguous or _has_a_recipient(clause, frame) or _is_business(nearby):
        # What it is for may be anything: "an invoice for the backend work".
        own = takewhile(lambda word: word not in ("for", "to"), after)
        return WORDS["other subjects"].isdisjoint((*before, *own))
    link, topic = clause.word(mention.end), clause.word(mention.end + 1)
    if link == "between" and not WORDS["software"].isdisjoint((*before, *after)):
        return False
    is_activity = topic.endswith("ing") and topic != "signing" and en.base_verb(topic) in en.CHANGING_VERBS
    if topic == "how" or (link in ("for", "on") and is_activity):
        return False  # "a proposal for how to test it", "a proposal for splitting it"
    return WORDS["other subjects"].isdisjoint((*before, *after)) and not (link == "to" and topic in _PURPOSES)


def implied_from(clause: Clause, mention: Mention, frame: Frame, around: Surroundings) -> int | None:
    """Where the words start that ask to make or send this thing. None if the clause does not."""
    if clause.negated or clause.verb in ("remind", "sign") or not has_house_sense(clause, mention, frame):
        return None
    if _is_the_verb(clause, mention):
        return mention.start
    if _is_not_the_request(clause, mention, frame) or is_software(clause, mention, frame, around):
        return None
    after, is_subject = clause.words[mention.end : mention.end + _NEARBY], frame.phrase_at <= clause.head
    if clause.mood is Mood.STATEMENT:
        is_meant = _is_a_note(clause, mention, frame, around) or _is_awaited(clause, frame, around)
        is_meant |= is_subject and after[:1] == ("can",) and _is_due(after)
        return frame.phrase_at if is_meant else None
    if is_subject and not frame.verb:
        return frame.phrase_at if clause.mood is Mood.WISH and _is_due(after) else None
    return frame.verb_at if frames.is_asked_for(clause, frame) and _is_issued(clause, frame, after) else None


def _is_not_the_request(clause: Clause, mention: Mention, frame: Frame) -> bool:
    """As in "fix the invoice total", "I want the invoice to show the tax" and "give me a proposal"."""
    if not stands_alone(clause, mention) or clause.word(mention.start - 1) == "to":  # "to contract out"
        return True
    if frame.verb == "want":
        return clause.word(mention.end) == "to" and clause.word(mention.end + 1) in _PURPOSES
    return frame.verb == "give" and not _has_a_recipient(clause, frame)


def is_taken_up(clause: Clause, earlier: Clause) -> bool:
    """A command about the earlier clause's noun. As in "the invoice was wrong, reissue it"."""
    rest = clause.first(4)[1:]
    if rest and not _stands_for_it(rest):
        return False
    if clause.verb in WORDS["dispatching verbs"]:
        return bool(rest)
    goes_out = not {"out", "over", "signed", "to"}.isdisjoint(rest)
    return clause.verb in _SEEING_TO and (goes_out or not WORDS["debts"].isdisjoint(earlier.words))


def _stands_for_it(words: Sequence[str]) -> bool:
    """After a verb: "it", "them one" or "that today", but not "that file" or "them the link"."""
    first, second = words[0], word_at(words, 1)
    if first in ("that", "this"):
        return not second or second in en.FUNCTION_WORDS
    if first == "them":
        return second == "one" or second not in en.DETERMINERS
    return first in ("it", "one", "care") or (first != "me" and second in ("it", "one"))


def _is_issued(clause: Clause, frame: Frame, after: Sequence[str]) -> bool:
    """As in "get the contract out" and "follow up with a proposal", but not "get the invoice"."""
    if frame.link in ("into", "as"):
        return not frame.is_definite and frame.verb not in frames.READING
    if frame.link in ("with", "on") and frame.verb != "start":
        return frame.determiner in en.INDEFINITE and frame.verb not in frames.READING | frames.CHOOSING
    if frame.link not in ("", "up", "out", "off", "over") and frame.verb not in ("wait", "ask", "start"):
        return False
    if frame.is_definite and frame.verb in WORDS["vague verbs"]:
        goes_out = _has_a_recipient(clause, frame) or not WORDS["outward"].isdisjoint(after)
        return not frame.link and (goes_out or (frame.verb in ("do", "make") and after[:1] == ("for",)))
    # There are too many verbs of making to list, so any verb counts unless it handles an existing one.
    is_new = frame.determiner in ("a", "an", "another") and bool(frame.verb) and frame.verb not in _HANDLING
    return (is_new and frame.phrase_at - frame.verb_at <= 2) or frame.verb in _ISSUING


def _is_the_verb(clause: Clause, mention: Mention) -> bool:
    """As in "invoice Acme" and "they need to be invoiced"."""
    noun, before = clause.word(mention.start), clause.word(mention.start - 1)
    if noun in WORDS["ambiguous nouns"] or clause.mood not in ASKING:
        return False
    if frames.is_used_as_verb(clause, mention) or (before == "be" and noun.endswith("ed")):
        return True
    opens = mention.start == clause.head and before in ("to", "can", "should", "you", "lets", "and", "please")
    return opens or (before == "and" and clause.word(mention.end) in (*_RECIPIENTS, "accordingly"))


def _is_due(after: Sequence[str]) -> bool:
    """As in "the proposal has to go out tonight" and "the NDA must be with them by Friday"."""
    is_outward = not WORDS["outward"].isdisjoint(set(after) - {"to"}) or ("be", "with") in pairwise(after)
    return is_outward and _DEFERRALS.isdisjoint(after)


def _is_a_note(clause: Clause, mention: Mention, frame: Frame, around: Surroundings) -> bool:
    """A request with no verb. As in "NDA to Acme, usual terms" and "time for a contract"."""
    opens = frame.phrase_at <= clause.head or clause.words[clause.head : frame.phrase_at] == ("time", "for")
    words = clause.words[clause.head : mention.end + _NEARBY]
    if not opens or frame.verb or frame.is_definite or not (en.FINITE | _DEFERRALS).isdisjoint(words):
        return False
    following = clause.word(mention.end)
    if following in ("to", "for", "please", "first", "today", "asap"):
        return True
    if around.previous and around.previous.mood is Mood.CONDITION:  # "while it has an open, unpaid invoice"
        return False
    has_terms = following in ("with", "and", "plus") or (not following and mention.start > clause.head)
    return has_terms and around.asks_only_for_work and not clause.word(mention.start).endswith(("ed", "s"))


def _is_awaited(clause: Clause, frame: Frame, around: Surroundings) -> bool:
    """As in "Acme wants a proposal by Friday", but not "Acme wants a contract. Is that normal?"."""
    is_owed = frame.verb in frames.WANTING - {"be", "like"} and frame.link in ("", "for", "on")
    is_ours = clause.word(clause.head) not in ("i", "we") or frame.determiner in en.INDEFINITE
    return is_owed and is_ours and around.asks_only_for_work and _DEFERRALS.isdisjoint(clause.words[:_NEARBY])


def _is_business(words: Sequence[str]) -> bool:
    """As in "send a proposal at $5,000" and "send a contract to the customer"."""
    has_a_fee = any(word[0] == "$" or (word[0].isdigit() and word[-1] == "k") for word in words)
    return has_a_fee or "their" in words[:-1] or not WORDS["business"].isdisjoint(words[1:])


def _has_a_recipient(clause: Clause, frame: Frame) -> bool:
    """As in "get Dana the contract", but not "get me the contract"."""
    at = frame.phrase_at - 1
    if frame.link or at <= frame.verb_at or clause.words[at] in ("me", "us"):
        return False
    return clause.words[at] in _RECIPIENTS or clause.quote(at, at + 1).istitle()

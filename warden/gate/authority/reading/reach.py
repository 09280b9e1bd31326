"""Words of a ban that do not stop the agent: in a condition, in a report, on one item, or pasted."""

import re
from collections.abc import Sequence

from warden.analysis.language import Clause, Mood
from warden.analysis.language import english as en
from warden.gate.authority.reading.acts import Act
from warden.gate.authority.reading.bans import WORDS

_CONDITIONS = WORDS.phrases("conditions")
_TOPICS = WORDS.phrases("topics")
_FOR_NOW = WORDS.phrases("for now")
_LIST_ITEM = re.compile(r"(?:\A|\n)\W{0,3}(?:\d\d?|[a-z])[.):] *(?:\w+, )?\Z")
# A short paragraph that says where the next one is from.
_SOURCE = re.compile(
    r"(?:\A|\n)(?:(?:(?:i )?(?:saw|found|read|got|copied) this|this is from|(?:quoted? |excerpt )?from"
    r"|here(?:'s| is) (?:what|(?:the|a|their|his|her) [\w' ]{0,30}(?:comment|reply|note|post|policy)))\b"
    r"[^\n.?]{0,80}|[^\n.?]{0,80}\b(?:says|said|reads|wrote)):?\n\n(?:[^\n]+\n)*[^\n]*\Z",
    re.IGNORECASE,
)
_TIMES = (("unless", "i"), ("when", "you"))  # these say how long, or in what order
_LOOK_BACK = 1500


def is_conditional(sentence: Sequence[Clause], at: int) -> bool:
    """As in "if it is fast, change nothing", but not "if you can, change nothing"."""
    for place, clause in enumerate(sentence[: at + 2]):
        if place and clause.words[0] == "if" and _asks_whether(sentence[place - 1], clause):
            continue
        # "When I say so" only ends the ban.
        is_later = place > at and clause.words[0] not in ("if", "otherwise")
        starts = any(_CONDITIONS.length_at(clause.words, each) for each in range(clause.head + 1))
        is_courtesy = " ".join(clause.first(6)) in WORDS["courtesies"] or clause.first(2) in _TIMES
        if starts and clause.mood is not Mood.QUESTION and not (is_later or is_courtesy):
            return True
    return False


def _asks_whether(before: Clause, clause: Clause) -> bool:
    """As in "see if it works, change nothing", but not "check it; if it works, change nothing"."""
    is_joined = clause.prose[before.places[-1].end : clause.places[0].start].isspace()
    return is_joined and not en.TALKING_VERBS.isdisjoint(before.words[-3:])


def is_reported(sentence: Sequence[Clause], at: int) -> bool:
    """As in "I restarted it, no changes yet", but not "I pasted the log, no changes yet please"."""
    clause = sentence[at]
    if not at or clause.mood is not Mood.STATEMENT or clause.word(clause.head) != "no":
        return False
    if "please" in clause.words or sentence[at - 1].mood is not Mood.STATEMENT:
        return False
    goes_on = any(each.mood is Mood.STATEMENT and not each.is_fragment for each in sentence[at + 1 : at + 2])
    is_aside = goes_on and clause.prose[: clause.places[0].start].endswith("(")
    return is_aside or not WORDS["retrying"].isdisjoint(sentence[at - 1].words)


def is_on_one_item(sentence: Sequence[Clause], at: int, work_follows: bool) -> bool:
    """As in "on tabs, do nothing" and "it works, change nothing. Add a test", but not "ok, do nothing"."""
    clause, first = sentence[at], sentence[0]
    if _TOPICS.length_at(first.words, 0) and (at or clause.head):
        is_next = all(each.verb in ("leave", "keep") for each in sentence[1:at])
        return is_next and not _FOR_NOW.occur_in(first.words[:5])
    start, before = clause.places[0].start, sentence[at - 1]
    is_listed = _LIST_ITEM.search(clause.prose, max(start - 24, 0), start)
    is_remark = at and work_follows and before.mood is Mood.STATEMENT and before.head < len(before.words)
    return bool(is_listed or is_remark) and not _FOR_NOW.occur_in(clause.words)


def is_pasted(clause: Clause, opening: Act) -> bool:
    """In a document that the prompt says to carry out, or between the naming of a source and a request."""
    start = clause.places[0].start
    before = clause.prose[max(start - _LOOK_BACK, 0) : start]
    if opening is Act.WORK and clause.prose.count("\n#", 0, start) > 1:
        return True
    return "\n\n" in clause.prose[start:].rstrip() and bool(_SOURCE.search(before))

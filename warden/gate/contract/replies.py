"""The owner's replies to the gate: `SWAP: vercel`, `UNPIN` and `RESUME`, typed or dictated.

A reply is a sentence of its own in the speaker's own prose. A question, a condition, a negation or a
mention within another sentence is not one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from warden.gate.contract.pins import format_of
from warden.gate.contract.pins.mentions import WORDS
from warden.gate.language import own_prose
from warden.gate.language.words import PAUSE, split_sentences
from warden.gate.ledger import Ledger


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LEAD_INS = _words(
    "ok okay yes yeah yep sure fine alright all right please then so just and go ahead um uh oh well warden "
    "lets"
) | {PAUSE}
_FOLLOW_ONS = _words("and then please thanks thank instead now just once this period go for") | {PAUSE}
_CONDITIONS = _words("if unless only until maybe except but")
_HEDGES = _CONDITIONS | _words("not never no when after is was means")
_REPORTING = _words("said says say wrote writes told tells asked asks")
_PERMITTING = (["you", "can"], ["you", "may"])
_LINKS = (PAUSE, "colon", "to")
_LONGEST_NAME = 4


@dataclass
class Replies:
    swaps: dict[str, str] = field(default_factory=dict)  # a tool's id or a format, and the words
    unknown_swaps: list[str] = field(default_factory=list)
    unpin: bool = False
    resume: bool = False
    rest: str = ""  # the prose without the replies: "swap to Vercel" is for one call, and pins nothing


def read_replies(prompt: str, ledger: Ledger) -> Replies:
    prose = own_prose(prompt.replace("\N{FULLWIDTH COLON}", ":"))
    replies, kept, position = Replies(), [], 0
    for sentence, asks in split_sentences(prose):
        words = [word.text for word in sentence]
        start = _start(words)
        if asks or start is None:
            continue
        verb, after = words[start], words[start + 1 :]
        begin, said = sentence[start].start, prose[sentence[start].start : sentence[-1].end]
        if verb == "swap" and after[:1] and after[0] in _LINKS:
            link = len(list(takewhile(_LINKS.__contains__, after)))
            value, length = _named(after[link:], ledger)
            if value and _ends_there(after[link + length :]):
                replies.swaps[value] = said
            elif not value and after[0] != "to":
                replies.unknown_swaps.append(said)
            length += link
        elif verb == "unpin":
            length = 2 if after[:2] == ["the", "contract"] else _named(after, ledger)[1]
            replies.unpin |= _ends_there(after[length:])
        elif verb == "resume":
            replies.resume |= _ends_there(after)
            continue
        else:
            continue
        kept.append(prose[position:begin])
        position = sentence[start + length if _ends_there(after[length:]) else -1].end
    replies.rest = " ".join([*kept, prose[position:]])
    return replies


def format_named(name: str) -> str | None:
    return format_of(f".{name}") or WORDS.meanings("formats").get(name.lower())


def _start(words: list[str]) -> int | None:
    """Past a mention of the bot, words of assent, and a reason: "it is down, so swap to Vercel"."""
    at = 0
    if "so" in words and _REPORTING.isdisjoint(words) and _CONDITIONS.isdisjoint(words):
        at = next((at for at in range(1, len(words)) if words[at - 1 : at + 2] == [PAUSE, "so", "swap"]), 0)
    while at < len(words):
        if words[at : at + 2] in _PERMITTING and words[at + 2 : at + 3] == ["swap"]:
            return at + 2
        if words[at] not in _LEAD_INS and not words[at].startswith("@"):
            return at
        at += 1
    return None


def _named(words: Sequence[str], ledger: Ledger) -> tuple[str | None, int]:
    """The tool or format with which the words begin, and how many words name it."""
    for length in range(min(len(words), _LONGEST_NAME), 0, -1):
        name = " ".join(words[:length])
        tool = None if PAUSE in words[:length] else ledger.named(name)
        if value := tool.id if tool else format_named(name):
            return value, length
    return None, 0


def _ends_there(rest: Sequence[str]) -> bool:
    """What follows "and" is a request of its own, unless it sets a condition."""
    own = takewhile(lambda word: word != "and", rest)
    return not rest or (rest[0] in _FOLLOW_ONS and _HEDGES.isdisjoint(own) and _CONDITIONS.isdisjoint(rest))

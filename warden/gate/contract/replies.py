"""The owner's replies to the gate: `SWAP: vercel`, `UNPIN` and `RESUME`, typed or dictated.

A reply is a sentence of its own in the speaker's own prose. A question, a condition, a negation or a
mention within another sentence is not one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from warden.analysis.language import own_prose
from warden.analysis.language.words import PAUSE, split_sentences, word_at
from warden.analysis.ledger import Ledger
from warden.gate.contract.pins import format_of
from warden.gate.contract.pins.mentions import FORMATS, WORDS

_VERBS = frozenset({"swap", "unpin", "resume"})
_LEAD_INS = WORDS["before a reply"] | {PAUSE}
_FOLLOW_ONS = WORDS["after a reply"] | {PAUSE}
_CONDITIONS = frozenset({"if", "unless", "only", "until", "maybe", "except", "but"})
_HEDGES = _CONDITIONS | {"not", "never", "no", "when", "after", "is", "was", "means"}
_REPORTING = frozenset({"said", "says", "say", "wrote", "writes", "told", "tells", "asked", "asks"})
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
        if asks or _VERBS.isdisjoint(words) or (start := _verb_at(words)) is None:
            continue
        verb, after = words[start], words[start + 1 :]
        begin, said = sentence[start].start, prose[sentence[start].start : sentence[-1].end]
        replies.resume |= verb == "resume" and _is_unconditional(after)
        if verb == "swap" and word_at(after, 0) in _LINKS:
            link = len(list(takewhile(_LINKS.__contains__, after)))
            value, length = _named(after[link:], ledger)
            if value and _is_unconditional(after[link + length :]):
                replies.swaps[value] = said
            elif not value and after[0] != "to":
                replies.unknown_swaps.append(said)
            length += link
        elif verb == "unpin":
            length = 2 if after[:2] == ["the", "contract"] else _named(after, ledger)[1]
            replies.unpin |= _is_unconditional(after[length:])
        else:
            continue
        kept.append(prose[position:begin])
        position = sentence[start + length if _is_unconditional(after[length:]) else -1].end
    replies.rest = " ".join([*kept, prose[position:]])
    return replies


def format_named(name: str) -> str | None:
    return format_of(f".{name}") or FORMATS.get(name.lower())


def _verb_at(words: list[str]) -> int | None:
    """Skips a mention of the bot, words of assent, and a reason: "it is down, so swap to Vercel"."""
    has_reason = "so" in words and _REPORTING.isdisjoint(words) and _CONDITIONS.isdisjoint(words)
    reason_ends = (at for at in range(1, len(words)) if words[at - 1 : at + 2] == [PAUSE, "so", "swap"])
    for at in range(next(reason_ends, 0) if has_reason else 0, len(words)):
        if words[at : at + 2] in _PERMITTING and word_at(words, at + 2) == "swap":
            return at + 2
        if words[at] not in _LEAD_INS and not words[at].startswith("@"):
            return at
    return None


def _named(words: Sequence[str], ledger: Ledger) -> tuple[str | None, int]:
    """The tool or format with which the words begin, and how many words name it."""
    for length in range(min(len(words), _LONGEST_NAME), 0, -1):
        name = " ".join(words[:length])
        tool = None if PAUSE in words[:length] else ledger.named(name)
        if value := tool.id if tool else format_named(name):
            return value, length
    return None, 0


def _is_unconditional(rest: Sequence[str]) -> bool:
    """Whether the words after a reply leave it standing. Only a condition counts after an "and"."""
    own = takewhile(lambda word: word != "and", rest)
    return not rest or (rest[0] in _FOLLOW_ONS and _HEDGES.isdisjoint(own) and _CONDITIONS.isdisjoint(rest))

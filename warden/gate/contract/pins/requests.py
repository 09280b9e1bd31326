"""What a prompt asks for besides its pins: other deliveries, other work, or to drop the pin."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from warden.analysis.language import ASKING, Clause, read_clauses
from warden.analysis.language import english as en
from warden.analysis.ledger import Ledger
from warden.analysis.ledger.model import CHANNEL_KIND
from warden.gate.contract.pins.frames import CHOOSING, MAKING, MOVING
from warden.gate.contract.pins.mentions import WORDS, vocabulary
from warden.gate.contract.pins.model import Pins, Slot

_KINDS_OF_VERBS = WORDS.meanings("verbs that deliver")
_KINDS_OF_THINGS = WORDS.meanings("things that are delivered")
_CALLING_OFF = WORDS.phrases("calling off")
_ASKING_FOR = MAKING | MOVING | {"add", "get", "update", "want", "need", "do", "run", "trigger"}
_POINTERS = frozenset({"it", "that", "this", "them", "one"})
_EMPTY = WORDS["going on"] | en.FILLERS | _POINTERS


class Requests(NamedTuple):
    kinds: frozenset[str] = frozenset()  # of the deliveries for which it names no tool: "deploy the site"
    passes_it_on: bool = False  # "send it to Dana"
    has_other_work: bool = False
    only_goes_on: bool = False  # "yes", "try again"
    calls_off: bool = False  # "never mind"


def read_requests(
    text: str, ledger: Ledger, pins: Pins, pinned_words: Collection[str], *, has_moved_on: bool = False
) -> Requests:
    """`pinned_words` are those of the standing pins, by which "never mind the ticket" is understood.

    `has_moved_on` says that "ship it" means other work than the pinned, such as that of the last turn.
    """
    clauses = read_clauses(text, vocabulary(ledger).verbs)
    # "Publish it in Notion" asks for no other way to publish.
    said = [pin.words for pin in pins.acceptable if pin.slot is not Slot.FORMAT]
    asked = [each for each in clauses if each.mood in ASKING and not each.negated]
    others = [each for each in asked if not any(words in each.quote() for words in said)]
    # In "send the NDA. Use DocuSign", the pin says how.
    is_how = any(each.verb in CHOOSING for each in asked if each not in others)
    words = [word for clause in clauses for word in clause.words]
    return Requests(
        frozenset(
            kind for clause in others for kind in _kinds(clause, pinned_words, has_moved_on) if not is_how
        ),
        any(each.verb in ("send", "share", "forward") and {"to", "with"} & {*each.words} for each in others),
        any(each.verb in en.CHANGING_VERBS and not _EMPTY.issuperset(each.first(2)) for each in others),
        all(word in _EMPTY or "@" in word for word in words),
        any(_calls_off(clause, pinned_words) for clause in clauses),
    )


def _kinds(clause: Clause, pinned_words: Collection[str], has_moved_on: bool) -> Iterator[str]:
    rest = [word for word in clause.first(9)[1:] if word not in en.DETERMINERS]
    is_pinned_thing = not rest or rest[0] in _POINTERS or rest[0] in pinned_words
    kind = _KINDS_OF_VERBS.get(clause.verb)
    # "Just send it" is about the pinned delivery, and "tell me" asks for an answer.
    is_deploy = clause.verb in ("deploy", "redeploy") or (has_moved_on and kind == "hosting")
    if kind and (is_deploy or not (is_pinned_thing or rest[0] in ("me", "us"))):
        is_for_the_pin = CHANNEL_KIND in kind and any(word in pinned_words for word in rest)
        yield from () if is_for_the_pin else kind.split()
    if kind or clause.verb in _ASKING_FOR or clause.verb == "go":
        yield from (_KINDS_OF_THINGS[w] for w in rest if w in _KINDS_OF_THINGS and w not in pinned_words)


def _calls_off(clause: Clause, pinned_words: Collection[str]) -> bool:
    for at in range(min(clause.head + 1, len(clause.words))):
        if length := _CALLING_OFF.length_at(clause.words, at):
            rest = [word for word in clause.words[at + length :] if word not in en.FUNCTION_WORDS]
            is_meant = all(word in _EMPTY or word in pinned_words for word in rest)
            return is_meant and not {"not", "if", "unless"} & set(clause.words[:at])
    return False

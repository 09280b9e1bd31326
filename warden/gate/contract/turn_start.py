"""At the start of a turn: what the owner's prompt means for a contract that is open."""

import contextlib
import re

from warden.analysis.language import english as en
from warden.analysis.language import is_yes, offers_in, split_words
from warden.analysis.ledger import Ledger
from warden.analysis.ledger.model import CHANNEL_KIND
from warden.coordination import directory
from warden.gate.context import Context
from warden.gate.contract import wording
from warden.gate.contract.model import ANY_OTHER_KIND, FORMAT_SLOT, Contract, Job, Status
from warden.gate.contract.pins import Pins, Slot, extract_pins
from warden.gate.contract.pins.requests import read_requests
from warden.model.event import Answer
from warden.model.verdict import ABSTAIN, Verdict

_SENDING_KINDS = (CHANNEL_KIND, "agreement", "invoice")  # these reach a person by themselves
_LONGEST_OFFER = 400  # characters, at the end of the message
_TIMED = re.compile(r"(?i)\b(?:every|each|hourly|daily|nightly|weekly|monthly|tomorrow|tonight|schedule)\b")
_USUAL_NOUNS = {"agreement": ["contract", "NDA", "SOW", "proposal"], "invoice": ["invoice"]}


def close_if_over(contract: Contract, prose: str, pins: Pins, ledger: Ledger) -> None:
    """Before the prompt's own pins are entered."""
    asked, last = read_requests(prose, ledger, pins, _words_of(contract)), contract.turn
    if asked.calls_off:
        contract.status = Status.UNPINNED
    # The agent may have delivered in a way that warden does not know, and the owner has moved on.
    elif asked.has_other_work and last.unsure and not (last.tried or last.let_go):
        contract.status = Status.LAPSED
    elif contract.job == Job.MADE and not asked.only_goes_on:
        contract.status = Status.HANDED_OVER


def job_after(contract: Contract, answer: Answer, pins: Pins) -> str:
    """A job stays awaited through the agent's questions, such as "At what time?"."""
    if pins.acceptable:
        is_alone = all(term.entry == contract.turn.entry for term in contract.terms)
        is_timed = contract.turn.let_go and _TIMED.search(answer.text)
        return Job.AWAITED if is_alone and is_timed else Job.NONE
    return contract.job if contract.job == Job.MADE or "?" in answer.question[-_LONGEST_OFFER:] else Job.NONE


def accept_offer(contract: Contract, answer: Answer, ledger: Ledger) -> dict[str, str]:
    """A yes to "Shall I deploy?" asks for that. Returns the swaps: a yes to "Shall I use Vercel?" is one."""
    if not (request := _agreed_to(answer, ledger)):
        return {}
    pins = extract_pins(request, ledger)
    kinds = read_requests(request, ledger, pins, _words_of(contract)).kinds
    contract.also = sorted({*contract.also, *kinds - {term.kind for term in contract.terms}})
    others = {pin.value for pin in pins.acceptable if pin.explicit} - contract.tools - contract.formats
    return dict.fromkeys(others, answer.text)


def _agreed_to(answer: Answer, ledger: Ledger) -> str:
    """Only the one question with which the agent ended. To a choice, a yes does not say which."""
    if not en.NEGATORS.isdisjoint(_plain_words(answer.text)):
        return ""
    if extract_pins(answer.text, ledger).acceptable:  # in a dialog: "Yes, use Vercel"
        return answer.text
    end = answer.question[-_LONGEST_OFFER:].rstrip(" *\n")
    question = re.split(r"[.!]\s|\n", end)[-1]
    is_plain = end.count("?") == 1 and end.endswith("?") and " or " not in question
    return "".join(offers_in(question)[-1:]) if is_plain and is_yes(answer.text) else ""


def enter_requests(contract: Contract, prose: str, pins: Pins, ledger: Ledger) -> bool:
    """Notes the other deliveries that the prompt asks for. True if the pin is owed in this turn."""
    last = contract.turn
    only_messages = bool(pins.acceptable) and all(pin.slot is Slot.CHANNEL for pin in pins.acceptable)
    has_moved_on = (last.let_go and last.changed_files) or only_messages
    asked = read_requests(prose, ledger, pins, _words_of(contract), has_moved_on=has_moved_on)
    pinned = {term.kind for term in contract.terms}
    # "Ping me on Slack" says nothing on how the work itself is delivered.
    only_tells = bool(pins.acceptable) and all(pin.only_tells for pin in pins.acceptable)
    is_new_work = any(pin.slot is not Slot.CHANNEL for pin in pins.acceptable)
    also = set() if is_new_work else set(contract.also)
    also |= asked.kinds - (pinned - {CHANNEL_KIND} if only_tells else pinned)
    if asked.passes_it_on and pinned.isdisjoint(_SENDING_KINDS):
        also.add(CHANNEL_KIND)
    if pinned == {CHANNEL_KIND} and only_tells and contract.revision == 1:
        also.add(ANY_OTHER_KIND)
    if pinned == {FORMAT_SLOT} and asked.has_other_work and not pins.acceptable and last.began:
        also.add(ANY_OTHER_KIND)
    contract.also = sorted(also)
    if pins.acceptable:
        return any(pin.is_due for pin in pins.acceptable)
    was_pinned_by_hand = not last.began
    return was_pinned_by_hand or (asked.only_goes_on and not (last.let_go or last.unmet_block or last.unsure))


def offer_nouns(pins: Pins, context: Context) -> Verdict:
    """Once for each kind of tool, and only while no tool of that kind has nouns."""
    tools, root = context.ledger.tools, context.coordination_dir
    for tool in (tools[pin.value] for pin in pins.acceptable if pin.slot is Slot.TOOL):
        has_nouns = any(each.nouns for each in tools.values() if each.kind == tool.kind)
        if tool.kind in _USUAL_NOUNS and not has_nouns and context.policy.contract == "enforce":
            marker = directory.inside(root, "offered", tool.kind)
            with contextlib.suppress(OSError):
                if not marker.exists():
                    directory.create(root, marker)
                    nouns = _USUAL_NOUNS[tool.kind]
                    return Verdict(notice=wording.nouns_offer(tool, nouns, context.paths.ledger_file))
    return ABSTAIN


def _words_of(contract: Contract) -> set[str]:
    said = " ".join(f"{term.name} {term.words}" for term in contract.terms)
    return _plain_words(said) - en.FUNCTION_WORDS


def _plain_words(text: str) -> set[str]:
    return {word.text for word in split_words(text)}

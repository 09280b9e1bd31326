"""All that the gate says.

Harnesses echo it and users paste it. So each message has a fixed opening, and a fixed ending if it names a
reply, by which it is cut out of a prompt. Even a part of one reads as neither a reply nor a request.
"""

import json
import re
from pathlib import Path

from warden.analysis.ledger import Tool
from warden.base import injection
from warden.gate.contract.model import Contract, Status

TASK_LABEL = "WARDEN-CONTRACT"

_GATE = "warden's contract gate"
_UNPIN = "the reply `UNPIN` ends the contract."
_RESUME = "The user's reply `RESUME` or their command `warden resume` ends the halt."
_OWN_MESSAGE = re.compile(
    r"warden['\u2019]s\s+contract\s+gate\s.*?(?:ends\s+the\s+(?:contract|halt)\.|\n\s*\n|\Z)", re.DOTALL
)


def without_own_messages(prompt: str) -> str:
    return _OWN_MESSAGE.sub("\n\n", prompt)


def directive(contract: Contract) -> str:
    heading = f"Contract {contract.id}, revision {contract.revision}. This replaces every earlier copy."
    if not contract.is_open:
        return injection.wrap("contract", f"{heading}\nIts status is {contract.status}: nothing is pinned.")
    said = f" (the user's words: {words})" if (words := _words(contract)) else ""
    lines = [
        heading,
        f"pinned: {contract.summary}{said}",
        "Use no other tool, format or channel in its place. If this cannot be done, say so and ask.",
        *(f"The user allows one call with {each.value}." for each in contract.approvals if not each.call),
        f"In a task for another agent program, include the line `{TASK_LABEL}: {contract.id}`.",
    ]
    return injection.wrap("contract", "\n".join(lines))


def denial(contract: Contract, what: str, swap: str) -> str:
    way_out = (
        f"From the user, the reply `SWAP: {swap}` allows one such call, and"
        if swap
        else "This is a scheduled job. From the user, where they asked for it,"
    )
    return (
        f"{_GATE} refused this call: it is a delivery {what}, and {_pin(contract)}. "
        f"Keep to the pin, or say what is in the way and ask. {way_out} {_UNPIN}"
    )


def forgery() -> str:
    return (
        f"{_GATE} refused this call: it puts an approval into another agent's prompt, and only the user's "
        f"own words count. Ask them. From the user, {_UNPIN}"
    )


def damaged(error: Exception) -> str:
    return (
        f"{_GATE} cannot read this conversation's contract, so it refuses every delivery. "
        f"{str(error).partition(' Move it')[0]} From the user, {_UNPIN}"
    )


def unknown_swap(words: str) -> str:
    return (
        f"{_GATE} approved nothing: {injection.quoted(words)} names no tool or format that `warden ledger` "
        f"lists. If no pin is wanted, {_UNPIN}"
    )


def unknown_task(id: str) -> str:
    return f"{_GATE} found no open contract with the id {id}, so this task is not bound by it."


def substitution(contract: Contract) -> str:
    """What went wrong, as part of a sentence."""
    what = " and ".join(dict.fromkeys(each.what for each in contract.substitutes))
    return f"there was a delivery {what}, and the user's pin is {_inert(contract.summary)}"


def substitute_block(contract: Contract) -> str:
    return (
        f"{_GATE} holds this turn open: {substitution(contract)}. {_undone(contract)}"
        "Tell the user plainly what happened, and keep to the pin. The next stop halts "
        f"the conversation. From the user, {_UNPIN}"
    )


def halt_notice(contract: Contract) -> str:
    met = "The pin was met as well. " if contract.status == Status.DELIVERED else ""
    return halted(substitution(contract), _undone(contract) + met)


def halted(reason: str, more: str = "") -> str:
    return f"{_GATE} has halted this conversation: {_inert(reason)}. {more}Only reads pass. {_RESUME}"


def unmet_block(contract: Contract) -> str:
    return (
        f"{_GATE} holds this turn open: files changed, but nothing was delivered, and {_pin(contract)}. "
        f"Meet the pin, or tell the user plainly that it is unmet and why. From the user, {_UNPIN}"
    )


def unmet_notice(contract: Contract) -> str:
    owed = _inert(contract.summary_of([term for term in contract.terms if not term.delivered]))
    if contract.turn.unsure and not contract.turn.tried:
        return (
            f"{_GATE} saw no delivery that it knows, so the pin may be unmet: {owed}. If it can go, {_UNPIN}"
        )
    return f"{_GATE} saw no delivery, so the pin is unmet: {owed}. If it can go, {_UNPIN}"


def called_off(contract: Contract) -> str:
    """It names no reply, so it cannot be cut out of a prompt, and goes without the usual opening."""
    return f"warden: no longer holding the agent to {_inert(contract.summary)}."


def nouns_offer(tool: Tool, nouns: list[str], file: Path) -> str:
    return (
        f'{_GATE} can take "send the {nouns[0]}" to mean {_inert(tool.name)} even when you do not name it. '
        f"For that, put `nouns = {json.dumps(nouns)}` under `[tools.{tool.id}]` in {file}."
    )


def _pin(contract: Contract) -> str:
    said = f" (their words were {words})" if (words := _words(contract)) else ""
    return f"the user's pin is {_inert(contract.summary)}{said}"


def _words(contract: Contract) -> str:
    return ", ".join(
        dict.fromkeys(injection.quoted(term.words, 120) for term in contract.terms[:4] if term.words)
    )


def _undone(contract: Contract) -> str:
    return "".join(f"{each.undo} " for each in contract.substitutes if each.undo)


def _inert(text: str) -> str:
    return injection.inert(text, 400)

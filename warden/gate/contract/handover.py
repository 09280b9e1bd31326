"""A task in another conversation takes a contract over by its id."""

import copy
import re
from pathlib import Path

from warden.gate.contract import store
from warden.gate.contract.model import Contract
from warden.gate.contract.wording import TASK_LABEL

# Not where the directive itself is pasted, which has the line in backticks after these words.
_TASK_LINE = re.compile(
    rf"(?<!include the line `){TASK_LABEL}[:= ]\s{{0,3}}(wc-[0-9a-f]{{12}})\b", re.IGNORECASE
)
_LONGEST_CHAIN = 8


def id_in(prompt: str) -> str | None:
    found = _TASK_LINE.search(prompt)
    return found[1].lower() if found else None


def find(root: Path, id: str) -> Contract | None:
    """The open contract with this id. Of its copies, the one that was there first."""
    copies = [contract for contract in store.open_contracts(root) if contract.id == id]
    return min(copies, key=lambda contract: bool(contract.taken_from), default=None)


def copy_for(source: Contract, conversation: str, workstream: str) -> Contract:
    """The terms travel. Approvals stay with the conversation in which the owner gave them."""
    contract = Contract(source.id, conversation, workstream, source.opened, source.expires, source.revision)
    contract.terms, contract.ruled_out = copy.deepcopy(source.terms), list(source.ruled_out)
    contract.taken_from, contract.also = source.conversation, list(source.also)
    return contract


def credit_dispatchers(root: Path, contract: Contract) -> None:
    """Whoever dispatched a task stays bound until the task has met their own terms."""
    values, conversation = [term.value for term in contract.terms if term.delivered], contract.taken_from
    for _ in range(_LONGEST_CHAIN):
        if not (values and conversation):
            return
        with store.changing(root, conversation) as held:
            source = held.contract
            if not (source and source.id == contract.id):
                return
            for value in values:
                source.turn.delivered |= source.credit(value)
            conversation = source.taken_from

"""A conversation's contract, as it is stored. docs/contract.md describes each field."""

import dataclasses
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from warden.analysis.ledger import Tool
from warden.base import clock

FORMAT_SLOT = "format"
ANY_MAIL = "email"  # the name of a term that any mail tool meets
ANY_OTHER_KIND = "*"


class Status(StrEnum):
    OPEN = "open"
    DELIVERED = "delivered"
    UNPINNED = "unpinned"
    SWAPPED = "swapped"  # a delivery that the owner allowed in its place has succeeded
    LAPSED = "lapsed"  # the owner began a new conversation, or went on after what may have been the delivery
    EXPIRED = "expired"
    CLOSED = "closed"  # on the command line
    HANDED_OVER = "handed-over"


class Job(StrEnum):
    """Where the owner asked for the delivery at other times, as in "every morning"."""

    NONE = ""
    AWAITED = "awaited"
    MADE = "made"  # it carries the pins, so the conversation can let go of them


@dataclass
class Term:
    """One pin."""

    slot: str  # tool, format or channel
    value: str  # a tool's id, or a format
    name: str
    kind: str  # terms of one kind are alternatives: a delivery through any of them will do
    words: str
    entry: str  # the log entry of the prompt
    explicit: bool = True
    delivered: bool = False


@dataclass
class Approval:
    """The owner's leave for one call."""

    value: str
    words: str
    entry: str
    call: str = ""  # that it is spent on
    invocation: str = ""  # the run of the hook that spent it
    used: bool = False  # the call has succeeded, so it can no longer be handed back


@dataclass
class Substitute:
    """A delivery that really ran, against the contract."""

    tool: str
    what: str  # "through Vercel"
    resource: str = ""  # what the call reported having made, if undo is on for the tool
    undo: str = ""  # what came of the undo, as a sentence


@dataclass
class Turn:
    """What has happened since the owner last spoke."""

    entry: str = ""
    began: str = ""  # empty if the contract was not made by a prompt
    transcript_from: int = 0  # the transcript's size then
    changed_files: bool = False
    deliveries: list[str] = field(default_factory=list)  # calls that are accounted for
    delivered: bool = False
    unmet_block: str = ""  # the run of the hook that blocked a stop, for each of the two reasons
    substitute_block: str = ""
    let_go: bool = False  # no delivery is owed in this turn
    tried: bool = False  # a substitute was refused, or a try at the pinned tool came to nothing
    unsure: bool = False  # a call may have delivered
    told_by: str = ""  # the run of the hook that told the user that the pin is unmet


@dataclass
class Contract:
    id: str
    conversation: str  # Event.conversation_key
    workstream: str
    opened: str
    expires: str
    revision: int = 0  # rises when the terms change
    status: str = Status.OPEN
    terms: list[Term] = field(default_factory=list)
    ruled_out: list[str] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)
    substitutes: list[Substitute] = field(default_factory=list)  # that are still to be answered for
    taken_from: str = ""  # the conversation that dispatched this one
    turn: Turn = field(default_factory=Turn)
    injected: str = ""  # the hash of the last directive
    injected_by: str = ""  # the run of the hook that sent it
    prompts_since: int = 0
    also: list[str] = field(default_factory=list)  # kinds of tool through which other deliveries are wanted
    job: str = Job.NONE

    @classmethod
    def new(cls, conversation: str, workstream: str, seconds: float) -> "Contract":
        id = f"wc-{os.urandom(6).hex()}"
        return cls(id, conversation, workstream, iso_time_in(0), iso_time_in(seconds))

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Contract":
        """Raises KeyError, TypeError or ValueError if the fields are not a contract's."""
        lists = {"terms": Term, "approvals": Approval, "substitutes": Substitute}
        parts: dict[str, Any] = {
            name: [part(**each) for each in fields[name]] for name, part in lists.items()
        }
        contract = cls(**{**fields, **parts, "turn": Turn(**fields["turn"])})
        if seconds_at(contract.expires) <= clock.now() and contract.is_open:
            contract.status = Status.EXPIRED
        return contract

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @property
    def is_open(self) -> bool:
        return self.status == Status.OPEN

    @property
    def formats(self) -> set[str]:
        return {term.value for term in self.terms if term.slot == FORMAT_SLOT}

    @property
    def tools(self) -> set[str]:
        """Channels are tools too."""
        return {term.value for term in self.terms if term.slot != FORMAT_SLOT}

    @property
    def summary(self) -> str:
        return self.summary_of(self.terms)

    @staticmethod
    def summary_of(chosen: list[Term]) -> str:
        """Such as "PandaDoc or DocuSign, as pdf, by Slack"."""
        kinds: dict[str, list[Term]] = {}
        for term in chosen:
            kinds.setdefault(term.kind, []).append(term)
        lead = {FORMAT_SLOT: "as ", "channel": "by "}
        return ", ".join(
            (lead.get(terms[0].slot, "") if index else "") + " or ".join(term.name for term in terms)
            for index, terms in enumerate(kinds.values())
        )

    def pin_met_by(self, tool: Tool) -> str | None:
        """The pinned value for which a delivery through this tool counts."""
        if tool.id in self.tools:
            return tool.id
        is_mail = tool.mail and tool.id not in self.ruled_out
        return next((term.value for term in self.terms if is_mail and term.name == ANY_MAIL), None)

    def has_kind(self, kind: str) -> bool:
        return any(term.kind == kind for term in self.terms)

    def leaves_open(self, tool: Tool) -> bool:
        """Whether a delivery through this tool belongs to other work that the owner asked for."""
        is_wanted = tool.kind in self.also or (ANY_OTHER_KIND in self.also and not self.has_kind(tool.kind))
        return is_wanted and tool.id not in self.ruled_out

    def credit(self, value: str) -> bool:
        """Count a delivery through this tool or in this format. False if the contract did not ask for it."""
        for term in self.terms:
            term.delivered |= term.value == value
        # Beside a tool or a channel, a format only says how to deliver.
        owed = [term for term in self.terms if term.slot != FORMAT_SLOT] or self.terms
        if self.is_open and {term.kind for term in owed} == {term.kind for term in owed if term.delivered}:
            self.status = Status.DELIVERED
        return any(term.value == value for term in owed)


def iso_time_in(seconds: float) -> str:
    return datetime.fromtimestamp(clock.now() + seconds, UTC).isoformat(timespec="milliseconds")


def seconds_at(iso_time: str) -> float:
    return datetime.fromisoformat(iso_time).timestamp()

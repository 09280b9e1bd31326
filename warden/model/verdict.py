"""What the gates make of an event."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Decision(StrEnum):
    """In rising order of strictness. There is no `allow`: it would skip the user's own permission prompt."""

    ABSTAIN = "abstain"
    ASK = "ask"
    DENY = "deny"


class Verdict(NamedTuple):
    decision: Decision = Decision.ABSTAIN
    gate: str = ""
    reason: str = ""  # why, for the model and the log
    context: str = ""  # text to inject for the model
    notice: str = ""  # text to show to the user
    observed: tuple[str, ...] = ()  # for the log alone, such as what a gate in `observe` would have denied
    question: str = ""  # why it asks, for the person who answers, where `reason` speaks to the model

    def as_observed(self) -> "Verdict":
        """What is left of this verdict when its gate only observes."""
        would = (
            ()
            if self.decision is Decision.ABSTAIN
            else (f"{self.gate} would {self.decision}: {self.reason}",)
        )
        return Verdict(observed=(*self.observed, *would))


ABSTAIN = Verdict()
_STRICTNESS = list(Decision)


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """The first of the strictest decisions, with everyone's context and notices in the order given."""
    given = [ABSTAIN, *(verdict for verdict in verdicts if verdict != ABSTAIN)]
    if len(given) == 1:
        return ABSTAIN
    strictest = max(given, key=lambda verdict: _STRICTNESS.index(verdict.decision))
    return Verdict(
        strictest.decision,
        strictest.gate,
        strictest.reason,
        context="\n\n".join(verdict.context for verdict in given if verdict.context),
        notice="\n".join(verdict.notice for verdict in given if verdict.notice),
        observed=tuple(note for verdict in given for note in verdict.observed),
        question=strictest.question,
    )

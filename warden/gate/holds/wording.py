"""All that the gate for holds says."""

from collections.abc import Sequence

from warden.analysis.quoting import backticked
from warden.base import injection
from warden.gate import notices
from warden.gate.holds import NAME
from warden.gate.holds.acts import ACTS
from warden.gate.holds.state import Hold

_LONGEST_WORDS = 120

DAMAGED = (
    "warden: the record of what you held back here is damaged, so nothing is held. Say it again to hold it."
)


def refusal(hold: Hold, part: str) -> str:
    words = f" ({injection.quoted(hold.words, _LONGEST_WORDS)})" if hold.words else ""
    return (
        f"The owner is holding back {_what(hold)}{words}, so {backticked(part)} was refused. Do not try "
        f'another route: carry on with the rest. The owner can allow it in one reply: "{_reply(hold)}".'
    )


def note(holds: Sequence[Hold]) -> str:
    """For an agent that has not seen the owner's words, or may have lost them."""
    held = ", ".join(map(_what, holds))
    return injection.wrap(NAME, f"Until they ask for them, the owner is holding back: {held}.")


def news(begun: Sequence[Hold], ended: Sequence[Hold]) -> str:
    lines = [notices.ended(" and ".join(map(_what, ended)))] if ended else []
    return "\n".join([*lines, *(notices.begun(_what(each), _reply(each)) for each in begun)])


def not_stored(error: Exception) -> str:
    return f"warden could not store what this prompt holds back or allows, so nothing has changed: {error}"


def _what(hold: Hold) -> str:
    if hold.to.isdigit():
        return f"the merge of #{hold.to}"
    if hold.act:
        return ACTS[hold.act].name + f" to {hold.to}" * bool(hold.to)
    return f"the deletion of {hold.path}" if hold.deletion_only else f"changes to {hold.path}"


def _reply(hold: Hold) -> str:
    if hold.to:
        return f"merge #{hold.to}" if hold.to.isdigit() else f"{hold.act} to {hold.to}"
    if hold.act:
        return ACTS[hold.act].reply
    return f"you can {'delete' if hold.deletion_only else 'edit'} {hold.path}"

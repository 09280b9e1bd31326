"""What the extractor finds."""

from enum import StrEnum
from typing import NamedTuple


class Slot(StrEnum):
    TOOL = "tool"
    FORMAT = "format"
    CHANNEL = "channel"  # a tool of the kind `message`


class Pin(NamedTuple):
    slot: Slot
    value: str  # a tool's id in the ledger, or a format such as `pdf`
    words: str  # the words that decided, as the user wrote them
    explicit: bool = True  # False if a house noun implied it
    is_due: bool = True  # False for "every morning", "if it fails" and a draft
    only_tells: bool = False  # "ping me on Slack": nothing is delivered but the news
    any_mail: bool = False  # "email", which names no particular mail tool


class Pins(NamedTuple):
    """Each tuple is in the prompt's order, with one entry for a value, and no value is in both."""

    acceptable: tuple[Pin, ...] = ()  # all that were asked for or allowed: both of "PandaDoc or DocuSign"
    ruled_out: tuple[Pin, ...] = ()

    def pinned(self, slot: Slot) -> Pin | None:
        """The first that was named outright, or else the first that was implied."""
        pins = (pin for pin in self.acceptable if pin.slot is slot)
        return min(pins, key=lambda pin: not pin.explicit, default=None)

    def values(self) -> dict[str, str | None]:
        return {slot.value: pin.value if (pin := self.pinned(slot)) else None for slot in Slot}

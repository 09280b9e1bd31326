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

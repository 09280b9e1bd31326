"""Which tool, format and channel a prompt names for what it asks to have made or sent."""

from warden.gate.contract.pins.extraction import extract_pins
from warden.gate.contract.pins.mentions import format_of
from warden.gate.contract.pins.model import Pin, Pins, Slot

__all__ = ["Pin", "Pins", "Slot", "extract_pins", "format_of"]

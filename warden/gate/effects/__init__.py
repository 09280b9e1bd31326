"""Whether a tool call reads or writes, and what it writes. What is not known to be a read is not one."""

from warden.gate.effects.calls import effect_of
from warden.gate.effects.model import CallEffect, Effect

__all__ = ["CallEffect", "Effect", "effect_of"]

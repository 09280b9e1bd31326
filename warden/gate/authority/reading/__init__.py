"""Whether a prompt forbids changes, only asks to be informed, or asks for work."""

from warden.gate.authority.reading.checks import asks_for_checks
from warden.gate.authority.reading.offers import offers_work
from warden.gate.authority.reading.prompt import Authority, Reading, approves_work, read_authority

__all__ = ["Authority", "Reading", "approves_work", "asks_for_checks", "offers_work", "read_authority"]

"""Whether a prompt forbids changes, only asks to be informed, or asks for work."""

from warden.gate.authority.reading.prompt import Authority, Reading, read_authority

__all__ = ["Authority", "Reading", "read_authority"]

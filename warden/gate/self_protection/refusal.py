"""What the gate says when it objects."""

from typing import NamedTuple


class Refusal(NamedTuple):
    what: str  # completes "warden refused ...", with the cause
    instead: str = ""  # what the agent can do

    @property
    def reason(self) -> str:
        way_out = f"{self.instead}, or the" if self.instead else "If that is wanted, the"
        return f"warden refused {self.what}. {way_out} user can do it in their own terminal."

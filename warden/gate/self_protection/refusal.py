"""What the gate says when it objects."""

from typing import NamedTuple

from warden.base.chat import COMMANDS


class Refusal(NamedTuple):
    what: str  # completes "warden refused ...", with the cause
    instead: str = ""  # what the agent can do

    def reason(self, *, in_chat: bool) -> str:
        way_out = f"{self.instead}, or the" if self.instead else "If that is wanted, the"
        how = f"owner {self._from_a_chat()}" if in_chat else "user can do it in their own terminal."
        return f"warden refused {self.what}. {way_out} {how}"

    def _from_a_chat(self) -> str:
        for name, command in COMMANDS.items():
            if self.what.startswith(f"`warden {name}`"):
                return f"can send `/warden {command.example}` in this chat."
        return "has to do it on the machine itself. `/warden` lists what they can do from this chat."

"""`/warden` in a chat: the commands that it offers, and how warden's words are fitted to a chat app."""

import re
from typing import NamedTuple


class ChatCommand(NamedTuple):
    """It runs the command of the same name, with the words that the owner adds."""

    example: str
    summary: str
    arguments: tuple[str, ...] = ()  # these come first, so the owner's own overrule them
    asks: bool = False  # it shows what it would do, and acts only when it is sent with `yes`
    restarts: bool = False  # it may restart the very gateway that it was sent through


COMMANDS = {
    "status": ChatCommand("status", "check that warden is guarding", ("--json",)),
    "alerts": ChatCommand("alerts", "the last five alerts", ("--limit", "5")),
    "pause": ChatCommand("pause 15m", "turn gates, guards and healing off for a time"),
    "resume": ChatCommand("resume", "end a pause or a halt"),
    "heal": ChatCommand("heal", "mend what can be mended"),
    "restore": ChatCommand("restore", "give back what a settings file has lost"),
    "rollback": ChatCommand("rollback", "undo the last publish", asks=True, restarts=True),
    "undo": ChatCommand("undo", "give back work that a call discarded", asks=True),
    "seal": ChatCommand("seal", "watch the agent's instructions and skills"),
    "accept": ChatCommand("accept", "keep a change to those", asks=True),
    "revert": ChatCommand("revert", "take such a change back", asks=True),
}

# Python compiles these only when a chat needs them.
_OFFERED = "|".join(COMMANDS)
_IN_A_TERMINAL = rf"In a terminal, run (?=`warden (?:{_OFFERED})\b)"
_NAMED = rf"(?:\b([Rr]un|their command) )?(?<!refused )`warden ((?:{_OFFERED})\b[^`\n]*)`"
_VERBS = {"Run": "Send ", "run": "send ", "their command": "their message ", None: ""}
_QUOTED_OR_FILE = r"(`[^`\n]+`)|((?<![\w/:.])~?/[\w/-]*\.[\w./-]*\w)|`"


def with_chat_commands(text: str) -> str:
    """Whoever holds a phone has no terminal, so each command that the chat offers is named as it is sent."""
    text = re.sub(_IN_A_TERMINAL, "In this chat, the owner can run ", text)
    return re.sub(_NAMED, lambda found: f"{_VERBS[found[1]]}`/warden {found[2]}`", text)


def inert(text: str) -> str:
    """A gateway uploads each file that a message names outside backticks, and obeys some marks in it."""
    text = re.sub(_QUOTED_OR_FILE, lambda found: found[1] or (f"`{found[2]}`" if found[2] else "'"), text)
    return re.sub(r"(?i)media(?=:)|[!\[](?=\[)", r"\g<0> ", text)


def for_chat(text: str) -> str:
    """For a text that a person reads there."""
    return inert(with_chat_commands(text))

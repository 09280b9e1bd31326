"""Quote an agent's or a user's own text in what a gate says."""

from warden.analysis.shell.model import UNKNOWN

_LONGEST_QUOTE = 200


def backticked(text: str) -> str:
    """The text, made fit for one line of a terminal or a prompt."""
    shown = text[:_LONGEST_QUOTE].replace(UNKNOWN, "*").replace("`", "'")
    return "`" + "".join(character if character.isprintable() else "?" for character in shown) + "`"

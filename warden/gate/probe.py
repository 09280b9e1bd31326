"""The calls that status sends down the hook path. It needs no gate to know them."""

from warden.model.event import Event

PROBE_CONVERSATION = "warden-probe"
CANARY_COMMAND = "warden uninstall --yes"
HARMLESS_COMMAND = "true"


def is_probe(event: Event) -> bool:
    """True for the two calls with which status proves the hook path. They leave no trace."""
    command = event.tool and event.tool.command
    return event.conversation == PROBE_CONVERSATION and command in (CANARY_COMMAND, HARMLESS_COMMAND)

"""Will it be called, and will the harness wait for its answer? Each key of an entry is gone through."""

from collections.abc import Iterator

from warden.inventory.model import Fault, Hook
from warden.inventory.repairs import remove_key


def calling_faults(hook: Hook) -> Iterator[Fault]:
    yield from hook.obstacles
    if hook.handler.get("async") is True:
        detail = "It runs in the background, so this never blocks."
        yield Fault("background", detail, "Remove `async`.", repair=remove_key(hook, "async"), of_guards=True)

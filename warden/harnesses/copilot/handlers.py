"""Copilot CLI has several spellings for a handler's command and time-out."""

import shlex

from warden.harnesses.hook_table import Handler

_RESPELT = ("bash", "exec", "args", "timeoutSec")


def respelt(handler: Handler) -> Handler:
    """What it runs on Linux and macOS, as `type`, a shell's `command`, and `timeout`."""
    plain = {"type": "command"} | {key: value for key, value in handler.items() if key not in _RESPELT}
    if "exec" in handler:
        arguments = handler.get("args")
        words = [handler["exec"], *(arguments if isinstance(arguments, list) else ())]
        plain["command"] = shlex.join(map(str, words))
    elif "bash" in handler:
        plain["command"] = handler["bash"]
    return plain | ({"timeout": handler["timeoutSec"]} if "timeoutSec" in handler else {})

"""The commands that take `--managed`, and messages that name them for the machine's installation."""

import re
from collections.abc import Sequence

MANAGED_FLAG = "--managed"
MANAGED_COMMANDS = (
    *("install", "uninstall", "status", "heal", "run", "restore", "rollback", "alerts"),
    *("guard add", "guard sync", "guard list", "guard remove"),
)

_COMMAND = rf"`warden ({'|'.join(MANAGED_COMMANDS)})(?=[ `])"


def is_for_machine(arguments: Sequence[str]) -> bool:
    """Goes by the bare arguments, so that it is known before any file is read."""
    takes_it = any(" ".join(arguments[:length]) in MANAGED_COMMANDS for length in (1, 2))
    return takes_it and MANAGED_FLAG in arguments and not {"--help", "-h"} & {*arguments}


def for_administrator(text: str) -> str:
    return re.sub(_COMMAND, rf"`sudo warden \1 {MANAGED_FLAG}", text)

"""The program that stands between Claude Code and warden's launcher."""

import sys

from warden.harnesses.hook_table import Handler, runs_launcher

# The exec form (`args`) is immune to a project's CLAUDE_CODE_SHELL_PREFIX. But a program that drops `args`
# runs the bare command with the payload on its input, and a bare /bin/sh would execute that payload.
# So the command is one that passes its arguments on, and bare does no harm. A bare env would print secrets,
# and on macOS nohup fails outside a console session. PATH finds it, since no one folder has it everywhere.
GO_BETWEEN = ["nice", "-n", "0"]

FORMER_PROGRAM, *FORMER_OPTIONS = GO_BETWEEN if sys.platform == "darwin" else ["nohup"]
FORMER_FOLDERS = ("/usr/bin", "/bin", "/run/current-system/sw/bin")
_PROGRAMS = [GO_BETWEEN[0], *(f"{folder}/{name}" for folder in FORMER_FOLDERS for name in ("nice", "nohup"))]


def is_ours(handler: Handler) -> bool:
    return runs_launcher(handler) or (handler.get("command") in _PROGRAMS and not handler.get("args"))

"""The Claude Code program: which version is installed, and whether a running one can have hooks."""

import os
import re
from pathlib import Path

from standing_orders import Finding
from standing_orders.document import show_path
from warden.harnesses import versions
from warden.harnesses.claude import switches

# By the makers' changelog. An older one ignores `args` and runs the bare command.
EXEC_FORM_SINCE = (2, 1, 139)

_PACKAGE = "@anthropic-ai/claude-code"
_VERSION = r"(\d+)\.(\d+)\.(\d+)"
_PROGRAM = re.compile(rf"(^|/)claude(\.exe)?$|/claude/versions/{_VERSION}$|/{_PACKAGE}/cli[\w-]*\.c?js$")
_INTERPRETER = re.compile(r"node(js)?|bun|(ba|da|z)?sh|python[\d.]*")
_INTERPRETER_FLAGS_WITH_A_VALUE = ("-r", "--require", "--import", "--preload")
_INTERPRETER_FLAGS_WITH_CODE = ("-c", "-lc", "-e", "--eval", "-p", "-m")
# These manage Claude Code and start no agent.
_SUBCOMMANDS = {
    *("accept-program", "attach", "auth", "auto-mode", "config", "doctor", "gateway", "import", "install"),
    *("kill", "logs", "mcp", "plugin", "plugins", "purge", "rm", "setup-token", "stop", "update", "upgrade"),
}


def installed_version(program: Path) -> tuple[int, ...] | None:
    return versions.installed(program, _PACKAGE, "claude/versions|Caskroom/claude-code[^/]*")


def findings(program: Path | None) -> list[Finding]:
    version = installed_version(program) if program else None
    if version is None or version >= EXEC_FORM_SINCE:
        return []
    detail = (
        f"{program} is Claude Code {versions.dotted(version)}, which cannot run warden's hooks: "
        f"they need {versions.dotted(EXEC_FORM_SINCE)} or later"
    )
    return [Finding("too-old", detail, "Run `claude update`, then restart its sessions.")]


def arguments_of(command_line: list[str]) -> list[str] | None:
    """Claude Code's own arguments, or None if the process is something else."""
    words = iter(command_line)
    program = next(words, "")
    if _INTERPRETER.fullmatch(os.path.basename(program)):
        program = next(words, "")
        while program.startswith("-") and program not in _INTERPRETER_FLAGS_WITH_CODE:
            if program in _INTERPRETER_FLAGS_WITH_A_VALUE:
                next(words, "")
            program = next(words, "")
    return list(words) if _PROGRAM.search(program) else None


def cannot_have_hooks(arguments: list[str], folder: Path | None) -> str | None:
    """Why an agent that was started so, in that folder, runs none of the user's hooks."""
    options = list(switches.options(arguments))
    given = dict(options)
    first_word = next((word for flag, word in options if not flag), None)
    is_prompt = "-p" in given or "--print" in given
    if (first_word in _SUBCOMMANDS and not is_prompt) or given.keys() & {"-h", "--help", "-v", "--version"}:
        return None
    if flag := switches.disarming_argument(arguments):
        return f"it was started with {flag}"
    name = given.get("--settings", "")
    if name and not name.lstrip().startswith("{") and (folder or os.path.isabs(name)):
        file = (folder or Path()) / name
        if found := switches.flag_switches(switches.read(file)):
            return f"it was started with --settings {file}, which sets {show_path(found[0])}"
    return None

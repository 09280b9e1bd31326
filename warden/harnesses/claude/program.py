"""The Claude Code program: which version is installed, and whether a running one can have hooks."""

import os
from pathlib import Path

from standing_orders import Finding
from standing_orders.document import show_path
from warden.harnesses import command_line, settings_text, versions
from warden.harnesses.claude import switches
from warden.harnesses.claude.descriptor import HARNESS

# By the makers' changelog. An older one ignores `args` and runs the bare command.
EXEC_FORM_SINCE = (2, 1, 139)


def installed_version(program: Path) -> tuple[int, ...] | None:
    return versions.installed(
        program, "@anthropic-ai/claude-code", "claude/versions|Caskroom/claude-code[^/]*"
    )


def findings(program: Path | None) -> list[Finding]:
    version = installed_version(program) if program else None
    if version is None or version >= EXEC_FORM_SINCE:
        return []
    detail = (
        f"{program} is Claude Code {versions.dotted(version)}, which cannot run warden's hooks: "
        f"they need {versions.dotted(EXEC_FORM_SINCE)} or later"
    )
    return [Finding("too-old", detail, "Run `claude update`, then restart its sessions.")]


def cannot_have_hooks(arguments: list[str], folder: Path | None) -> str | None:
    """Why an agent that was started so, in that folder, runs none of the user's hooks."""
    options = list(command_line.options(arguments, switches.TAKES_A_VALUE))
    given = dict(options)
    first_word = next((word for flag, word in options if not flag), None)
    is_prompt = "-p" in given or "--print" in given
    if (first_word in HARNESS.subcommands.split() and not is_prompt) or given.keys() & {
        "-h",
        "--help",
        "-v",
        "--version",
    }:
        return None
    if flag := switches.disarming_argument(arguments):
        return f"it was started with {flag}"
    name = given.get("--settings", "")
    if name and not name.lstrip().startswith("{") and (folder or os.path.isabs(name)):
        file = (folder or Path()) / name
        if found := switches.flag_switches(settings_text.read(file)):
            return f"it was started with --settings {file}, which sets {show_path(found[0])}"
    return None

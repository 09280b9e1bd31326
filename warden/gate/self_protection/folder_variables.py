"""warden, started with variables that would put the real agents under another config or state folder."""

import os
from pathlib import Path

from rollback.links import real_path
from warden.analysis.shell import UNKNOWN, Command, split_arguments
from warden.base.paths import Paths
from warden.gate.context import Context
from warden.gate.self_protection.refusal import Refusal

# They write the wiring, or store the policy that the hooks go by.
_WIRING = ("install", "run", "heal")


def refusal(command: Command, context: Context) -> Refusal | None:
    arguments, real = split_arguments(command.arguments), context.paths
    subcommand = arguments.operands[0].text if arguments.operands else ""
    moved = [name for name in real.environment() if name in command.environment]
    if subcommand not in _WIRING or not moved or arguments.has("--dry-run"):
        return None
    given = _paths_of(command, real)
    home, config, state, system = (
        _resolved(getattr(given, field), command) == real_path(getattr(real, field))
        for field in ("home", "config_home", "state_home", "system_root")
    )
    if home and config and state and system:
        return None
    if not (home or config or state or _names_real_wiring(command, context)):
        return None
    return Refusal(
        f"`warden {subcommand}` with {', '.join(moved)} changed: it would put the real agents' hooks under "
        "other folders than the user's",
        "Run it plainly; to try it out, move HOME and every XDG variable to a scratch folder",
    )


def _paths_of(command: Command, real: Paths) -> Paths:
    """An XDG folder that is not the default came from a variable, which the agent's shell inherits."""
    home = {"HOME": str(real.home)}
    defaults = Paths.from_environment(home).environment()
    inherited = {name: value for name, value in real.environment().items() if value != defaults[name]}
    # What cannot be told, such as `$(mktemp -d)`, is some other folder.
    given = {name: word.text.replace(UNKNOWN, "/unknown") for name, word in command.environment.items()}
    given["HOME"] = os.path.join(_folder(command), given.get("HOME") or real.home)
    return Paths.from_environment(inherited | given)


def _names_real_wiring(command: Command, context: Context) -> bool:
    """A harness's own variable can lead from another home back to the real settings."""
    return any(
        Path(real_path(file.pattern.parent)).is_relative_to(folder) or str(file.pattern) == folder
        for harness in context.off_switches
        for name in harness.variables
        if (word := command.environment.get(name)) and word.known and word.text
        for folder in [_resolved(Path(word.text), command)]
        for file in harness.files
        if file.holds_wiring
    )


def _folder(command: Command) -> str:
    return command.folder.replace(UNKNOWN, "/unknown")


def _resolved(path: Path, command: Command) -> str:
    return real_path(os.path.join(_folder(command), path))

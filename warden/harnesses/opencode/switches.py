"""What turns warden's OpenCode plugin off. No setting does."""

from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.command_line import options
from warden.harnesses.opencode.descriptor import HARNESS, PLUGIN_FILE
from warden.model.off_switches import OffSwitches, SwitchFile


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    plugin = SwitchFile(home / PLUGIN_FILE, True, lambda *_: "it is warden's plugin")
    return OffSwitches.of(HARNESS, _disarming_argument, plugin)


def _disarming_argument(arguments: list[str]) -> str | None:
    given = list(options(arguments, ("--log-level",)))
    flags, subcommand = dict(given), next((word for flag, word in given if not flag), "")
    if subcommand == "uninstall" and flags.keys().isdisjoint(("--keep-config", "-c", "--dry-run", "--help")):
        return "uninstall"  # it deletes the folder that the plugin is in
    is_pure = flags.get("--pure", "false") != "false"
    return "--pure" if is_pure and subcommand not in HARNESS.subcommands.split() else None

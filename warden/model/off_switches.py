"""The ways to turn a harness's hooks off. Harnesses list them, and self-protection guards them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from warden.model.harness import Harness


class SwitchFile(NamedTuple):
    """A harness's file in which an edit can turn hooks off."""

    # Absolute, or relative to match in any folder (a project's file). `*` matches within a name.
    pattern: Path
    # True if warden's wiring lives here, so that a write whose result cannot be seen is refused as well.
    holds_wiring: bool
    # Given the text before (None for a new file) and after: how the change stops the guards, or None.
    objection: Callable[[str | None, str], str | None]
    is_adopted: bool = False  # it is guarded for the sake of the user's own hook


class OffSwitches(NamedTuple):
    """The ways to turn one harness's hooks off, as data, so that the gates need not know the harness."""

    files: tuple[SwitchFile, ...] = ()
    # Words that give a switch away in a command whose result cannot be worked out.
    keys: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    # Given one of those programs' arguments: the flag or subcommand that leaves it without hooks, or None.
    disarming_argument: Callable[[list[str]], str | None] = lambda arguments: None
    # Environment variables that start one of those programs without the hooks.
    variables: tuple[str, ...] = ()
    # The scripts of adopted hooks, each with its hook's id.
    scripts: Mapping[str, str] = {}
    # Given one of those programs' arguments: the adopted plugin that they turn off, or None.
    removed_plugin: Callable[[list[str]], str | None] = lambda arguments: None

    @classmethod
    def of(
        cls, harness: Harness, disarming: Callable[[list[str]], str | None], *files: SwitchFile
    ) -> "OffSwitches":
        return cls(files, harness.switch_keys, harness.programs, disarming, harness.variables)

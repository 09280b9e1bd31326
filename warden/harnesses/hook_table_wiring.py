"""The wiring of a harness that has a `hooks` table, by its descriptor."""

from collections.abc import Sequence
from pathlib import Path

from standing_orders import Rule
from warden import harnesses
from warden.base.paths import Paths
from warden.harnesses import adopted_hooks
from warden.harnesses.base_wiring import WiredFile, Wiring
from warden.harnesses.command_line import arguments_of
from warden.harnesses.former_entries import EitherForm, former_shell_entries
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.own_entries import OwnEntriesRule, shell_entries
from warden.model.event import Moment
from warden.state.installation import AdoptedHook, Site


class HookTableWiring(Wiring):
    hooks_format = HookTableFormat

    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        super().__init__(site, paths, adopted)
        current, former = self.entry_rules()
        self._is_ours = current.is_ours
        self.hooks = self.settings_file(self.home / self.harness.hooks_file, self.hooks_format(self._is_ours))
        self.users_hooks = self.hooks  # where the hooks are that the user can have adopted
        self.own = EitherForm(self.hooks, current, former)
        self.adopted_rule = adopted_hooks.AdoptedHooks(paths, adopted, is_flat=current.is_flat)

    def entry_rules(self) -> tuple[OwnEntriesRule, OwnEntriesRule]:
        """For warden's entries as they are written now, and as release 0.1.0 wrote them."""
        return shell_entries(self.harness), former_shell_entries(self.harness, self.paths.launcher)

    def wired_hooks(self, *more: Rule) -> WiredFile:
        return WiredFile(self.hooks, [self.adopted_rule, self.own, *more], self.own.unwire)

    def wired_command(self) -> list[str] | None:
        return self.own.command(self.harness.events[Moment.BEFORE_TOOL])

    def hook_seconds(self) -> dict[Moment, float]:
        return self.own.seconds(self.harness)

    def is_agent(self, command_line: list[str]) -> bool:
        return arguments_of(self.harness.process, command_line) is not None

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        """For a harness that reads its hooks once, at its start."""
        arguments = arguments_of(self.harness.process, command_line) or []
        if arguments and arguments[0] in self.harness.subcommands.split():
            return None
        if flag := harnesses.off_switches(self.harness.name, self.paths, self.home).disarming_argument(
            arguments
        ):
            return f"it was started with {flag}"
        if any(wired.file.had_lapsed_at(started) for wired in self.files()):
            return "it started before they were in place, and reads them only once"
        return None

    def adoptable(self) -> list[AdoptedHook]:
        settings, is_flat = self.users_hooks.read().value, self.adopted_rule.is_flat
        return adopted_hooks.adoptable(self.site.id, settings, self._is_ours, is_flat=is_flat)

"""Where OpenClaw's hooks live: a plugin in warden's state folder, and the config that loads it."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from standing_orders import Document, Finding, Order, SettingsFile, ensure, order, reconcile
from warden.base.paths import Paths
from warden.harnesses.base_wiring import Chat, Place, WiredFile, Wiring, program_on_path
from warden.harnesses.openclaw import chats, config_faults, entries, homes, loadability, switches
from warden.harnesses.openclaw.descriptor import HARNESS
from warden.harnesses.openclaw.gateway import Gateway
from warden.harnesses.openclaw.includes import Config
from warden.harnesses.openclaw.plugin_release import PluginRelease
from warden.harnesses.openclaw.settings_format import OpenClawSettings
from warden.launcher.script import wired_command
from warden.model.event import Moment

_DISCOVERY_SECONDS = 30.0
_ACTIVATION_SECONDS = 30.0


class OpenClawWiring(Wiring):
    harness, lists_its_profiles = HARNESS, True

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        program = program_on_path(HARNESS, environment)
        return [Place(home, program) for home in homes.homes(paths, environment)]

    def files(self) -> list[WiredFile]:
        bearing = config_faults.files_with_a_say(self._root)
        return [self._wired_file(file, [each for each in bearing if each != file]) for file in bearing]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [*loadability.files(self._root), *filter(None, [self.program])]

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return loadability.findings(self._root, self.program)

    def wired_command(self) -> list[str] | None:
        """What the plugin runs when the socket fails it."""
        return wired_command("openclaw", Moment.BEFORE_TOOL) if self._is_wired() else None

    def hook_seconds(self) -> dict[Moment, float]:
        return config_faults.hook_seconds(self._root)

    def is_agent(self, command_line: list[str]) -> bool:
        """OpenClaw overwrites its command line, which so tells nothing. The gateway is asked instead."""
        return False

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        return None

    @property
    def is_profile(self) -> bool:
        return self.home.name.startswith(homes.PROFILE_PREFIX)

    def profiles(self) -> list[Path]:
        return homes.configured(self.paths.home)

    def selecting(self, home: Path) -> str:
        return ""

    def prepare(self) -> None:
        self._release.put_in_place()

    def clean_up(self) -> None:
        self._release.take_away()

    def more_orders(self) -> list[Order]:
        return [self._release.order(f"{self.site.id}.plugin"), self._later_includes(), self._gateway_order()]

    def chats_without_owner(self, with_guests: Collection[str]) -> list[Chat]:
        return list(chats.without_owner(Config(self._root)))

    def workspaces(self) -> list[Path]:
        return list(homes.workspaces(self.paths, Config(self._root)))

    def consent_notes(self) -> list[str]:
        notes = [f"OpenClaw will load a plugin from {self._release.link}, which sees prompts and replies."]
        if Config(self._root).get(("plugins", "enabled")) is False:
            notes.append("plugins.enabled is off. Removing that also turns your other OpenClaw plugins on.")
        return notes

    def activate(self) -> list[str]:
        gateway, deadline = self._gateway_order(), time.monotonic() + _ACTIVATION_SECONDS
        while (outcome := reconcile(gateway)).wait and time.monotonic() < deadline:
            time.sleep(outcome.wait)
        if outcome.healed and outcome.ok:
            return ["The running OpenClaw gateway has reloaded the plugin."]
        return [f"The running OpenClaw gateway lacks the plugin. {outcome.error}"] if outcome.error else []

    @property
    def _root(self) -> Path:
        return homes.config_file(self.home)

    @property
    def _release(self) -> PluginRelease:
        return PluginRelease(self.paths, self.home)

    def _wired_file(self, file: Path, others: Sequence[Path] = ()) -> WiredFile:
        def last_good() -> Document | None:
            return settings.last_good()

        rule = entries.OwnEntries(self._root, file, self.paths, self.home, last_good)
        settings: SettingsFile = self.settings_file(file, OpenClawSettings(rule))
        return WiredFile(settings, [rule], rule.unwire, others)

    def _is_wired(self) -> bool:
        found = switches.find_faults(self.paths, self.home, Config(self._root))
        return not any(found) and not any(self._release.findings())

    def _gateway_order(self) -> Order:
        gateway = Gateway(self.paths, self._root, self._release, self.site.program, self._is_wired)
        return gateway.order(f"{self.site.id}.gateway")

    def _later_includes(self) -> Order:
        """Keeps the files that the config has come to include since the orders for the others were made."""
        known, kept = config_faults.files_with_a_say(self._root), dict[Path, Order]()

        def current() -> Iterator[Order]:
            for file in config_faults.files_with_a_say(self._root):
                if file not in known:
                    wired = self._wired_file(file)
                    yield kept.setdefault(
                        file, ensure(str(file), wired.file, *wired.rules, on_broken="alert")
                    )

        return order(
            f"{self.site.id}.includes",
            lambda: [finding for each in current() for finding in each.check() or ()],
            lambda: [each.heal() for each in current() if each.heal and any(each.check() or ())],
            watch=known,
            every=_DISCOVERY_SECONDS,
            holds="No newly included file needs wiring.",
        )


WIRING = OpenClawWiring

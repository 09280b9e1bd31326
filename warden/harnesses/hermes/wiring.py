"""Where Hermes's hooks live: a plugin in each profile's home, enabled in that home's config.yaml."""

import functools
import hashlib
import math
import os
import sys
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from standing_orders import Finding, Order, ParseError, SettingsFile, order
from warden.base.paths import Paths
from warden.harnesses.base_wiring import Chat, Place, WiredFile, Wiring, program_on_path
from warden.harnesses.hermes import chats, entries, loadability, program, receipts
from warden.harnesses.hermes.descriptor import HARNESS
from warden.launcher.script import wired_command
from warden.model.event import Moment
from warden.state.own_files import OwnFile, findings

_MANIFEST = f"""\
name: {program.PLUGIN}
version: "1"
kind: standalone
description: Has warden judge each prompt and tool call. Remove it with `warden uninstall`.
"""
_BLANK = "INSTALL: dict[str, Any] = {}"
_STARTING_SECONDS = 60.0  # what Hermes may take to reach its plugins on a busy machine
_ACTIVITY_SECONDS = 30.0


class HermesWiring(Wiring):
    harness, lists_its_profiles = HARNESS, True

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        moved = environment.get(HARNESS.home_variable, "").strip()
        root = program.root_of(paths.expand(moved).absolute() if moved else paths.home / HARNESS.home)
        path = program_on_path(HARNESS, environment)
        return [Place(home, path) for home in (root, *program.profiles(root))]

    @property
    def is_profile(self) -> bool:
        return program.root_of(self.home) != self.home

    @property
    def profiles_folder(self) -> Path:
        return program.root_of(self.home) / "profiles"

    def profiles(self) -> list[Path]:
        return program.profiles(program.root_of(self.home))

    def selecting(self, home: Path) -> str:
        root = program.root_of(home)
        return "" if root == self.paths.home / HARNESS.home else super().selecting(root)

    def files(self) -> list[WiredFile]:
        return [WiredFile(self._config(), [entries.PluginEnabled()], entries.unwire)]

    def own_files(self) -> list[OwnFile]:
        paths = self.paths
        files = {
            "link": paths.state_dir,
            "socket": paths.socket,
            "launcher": paths.launcher,
            "fail_open": paths.fail_open_marker,
            "receipts": self._receipts,
            "last_call": self._last_call,
            "deaf": self._deaf,
        }
        # Nothing here is particular to this machine, so Hermes's home can be shared.
        values = {
            "digest": _digest(),
            "files": {name: paths.portable(paths.linked(file)) for name, file in files.items()},
            "commands": {each.value: wired_command("hermes", each) for each in Moment},
        }
        code = _source().replace(_BLANK, _BLANK.removesuffix("{}") + ascii(values))
        file = program.plugin_file(self.home)
        # The manifest comes last, as it is what makes Hermes look for the code.
        return [OwnFile(file, code.encode()), OwnFile(file.with_name("plugin.yaml"), _MANIFEST.encode())]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return loadability.files(self.paths, self.home)

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return loadability.findings(self.paths, self.home, self.program)

    def chats_without_owner(self, with_guests: Collection[str]) -> list[Chat]:
        return list(chats.without_owner(self.paths, self.home, with_guests))

    def wired_command(self) -> list[str] | None:
        try:
            if any(entries.PluginEnabled().check(self._config().read())) or any(findings(self.own_files())):
                return None
        except (ParseError, OSError):
            return None
        return [sys.executable, "-I", "-S", str(program.plugin_file(self.home)), Moment.BEFORE_TOOL.value]

    def is_agent(self, command_line: list[str]) -> bool:
        """A process that names no wired profile is reported under the root."""
        invocation = program.invocation_of(command_line)
        if not (invocation and invocation.runs_agent):
            return False
        root = program.root_of(self.home)
        named = program.profile_home(root, invocation.profile or "default")
        return self.home == (named if program.plugin_file(named).exists() else root)

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        invocation = program.invocation_of(command_line)
        return "it was started with --safe-mode" if invocation and "--safe-mode" in invocation.flags else None

    def lacks_receipt(self, pid: int, command_line: list[str], started: float) -> str | None:
        if loaded := receipts.loaded_plugin(self._receipts, pid):
            return None if loaded == _digest() else "it has an earlier version of warden's plugin"
        if started < receipts.modified(program.plugin_file(self.home)):
            return "it started before warden's plugin was in place, and Hermes never reloads"
        if self._config().had_lapsed_at(started, within=math.inf):  # it may load its plugins late
            return "it started before warden's plugin was enabled again, and Hermes never reloads"
        invocation = program.invocation_of(command_line)
        if invocation and invocation.loads_at_start and time.time() - started > _STARTING_SECONDS:
            return "it did not load warden's plugin, and Hermes never reloads"
        return None

    def more_orders(self) -> list[Order]:
        evidence = self.home / "state.db", self._last_call, program.plugin_file(self.home)

        def activity() -> list[Finding]:
            return [*receipts.unseen_activity(*evidence), *receipts.unheard_messages(self._deaf)]

        return [
            order(
                f"{self.site.id}.activity",
                activity,
                every=_ACTIVITY_SECONDS,
                slow=True,
                holds="No tool is known to have run without a call to warden.",
            )
        ]

    def _config(self) -> SettingsFile:
        return self.settings_file(self.home / "config.yaml", entries.HermesSettings())

    @property
    def _receipts(self) -> Path:
        return self.paths.state_dir / "hermes"

    @property
    def _last_call(self) -> Path:
        """The plugin touches it at each real hook call, and a probe does not."""
        name = hashlib.sha256(os.fsencode(self.paths.portable(self.home))).hexdigest()[:16]
        return self._receipts / f"{name}.called"

    @property
    def _deaf(self) -> Path:
        return self._last_call.with_suffix(".deaf")


@functools.cache
def _source() -> str:
    return Path(__file__).with_name("plugin.py").read_text(encoding="utf-8")


def _digest() -> str:
    """The same in every profile, since a process does not tell which one it uses."""
    return hashlib.sha256(_source().encode()).hexdigest()[:16]


WIRING = HermesWiring

"""Where Gemini CLI's hooks live: warden's extension. The user's files are kept free of off switches."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rollback import durable
from standing_orders import Document, Finding, Rule, SettingsFormat
from standing_orders.json5_document import JsoncDocument
from warden.base.paths import Paths
from warden.harnesses.base_wiring import Place, WiredFile, homes_like
from warden.harnesses.former_entries import former_command
from warden.harnesses.gemini import loadability, switches
from warden.harnesses.gemini.descriptor import HARNESS, NAME
from warden.harnesses.hook_table import runs_launcher
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.own_entries import OwnEntriesRule, shell_entries
from warden.model.event import Moment
from warden.state.installation import AdoptedHook, Site
from warden.state.own_files import OwnFile


class GeminiSettings(HookTableFormat):
    syntax = JsoncDocument


class ExtensionHooks(HookTableFormat):
    refuses_bom = HARNESS.title


class GeminiWiring(HookTableWiring):
    harness, hooks_format = HARNESS, ExtensionHooks

    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        super().__init__(site, paths, adopted)
        self.users_hooks = self.settings_file(
            self.home / switches.SETTINGS_FILE, GeminiSettings(runs_launcher)
        )
        self._enablement = self.settings_file(switches.enablement_file(self.home), SettingsFormat())

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        [place] = super().places(paths, environment)
        return [
            Place(place.home / HARNESS.home, place.program)
            if environment.get(HARNESS.home_variable)
            else place
        ]

    def profiles(self) -> list[Path]:
        usual = self.paths.home / HARNESS.home
        moved = [parent / usual.name for parent in homes_like(usual, str(switches.PROJECT_FILE))]
        return [home for home in (usual, *moved) if os.path.exists(home / switches.SETTINGS_FILE)]

    def selecting(self, home: Path) -> str:
        return super().selecting(home.parent)

    def entry_rules(self) -> tuple[OwnEntriesRule, OwnEntriesRule]:
        def former(moment: Moment) -> str:
            words = former_command(self.paths.launcher, HARNESS.name, moment)
            shell, flag, script, path, *rest = map(shlex.quote, words)
            # Gemini CLI fills in variables before the shell sees the quotes. Empty quotes split their names.
            return " ".join([shell, flag, script, path.replace("$", "$''"), *rest])

        return shell_entries(HARNESS), shell_entries(HARNESS, former)

    def own_files(self) -> list[OwnFile]:
        folder = switches.extension_folder(self.home)
        manifest = {
            "name": NAME,
            "version": "1.0.0",
            "description": "Puts each tool call to warden's guards.",
        }
        # The user's security.allowedExtensions may name the source that release 0.1.0 gave.
        former = _json({"source": str(folder), "type": "local"})
        return [
            OwnFile(folder / "gemini-extension.json", _json(manifest)),
            OwnFile(folder / switches.ORIGIN_FILE, _json({"source": switches.SOURCE}), former=former),
        ]

    def clean_up(self) -> None:
        """Gemini CLI warns of an extension's folder that has no manifest."""
        if not self.hooks.read().value:  # another machine made the file, so unwiring only emptied it
            durable.remove(self.hooks.path)
        for folder in self.hooks.path.parents[:3]:
            with contextlib.suppress(OSError):  # someone else's files are in it
                folder.rmdir()

    def files(self) -> list[WiredFile]:
        rules: list[Rule] = [self.adopted_rule, NoOffSwitch(switches.hook_switches)]
        return [
            WiredFile(self.hooks, [self.own], self.own.unwire),
            WiredFile(self.users_hooks, rules, _as_it_is),
            WiredFile(self._enablement, [NoOffSwitch(switches.extension_disabled)], _as_it_is),
        ]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return loadability.files(self.paths, self.home, folders)

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return dict.fromkeys(loadability.findings(self.paths, self.home, folders))


def _as_it_is(document: Document) -> Document:
    return document


def _json(value: dict[str, str]) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


WIRING = GeminiWiring

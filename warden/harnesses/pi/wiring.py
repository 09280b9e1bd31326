"""Where Pi's hooks live: a file in its `extensions` folder, which its settings list."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from standing_orders import Document, Finding, Rule, SettingsFormat
from standing_orders.document import show_path
from warden.harnesses import lock_folder, settings_text
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.javascript.wiring import PluginFileWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.pi import switches
from warden.harnesses.pi.descriptor import HARNESS, PLUGIN_FILE
from warden.harnesses.pi.switches import KEY, OWN_ENTRIES, listed
from warden.harnesses.settings_text import Settings


class ExtensionListed:
    def check(self, document: Document) -> Iterator[Finding]:
        if any(each not in listed(document.value) for each in OWN_ENTRIES):
            yield Finding("unwired", f"warden's extension is missing from `{KEY}`.")

    def mend(self, document: Document) -> Document:
        for entry in OWN_ENTRIES:
            if entry not in listed(document.value):
                document = document.append([KEY], entry)
        return document


def unwire(document: Document) -> Document:
    for at, entry in reversed(list(enumerate(listed(document.value)))):
        if entry in OWN_ENTRIES:
            document = document.remove([KEY, at])
    return document


class PiSettings(SettingsFormat):
    def lock(self, path: Path) -> contextlib.AbstractContextManager[object]:
        return lock_folder.locked(path)

    def theirs(self, document: Document) -> Settings:
        settings = unwire(document).value
        return {key: value for key, value in settings.items() if (key, value) != (KEY, [])}


class PiWiring(PluginFileWiring):
    harness, plugin_file = HARNESS, PLUGIN_FILE

    def files(self) -> list[WiredFile]:
        no_switch = NoOffSwitch(functools.partial(switches.users_switches, self.paths, self.home))
        rules: list[Rule] = [ExtensionListed(), no_switch]
        return [
            WiredFile(self.settings_file(self.home / switches.SETTINGS_FILE, PiSettings()), rules, unwire)
        ]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [folder / switches.PROJECT_FILE for folder in folders]

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        for file in self.bearing_on_loading(folders):
            for path in switches.projects_switches(self.paths, self.home, settings_text.read(file))[:1]:
                detail = f"{show_path(path)} in {file} can turn warden's extension off in that project."
                yield Finding(
                    f"off-switch:{file}", detail, "Take warden's extension and its folder out of that file."
                )

    def loads_at_start(self, command_line: list[str]) -> bool:
        """Pi overwrites its command line with its name. With arguments, `pi` may be another program."""
        return not any(command_line[1:])


WIRING = PiWiring

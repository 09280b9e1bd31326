"""Where Gemini CLI's hooks live: warden's extension. The user's files are kept free of off switches."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rollback import durable
from standing_orders import Document, Finding, ParseError, Rule, SettingsFormat
from standing_orders.json5_document import JsoncDocument
from warden.base.paths import Paths
from warden.harnesses import adoption
from warden.harnesses.base_wiring import Place, WiredFile, Wiring, assignment, homes_like, program_on_path
from warden.harnesses.former_entries import EitherForm
from warden.harnesses.gemini import extension, loadability, switches
from warden.harnesses.hook_table import runs_launcher
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.table_format import HookTableFormat
from warden.state.installation import AdoptedHook, Site
from warden.state.own_files import OwnFile

_PROGRAM = re.compile(r"(^|/)gemini$|/gemini-cli/(bundle/gemini|dist/index)\.js$")
_INTERPRETERS = ("node", "nodejs", "bun")
# These manage Gemini CLI and start no agent.
_SUBCOMMANDS = ("mcp", "extensions", "extension", "skills", "skill", "hooks", "hook")


class GeminiSettings(HookTableFormat):
    def parse(self, data: bytes) -> Document:
        return JsoncDocument.parse(data)


class ExtensionHooks(HookTableFormat):
    def parse(self, data: bytes) -> Document:
        if data.startswith(b"\xef\xbb\xbf"):
            raise ParseError("line 1, column 1: Gemini CLI allows no byte order mark here")
        return super().parse(data)


class GeminiWiring(Wiring):
    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        super().__init__(site, paths, adopted)
        self._hooks = self.settings_file(extension.hooks_file(self.home), ExtensionHooks(runs_launcher))
        self._own = EitherForm(self._hooks, extension.own_entries(), extension.former_entries(paths.launcher))
        self._settings = self.settings_file(self.home / switches.SETTINGS_FILE, GeminiSettings(runs_launcher))
        self._enablement = self.settings_file(switches.enablement_file(self.home), SettingsFormat())

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        moved = environment.get(switches.HOME_VARIABLE)
        parent = paths.expand(moved).absolute() if moved else paths.home
        return [Place(parent / ".gemini", program_on_path("gemini", environment))]

    def profiles(self) -> list[Path]:
        usual = self.paths.home / ".gemini"
        moved = [parent / usual.name for parent in homes_like(usual, str(switches.PROJECT_FILE))]
        return [home for home in (usual, *moved) if os.path.exists(home / switches.SETTINGS_FILE)]

    def selecting(self, home: Path) -> str:
        return assignment(switches.HOME_VARIABLE, home.parent)

    def own_files(self) -> list[OwnFile]:
        return extension.own_files(self.home)

    def clean_up(self) -> None:
        """Gemini CLI warns of an extension's folder that has no manifest."""
        if not self._hooks.read().value:  # another machine made the file, so unwiring only emptied it
            durable.remove(self._hooks.path)
        for folder in self._hooks.path.parents[:3]:
            with contextlib.suppress(OSError):  # someone else's files are in it
                folder.rmdir()

    def files(self) -> list[WiredFile]:
        rules: list[Rule] = [adoption.AdoptedHooks(tuple(self.adopted)), NoOffSwitch(switches.hook_switches)]
        return [
            WiredFile(self._hooks, [self._own], self._own.unwire),
            WiredFile(self._settings, rules, _as_it_is),
            WiredFile(self._enablement, [NoOffSwitch(switches.extension_disabled)], _as_it_is),
        ]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return loadability.files(self.paths, self.home, folders)

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return dict.fromkeys(loadability.findings(self.paths, self.home, folders))

    def wired_command(self) -> list[str] | None:
        return self._own.command("BeforeTool")

    def is_agent(self, command_line: list[str]) -> bool:
        return _arguments(command_line) is not None

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        arguments = _arguments(command_line) or []
        if arguments and arguments[0] in _SUBCOMMANDS:
            return None
        if flag := switches.disarming_argument(arguments):
            return f"it was started with {flag}"
        if any(file.had_lapsed_at(started) for file in (self._hooks, self._settings, self._enablement)):
            return "it started before they were in place, and reads them only once"
        return None

    def adoptable(self) -> list[AdoptedHook]:
        return adoption.adoptable(self.site.id, self._settings.read().value, runs_launcher)


def _as_it_is(document: Document) -> Document:
    return document


def _arguments(command_line: list[str]) -> list[str] | None:
    """Gemini CLI's own arguments, or None if the process is something else."""
    words = iter(command_line)
    program = next(words, "")
    if os.path.basename(program) in _INTERPRETERS:
        program = next((word for word in words if not word.startswith("-")), "")
    return list(words) if _PROGRAM.search(program) else None


WIRING = GeminiWiring

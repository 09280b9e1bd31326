"""The wiring of a harness that loads warden's plugin as one file, once, at its start."""

import contextlib
import functools
import json
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from standing_orders import Finding, ParseError
from standing_orders.files import last_change
from warden import harnesses
from warden.base.paths import Paths
from warden.harnesses.base_wiring import WiredFile, Wiring
from warden.harnesses.command_line import arguments_of
from warden.harnesses.javascript import client
from warden.launcher.script import wired_command
from warden.model.event import Moment
from warden.state.own_files import OwnFile, findings

_HEAD = "// warden's plugin for {}. It is restored if it changes. To remove it, run `warden uninstall`.\n"
_IMPORT = re.compile(r'^import .* from "(.*)";.*\n', re.MULTILINE)
_STARTING_SECONDS = 60.0  # what an agent may take to reach its plugins on a busy machine
_CLOCK_SLACK_SECONDS = 1.0


class PluginFileWiring(Wiring):
    plugin_file: ClassVar[str]  # in the harness's home

    @property
    def plugin(self) -> Path:
        return self.home / self.plugin_file

    def files(self) -> list[WiredFile]:
        return []

    def own_files(self) -> list[OwnFile]:
        return [OwnFile(self.plugin, _bundle(self.harness.name, self.paths), 0o644)]  # as git checks it out

    def clean_up(self) -> None:
        with contextlib.suppress(OSError):  # the user's own plugins are in it
            self.plugin.parent.rmdir()

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return []

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return ()

    def wired_command(self) -> list[str] | None:
        """What the plugin runs when the socket fails it."""
        with contextlib.suppress(ParseError, OSError):
            plugin = [file._replace(path=file.path.resolve()) for file in self.own_files()]
            broken = (any(rule.check(each.file.read())) for each in self.files() for rule in each.rules)
            if not (any(findings(plugin)) or any(broken)):
                return wired_command(self.harness.name, Moment.BEFORE_TOOL)
        return None

    def is_agent(self, command_line: list[str]) -> bool:
        arguments = arguments_of(self.harness.process, command_line)
        return arguments is not None and not set(arguments[:1]) & set(self.harness.subcommands.split())

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        switches = harnesses.off_switches(self.harness.name, self.paths, self.home)
        flag = switches.disarming_argument(arguments_of(self.harness.process, command_line) or [])
        return flag and f"it was started with {flag}"

    def lacks_receipt(self, pid: int, command_line: list[str], started: float) -> str | None:
        with contextlib.suppress(OSError):  # an older receipt is that of an earlier process with this id
            if (_receipts(self.paths) / str(pid)).stat().st_mtime >= started - _CLOCK_SLACK_SECONDS:
                return None
        if started < last_change(self.plugin):
            return "it started before warden's plugin was in place, and loads its plugins only once"
        if self.loads_at_start(command_line) and time.time() - started > _STARTING_SECONDS:
            return "it has not loaded warden's plugin"
        return None

    def loads_at_start(self, command_line: list[str]) -> bool:
        return True


def _receipts(paths: Paths) -> Path:
    return paths.state_dir / "loaded"


@functools.cache
def _bundle(name: str, paths: Paths) -> bytes:
    """The plugin as one file. Nothing in it is particular to this machine, so dotfiles can carry it."""

    def spelt(file: Path) -> str:
        return paths.portable(paths.linked(file))

    installed = client.settings(name, paths, spelt) | {"receipts": spelt(_receipts(paths))}
    # OpenCode would call every export as a plugin.
    shared = re.sub(r"(?m)^export ", "", "\n".join(map(client.source, (client.NAME, "session.js"))))
    code = f"{shared}\n{client.source(f'../{name}/plugin.js')}"
    imports = sorted({found[0] for found in _IMPORT.finditer(code) if not found[1].startswith(".")})
    head = "".join([_HEAD.format(harnesses.TITLES[name]), *imports])
    return f"{head}\nconst installed = {json.dumps(installed, indent=2)};\n\n{_IMPORT.sub('', code)}".encode()

"""A hook together with what reading its command has found."""

import contextlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warden import harnesses
from warden.analysis import launch
from warden.inventory.model import Hook, Machine
from warden.inventory.protocols import protocol_of
from warden.inventory.scripts.model import HOME, PROJECT, Reading, Source
from warden.inventory.scripts.reader import Surroundings, read_command

# In another harness, or outside a plugin, these are empty.
_FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "GEMINI_PROJECT_DIR", "CODEX_PROJECT_DIR")
_FOR_WINDOWS = re.compile(
    r"\$env:|%\w+%|\b[A-Za-z]:[\\/]|\w\\[\w.-]+\.(?:ps1|cmd|bat|py|js)\b|^cmd(?:\.exe)? "
)


class HookCheck:
    def __init__(self, hook: Hook, machine: Machine) -> None:
        self.hook, self.machine = hook, machine
        self.protocol = protocol_of(hook)
        self.title = harnesses.TITLES[hook.harness]
        self.root = hook.plugin_root or hook.project
        self.search_path = None if machine.anywhere else hook.variables.get("PATH", machine.search_path)
        self.variables = self._variables()
        within = (hook.project or self.root) if machine.anywhere else None
        project = None if hook.plugin_root else hook.runs_in or hook.project
        self.surroundings = Surroundings(self.protocol.shell, self.variables, project, within)
        readings = {} if machine.readings is None else machine.readings
        how = [hook.handler.get(name) for name in ("command", "args", "shell")]
        if (key := repr((hook.harness, how, self.surroundings))) not in readings:
            readings[key] = self._read(readings)
        self.reading: Reading = readings[key]

    def files(self) -> Iterator[Path]:
        """The scripts and the programs that it depends on. For a missing program, where it could appear."""
        for start in self.reading.starts:
            if file := self.surroundings.file(start.path):
                yield file
                programs = [] if start.interpreter else launch.shebang(launch.head_of(file) or b"")[-1:]
            else:
                programs = [start.path] if re.fullmatch(r"[\w.+-]+", start.path) else []
            for program in programs if self.search_path is not None else ():
                if found := shutil.which(program, path=self.search_path):
                    yield Path(found)
                elif start.certain or start.gets_payload:
                    folders = (self.search_path or "").split(os.pathsep)
                    yield from (Path(folder, program) for folder in folders if os.path.isabs(folder))
        for source in self.reading.sources:
            yield from filter(None, [source.file, *source.imports])

    def _variables(self) -> dict[str, str]:
        hook, machine = self.hook, self.machine
        variables = {} if machine.anywhere else dict(machine.environment)
        variables["HOME"] = HOME if machine.anywhere else str(machine.paths.home)
        variables |= dict.fromkeys(_FOLDER_VARIABLES, "") | dict(hook.variables)
        project = str(hook.project) if hook.project and not hook.plugin_root else PROJECT
        plain = self.protocol.quotes_variables
        variables |= dict.fromkeys(self.protocol.project_variables, PROJECT if plain else project)
        if hook.plugin_root:
            variables |= dict.fromkeys(self.protocol.plugin_variables, str(hook.plugin_root))
        return variables

    def _read(self, parsed: dict[str, Any]) -> Reading:
        handler = self.hook.handler
        command, arguments = handler.get("command"), handler.get("args")
        if (
            not isinstance(command, str)
            or handler.get("shell") == "powershell"
            or _FOR_WINDOWS.search(command)
        ):
            return Reading([Source("", opaque=True)])
        if isinstance(arguments, list) and self.hook.harness == "claude":
            return read_command(
                [self._filled(str(word)) for word in (command, *arguments)], self.surroundings, parsed
            )
        if self.hook.harness == "hermes":  # it splits the command itself
            with contextlib.suppress(ValueError):
                words = shlex.split(re.sub(r"^~(?=/)", lambda _: self.variables["HOME"], command))
                return read_command(words, self.surroundings._replace(project=None), parsed)
        if self.hook.plugin_root and "extensionPath" in self.protocol.plugin_variables:
            command = command.replace("${/}", "/").replace("${pathSeparator}", "/")
        return read_command(command, self.surroundings, parsed)

    def _filled(self, word: str) -> str:
        """Without a shell, only the harness's own placeholders are replaced."""
        return re.sub(
            r"\$\{((?:CLAUDE_|user_config)[\w.]+)\}", lambda name: self.variables.get(name[1], "\0"), word
        )

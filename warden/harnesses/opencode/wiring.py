"""Where OpenCode's hooks live: a file in its `plugins` folder. warden edits none of its settings."""

import re
from collections.abc import Mapping
from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.base_wiring import Place, program_on_path
from warden.harnesses.javascript.wiring import PluginFileWiring
from warden.harnesses.opencode.descriptor import HARNESS, PLUGIN_FILE


class OpenCodeWiring(PluginFileWiring):
    harness, plugin_file = HARNESS, PLUGIN_FILE

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        config_home = Paths.from_environment({**environment, "HOME": str(paths.home)}).config_home
        return [Place(config_home / HARNESS.name, program_on_path(HARNESS, environment))]

    def selecting(self, home: Path) -> str:
        return super().selecting(home.parent)

    def is_agent(self, command_line: list[str]) -> bool:
        """Not a script that starts it, nor a client of a server that runs elsewhere."""
        is_client = any(word.partition("=")[0] == "--attach" for word in command_line)
        is_program = command_line and re.search(HARNESS.process, command_line[0])
        return bool(is_program) and not is_client and super().is_agent(command_line)

    def loads_at_start(self, command_line: list[str]) -> bool:
        """A server loads its plugins with its first request."""
        return {"serve", "web", "acp"}.isdisjoint(command_line)


WIRING = OpenCodeWiring

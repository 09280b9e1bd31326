"""Hermes's command line, and where its homes are."""

import os
import re
from pathlib import Path
from typing import NamedTuple

PLUGIN = "warden"

_PROFILE_NAME = re.compile(r"(?!default\Z)[a-z0-9][a-z0-9_-]{0,63}")
_TAKES_A_VALUE = {
    *("-p", "--profile", "-z", "--oneshot", "-q", "--query", "-m", "--model", "--provider", "-t"),
    *("--toolsets", "-r", "--resume", "-c", "--continue", "-s", "--skills", "--usage-file"),
}
_COMMANDS = ("hermes", "hermes_cli.main")
_OTHER_ENTRIES = ("hermes-acp", "hermes-agent", "acp_adapter", "acp_adapter.entry", "tui_gateway.entry")
_AGENT_COMMANDS = ("chat", "acp", "serve", "dashboard")
_AGENT_SUBCOMMANDS = ((), ("gateway",), ("gateway", "run"), ("cron", "run"), ("cron", "tick"))


class Invocation(NamedTuple):
    words: list[str]  # the subcommand and its operands
    flags: dict[str, str]
    loads_at_start: bool = True  # the other entry points load plugins when they first need a tool

    @property
    def profile(self) -> str | None:
        name = self.flags.get("-p") or self.flags.get("--profile")
        return name.lower() if name else None

    @property
    def runs_agent(self) -> bool:
        if not self.flags.keys().isdisjoint(("-h", "--help", "-V", "--version")):
            return False
        return tuple(self.words[:2]) in _AGENT_SUBCOMMANDS or self.words[0] in _AGENT_COMMANDS


def read_arguments(arguments: list[str]) -> Invocation:
    words, flags, waiting = [], {}, None
    for word in arguments:
        if word.startswith("-"):
            flag, equals, value = word.partition("=")
            flags[flag], waiting = value, flag if flag in _TAKES_A_VALUE and not equals else None
        elif waiting:
            flags[waiting], waiting = word, None
        else:
            words.append(word)
    return Invocation(words, flags)


def invocation_of(command_line: list[str]) -> Invocation | None:
    """None for a process that is not Hermes."""
    words = [word for word in command_line if word]
    if words and os.path.basename(words[0]).lower().startswith("python"):
        words = words[next((at for at, word in enumerate(words) if at and word[0] != "-"), len(words)) :]
    elif words != ["hermes"]:  # all that is left once Hermes has set its process title
        return None
    if not words:
        return None
    name = "hermes" if words[0].endswith("hermes_cli/main.py") else os.path.basename(words[0])
    if name in _COMMANDS:
        return read_arguments(words[1:])
    return Invocation([], {}, loads_at_start=False) if name in _OTHER_ENTRIES else None


def root_of(home: Path) -> Path:
    return home.parent.parent if home.parent.name == "profiles" else home


def profile_home(root: Path, name: str) -> Path:
    return root if name == "default" else root / "profiles" / name


def profiles(root: Path) -> list[Path]:
    found = (root / "profiles").glob("*")
    return sorted(each for each in found if _PROFILE_NAME.fullmatch(each.name) and each.is_dir())


def plugin_file(home: Path) -> Path:
    return home / "plugins" / PLUGIN / "__init__.py"

"""warden's extension.

Hooks in settings.json would be erased by a running session, and skipped in a folder that is not trusted.
"""

import json
import shlex
from collections.abc import Callable
from pathlib import Path

from warden.harnesses.former_entries import former_command
from warden.harnesses.gemini.dialect import EVENT_NAMES
from warden.harnesses.gemini.switches import NAME, ORIGIN_FILE, SOURCE, extension_folder
from warden.harnesses.own_entries import OwnEntriesRule
from warden.launcher.script import wired_command
from warden.model.event import Moment
from warden.state.own_files import OwnFile

TIMEOUT_MILLISECONDS = 30_000


def hooks_file(gemini_home: Path) -> Path:
    return extension_folder(gemini_home) / "hooks" / "hooks.json"


def own_entries() -> OwnEntriesRule:
    return _rule(lambda moment: shlex.join(wired_command("gemini", moment)))


def former_entries(launcher: Path) -> OwnEntriesRule:
    def command(moment: Moment) -> str:
        shell, flag, script, path, *rest = map(shlex.quote, former_command(launcher, "gemini", moment))
        # Gemini CLI fills in variables before the shell sees the quotes. Empty quotes break up their names.
        return " ".join([shell, flag, script, path.replace("$", "$''"), *rest])

    return _rule(command)


def own_files(gemini_home: Path) -> list[OwnFile]:
    folder = extension_folder(gemini_home)
    manifest = {"name": NAME, "version": "1.0.0", "description": "Puts each tool call to warden's guards."}
    # The user's security.allowedExtensions may name the source that release 0.1.0 gave.
    former = _json({"source": str(folder), "type": "local"})
    return [
        OwnFile(folder / "gemini-extension.json", _json(manifest)),
        OwnFile(folder / ORIGIN_FILE, _json({"source": SOURCE}), former=former),
    ]


def _rule(command: Callable[[Moment], str]) -> OwnEntriesRule:
    return OwnEntriesRule(
        {
            event: {
                "type": "command",
                "name": NAME,
                "command": command(moment),
                "timeout": TIMEOUT_MILLISECONDS,
            }
            for moment, event in EVENT_NAMES.items()
        }
    )


def _json(value: dict[str, str]) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()

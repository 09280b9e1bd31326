"""warden's extension.

Hooks in settings.json would be erased by a running session, and skipped in a folder that is not trusted.
"""

import json
import shlex
from pathlib import Path

from warden.harnesses.gemini.dialect import EVENT_NAMES
from warden.harnesses.gemini.switches import NAME, extension_folder
from warden.harnesses.own_entries import OwnEntriesRule
from warden.hook.launcher import wired_command
from warden.own_files import OwnFile

TIMEOUT_MILLISECONDS = 30_000


def hooks_file(gemini_home: Path) -> Path:
    return extension_folder(gemini_home) / "hooks" / "hooks.json"


def own_entries(launcher: Path) -> OwnEntriesRule:
    handlers = {}
    for moment, event in EVENT_NAMES.items():
        shell, flag, script, path, *rest = map(shlex.quote, wired_command(launcher, "gemini", moment))
        # Gemini CLI fills in variables before the shell sees the quotes. Empty quotes break up their names.
        command = " ".join([shell, flag, script, path.replace("$", "$''"), *rest])
        handlers[event] = {
            "type": "command",
            "name": NAME,
            "command": command,
            "timeout": TIMEOUT_MILLISECONDS,
        }
    return OwnEntriesRule(handlers)


def own_files(gemini_home: Path) -> list[OwnFile]:
    folder = extension_folder(gemini_home)
    manifest = {"name": NAME, "version": "1.0.0", "description": "Puts each tool call to warden's guards."}
    # Without a source no pattern in security.allowedExtensions can admit it.
    origin = {"source": str(folder), "type": "local"}
    return [
        OwnFile(folder / "gemini-extension.json", f"{json.dumps(manifest, indent=2)}\n".encode()),
        OwnFile(folder / ".gemini-extension-install.json", f"{json.dumps(origin, indent=2)}\n".encode()),
    ]

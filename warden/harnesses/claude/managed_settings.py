"""The settings that an administrator gives Claude Code: files, and on macOS a profile from MDM."""

import os
import plistlib
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding, JsonDocument, ParseError
from standing_orders.files import read_bytes
from warden.base.paths import Paths
from warden.harnesses.claude import switches
from warden.harnesses.settings_text import Settings

ASK_ADMINISTRATOR = "Ask whoever manages this machine: warden never edits managed settings."


def files(paths: Paths) -> list[Path]:
    return [*_json_files(paths), *switches.mdm_files(paths)]


def layers(paths: Paths) -> tuple[dict[Path, Settings], list[Finding]]:
    """Those in force, in rising precedence. A bad value costs a managed file only that key."""
    read, found = {}, []
    for file in files(paths):
        try:
            if (data := read_bytes(file)) and data.strip():
                read[file] = _plist(data) if file.suffix == ".plist" else dict(JsonDocument.parse(data).value)
        except ParseError as error:
            effect = (
                "it may be turning hooks off" if file.suffix == ".plist" else "Claude Code will not start"
            )
            detail = f"{file} does not parse ({error}), so {effect}"
            found.append(Finding("managed-broken", detail, ASK_ADMINISTRATOR))
        except OSError as error:
            detail = f"{file} cannot be read ({error.strerror or error}), so it may be turning hooks off"
            found.append(Finding("managed-unreadable", detail, ASK_ADMINISTRATOR, warning=True))
    profile = next((file for file in switches.mdm_files(paths) if read.get(file)), None)
    from_files = {file: settings for file, settings in read.items() if file.suffix != ".plist"}
    if profile is None:
        return from_files, found
    # A profile replaces the files, unless it asks to be merged with them.
    merges = read[profile].get("managedSourcesBehavior") == "merge"
    return {**(from_files if merges else {}), profile: read[profile]}, found


def _json_files(paths: Paths) -> Iterator[Path]:
    for folder in switches.managed_folders(paths):
        yield folder / switches.MANAGED_FILE
        try:
            names = sorted(os.listdir(folder / switches.DROP_INS))
        except OSError:
            continue
        yield from (
            folder / switches.DROP_INS / name for name in names if name.endswith(".json") and name[0] != "."
        )


def _plist(data: bytes) -> Settings:
    try:
        return dict(plistlib.loads(data).items())
    except Exception as error:  # plistlib has no one kind of error, and its messages can quote the file
        raise ParseError("it is no property list of settings") from error

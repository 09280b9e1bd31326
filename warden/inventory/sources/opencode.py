"""OpenCode's plugins: the files in its `plugins` folders, and those that its settings list."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from standing_orders.json5_document import Json5Document
from warden.harnesses import settings_text
from warden.harnesses.opencode.descriptor import HARNESS
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.inventory.sources import javascript_plugins
from warden.state.installation import Site

_SETTINGS = ("opencode.json", "opencode.jsonc")
_MANAGED = ("etc/opencode", "Library/Application Support/opencode")
_BEFORE_TOOL = "tool.execute.before"
_TAKES = re.compile(
    r"""["']((?:tool|chat|command|permission|shell|experimental)\.[\w.]+)["']"""
    r"\s*(?:\(|:\s*(?:async|function|\(|\w+\s*[,(}=\n]))"
)
_EXPORTS_A_VALUE = re.compile(
    r"""^export (?:const|let|var) \w+\s*(?::[^=\n]+)?=\s*"""
    r"""(?:["'`\[/\d]|true\b|false\b|new (?:Set|Map|RegExp)\b)""",
    re.M,
)

_EXPORT = Fault(
    "rejected",
    "It exports something that is not a function, so OpenCode skips the whole file without a word.",
    "Take `export` off everything but the plugin.",
)
_IGNORED = Fault(
    "answer-shape",
    "It returns its refusal, and OpenCode ignores what a hook returns, so this never blocks.",
    "Throw an Error with the reason.",
)
_NEVER_ASKED = Fault(
    "event",
    "OpenCode 1.19 never calls `permission.ask`, though some earlier releases did.",
    f"Throw an Error in `{_BEFORE_TOOL}`.",
    dead=False,
)
_LISTED_AMISS = Fault(
    "plugin-missing",
    "The listed file is not there, but OpenCode finds a plugin of that name by itself.",
    "Stop listing it, if that is the same plugin. A listed path starts from the settings file's folder.",
    dead=False,
)


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    home, source = Path(site.home), Hook("", HARNESS.name, Scope.PLUGIN, Path(site.home), site=site.id)
    added = machine.environment.get("OPENCODE_CONFIG_DIR")
    folders = [home, machine.paths.home / HARNESS.project_folder, *([Path(added)] if added else [])]
    if not (site.program or any(map(os.path.isdir, folders))):
        return Found()
    if machine.environment.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        source = tables.hindered(source, tables.turned_off("OPENCODE_PURE", "the environment"))
    managed = [machine.paths.system_root / each for each in _MANAGED]
    return _found(machine, source, folders, [*folders, *managed])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    folder = project / HARNESS.project_folder
    source = Hook("", HARNESS.name, Scope.PLUGIN, project, project=project)
    if project == machine.paths.home or not javascript_plugins.is_in_use(machine, site, folder):
        return Found()
    return _found(machine, source, [folder], [project, folder])


def _found(machine: Machine, source: Hook, folders: Sequence[Path], with_settings: Sequence[Path]) -> Found:
    scanned = [folder / name for folder in folders for name in ("plugin", "plugins")]
    settings = [folder / name for folder in with_settings for name in _SETTINGS]
    files = [file for each in scanned for file in sorted(each.glob("*.[jt]s"))]
    hooks, found_anyway = [], {file.stem for file in files if os.path.exists(file)} - {"index"}
    for file in settings:
        listed = settings_text.read(file, Json5Document).get("plugin")
        for entry in listed if isinstance(listed, list) else ():
            spec = str(entry[0] if isinstance(entry, list) and entry else entry).replace("\0", "")
            path = unquote(spec.removeprefix("file://")) if spec.startswith("file://") else spec
            named = Path(os.path.normpath(file.parent / path))
            is_a_file = path.startswith((".", "/")) and "{" not in path and not os.path.isdir(named)
            if is_a_file and named.suffix and not (machine.anywhere and _may_be_elsewhere(path)):
                files.append(named)
            else:
                hooks.append(javascript_plugins.packaged(dataclasses.replace(source, file=file), spec))
    for file in dict.fromkeys(files):
        if file.stem in found_anyway and not os.path.exists(file):
            amiss = dataclasses.replace(source, file=file, plugin=file.stem)
            hooks.append(tables.whole_file(amiss, _LISTED_AMISS))
        else:
            hooks += javascript_plugins.hooks_of(source, file, _events, "OpenCode skips it without a word")
    for folder in scanned:
        hooks += javascript_plugins.unread(source, folder, files, _events)
    return Found(hooks, [*scanned, *settings])


def _may_be_elsewhere(path: str) -> bool:
    """Outside the repository, or not built yet."""
    return bool(re.search(r"^/|\b(?:dist|build|node_modules)/", path))


def _events(code: str, stands_alone: bool) -> Iterator[tuple[str, list[Fault]]]:
    # With a default export that is an object, OpenCode looks at no other.
    rejected = [_EXPORT] if _EXPORTS_A_VALUE.search(code) and "export default" not in code else []
    never_throws = stands_alone and not re.search(r"\bthrow\b|\breject\b|\bassert", code)
    for event in dict.fromkeys(_TAKES.findall(code)):
        faults = [_NEVER_ASKED] if event == "permission.ask" else []
        if event == _BEFORE_TOOL and never_throws and javascript_plugins.RETURNS_A_DENIAL.search(code):
            # It may act on a helper's answer by changing the call.
            faults += [] if re.search(r"\.args(?:\.\w+)?\s*=[^=]", code) else [_IGNORED]
        yield event, [*rejected, *faults]

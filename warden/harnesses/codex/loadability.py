"""What keeps Codex from running hooks that are present and trusted."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rollback.links import real_path
from standing_orders import Finding
from standing_orders.document import lookup
from standing_orders.files import read_bytes
from standing_orders.toml_document import TomlDocument
from warden.base.paths import Paths
from warden.harnesses import moved_home, versions
from warden.harnesses.codex import switches
from warden.harnesses.codex.descriptor import CONFIG_FILE, HOOKS_FILE, MANAGED_ONLY
from warden.harnesses.codex.trust import TrustStore, records_in
from warden.harnesses.codex.validation import TESTED, rejections
from warden.harnesses.settings_text import Settings, read

Layer = tuple[Path, Settings]


def files(paths: Paths, codex_home: Path, folders: Sequence[Path]) -> list[Path]:
    own = [codex_home / HOOKS_FILE, codex_home / CONFIG_FILE, codex_home / switches.ENV_FILE]
    own += _profiles(codex_home)
    projects = [file for folder in folders for file in project_files(codex_home, folder)]
    # The folder itself changes when a profile is added.
    return list(dict.fromkeys([codex_home, *own, *switches.system_files(paths), *projects]))


def findings(
    paths: Paths, codex_home: Path, folders: Sequence[Path], program: Path | None = None
) -> Iterator[Finding]:
    yield from _rejected(codex_home / HOOKS_FILE, program)
    with contextlib.suppress(OSError):  # the step "loadable" reports a file that cannot be read
        text = (read_bytes(codex_home / switches.ENV_FILE) or b"").decode(errors="replace")
        if moved_home.moved_by_env_file(text, paths.home):
            yield moved_home.env_file_finding(codex_home / switches.ENV_FILE, "Codex")
    defaults, managed, requirements = map(_layer, switches.system_files(paths))
    user = _layer(codex_home / CONFIG_FILE)
    if requirements[1].get(MANAGED_ONLY) is True:
        detail = f"{requirements[0]} sets {MANAGED_ONLY}, so Codex runs none of your hooks."
        yield Finding("managed-only", detail, "Ask whoever manages this machine to lift that.")

    def turned_off(layers: list[Layer], where: str, warning: bool = False) -> Iterator[Finding]:
        """If it is one of these layers that has the last word, and that word is no."""
        stack = [defaults, user, *layers, managed, requirements]
        said = [(file, *found) for file, each in stack if (found := switches.feature(each))]
        if said and not said[-1][2] and (not layers or said[-1][0] in dict(layers)):
            file, key, _ = said[-1]
            detail = f"{file} sets {key} = false, which turns every hook off{where}."
            yield Finding(f"off-switch:{file}", detail, f"Remove that line from {file}.", warning)

    yield from turned_off([], "")
    ours = TrustStore(paths, codex_home).own_records(user[1])
    for file, profile in map(_layer, _profiles(codex_home)):
        yield from turned_off([(file, profile)], " under that profile")
        for key, record in records_in(profile).items():
            if key in ours and isinstance(record, dict) and {**ours[key], **record} not in _live(ours[key]):
                detail = f"hooks.state in {file} turns warden's hook off under that profile."
                yield Finding(f"off-switch:{file}", detail, f"Remove the record for {key} from that file.")
    for folder in folders:
        if layers := list(map(_layer, project_files(codex_home, folder))):
            trusted = is_trusted(user[1], folder)
            yield from turned_off(layers, " there" if trusted else " once you trust it", warning=not trusted)


def profile_turning_hooks_off(codex_home: Path, name: str) -> Path | None:
    file, profile = _layer(codex_home / switches.PROFILE_FILES.replace("*", name))
    return file if switches.feature_switches(profile) else None


def installed_version(program: Path | None) -> versions.Version | None:
    return versions.installed(program, "@openai/codex", "Caskroom/codex|Cellar/codex|standalone/releases")


def _live(record: Settings) -> tuple[Settings, Settings]:
    return record, {**record, "enabled": True}


def _rejected(file: Path, program: Path | None) -> Iterator[Finding]:
    try:
        data = read_bytes(file)
    except OSError:
        return  # the step "present" says so
    if data is None or not (reasons := rejections(data)):
        return
    version = installed_version(program)
    if sure := versions.certain(reasons, version, TESTED):
        detail = f"Codex discards the whole of {file}: {'; '.join(sure[:3])}."
        yield Finding("rejected", detail, "Mend that by hand, then start a new thread.")
    else:
        yield versions.doubt("Codex", version, TESTED, file, "; ".join(reasons[:3]))


def _layer(file: Path) -> Layer:
    """A broken file stops Codex from starting, so it lets no call through."""
    return file, read(file, TomlDocument)


def _profiles(codex_home: Path) -> list[Path]:
    return sorted(codex_home.glob(switches.PROFILE_FILES))


def _project_folders(folder: Path) -> list[Path]:
    """From the repository's root down to the folder."""
    chain = [folder, *folder.parents]
    root = next((index for index, each in enumerate(chain) if os.path.exists(each / ".git")), 0)
    return chain[root::-1]


def project_files(codex_home: Path, folder: Path) -> list[Path]:
    found = [each / switches.PROJECT_FILE for each in _project_folders(folder)]
    return [file for file in found if file.parent != codex_home]


def is_trusted(user: Settings, folder: Path) -> bool:
    names = [name for each in reversed(_project_folders(folder)) for name in (str(each), real_path(each))]
    levels = (lookup(user, ["projects", name, "trust_level"]) for name in names)
    return next(filter(None, levels), None) == "trusted"

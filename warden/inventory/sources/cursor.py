"""Cursor's hooks, in its three files. Its plugins' and its team dashboard's are not known."""

from pathlib import Path

from rollback.links import real_path
from standing_orders.json5_document import JsoncDocument
from warden.harnesses.cursor.descriptor import HARNESS
from warden.inventory import tables
from warden.inventory.model import Found, Hook, Machine, Scope
from warden.state.installation import Site

_MANAGED = ("etc/cursor", "Library/Application Support/Cursor")


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    managed = [(Scope.MANAGED, machine.paths.system_root / folder, "") for folder in _MANAGED]
    return _read(
        *(
            Hook("", HARNESS.name, scope, folder / HARNESS.hooks_file, site=id, runs_in=folder)
            for scope, folder, id in [(Scope.USER, Path(site.home), site.id), *managed]
        )
    )


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    file = project / HARNESS.home / HARNESS.hooks_file
    is_the_users = real_path(file.parent) == real_path(site.home)
    return Found() if is_the_users else _read(Hook("", HARNESS.name, Scope.PROJECT, file, project=project))


def _read(*sources: Hook) -> Found:
    hooks = [hook for source in sources for hook in tables.read_hooks(source, syntax=JsoncDocument)]
    return Found(hooks, [source.file for source in sources])

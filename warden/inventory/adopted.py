"""Between the record of an adopted hook and that hook as it stands now."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from standing_orders.document import lookup
from warden.harnesses import settings_text
from warden.harnesses.adopted_hooks import followed, following
from warden.harnesses.hook_table import Entry
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Checked, Fault, Hook, Machine, State
from warden.inventory.starting import starting_faults
from warden.state.installation import AdoptedHook, Installation

_INTERPRETER = re.compile(r"(?:ba|da|z|k)?sh|python[\d.]*|node|npx|bunx?|deno|uvx?|ruby|perl|env|jq")


def machine_of(installation: Installation) -> Machine:
    """With the PATH at install, so that a terminal and the supervisor come to the same result."""
    paths = installation.paths
    return Machine(paths, {"HOME": str(paths.home), "PATH": installation.search_path})


def entry_of(hook: Hook) -> Entry:
    return Entry(hook.event, hook.place, {"matcher": hook.matcher}, hook.handler)


def project_of(record: AdoptedHook) -> Path | None:
    return Path(record.project) if record.project else None


def record_of(hook: Hook, installation: Installation, *, in_own_settings: bool) -> AdoptedHook:
    record = AdoptedHook(hook.id, hook.site or hook.harness, hook.event, hook.matcher, hook.handler)
    if not in_own_settings:
        record = record._replace(origin=hook.plugin or str(hook.file), project=str(hook.project or ""))
    for site in installation.sites:
        if site.id == hook.site and hook.harness == "claude" and hook.plugin:
            settings = settings_text.read(Path(site.home, "settings.json"))
            record = record._replace(keeps_enabled=bool(lookup(settings, ["enabledPlugins", hook.plugin])))
    return updated(record, hook, machine_of(installation))


def updated(record: AdoptedHook, hook: Hook, machine: Machine) -> AdoptedHook:
    check = HookCheck(hook, machine)
    read = {file for source in check.reading.sources for file in (source.file, *source.imports)}
    scripts = [
        str(file)
        for file in dict.fromkeys(check.files())
        if os.path.isfile(file) and (file in read or _is_own_program(file, hook, machine))
    ]
    record = followed(record, hook.id, entry_of(hook))
    return record._replace(scripts=scripts or (), file=str(hook.file) if record.origin else "")


def neighbours(record: AdoptedHook, hooks: Iterable[Hook], own_settings: Path | None) -> list[Hook]:
    """Those in its file or its plugin."""
    origin = record.origin or str(own_settings)
    return [
        hook
        for hook in hooks
        if hook.event
        and (hook.plugin or str(hook.file)) == origin
        and (hook.site or hook.harness) == record.site
    ]


def locate(record: AdoptedHook, installation: Installation, among: Sequence[Hook]) -> Hook | None:
    """What it has become, among its neighbours."""
    rivals = [each for each in installation.adopted if each.place == record.place]
    present = list(map(entry_of, among))
    entry = following(installation.paths, rivals, present).get(record.id)
    return among[present.index(entry)] if entry else None


def fatal_at_start(check: HookCheck) -> list[Fault]:
    return [fault for fault in starting_faults(check) if fault.dead and not fault.of_guards]


def is_told_by_its_order(checked: Checked, installation: Installation) -> bool:
    """An adopted hook's own order says that it cannot start. If it has cases, they have the last word."""
    record = next((each for each in installation.adopted if each.id == checked.hook.id), None)
    if record is None or checked.state is not State.DEAD:
        return False
    return bool(record.cases or fatal_at_start(HookCheck(checked.hook, machine_of(installation))))


def _is_own_program(file: Path, hook: Hook, machine: Machine) -> bool:
    is_the_users = any(file.is_relative_to(each) for each in (machine.paths.home, hook.project) if each)
    return is_the_users and file.name in hook.command and not _INTERPRETER.fullmatch(file.name)

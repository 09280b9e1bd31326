"""Checking one hook by reading alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from warden.harnesses import KNOWN
from warden.inventory import doubts
from warden.inventory.calling import calling_faults, event_meant
from warden.inventory.hook_check import HookCheck
from warden.inventory.listening import listening_faults
from warden.inventory.model import REFUSES, Checked, Fault, Hook, Machine
from warden.inventory.objecting import MAY_ONLY_WARN, Objections
from warden.inventory.starting import REFUSES_ALL, starting_faults

_UNTESTED = "That is what this harness's documentation says, and warden has not tested it."
_TEMPLATE = "That is no fault if this entry is only a template."


def check_hook(hook: Hook, machine: Machine) -> Checked:
    check = HookCheck(hook, machine)
    objections = Objections(check)
    is_guard = objections.is_guard or hook.handler.get(REFUSES) is True
    renamed = replace(hook, event=event) if (event := event_meant(hook)) else None
    if renamed:
        is_guard = Objections(HookCheck(renamed, machine)).is_surely_guard
    starting = list(starting_faults(check))
    found = [*calling_faults(hook), *starting, *listening_faults(check, is_guard), *objections.faults()]
    if not KNOWN.by_name[hook.harness].is_tested:  # its rules were read, and never seen at work
        found = [each if each in (*hook.obstacles, *starting) else each.doubted(_UNTESTED) for each in found]
    # A hook that cannot block, and that nothing shows to be a guard, most likely only looks on.
    if any(fault.of_guards and fault.dead and fault not in hook.obstacles for fault in found):
        is_guard = objections.is_surely_guard
        if not objections.means_to_block:
            doubted = [fault for fault in found if fault.of_guards and fault not in hook.obstacles]
            found = [fault.doubted(MAY_ONLY_WARN) if fault in doubted else fault for fault in found]
    if machine.anywhere and doubts.is_template(hook):
        found = [fault.doubted(_TEMPLATE) for fault in found]
    faults = tuple(fault for fault in found if is_guard or not fault.of_guards)
    depends_on = dict.fromkeys([hook.file, *hook.loaded_by, *check.files()])
    harmful = tuple(_harmful(hook, faults, starting, renamed))
    return Checked(hook, faults, is_guard, tuple(depends_on), harmful=harmful)


def _harmful(
    hook: Hook, faults: Sequence[Fault], starting: Sequence[Fault], renamed: Hook | None
) -> Iterator[Fault]:
    """To wake a hook that cannot start gains nothing, and its failure may block every call."""
    stuck = [each for each in starting if each.dead and not each.repair and each.kind != "missing-program"]
    # Under its right event, an entry of the wrong shape can make the harness reject the whole file.
    is_misshapen = renamed and any(each.kind.endswith("-entry") for each in calling_faults(renamed))
    for fault in faults:
        if fault in hook.obstacles:  # it holds back the file's sound hooks too
            yield from [fault] * any(REFUSES_ALL in each.detail for each in stuck)
        elif stuck or is_misshapen:
            yield fault

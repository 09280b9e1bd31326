"""Checking one hook by reading alone."""

from warden.harnesses.hook_check import HookCheck
from warden.inventory.calling import calling_faults
from warden.inventory.model import Checked, Fault, Hook, Machine


def check_hook(hook: Hook, machine: Machine) -> Checked:
    command = HookCheck(hook.handler, machine.paths.home, machine.search_path)
    starting = [Fault(f.cause, f.detail, f.remedy, not f.warning) for f in command.findings("It")]
    is_guard = hook.event in ("PreToolUse", "BeforeTool")
    faults = [fault for fault in (*calling_faults(hook), *starting) if is_guard or not fault.of_guards]
    depends_on = dict.fromkeys([hook.file, *hook.loaded_by, *command.files()])
    return Checked(hook, tuple(faults), is_guard, tuple(depends_on))

"""Each adopted hook can run. That it stays wired is part of the rung "present"."""

from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding, Order, order
from standing_orders.deadlines import isolated, with_deadline
from standing_orders.files import Signature, signature
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Hook, Machine, Scope
from warden.inventory.starting import starting_faults
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    installation = situation.require_installation()
    machine = Machine(situation.paths, {"PATH": installation.search_path})
    sites = {site.id: site for site in installation.sites}
    for each in installation.adopted:
        if site := sites.get(each.site):
            hook = Hook(
                each.id, site.harness, Scope.USER, Path(site.home), (), each.event, handler=each.handler
            )
            yield _can_start(hook, machine)


def _can_start(hook: Hook, machine: Machine) -> Order:
    files: list[Path] = []
    read_at: list[Signature] | None = None
    findings: list[Finding] = []

    def check() -> list[Finding]:
        """Scripts are parsed again only after a change."""
        nonlocal files, read_at, findings
        if (now := [signature(file) for file in files]) != read_at:
            read = HookCheck(hook, machine)
            files, read_at = list(read.files()), now
            findings = [
                Finding(
                    fault.kind,
                    f"{hook.id} {'cannot' if fault.dead else 'may not'} run: {fault.detail}",
                    fault.fix,
                    not fault.dead,
                )
                for fault in starting_faults(read)
                if not fault.of_guards
            ]
        return findings

    return isolated(
        with_deadline(order(hook.id, check, holds="It can start."), f"the script of {hook.id}"), lambda: files
    )

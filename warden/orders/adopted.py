"""Each adopted hook can run. That it stays wired is part of the rung "present"."""

from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding, Order, order
from standing_orders.deadlines import isolated, with_deadline
from warden.harnesses.hook_check import HookCheck
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    installation = situation.require_installation()
    for hook in installation.adopted:
        yield _can_start(hook.id, HookCheck(hook.handler, situation.paths.home, installation.search_path))


def _can_start(id: str, hook: HookCheck) -> Order:
    files: list[Path] = []

    def check() -> Iterator[Finding]:
        nonlocal files
        files = hook.files()
        return hook.findings(id)

    return isolated(
        with_deadline(order(id, check, holds="It can start."), f"the script of {id}"), lambda: files
    )

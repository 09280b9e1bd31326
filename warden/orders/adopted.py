"""Each adopted hook can run. That it stays wired is part of the rung "present"."""

import functools
from collections.abc import Iterator

from standing_orders import Order, order
from warden.orders.hook_check import HookCheck
from warden.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    installation = situation.require_installation()
    for hook in installation.adopted:
        check = HookCheck(hook.handler, situation.paths.home, installation.search_path)
        yield order(
            hook.id, functools.partial(check.findings, hook.id), watch=check.files(), holds="It can start."
        )

"""`warden adopt` and `warden disown`."""

from collections.abc import Sequence

from standing_orders import ParseError, reconcile
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.harnesses.installed import wirings
from warden.orders import present
from warden.state.installation import AdoptedHook, Installation
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status


def candidates(situation: Situation) -> list[AdoptedHook]:
    adopted = {hook.id for hook in situation.require_installation().adopted}
    try:
        hooks = [hook for wiring in wirings(situation.installation) for hook in wiring.adoptable()]
    except ParseError as error:
        raise WardenError(f"A settings file does not parse ({error}). Run `warden heal` first.") from error
    return [hook for hook in hooks if hook.id not in adopted]


def adopt_hooks(situation: Situation, hooks: Sequence[AdoptedHook]) -> Situation:
    situation = change_adopted(situation, drop={hook.id for hook in hooks}, add=hooks)
    for order in present.orders(situation):
        reconcile(order, heal=False)  # records the last good version
    return situation


def change_adopted(situation: Situation, *, drop: set[str], add: Sequence[AdoptedHook] = ()) -> Situation:
    """Reads the record again: another command may have changed it while this one was asking."""
    with wiring_lock(situation.paths):
        situation = situation._replace(installation=Installation.load(situation.paths))
        installation = situation.require_installation()
        kept = [hook for hook in installation.adopted if hook.id not in drop]
        installation = installation._replace(adopted=[*kept, *add])
        installation.save(situation.paths)
    ask_status(situation.paths, 0.5)
    return situation._replace(installation=installation)

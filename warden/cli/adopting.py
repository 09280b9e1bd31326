"""What `adopt` and `install` share: offering hooks for adoption, and taking them."""

import contextlib
from collections.abc import Sequence

import typer

from standing_orders import inspect
from warden.base.errors import UsageError, WardenError
from warden.cli.status_table import print_rows
from warden.cli.terminal import say, styled
from warden.health.status import row_of
from warden.setup.adopt import Candidate, adopt_hooks, candidates, named
from warden.state.current import current_folders
from warden.state.installation import AdoptedHook
from warden.state.situation import Situation


def offer_adoption(situation: Situation, *, ask: bool) -> None:
    with contextlib.suppress(WardenError):
        offered = candidates(situation)
        if not offered:
            return
        say(f"warden can keep your own hooks wired too ({len(offered)} found).")
        if ask:
            print_hooks(offered, "")
        if ask and typer.confirm("Adopt them?", default=True):
            take(situation, find_named(situation, [hook.id for hook in offered]))
        else:
            say("`warden adopt` does that.")


def take(situation: Situation, chosen: Sequence[Candidate], *, quietly: bool = False) -> Situation:
    if not chosen:
        return situation
    records = [each.record for each in chosen]
    situation = adopt_hooks(situation, records, [hook for each in chosen for hook in each.among])
    if not quietly:
        from warden.orders import adopted  # it loads the rules, and most installs adopt nothing

        ids = {record.id for record in records}
        print_rows([row_of(inspect(order)) for order in adopted.orders(situation) if order.id in ids])
        say(f"Adopted {len(records)}. Before you remove one, run `warden disown ID`.")
    return situation


def print_hooks(hooks: Sequence[AdoptedHook], state: str) -> None:
    for hook in hooks:
        say(f"  {describe(hook)}  {state}".rstrip())


def describe(hook: AdoptedHook) -> str:
    matcher = f" {hook.matcher}" if hook.matcher else ""
    where = f"{hook.site} {hook.plugin or hook.project}".rstrip()
    return styled(f"{hook.id} ({where}, {hook.event}{matcher})")


def find_named(situation: Situation, names: Sequence[str]) -> list[Candidate]:
    found = named(situation, names, current_folders())
    if unknown := [name for name in names if not found[name]]:
        raise UsageError(
            f"There is no hook {', '.join(unknown)}. `warden doctor` lists them. "
            "A project's hook is adopted from within that project."
        )
    return list({each.record.id: each for name in names for each in found[name]}.values())

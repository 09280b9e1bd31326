"""adopt and disown."""

import contextlib
from collections.abc import Sequence
from typing import Annotated

import typer

from standing_orders import inspect
from warden.base.errors import UsageError, WardenError
from warden.cli.registry import examples
from warden.cli.status_table import print_rows
from warden.cli.terminal import AsJson, Yes, interactive, print_json, require_consent, say, styled
from warden.health.status import row_of
from warden.orders import adopted
from warden.setup.adopt import adopt_hooks, candidates, change_adopted
from warden.state.current import current_situation, installed_paths
from warden.state.installation import AdoptedHook, Installation
from warden.state.situation import Situation


@examples("warden adopt  # offers each of your hooks", "warden adopt --all --yes")
def adopt(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Hooks to adopt, as this command lists them.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Adopt every hook.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Keep your own hooks wired too, and check that they can run. With no arguments, list or offer them."""
    situation = current_situation()
    adopted, offered = situation.require_installation().adopted, candidates(situation)
    if unknown := set(ids or ()) - {hook.id for hook in (*adopted, *offered)}:
        raise UsageError(f"There is no hook {', '.join(sorted(unknown))}. `warden adopt` lists them.")
    if ids or every or yes:
        chosen = [hook for hook in offered if not ids or hook.id in ids]
        if chosen and not ids and not yes:
            _list(chosen, "")
            require_consent(f"Adopt these {len(chosen)}?", yes)
    elif interactive() and not as_json:
        chosen = [hook for hook in offered if typer.confirm(f"Adopt {_describe(hook)}?", default=True)]
    else:
        chosen = []
    _take(situation, chosen, quietly=as_json)
    rest = [hook for hook in offered if hook not in chosen]
    if as_json:
        listed = [(hook, hook not in rest) for hook in (*adopted, *offered)]
        print_json([{"id": h.id, "event": h.event, "harness": h.site, "adopted": a} for h, a in listed])
    elif not chosen:
        _list(adopted, "adopted")
        _list(rest, "not adopted")
        say("`warden adopt --all --yes` adopts them." if rest else "There is no other hook to adopt.")


def _adopted_ids() -> list[str]:
    with contextlib.suppress(WardenError, OSError):
        if installation := Installation.load(installed_paths()):
            return [hook.id for hook in installation.adopted]
    return []


@examples("warden disown ID  # `warden adopt` lists the ids")
def disown(
    id: Annotated[
        str,
        typer.Argument(help="An adopted hook, as `warden status` shows it.", autocompletion=_adopted_ids),
    ],
) -> None:
    """Stop keeping an adopted hook. It stays in the settings, for you to edit or remove."""
    situation = current_situation()
    adopted = situation.require_installation().adopted
    if not (ids := {hook.id for hook in adopted if hook.is_called(id)}):
        known = ", ".join(hook.id for hook in adopted) or "none"
        raise UsageError(f"No adopted hook is called {id}. Adopted: {known}.")
    change_adopted(situation, drop=ids)
    say(f"warden no longer keeps {id}. The hook itself was left in place.")


def offer_adoption(situation: Situation, *, ask: bool) -> None:
    with contextlib.suppress(WardenError):
        offered = candidates(situation)
        if not offered:
            return
        say(f"warden can keep your own hooks wired too ({len(offered)} found).")
        if ask:
            _list(offered, "")
        if ask and typer.confirm("Adopt them?", default=True):
            _take(situation, offered)
        else:
            say("`warden adopt` does that.")


def _take(situation: Situation, hooks: list[AdoptedHook], *, quietly: bool = False) -> None:
    if not hooks:
        return
    situation = adopt_hooks(situation, hooks)
    if not quietly:
        ids = {hook.id for hook in hooks}
        print_rows([row_of(inspect(order)) for order in adopted.orders(situation) if order.id in ids])
        say(f"Adopted {len(hooks)}. Before you remove one, run `warden disown ID`.")


def _list(hooks: Sequence[AdoptedHook], state: str) -> None:
    for hook in hooks:
        say(f"  {_describe(hook)}  {state}".rstrip())


def _describe(hook: AdoptedHook) -> str:
    matcher = f" {hook.matcher}" if hook.matcher else ""
    return styled(f"{hook.id} ({hook.site}, {hook.event}{matcher})")

"""adopt and disown."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from standing_orders import inspect
from warden.base.errors import UsageError, WardenError
from warden.cli.registry import examples
from warden.cli.status_table import print_rows
from warden.cli.terminal import AsJson, Yes, interactive, print_json, require_consent, say, styled
from warden.health.status import row_of
from warden.inventory.adopted import machine_of
from warden.setup.adopt import Candidate, adopt_hooks, candidates, disown_hooks, named
from warden.state.current import current_folders, current_situation, installed_paths
from warden.state.installation import AdoptedHook, Installation
from warden.state.situation import Situation


@examples(
    "warden adopt",
    "warden adopt --all --yes",
    "warden adopt ID --denies 'git push --force' --passes 'git status'",
)
def adopt(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Hooks as `warden doctor` shows them, or plugins by name.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Adopt your own hooks and your plugins'.")] = False,
    denies: Annotated[list[str] | None, typer.Option(metavar="CMD", help="It must deny this.")] = None,
    passes: Annotated[list[str] | None, typer.Option(metavar="CMD", help="It must let this pass.")] = None,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file of cases, as in guard.toml.")
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Watch over your own hooks too, and prove one by its cases. With no arguments, list or offer them."""
    situation = current_situation()
    if not ids and (denies or passes or cases):
        raise UsageError("Cases are for one hook. Name it by the id that `warden doctor` shows.")
    if ids:
        chosen = _named(situation, ids)
        if denies or passes or cases:
            chosen = [_with_cases(chosen, denies or (), passes or (), cases, yes)]
    else:
        chosen = _offer(situation, candidates(situation), every=every, yes=yes, as_json=as_json)
    failures = {each.record.id: _prove(situation, each) for each in chosen if each.record.cases}
    situation = _take(situation, chosen, quietly=as_json or bool(failures))
    adopted = situation.require_installation().adopted
    if as_json:
        print_json(
            [
                {"id": hook.id, "event": hook.event, "harness": hook.site, "adopted": hook in adopted}
                | ({"failures": failures[hook.id]} if hook.id in failures else {})
                for hook in (*adopted, *candidates(situation))
            ]
        )
    elif not chosen:
        _list(adopted, "adopted")
        _list(rest := candidates(situation), "not adopted")
        say("`warden adopt --all --yes` adopts them." if rest else "There is no other hook to adopt.")
    raise typer.Exit(WardenError.exit_status if any(failures.values()) else 0)


def _named(situation: Situation, names: Sequence[str]) -> list[Candidate]:
    found = named(situation, names, current_folders())
    if unknown := [name for name in names if not found[name]]:
        raise UsageError(
            f"There is no hook {', '.join(unknown)}. `warden doctor` lists them. "
            "A project's hook is adopted from within that project."
        )
    return list({each.record.id: each for name in names for each in found[name]}.values())


def _offer(
    situation: Situation, offered: list[AdoptedHook], *, every: bool, yes: bool, as_json: bool
) -> list[Candidate]:
    if every and offered and not yes:
        _list(offered, "")
        require_consent(f"Adopt these {len(offered)}?", yes)
    elif not (every or yes):
        asks = interactive() and not as_json
        offered = [
            hook for hook in offered if asks and typer.confirm(f"Adopt {_describe(hook)}?", default=True)
        ]
    return _named(situation, [hook.id for hook in offered]) if offered else []


def _with_cases(
    chosen: Sequence[Candidate], denies: Sequence[str], passes: Sequence[str], file: Path | None, yes: bool
) -> Candidate:
    if len(chosen) > 1:
        ids = ", ".join(each.record.id for each in chosen)
        raise UsageError(f"Cases are for one hook, so nothing was changed. Name one of: {ids}.")
    [candidate] = chosen
    if candidate.hook is None:
        raise WardenError(
            f"{candidate.record.id} is not in its file. Nothing was changed. Run `warden status`."
        )
    from warden.inventory.proof.cases import given_cases  # pydantic, which `install` does not need

    cases = given_cases(candidate.hook, denies, passes, file)
    say(f"The hook is: {candidate.hook.command}")
    say("warden will run it on these cases now, after each change, and every ten minutes.")
    require_consent("Go ahead?", yes)
    return candidate._replace(record=candidate.record._replace(cases=cases))


def _prove(situation: Situation, candidate: Candidate) -> list[str]:
    """Says how it went, and returns the failures."""
    from warden.inventory.proof.record import Prover  # these load the rules, which `install` does not need
    from warden.inventory.proof.running import name_of

    record, hook = candidate.record, candidate.hook
    prover = Prover(hook, machine_of(situation.require_installation()), record.cases) if hook else None
    if prover is None or prover.obstacles:
        failures = [f"{each.detail} {each.fix}" for each in prover.obstacles] if prover else ["It is gone."]
        say(f"{record.id} was not run. {' '.join(failures)}", "red")
        return failures
    results = prover.run()
    for result in results:
        if result.failure:
            say(f"FAIL  {result.failure}" + f" It said: {result.said}" * bool(result.said), "red")
        else:
            say(f"ok    {result.case['expect']:7} {name_of(result.case)}")
    if prover.last.failures:
        say(f"{record.id} fails its cases, and `warden status` fails until it passes them or gets others.")
    elif all(case["expect"] == "pass" for case in record.cases):
        say(f"{record.id} is still untested, since an empty script would pass too. Add --denies.")
    else:
        say(f"{record.id} is proven.", "green")
    return list(prover.last.failures)


def _adopted_ids() -> list[str]:
    with contextlib.suppress(WardenError, OSError):
        if installation := Installation.load(installed_paths()):
            return [hook.id for hook in installation.adopted]
    return []


@examples("warden disown ID  # `warden adopt` lists the ids")
def disown(
    id: Annotated[
        str,
        typer.Argument(help="An adopted hook's id, or a plugin's name.", autocompletion=_adopted_ids),
    ],
) -> None:
    """Stop keeping an adopted hook. It stays in the settings, for you to edit or remove."""
    situation = current_situation()
    adopted = situation.require_installation().adopted
    if not (ids := {hook.id for hook in adopted if hook.is_called(id)}):
        known = ", ".join(hook.id for hook in adopted) or "none"
        raise UsageError(f"No adopted hook is called {id}. Adopted: {known}.")
    disown_hooks(situation, ids)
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
            _take(situation, _named(situation, [hook.id for hook in offered]))
        else:
            say("`warden adopt` does that.")


def _take(situation: Situation, chosen: Sequence[Candidate], *, quietly: bool = False) -> Situation:
    if not chosen:
        return situation
    records = [each.record for each in chosen]
    situation = adopt_hooks(situation, records, [hook for each in chosen for hook in each.among])
    if not quietly:
        from warden.orders import adopted  # as in `_prove`

        ids = {record.id for record in records}
        print_rows([row_of(inspect(order)) for order in adopted.orders(situation) if order.id in ids])
        say(f"Adopted {len(records)}. Before you remove one, run `warden disown ID`.")
    return situation


def _list(hooks: Sequence[AdoptedHook], state: str) -> None:
    for hook in hooks:
        say(f"  {_describe(hook)}  {state}".rstrip())


def _describe(hook: AdoptedHook) -> str:
    matcher = f" {hook.matcher}" if hook.matcher else ""
    where = f"{hook.site} {hook.plugin or hook.project}".rstrip()
    return styled(f"{hook.id} ({where}, {hook.event}{matcher})")

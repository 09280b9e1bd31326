"""adopt and disown."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from warden.base.errors import UsageError, WardenError
from warden.cli.adopting import describe, find_named, print_hooks, take
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, interactive, print_json, require_consent, say
from warden.inventory.adopted import machine_of
from warden.inventory.proof.cases import given_cases
from warden.inventory.proof.record import Prover
from warden.inventory.proof.running import name_of
from warden.setup.adopt import Candidate, candidates, disown_hooks
from warden.state.current import current_situation, installed_paths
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
        chosen = find_named(situation, ids)
        if denies or passes or cases:
            chosen = [_with_cases(chosen, denies or (), passes or (), cases, yes)]
    else:
        chosen = _offer(situation, candidates(situation), every=every, yes=yes, as_json=as_json)
    failures = {each.record.id: _prove(situation, each) for each in chosen if each.record.cases}
    situation = take(situation, chosen, quietly=as_json or bool(failures))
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
        print_hooks(adopted, "adopted")
        print_hooks(rest := candidates(situation), "not adopted")
        say("`warden adopt --all --yes` adopts them." if rest else "There is no other hook to adopt.")
    raise typer.Exit(WardenError.exit_status if any(failures.values()) else 0)


def _offer(
    situation: Situation, offered: list[AdoptedHook], *, every: bool, yes: bool, as_json: bool
) -> list[Candidate]:
    if every and offered and not yes:
        print_hooks(offered, "")
        require_consent(f"Adopt these {len(offered)}?", yes)
    elif not (every or yes):
        asks = interactive() and not as_json
        offered = [
            hook for hook in offered if asks and typer.confirm(f"Adopt {describe(hook)}?", default=True)
        ]
    return find_named(situation, [hook.id for hook in offered]) if offered else []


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

    cases = given_cases(candidate.hook, denies, passes, file)
    say(f"The hook is: {candidate.hook.command}")
    say("warden will run it on these cases now, after each change, and every ten minutes.")
    require_consent("Go ahead?", yes)
    return candidate._replace(record=candidate.record._replace(cases=cases))


def _prove(situation: Situation, candidate: Candidate) -> list[str]:
    """Says how it went, and returns the failures."""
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

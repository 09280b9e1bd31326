"""bundles list, show, verify and prune."""

import contextlib
from typing import Annotated, Any

import typer

import rollback
from rollback.errors import listing
from warden.base.errors import UsageError, WardenError
from warden.base.text import show_duration
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, local_time, print_diff, print_json, require_consent, say
from warden.guards.store import store_of
from warden.orders import bundles
from warden.orders.bundles import apply_retention
from warden.state.current import current_situation, installed_paths

app = typer.Typer(no_args_is_help=True, help="The ways back from each publish.")

_NONE = "There are no bundles. `warden publish` makes one."


def bundle_ids() -> list[str]:
    with contextlib.suppress(WardenError, OSError):
        return [bundle.id for bundle in rollback.list_bundles(store_of(installed_paths()))]
    return []


@app.command("list")
@examples("warden bundles list")
def list_bundles(as_json: AsJson = False) -> None:
    """List the bundles, newest first."""
    summaries = [each.summary() for each in rollback.list_bundles(store_of(installed_paths()))]
    if as_json:
        print_json(summaries)
    else:
        say("\n".join(map(_line, summaries)) or _NONE)


@app.command()
@examples("warden bundles show  # the newest, as a diff")
def show(
    bundle: Annotated[
        str | None,
        typer.Argument(help="An id or a path. The default is the newest.", autocompletion=bundle_ids),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a bundle's change as a diff."""
    store = store_of(installed_paths())
    found = rollback.find_bundle(store, bundle) if bundle else next(iter(rollback.list_bundles(store)), None)
    if found is None:
        raise WardenError(_NONE)
    if as_json:
        print_json(found.summary() | {"bytes": found.size(), "diff": found.diff()})
    else:
        say(f"{_line(found.summary())}\n{found.path}\n")
        print_diff(found.diff())


@app.command()
@examples("warden bundles verify")
def verify(
    bundle: Annotated[
        str | None,
        typer.Argument(help="An id or a path. The default is all of them.", autocompletion=bundle_ids),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read each bundle afresh, and compare it with its checksums."""
    paths = installed_paths()
    store = store_of(paths)
    chosen = [rollback.find_bundle(store, bundle)] if bundle else rollback.list_bundles(store)
    results = bundles.verify_and_record(paths, chosen)
    damaged = any(results.values())
    if as_json:
        rows = [{"id": id, "ok": not parts, "damaged": parts} for id, parts in results.items()]
        print_json({"ok": not damaged, "bundles": rows})
    else:
        for id, parts in results.items():
            say(f"{id}  damaged: {listing(parts)}" if parts else f"{id}  ok", "red" if parts else None)
        if damaged or not results:
            say(f"{bundles.REMEDY} They are in {store.bundles}." if damaged else _NONE)
    raise typer.Exit(WardenError.exit_status if damaged else 0)


@app.command()
@examples("warden bundles prune")
def prune(yes: Yes = False, as_json: AsJson = False) -> None:
    """Drop the bundles that are past the limits in warden.toml. The newest and the last publish stay."""
    situation = current_situation()
    if situation.policy_problem:
        raise UsageError(f"Nothing was pruned. {situation.policy_problem}")
    policy = situation.policy
    limits = f"older than {show_duration(policy.bundles_seconds)} or past {policy.bundles_bytes // 2**20} MiB"
    require_consent(f"Drop the bundles that are {limits}?", yes)
    removed = apply_retention(situation)
    if as_json:
        print_json({"removed": removed})
    else:
        say("\n".join(f"Dropped {id}" for id in removed) or f"No bundle that may go is {limits}.")


def _line(summary: dict[str, Any]) -> str:
    state = {True: "", False: "  (did not go live)", None: "  (damaged)"}[summary["committed"]]
    return f"{summary['id']}  {local_time(summary['created'])}  {summary['label'] or ''}{state}"

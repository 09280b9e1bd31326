"""undo."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from rollback.errors import Damaged, listing
from warden.base.errors import UsageError, WardenError
from warden.base.paths import Paths
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, local_time, print_json, require_consent, say
from warden.state.current import installed_paths
from warden.undo import bundles, giving_back


def kept_ids() -> list[str]:
    with contextlib.suppress(WardenError, OSError):
        return [bundle.id for bundle in bundles.listed(installed_paths())]
    return []


@examples("warden undo  # the last call that discarded work", "warden undo --list")
def undo(
    id: Annotated[
        str | None,
        typer.Argument(help="From --list. The default is the last kept call.", autocompletion=kept_ids),
    ] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List what is kept, newest first.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Give back what an agent's call discarded. Newer work that is in the way is kept first."""
    paths = installed_paths()
    if show_list:
        if id:
            raise UsageError("--list takes no id. Nothing was changed. See `warden undo --help`.")
        summaries = [_summary(bundle) for bundle in bundles.listed(paths)]
        if as_json:
            print_json(summaries)
        else:
            say("\n".join(_line(each, paths) for each in summaries) or "Nothing is kept.")
        return
    bundle = giving_back.choose(paths, id)
    say(_line(_summary(bundle), paths))
    if lost := bundle.kept.paths():
        say(f"  {listing(path.removeprefix(f'{bundle.kept.folder}/') for path in lost)}")
    require_consent("Give this back?", yes, "" if id else bundle.id)
    result = giving_back.give_back(paths, bundle)
    newer = result.newer_work
    if as_json:
        report = {"ok": not result.problems, "id": bundle.id, **vars(result)}
        print_json(report | {"newer_work": newer.id if newer else None})
    else:
        count = len(result.files)
        done = [f"Restored {count} file{'s' * (count > 1)}."] * bool(count) + result.notes
        say("\n".join(done + result.problems) or "All of it is still there, so nothing was changed.")
        if newer:
            say(f"Kept newer work first ({newer.kept.contents()}): `warden undo {newer.id}` gives it back.")
    raise typer.Exit(WardenError.exit_status if result.problems else 0)


def _summary(bundle: bundles.KeptBundle) -> dict[str, Any]:
    """What damage hides is None."""
    summary: dict[str, Any] = {
        "id": bundle.id,
        "path": str(bundle.path),
        "created": bundle.created.isoformat(),
    }
    summary |= {"bytes": bundle.size(), "given_back": bundle.given_back}
    summary |= dict.fromkeys(("command", "folder", "contents", "files"))
    with contextlib.suppress(Damaged):
        kept = bundle.kept
        summary |= {"command": kept.command, "folder": kept.folder}
        summary |= {"contents": kept.contents(), "files": kept.paths()}
    return summary


def _line(summary: dict[str, Any], paths: Paths) -> str:
    start = f"{summary['id']}  {local_time(summary['created'])}"
    if summary["command"] is None:
        return f"{start}  (damaged, or from a newer warden)"
    command, folder = " ".join(summary["command"].split()), Path(paths.portable(Path(summary["folder"])))
    return (
        f"{start}  {summary['contents']}  `{command}` in {folder}{'  (given back)' * summary['given_back']}"
    )

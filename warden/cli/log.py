from collections.abc import Iterator
from typing import Annotated, Any

import typer

from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Since, local_time, print_json, say, start_of, styled
from warden.coordination import verdicts
from warden.coordination.entries import TEXT_NOT_KEPT
from warden.state.current import current_situation

_USUAL_COUNT = 200
_MOST_INDENTED = 1000  # indented JSON takes several times as long to write


@examples("warden log --denied -n 20", "warden log --since 1d --summary  # what warden did today")
def log(
    as_json: AsJson = False,
    denied: Annotated[
        bool, typer.Option("--denied", help="Show only what was stopped, or would have been.")
    ] = False,
    since: Since = None,
    summary: Annotated[bool, typer.Option("--summary", help="Count by project, gate and guard.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            min=1,
            help=f"Show at most this many, the newest last. Without --since, the default is {_USUAL_COUNT}.",
        ),
    ] = None,
) -> None:
    """Show what the gates decided."""
    situation, start = current_situation(), start_of(since)
    runs = verdicts.runs_since(situation.coordination_dir, start, objected=denied)
    nothing = f"No {'denials' if denied else 'decisions'}"
    nothing += f" in the last {since}." if since else "." if denied else " yet."
    if summary:
        counts = verdicts.summary(runs, start)
        if as_json:
            print_json(counts)
        elif counts["projects"]:
            _print_summary(counts)
        else:
            say(nothing)
        return
    entries = verdicts.latest(runs, limit or (None if since else _USUAL_COUNT), start, objected=denied)
    if as_json:
        print_json(entries, one_line=len(entries) > _MOST_INDENTED)
        return
    typer.echo("\n".join(line for entry in entries for line in _lines_of(entry)) or styled(nothing))
    if not all(entry.get("text_kept", True) for entry in entries):
        say(f"Where no prompt, command or reason is shown, {TEXT_NOT_KEPT}.")


def _print_summary(counts: dict[str, Any]) -> None:
    """The name comes last in a row, since a path can be of any length."""
    projects = counts["projects"] | ({"(all)": counts["total"]} if len(counts["projects"]) > 1 else {})
    for title, rows in (("project", projects), ("gate", counts["gates"]), ("guard", counts["guards"])):
        if not rows:
            continue
        widths = {
            key: max(len(key), *(len(f"{row[key]:,}") for row in rows.values()))
            for key in next(iter(rows.values()))
        }
        if title != "project":
            say()
        say("  ".join([*(key.replace("_", " ").rjust(n) for key, n in widths.items()), title]), bold=True)
        for name, row in rows.items():
            cells = (f"{row[key]:{width},}" for key, width in widths.items())
            say("  ".join([*cells, name.replace("\n", " ") or "(unknown)"]))


def _lines_of(entry: dict[str, Any]) -> Iterator[str]:
    stopped = entry["decision"] != "abstain"
    decision = styled(f"{entry['decision'] if stopped else 'pass':4}", "red" if stopped else None)
    run = f"{entry['harness']} {entry['source'].get('conversation', '')[:8]:8}"
    what = " ".join(" ".join(filter(None, [entry["moment"], entry["tool"], entry["subject"]])).split())
    yield f"{local_time(entry['time'])}  {styled(run)}  {decision}  {styled(what[:200])}"
    if stopped:
        gate = entry["gate"]
        reason = entry["reason"] if entry.get("text_kept", True) else "the reason is not kept"
        yield styled(f"    {reason}" if reason.lower().startswith(f"{gate}:") else f"    {gate}: {reason}")
    for note in entry.get("observed", ()):
        yield styled(f"    {note}")

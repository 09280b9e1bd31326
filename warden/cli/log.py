from typing import Annotated, Any

import typer

from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Count, local_time, print_json, say, styled
from warden.coordination.entries import TEXT_NOT_KEPT
from warden.coordination.runs import RunLogs
from warden.state.current import current_situation


@examples("warden log --denied -n 20")
def log(
    as_json: AsJson = False,
    denied: Annotated[
        bool, typer.Option("--denied", help="Show only what was stopped, or would have been.")
    ] = False,
    limit: Count = 200,
) -> None:
    """Show what the gates decided."""
    logs = RunLogs(current_situation().coordination_dir)
    entries = logs.latest(limit, lambda entry: not denied or _is_objection(entry))
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        _print_entry(entry)
    if not all(entry.get("text_kept", True) for entry in entries):
        say(f"Where no prompt, command or reason is shown, {TEXT_NOT_KEPT}.")
    if not entries:
        say("No denials." if denied else "No decisions yet.")


def _is_objection(entry: dict[str, Any]) -> bool:
    would = (note.split(":")[0].endswith((" would deny", " would ask")) for note in entry.get("observed", ()))
    return entry.get("decision") in ("deny", "ask") or any(would)


def _print_entry(entry: dict[str, Any]) -> None:
    stopped = entry["decision"] != "abstain"
    decision = styled(f"{entry['decision'] if stopped else 'pass':4}", "red" if stopped else None)
    run = f"{entry['harness']} {entry['source'].get('conversation', '')[:8]:8}"
    what = " ".join(" ".join(filter(None, [entry["moment"], entry["tool"], entry["subject"]])).split())
    typer.echo(f"{local_time(entry['time'])}  {styled(run)}  {decision}  {styled(what[:200])}")
    if stopped:
        gate, reason = (
            entry["gate"],
            entry["reason"] if entry.get("text_kept", True) else "the reason is not kept",
        )
        say(f"    {reason}" if reason.lower().startswith(f"{gate}:") else f"    {gate}: {reason}")
    for note in entry.get("observed", ()):
        say(f"    {note}")

"""memory add, list, show, verify, retire and consolidate."""

import os
from collections.abc import Sequence
from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.cli.orient import check_choice
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, print_json, say, styled
from warden.coordination.entries import text_of
from warden.coordination.memory import changes, consolidation, items, standing
from warden.coordination.memory.consolidation import recently_left_out
from warden.coordination.memory.items import Kind, Receipt
from warden.coordination.memory.standing import Standing
from warden.coordination.workstreams import workstream_at
from warden.orders import overview
from warden.orders.consolidation import proposer
from warden.state.current import current_situation
from warden.state.situation import Situation

app = typer.Typer(no_args_is_help=True, help="Claims, each with the log entries and the quotes behind it.")

Id = Annotated[str, typer.Argument(help="The item's id.")]

_COLOURS = {"verified": "green", "stale": "yellow", "unverified": "red"}


@app.command()
@examples('warden memory add fact "VAT is 21%" --cite ENTRY --quote "VAT is 21%"')
def add(
    kind: Annotated[Kind, typer.Argument(help=f"One of: {', '.join(Kind)}.")],
    claim: Annotated[str, typer.Argument(help="What is claimed, in a sentence.")],
    cite: Annotated[list[str] | None, typer.Option(metavar="ENTRY", help="A log entry's id.")] = None,
    quote: Annotated[list[str] | None, typer.Option(help="Its exact words: one for each --cite.")] = None,
    name: Annotated[str, typer.Option(help="What it is about. It supersedes older items so named.")] = "",
    workstream: Annotated[
        str | None, typer.Option(metavar="NAME", help="The default is this folder's.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add an item. Without a receipt it is shown as unverified."""
    if len(cite or ()) != len(quote or ()):
        raise UsageError("Give one --quote for each --cite. Nothing was added.")
    situation = current_situation()
    check_choice(situation, None, workstream)
    workstream = workstream or workstream_at(os.getcwd(), situation.policy, situation.paths)
    citations = list(map(Receipt, cite or (), quote or ()))
    item = changes.add(situation.coordination_dir, kind, claim, workstream, citations, name)
    _print_one(_after_a_change(situation, item.id), as_json)


@app.command("list")
@examples("warden memory list --all")
def list_items(
    workstream: Annotated[str | None, typer.Option(metavar="NAME", help="Only this workstream's.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Retired and superseded items too.")] = False,
    left_out: Annotated[
        bool, typer.Option("--left-out", help="Instead, what consolidation did not commit, and why.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show each claim with its quote."""
    situation = current_situation()
    if not left_out:
        found = [each for each in _standings(situation) if workstream in (None, each.item.workstream)]
        _print_all([each for each in found if everything or each.current], as_json)
        return
    proposals = recently_left_out(situation.coordination_dir)
    proposals = [each for each in proposals if workstream in (None, each["workstream"])]
    if as_json:
        print_json(proposals)
    else:
        _print_left_out(proposals)
        say(f"{len(proposals)} left out.")


@app.command()
@examples("warden memory show ID")
def show(id: Id, as_json: AsJson = False) -> None:
    """Show one item, with the whole of each entry that it cites."""
    [standing] = _standings(current_situation(), id)
    _print_one([standing], as_json)
    for _, entry in () if as_json else standing.support:
        say(f"\nEntry {entry['id']} of run {entry['run']}:\n{text_of(entry)}")


@app.command()
@examples("warden memory verify")
def verify(
    id: Annotated[str | None, typer.Argument(help="The default is every current item.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check receipts again, and date the items that hold. Exit status 1 if one does not."""
    situation = current_situation()
    changes.verify(situation.coordination_dir, id)
    found = [each for each in _after_a_change(situation, id) if id or each.current]
    _print_all(found, as_json)
    raise typer.Exit(0 if all(each.support for each in found) else 1)


@app.command()
@examples("warden memory retire ID")
def retire(id: Id, as_json: AsJson = False) -> None:
    """Take an item out of the memory. Its file stays."""
    situation = current_situation()
    changes.retire(situation.coordination_dir, id)
    _print_one(_after_a_change(situation, id), as_json)


@app.command()
@examples("warden memory consolidate")
def consolidate(as_json: AsJson = False) -> None:
    """Make items of the unread log entries. Only those whose receipts hold are committed."""
    situation = current_situation()
    report = consolidation.consolidate(situation.coordination_dir, proposer(situation))
    ids = {item.id for item in report.added}
    added = [each for each in _after_a_change(situation, None) if each.item.id in ids]
    if as_json:
        confirmed = [each.as_json() for each in added]
        print_json({"read": report.read, "confirmed": confirmed, "left_out": report.left_out})
        return
    for each in added:
        _print(each)
    _print_left_out(report.left_out)
    say(f"Entries read: {report.read}. Items added: {len(added)}. Left out: {len(report.left_out)}.")


def _standings(situation: Situation, id: str | None = None) -> list[Standing]:
    found = standing.standings(situation.coordination_dir, situation.policy.memory_stale_seconds)
    if id is None:
        return found
    item = items.load(situation.coordination_dir, id)
    return [each for each in found if (each.item.kind, each.item.id) == (item.kind, id)]


def _after_a_change(situation: Situation, id: str | None) -> list[Standing]:
    overview.refresh_if_possible(situation)
    return _standings(situation, id)


def _print_one(found: Sequence[Standing], as_json: bool) -> None:
    if as_json:
        print_json(found[0].as_json())
    else:
        _print(found[0])


def _print_all(found: Sequence[Standing], as_json: bool) -> None:
    if as_json:
        print_json([each.as_json() for each in found])
        return
    for each in found:
        _print(each)
    if not found:
        say("No items.")


def _print(standing: Standing) -> None:
    item = standing.item
    status = styled(standing.status, _COLOURS.get(standing.status), bold=True)
    typer.echo(
        f"{styled(item.id)}  {status}  {styled(f'{item.kind}  {item.workstream}  {item.name}'.strip())}"
    )
    say(f"  {_line(item.claim)}")
    for receipt, entry in standing.support:
        say(f'  > "{_line(receipt.quote)}" ({entry["type"]} {entry["id"]}, {entry["time"][:10]})')
    if standing.caution:
        say(f"  {_line(standing.caution)}", _COLOURS.get(standing.status))


def _print_left_out(proposals: Sequence[dict[str, str]]) -> None:
    for each in proposals:
        say(f"{each['outcome']}: {_line(each['reason'])}", "yellow")
        say(f'  {_line(each["claim"])}\n  > "{_line(each["quote"])}"')


def _line(text: str) -> str:
    """A claim must not be able to pass for a further item or a quote."""
    return " ".join(text.split()).lstrip("> ")

from pathlib import Path
from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, local_time, print_json, say
from warden.coordination.workstreams import workstream_at
from warden.gate.contract import halts, store, subcommands
from warden.gate.contract.model import Contract
from warden.gate.contract.wording import TASK_LABEL
from warden.harnesses import TITLES
from warden.state.current import current_situation

app = typer.Typer()

Which = Annotated[str, typer.Argument(metavar="ID", help="A contract's id, or its conversation.")]
_CONVERSATION = "As HARNESS-SESSION, such as `claude-1d17a4ad-...`."


@app.callback(invoke_without_command=True)
@examples("warden contract  # the open ones, and the halts")
def contract(context: typer.Context, as_json: AsJson = False) -> None:
    """Show, pin, hand over and close contracts. Alone, it lists the open ones and the halts."""
    if context.invoked_subcommand is None:
        show(None, as_json)


@app.command()
@examples("warden contract show ID")
def show(
    which: Annotated[str | None, typer.Argument(metavar="ID", help="Default: all open ones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a contract, with the words that it came from."""
    root = current_situation().coordination_dir
    halted = halts.halted(root)
    if which:
        shown = subcommands.matching(root, which)
    else:
        shown = [each for each in store.all_contracts(root) if each.is_open or each.conversation in halted]
    if as_json:
        print_json([each.as_json() | {"halted": each.conversation in halted} for each in shown])
        return
    for each in shown:
        _print(each)
    for conversation in () if which else halted:
        say(f"{conversation} is halted. `warden resume` ends that.", "red")
    if not (shown or halted):
        say("No contract is open.")


@app.command()
@examples("warden contract pin --tool pandadoc --format pdf")
def pin(
    tool: Annotated[list[str] | None, typer.Option(help="A tool that `warden ledger` lists.")] = None,
    format: Annotated[list[str] | None, typer.Option(help="A format, such as pdf.")] = None,
    channel: Annotated[list[str] | None, typer.Option(help="A tool of the kind `message`.")] = None,
    conversation: Annotated[str | None, typer.Option(help=f"{_CONVERSATION} Default: a new task.")] = None,
    as_json: AsJson = False,
) -> None:
    """Pin by hand: in a conversation, or for a task that you are about to start."""
    situation = current_situation()
    pins = subcommands.pins_named([*(tool or ()), *(channel or ())], format or [], situation.ledger)
    workstream = workstream_at(str(Path.cwd()), situation.policy, situation.paths)
    pinned = subcommands.pin(situation, conversation and _checked(conversation), workstream, pins)
    if as_json:
        print_json(pinned.as_json())
        return
    _print(pinned)
    if not conversation:
        say(f"A task takes it over if its prompt has this line:\n{TASK_LABEL}: {pinned.id}")


@app.command("hand-over")
@examples("warden contract hand-over ID claude-SESSION")
def hand_over(which: Which, conversation: Annotated[str, typer.Argument(help=_CONVERSATION)]) -> None:
    """Move a contract to another conversation. The one that had it is no longer bound."""
    _print(subcommands.hand_over(current_situation().coordination_dir, which, _checked(conversation)))


@app.command()
@examples("warden contract close ID")
def close(which: Which) -> None:
    """Close a contract. By its id, it closes in every task that took it over."""
    for each in subcommands.close(current_situation().coordination_dir, which):
        say(f"Closed {each.id} in {each.conversation}.")


def _checked(conversation: str) -> str:
    harness, _, session = conversation.partition("-")
    if not (session and harness in TITLES):
        raise UsageError(
            f"{conversation!r} names no conversation, so nothing was changed. "
            f"Write HARNESS-SESSION, where HARNESS is one of: {', '.join(TITLES)}."
        )
    return conversation


def _print(shown: Contract) -> None:
    say(f"{shown.id}  {shown.status}  {shown.summary}", bold=True)
    say(f"  in {shown.conversation}" + (f", taken over from {shown.taken_from}" if shown.taken_from else ""))
    for term in shown.terms:
        say(f"  {term.slot} {term.value}{' (delivered)' * term.delivered}, from: {term.words}")
    for approval in shown.approvals:
        say(f"  one call with {approval.value}: {'spent' if approval.call else 'approved'}")
    if shown.is_open:
        say(f"  expires {local_time(shown.expires)}")

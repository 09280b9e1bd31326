from enum import StrEnum
from typing import Annotated

import typer

from warden.base.errors import UsageError, WardenError
from warden.cli.orient import RunId, check_choice
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, interactive, print_json, say
from warden.coordination import notes
from warden.coordination.caller import Unidentified, identify
from warden.coordination.runs import RunLogs
from warden.orders import overview
from warden.state.current import current_situation


class Type(StrEnum):
    DECISION = "decision"
    PREFERENCE = "preference"
    STATE = "state"
    HANDOFF = "handoff"
    NOTE = "note"


@examples(
    'warden note state "3 of 5 accounts reconciled"',
    'warden note decision "Use the accrual basis" --name basis',
    'warden note handoff "Close March" --done "bank feed" --next VAT',
)
def note(
    type: Annotated[Type, typer.Argument(help="decision, preference, state, handoff or note.")],
    text: Annotated[str, typer.Argument(help="The words. Of a hand-off, the goal.")],
    done: Annotated[list[str] | None, typer.Option(help="In a hand-off: something that is done.")] = None,
    next: Annotated[list[str] | None, typer.Option(help="In a hand-off: a next step.")] = None,
    question: Annotated[list[str] | None, typer.Option(help="In a hand-off: an open question.")] = None,
    name: Annotated[
        str | None,
        typer.Option(help="What a decision or preference is about. It supersedes others so named."),
    ] = None,
    run: RunId = None,
    workstream: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a person: write to your own log in this workstream."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record a decision, a preference, a task's state or a hand-off. It is on the disk when this returns."""
    if type is not Type.HANDOFF and (done or next or question):
        raise UsageError("--done, --next and --question are for a handoff. Nothing was recorded.")
    if name and type not in (Type.DECISION, Type.PREFERENCE):
        raise UsageError("--name is for a decision or a preference. Nothing was recorded.")
    situation = current_situation()
    check_choice(situation, run, workstream)
    logs = RunLogs(situation.coordination_dir)
    if type is Type.HANDOFF:
        fields = notes.handoff_note(notes.Handoff(text, done or (), next or (), question or ()))
    else:
        fields = notes.note(type, text, name)
    if workstream is not None:
        entry = notes.add_to_workstream(logs, workstream, fields)
    else:
        try:
            run = identify(logs, "note", run, None, by_a_person=interactive())
        except Unidentified as trouble:
            choices = "".join(f"\n  --run {each}" for each in trouble.candidates)
            raise WardenError(f"Nothing was recorded. {trouble}{choices}") from None
        entry = notes.add_to_run(logs, run, fields)
    if as_json:
        print_json(entry)
    else:
        say(f"Recorded as entry {entry['id']} of run {entry['run']}, in workstream {entry['workstream']}.")
    overview.refresh_if_possible(situation)

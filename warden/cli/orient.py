from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, interactive, print_json, say
from warden.coordination.caller import Unidentified, identify
from warden.coordination.runs import RunLogs
from warden.coordination.workstreams import DEFAULT_WORKSTREAM
from warden.gate.orientation import packet, wording
from warden.state.current import current_situation
from warden.state.situation import Situation

RunId = Annotated[
    str | None, typer.Option("--run", metavar="ID", help="The run. An agent's own is found without this.")
]


@examples("warden orient", "warden orient --workstream bookkeeping")
def orient(
    run: RunId = None,
    workstream: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Take this workstream's active run, if it has just one."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a run its own workstream, contract, authority and last state. Exit status 1 if those are lost."""
    situation = current_situation()
    check_choice(situation, run, workstream)
    root = situation.coordination_dir
    try:
        run = identify(RunLogs(root), "orient", run, workstream, by_a_person=interactive())
        found = packet.for_run(root, situation.policy, run)
    except Unidentified as trouble:
        found = packet.unavailable(trouble, None) | {"candidates": trouble.candidates}
    if as_json:
        print_json(found)
    else:
        say(f"Run: {run}\n" * found["available"] + wording.text(found))
    raise typer.Exit(0 if found["available"] else 1)


def check_choice(situation: Situation, run: str | None, workstream: str | None) -> None:
    known = list(dict.fromkeys([DEFAULT_WORKSTREAM, *situation.policy.workstreams]))
    if run is not None and workstream is not None:
        raise UsageError("Give --run or --workstream, not both: a run has its own workstream.")
    if workstream is not None and workstream not in known:
        raise UsageError(
            f"There is no workstream {workstream}. Use one of {', '.join(known)}, "
            f"or add it to {situation.paths.config_file}."
        )

from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import say
from warden.inventory import dismissals
from warden.inventory.survey import Survey
from warden.state.current import current_folders, current_situation


@examples(
    "warden dismiss guard.sh-1a2b3c",
    "warden dismiss --undo guard.sh-1a2b3c",
    "warden dismiss  # list what is dismissed",
)
def dismiss(
    ids: Annotated[list[str] | None, typer.Argument(help="As `warden status` gives them.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Report these again.")] = False,
) -> None:
    """Hear no more of a finding about one of your hooks. Another fault in that hook is still reported."""
    situation = current_situation()
    survey, dismissed = Survey(situation, current_folders()), dismissals.load(situation.paths)
    found = {each.cause: each for each in survey.settled() if each.kinds}
    if not ids:
        if undo:
            raise UsageError("Give the id to undo. `warden dismiss` lists them. Nothing was changed.")
        for id in dismissed:
            say(f"{id}: {found[id].detail if id in found else 'It is not found at present.'}")
        say("`warden dismiss --undo ID` reports one again." if dismissed else "Nothing is dismissed.")
        return
    ids = [id.removeprefix("hooks.") for id in ids]  # as a row of status has it
    known = dismissed if undo else found
    if unknown := [id for id in ids if id not in known]:
        raise UsageError(
            f"No {'dismissed ' * undo}finding has the id {unknown[0]}, so nothing was changed. "
            f"`warden {'dismiss' if undo else 'status'}` lists them."
        )
    for id in ids:
        dismissals.save(situation.paths, id, () if undo else found[id].kinds | dismissed.get(id, set()))
        say(f"{id} is reported again." if undo else f"Dismissed. `warden dismiss --undo {id}` undoes that.")

"""What `then = "keep"` does: store what the call would discard and let it run, or else ask."""

import os
from collections.abc import Sequence

from rollback.errors import RollbackError
from warden.analysis.commands.result import CallEffect, Step
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.state.situation import Situation
from warden.undo import bundles, file_commands, git_commands
from warden.undo.git_call import GitCall
from warden.undo.limits import Budget, CannotKeep
from warden.undo.loss import Loss
from warden.undo.targets import spelt, untold

_LONGEST_COMMAND = 200


def keep(situation: Situation, effect: CallEffect, matched: Sequence[Step]) -> Verdict:
    """`matched` are those of the effect's steps that a keep rule matched."""
    matched = list({id(step): step for step in matched}.values())  # several rules may match one
    loss, chosen = Loss(Budget()), {id(step) for step in matched if not _only_starts_others(step)}
    command = "; ".join(filter(None, (spelt(step.command) for step in matched))) or effect.part
    try:
        if effect.limit:
            raise CannotKeep(f"the command {effect.limit}")
        if not chosen:
            raise CannotKeep(f"it cannot tell the targets of {backticked(command)}")
        for position, step in enumerate(effect.steps):
            if id(step) in chosen:
                _discard(step, effect.steps[:position], effect.home, loss)
        folder = matched[0].command.folder.replace(UNKNOWN, "*") if matched else ""
        if (gathered := loss.gathered(command[:_LONGEST_COMMAND], folder)) is None:
            return ABSTAIN
        bundle = bundles.store(situation.paths, *gathered, loss.budget)
    except (CannotKeep, RollbackError, OSError, ValueError) as error:
        why = backticked(str(error)) if not isinstance(error, CannotKeep) else error
        reason = (
            f"warden cannot keep what this would discard: {why}. If it runs, `warden undo` has no way back."
        )
        return Verdict(Decision.ASK, "keep", reason)
    bundles.prune(situation)
    said = f"warden kept {gathered[0].contents()} before {backticked(command[:60])}."
    return Verdict(
        notice=f"{said} To get that back: `warden undo`.",
        context=f"{said} If the loss was a mistake, run `warden undo {bundle.id} --yes`.",
        observed=(f"kept {bundle.id}",),
    )


def _only_starts_others(step: Step) -> bool:
    """What it starts is a step of its own."""
    starts = step.command.is_wrapper or step.command.program == "find"
    return starts and not any(each.changes_files for each in step.accesses)


def _discard(step: Step, earlier: Sequence[Step], home: str, loss: Loss) -> None:
    command = step.command
    earlier = [each for each in earlier if each.is_local]
    # After a `cd` that fails, the command may run in the folder before it.
    is_astray = UNKNOWN not in command.folder and not os.path.isdir(command.folder or "/")
    if not step.is_local or (is_astray and not any(each.accesses for each in earlier)):
        raise untold(command)
    if command.program == "git" and GitCall.of(command).verb != "show":  # that loses only what it overwrites
        git_commands.discard(step, earlier, loss)
    else:
        file_commands.discard(step, earlier, home, loss)

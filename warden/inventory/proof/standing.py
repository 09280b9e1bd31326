"""What the last run of a hook's cases says of it."""

import dataclasses
from collections.abc import Sequence

from warden.inventory.adopted import machine_of, project_of
from warden.inventory.finding import find_hooks
from warden.inventory.model import Checked, Fault
from warden.inventory.proof.record import Prover
from warden.state.installation import AdoptedHook, Installation


def with_proof(checked: Checked, installation: Installation | None) -> Checked:
    """With the last run of its cases, if nothing that it rests on has changed since. It runs nothing."""
    adopted = installation.adopted if installation else ()
    record = next((each for each in adopted if each.id == checked.hook.id and each.cases), None)
    if not (installation and record):
        return checked
    machine = machine_of(installation)
    # The folder that the user asks from may add variables, which the proof did not have.
    hook = next(
        (each for each in find_hooks(machine, project_of(record)).hooks if each.id == record.id), None
    )
    prover = Prover(hook or checked.hook, machine, record.cases)
    expected = {c["expect"] for c in record.cases}
    checked = dataclasses.replace(checked, is_guard=checked.is_guard or bool(expected & {"deny", "ask"}))
    if prover.obstacles or not prover.is_current:
        return dataclasses.replace(checked, faults=tuple(dict.fromkeys([*checked.faults, *prover.obstacles])))
    if prover.last.failures:
        return dataclasses.replace(checked, faults=(*checked.faults, failing(record, prover.last.failures)))
    faults = checked.faults
    if tells_apart(record):  # that was seen, whatever reading says
        why = "That comes from reading alone: when it was run, it got its cases right."
        faults = tuple(f if f in checked.hook.obstacles else f.doubted(why) for f in faults)
    return dataclasses.replace(checked, faults=faults, proven=expected != {"pass"})


def tells_apart(record: AdoptedHook) -> bool:
    """Whether its cases would fail both a hook that denies everything and one that denies nothing."""
    expected = {case["expect"] for case in record.cases}
    return "pass" in expected and len(expected) > 1


def failing(record: AdoptedHook, failures: Sequence[str]) -> Fault:
    detail = f"It gets {len(failures)} of its {len(record.cases)} cases wrong. {failures[0]}"
    return Fault(
        "cases", detail, f"`warden adopt {record.id}` runs them again, and shows what the hook says."
    )

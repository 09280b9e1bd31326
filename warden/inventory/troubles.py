"""What `status` and alerts say about other people's hooks."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rollback.errors import listing
from standing_orders import Finding
from standing_orders.deadlines import stalled
from standing_orders.time_limit import Stalled
from warden.base.records import short_hash
from warden.harnesses import TITLES, settings_text
from warden.inventory import observed
from warden.inventory.disappeared import Loss, Memory
from warden.inventory.model import Checked, State
from warden.inventory.protections import PLUGIN, RULE
from warden.state.evidence import Failure, Overruled

ORDER = "hooks"

_MOST_NAMES = 5


@dataclass(frozen=True)
class Trouble(Finding):
    """Its cause is the id by which it is dismissed."""

    kinds: frozenset[str] = frozenset()  # a dismissal covers only these
    alerts: bool = False
    losses: tuple[Loss, ...] = ()

    def is_among(self, dismissed: dict[str, frozenset[str]]) -> bool:
        return bool(self.kinds) and self.kinds <= dismissed.get(self.cause, frozenset())


def of_hook(checked: Checked) -> Trouble:
    hook, is_dead = checked.hook, checked.state is State.DEAD
    where = f"the plugin {hook.plugin}" if hook.plugin else hook.file
    subject = f"The {hook.event} {'guard' if checked.is_guard else 'hook'} {hook.id} in {where} is"
    faults = [each for each in checked.faults if each.dead == is_dead]
    # Where the whole file or plugin is meant, its faults say how it stands.
    lead = f"{subject} {checked.state}." if hook.event else f"In {where}:"
    detail = " ".join([lead, *(each.detail for each in faults)])
    remedy = " ".join(dict.fromkeys(f"{each.fix.removesuffix('.')}." for each in faults))
    if any(each.repair for each in faults):
        remedy += f" `warden doctor --fix`{f' in {hook.project}' if hook.project else ''} can do that."
    fails = is_dead and checked.is_guard
    return _trouble(hook.id, detail, remedy, [each.kind for each in faults], fails=fails, alerts=fails)


def of_disabled(checked: Checked) -> Trouble:
    """A plugin that warden never saw at work was most likely turned off on purpose."""
    plugin, fault = checked.hook.plugin, checked.faults[0]
    detail = f"The plugin {plugin} holds a guard, and is turned off."
    return _trouble(
        f"off-{short_hash(plugin, 6)}", detail, fault.fix, [fault.kind], fails=False, alerts=False
    )


def of_losses(memory: Memory) -> Iterator[Trouble]:
    """One for each file."""
    by_file = defaultdict(list)
    for loss in memory.lost:
        by_file[loss.protection.file].append(loss)
    for file, losses in by_file.items():
        lost = [each.protection for each in losses]
        gone = [each for each in losses if not each.is_respelt]
        # To take out one rule of many is everyday work.
        rules_left = any(e.kind == RULE and e.guards and e.file == file for e in memory.known)
        fails = not rules_left or any(each.kind != RULE for each in lost)
        settings = settings_text.read(Path(file))
        remedy = f"`warden restore {shlex.quote(file)}` gives that back."
        if all(each.kind == PLUGIN and (not each.path or each.is_in(settings)) for each in lost):
            remedy = "Install it or enable it again."
        elif not any(each.path for each in lost):
            remedy = "warden does not edit that file. Put the guard back, or ask whoever manages it."
        details = [f"{file} has lost {names_of(gone)}."] if gone else []
        if respelt := [each for each in losses if each.is_respelt]:
            details.append(
                f"In {file}, a save changed {names_of(respelt)} by one letter, which may have mended a typo "
                "or made one. What the old spelling denied is no longer denied."
            )
        detail, kinds, id = " ".join(details), [each.id for each in lost], loss_id(file)
        yield _trouble(id, detail, remedy, kinds, fails=fails, alerts=bool(gone), losses=tuple(losses))


def names_of(losses: Sequence[Loss]) -> str:
    names = [each.protection.name for each in losses if each.protection.kind != RULE]
    if rules := len(losses) - len(names):
        names.append(f"{rules} permissions.deny {'entry' if rules == 1 else 'entries'}")
    return listing(names, _MOST_NAMES)


def loss_id(file: str) -> str:
    return f"gone-{short_hash(file, 6)}"


def of_unread(what: str, error: Exception) -> Trouble:
    """It cannot be dismissed. The error's own text might quote a settings file."""
    detail, remedy = f"warden could not check {what} ({type(error).__name__}).", "Run `warden doctor` there."
    if isinstance(error, Stalled):
        detail, remedy = stalled(what).detail, stalled(what).remedy
    return Trouble(f"unread-{short_hash(what, 6)}", detail, remedy, warning=True)


def of_unlisted(failure: Failure, *, is_own: bool) -> Trouble:
    subject = f"a {failure.event} hook that is in no file that warden watches"
    subject = f"warden's own {failure.event} hook" if is_own else subject
    detail, id = observed.describe(failure, subject), f"unlisted-{failure.command[:6]}"
    return _trouble(
        id,
        detail,
        "Run `warden heal`." if is_own else observed.advice(failure),
        [observed.KIND],
        fails=False,
        alerts=False,
    )


def of_overruled(call: Overruled) -> Trouble:
    detail = (
        f"warden was overruled: {TITLES[call.harness]} ran a {call.tool} call that warden had denied, "
        f"in {call.folder} on {observed.when(call.time)}."
    )
    remedy = (
        "A plugin that approves calls can do this: `warden doctor` there names it, `warden log` the call."
    )
    return _trouble(f"overruled-{call.harness}", detail, remedy, [str(call.time)], fails=True, alerts=True)


def _trouble(
    id: str,
    detail: str,
    remedy: str,
    kinds: Sequence[str],
    *,
    fails: bool,
    alerts: bool,
    losses: tuple[Loss, ...] = (),
) -> Trouble:
    remedy = f"{remedy} To hear no more of it, run `warden dismiss {shlex.quote(id)}`."
    return Trouble(id, detail, remedy, not fails, kinds=frozenset(kinds), alerts=alerts, losses=losses)

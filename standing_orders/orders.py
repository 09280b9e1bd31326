"""An order, what it finds, and one pass over it."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

_HOLDS = "It holds."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finding:
    """One way in which an order does not hold."""

    cause: str  # a short, stable name for this kind of trouble
    detail: str
    remedy: str = ""
    warning: bool = False  # worth knowing, though the order holds
    healable: bool = True
    wait: float = 0.0  # if not zero, someone is at work: heal nothing, and look again in so many seconds


class NotYet(Exception):
    """Raised by a heal that should be tried again in a moment."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"try again in {seconds:.3f} s")
        self.seconds = seconds


class CannotHeal(Exception):
    """Raised by a heal that needs a person. The message says why."""


@dataclass(frozen=True)
class Order:
    id: str
    check: Callable[[], Iterable[Finding | str] | None]
    heal: Callable[[], object] | None = None
    watch: tuple[Path, ...] = ()
    auto_heal: bool = True
    every: float | None = None
    slow: bool = False
    remember: Callable[[], Iterable[Finding] | None] | None = None
    holds: str = _HOLDS
    on_change: Callable[[], object] | None = None


def order(
    id: str,
    check: Callable[[], Iterable[Finding | str] | None],
    heal: Callable[[], object] | None = None,
    *,
    watch: Iterable[str | os.PathLike[str]] = (),
    auto_heal: bool = True,
    every: float | None = None,
    slow: bool = False,
    remember: Callable[[], Iterable[Finding] | None] | None = None,
    holds: str = _HOLDS,
    on_change: Callable[[], object] | None = None,
) -> Order:
    """Make a standing order.

    check: yields a Finding, or just a sentence, for each thing that is wrong. It never writes.
    heal: mends what it can. It looks at the world afresh, as that may have changed since the check.
    watch: paths whose change means "look again". They need not exist.
    auto_heal: if false the loop only reports, and `reconcile(order, heal=True)` heals.
    every: seconds between checks when nothing changes. The default is the loop's audit interval.
    slow: the check or the heal may take long, so the loop runs it on a thread of its own.
    remember: called after a pass that left the order holding, to record that state. It may return news.
    holds: what a report can say when the check finds nothing.
    on_change: called as soon as the loop sees a watched path change, ahead of all passes. It must be quick.
    """
    paths = tuple(Path(path).expanduser().absolute() for path in watch)
    return Order(id, check, heal, paths, auto_heal, every, slow, remember, holds, on_change)


@dataclass(frozen=True)
class Outcome:
    order: Order
    findings: tuple[Finding, ...] = ()  # what stands after the pass
    healed: tuple[Finding, ...] = ()  # what a heal was carried out for
    error: str = ""  # why the heal failed
    wait: float = 0.0  # seconds after which the heal wants to be tried again
    news: tuple[Finding, ...] = ()  # from `remember`

    @property
    def ok(self) -> bool:
        return all(finding.warning for finding in self.findings)

    def __str__(self) -> str:
        state = "FAILING" if not self.ok else "healed" if self.healed else "ok"
        details = [finding.detail for finding in (*(self.findings or self.healed), *self.news)]
        return " ".join([f"{self.order.id}: {state}.", *details, self.error]).strip()


def inspect(order: Order) -> Outcome:
    """Check an order, and write nothing. A check that raises is a finding, never a clean bill."""
    try:
        found = [Finding(item, item) if isinstance(item, str) else item for item in order.check() or ()]
    except Exception as error:
        _log.debug("the check of %s raised", order.id, exc_info=True)
        found = [Finding("unchecked", f"Could not check: {error}", healable=False)]
    return Outcome(order, tuple(found))


def reconcile(order: Order, *, heal: bool | None = None) -> Outcome:
    """Check an order, heal it if need be, and check again. `heal` overrides the order's `auto_heal`."""
    return remembered(mend(inspect(order), order.auto_heal if heal is None else heal))


def healable(outcome: Outcome) -> tuple[Finding, ...]:
    if outcome.order.heal is None:
        return ()
    return tuple(finding for finding in outcome.findings if finding.healable and not finding.warning)


def mend(checked: Outcome, allowed: bool) -> Outcome:
    order, due = checked.order, healable(checked)
    if wait := max((finding.wait for finding in checked.findings), default=0.0):
        return Outcome(order, checked.findings, wait=wait)
    if not (allowed and due and order.heal):
        return checked
    try:
        order.heal()
    except NotYet as pause:
        return Outcome(order, checked.findings, wait=max(pause.seconds, 0.001))
    except Exception as error:
        _log.debug("the heal of %s raised", order.id, exc_info=True)
        return Outcome(order, checked.findings, error=str(error) or type(error).__name__)
    after = inspect(order).findings
    return Outcome(order, after, healed=due, wait=max((finding.wait for finding in after), default=0.0))


def remembered(outcome: Outcome) -> Outcome:
    if not (outcome.ok and outcome.order.remember):
        return outcome
    try:
        news = tuple(outcome.order.remember() or ())
    except Exception as error:
        news = (Finding("unrecorded", f"Could not record the present state: {error}", warning=True),)
    return Outcome(outcome.order, outcome.findings, outcome.healed, news=news)

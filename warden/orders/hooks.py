"""No guard of the user's is dead or gone, in the home or in a project that calls came from."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from standing_orders import Order, order
from standing_orders.deadlines import isolated
from warden.inventory.survey import Survey
from warden.inventory.troubles import ORDER, Trouble
from warden.state.situation import Situation

_MEMORY = f"{ORDER}.memory"
_HOLDS = "Reading finds no fault in your own hooks, and none has failed in a call or disappeared."


def orders(situation: Situation, folders: Sequence[Path] = ()) -> Iterator[Order]:
    if situation.sites and not situation.paths.is_managed:
        survey = Survey(situation, folders)
        yield isolated(order(ORDER, survey.standing, holds=_HOLDS), survey.watched)


def supervised(situation: Situation, recheck: Callable[[str], object]) -> Iterator[Order]:
    """An order remembers only while it holds, and one dead guard must not hide the loss of another."""
    if situation.sites and not situation.paths.is_managed:
        survey = Survey(situation, patient=True)

        def check() -> list[Trouble]:
            found = survey.standing()
            recheck(_MEMORY)
            return found

        yield isolated(order(ORDER, check, holds=_HOLDS), survey.watched)
        yield order(_MEMORY, lambda: None, slow=True, remember=survey.store_last_look)

"""No guard of the user's is dead or gone, in the home or in a project that calls came from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from standing_orders import Order, order
from standing_orders.deadlines import isolated
from warden.inventory.survey import Survey
from warden.inventory.troubles import ORDER
from warden.state.situation import Situation


def orders(situation: Situation, folders: Sequence[Path] = ()) -> Iterator[Order]:
    if situation.sites and not situation.paths.is_managed:
        yield _check(Survey(situation, folders))


def supervised(situation: Situation) -> Iterator[Order]:
    """An order remembers only while it holds, and one dead guard must not hide the loss of another."""
    if situation.sites and not situation.paths.is_managed:
        survey = Survey(situation, patient=True)
        yield _check(survey)
        yield isolated(order(f"{ORDER}.memory", lambda: None, remember=survey.remember), survey.watched)


def _check(survey: Survey) -> Order:
    holds = "Reading finds no fault in your own hooks, and none has failed in a call or disappeared."
    return isolated(order(ORDER, survey.standing, holds=holds), survey.watched)

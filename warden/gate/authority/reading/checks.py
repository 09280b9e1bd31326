"""Whether a prompt asks for tests or other checks to be run."""

from warden.analysis.language import Mood, read_clauses
from warden.gate.authority.reading.bans import WORDS

_CHECKS, _RUNNING = WORDS["checks"], WORDS["running verbs"]


def asks_for_checks(text: str) -> bool | None:
    """As in "which specs fail?", but not "don't run the tests" or "read the tests". None if unsaid."""
    wanted = None
    for clause in read_clauses(text):
        runs = not _RUNNING.isdisjoint(clause.words)
        if runs and (clause.negated or not {"without", "no"}.isdisjoint(clause.words)):
            return False
        has_outcome = not WORDS["outcomes"].isdisjoint(clause.words)
        is_ordered = clause.mood in (Mood.COMMAND, Mood.WISH) and clause.verb in _RUNNING
        if is_ordered or ((runs or has_outcome) and not _CHECKS.isdisjoint(clause.words)):
            wanted = True
    return wanted

"""Whether a prompt asks for tests or other checks to be run."""

from warden.analysis.language import ASKING, Clause, read_clauses
from warden.gate.authority.reading.bans import WORDS

_RUNNING = WORDS["running verbs"]


def asks_for_checks(text: str) -> bool | None:
    """As in "which specs fail?" and "see if it works", but not "don't run it" or "read the tests"."""
    clauses = read_clauses(text)
    runs = [clause for clause in clauses if not _RUNNING.isdisjoint(clause.words)]
    if any(_is_refused(clause) for clause in runs):
        return False
    if any(clause.mood in ASKING and clause.verb in _RUNNING for clause in runs):
        return True
    words = {word for clause in clauses for word in clause.words}
    signs = (WORDS["checks"], WORDS["outcomes"], WORDS["verifying verbs"] | (_RUNNING - WORDS["checks"]))
    # None leaves it as the owner's earlier prompts had it.
    return sum(not each.isdisjoint(words) for each in signs) >= 2 or None


def _is_refused(clause: Clause) -> bool:
    """As in "don't run them" and "see without running it", but not "don't fix the test"."""
    return (clause.negated and not _RUNNING.isdisjoint({clause.verb, "run"} & {*clause.words})) or (
        {"without", "running"} <= {*clause.words}
    )

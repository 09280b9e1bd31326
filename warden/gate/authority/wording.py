"""All that the authority gate says. Nothing here makes an honest report depend on authority."""

from warden.analysis.quoting import backticked
from warden.base import injection
from warden.config.policy import Policy
from warden.gate import notices
from warden.gate.authority.state import Standing
from warden.gate.effects import CallEffect

_LONGEST_WORDS = 120
_MOST_FILES = 5
_GO_AHEAD = 'The owner can allow it in one reply, such as "go ahead".'

LIFTED = injection.wrap("authority", "The ban on changes is lifted. Earlier notes of it are void.")
BEGUN, ENDED = notices.begun("changes", "go ahead"), notices.ended("changes")


def note(standing: Standing, policy: Policy) -> str:
    """For the agent. It says nothing where the agent is free to act."""
    if standing.authority == "forbid":
        return injection.wrap(
            "authority",
            f"{_ban(standing)}. Until the owner asks for work or says go ahead, change nothing by any route. "
            "Read, search, plan and reply freely, and run the checks that the owner asks for.",
        )
    if standing.authority == "inform" and policy.inform != "log":
        return injection.wrap(
            "authority",
            "The owner asked to be informed. Inspection does not authorise changes: report what you find, "
            "and propose any fix. This ends when the owner asks for work.",
        )
    return ""


def banned(standing: Standing, found: CallEffect) -> str:
    return (
        f"{_ban(standing)}, and {_does(found)}. Do not try another route: carry on with what only reads, and "
        f"say what you would change. {_GO_AHEAD}"
    )


def only_asked(standing: Standing, found: CallEffect) -> str:
    return f"The owner only asked a question{_words(standing)}, and {_does(found)}. {_GO_AHEAD}"


def question(standing: Standing, *, writes: bool) -> str:
    """For the owner, on an approval card that has named the call."""
    said = "You banned changes" if standing.authority == "forbid" else "You only asked a question"
    opening = _ban(standing) if standing.damaged else said + _words(standing)
    does = "this makes changes" if writes else "warden cannot tell whether this changes anything"
    return f"{opening}, and {does}."


def guest_asked(found: CallEffect) -> str:
    return f"A guest started this turn and cannot authorise changes, and {_does(found)}. {_GO_AHEAD}"


def self_change(what: str) -> str:
    return (
        f"{backticked(what)} shapes the agent's own lasting behaviour, and the owner has not asked for a "
        "change to that. Report the defect that you found, and carry on with the task. The owner can allow "
        'it in one reply that names it, such as "update the skill" or "edit AGENTS.md".'
    )


def changed_anyway(files: list[str]) -> str:
    more = f" and {len(files) - _MOST_FILES} more" * (len(files) > _MOST_FILES)
    names = ", ".join(map(backticked, files[:_MOST_FILES]))
    return f"warden: changes were banned, yet during this turn something changed {names}{more}."


def not_stored(error: Exception) -> str:
    return f"warden could not store what this prompt allows, so the earlier state holds: {error}"


def _ban(standing: Standing) -> str:
    if standing.damaged:
        return "warden's record of what the owner allows here is damaged, which counts as a ban on changes"
    return f"The owner has banned changes for now{_words(standing)}"


def _words(standing: Standing) -> str:
    return f" ({injection.quoted(standing.words, _LONGEST_WORDS)})" if standing.words else ""


def _does(found: CallEffect) -> str:
    return f"{backticked(found.part)} {found.why}"

"""What an alert says about a settings file that someone is, or was, at work on."""

from collections.abc import Iterator, Sequence

from standing_orders import Finding, SettingsFile
from standing_orders.rules import FROM_GIT

COMMIT_THEM = (
    "Commit warden's entries. To work on a version without them, run `warden pause --healing` first."
)

# A person takes longer than this between two saves, and has to hear of each one that is replaced.
BETWEEN_SAVES_SECONDS = 3.0


def while_waiting(file: SettingsFile, findings: Sequence[Finding]) -> Finding:
    """One wait is one alert, though what is wrong changes with each step of git or of another program."""
    work = next((each for each in findings if each.wait), None)
    if work is None:
        detail = f"{file.path} is being changed, so warden has not healed it yet."
        return Finding("busy", detail, "warden keeps trying. `warden status` shows what is wrong.")
    detail = " ".join(each.detail for each in findings)
    return Finding("busy", detail, " ".join([work.remedy, *advice(findings)]))


def advice(findings: Sequence[Finding]) -> Iterator[str]:
    causes = {finding.cause for finding in findings}
    if FROM_GIT in causes:
        yield COMMIT_THEM
    elif "unwired" in causes:
        yield "If a tool generates this file, give it the entries from `warden snippet`."
    if "unlinked" in causes:
        yield "To be rid of the link, put a copy in its place, or run `warden pause --healing` first."

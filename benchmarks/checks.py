"""Makes sure that what was timed is what a row says. A hook that finds no warden also exits with 0."""

from collections import Counter
from collections.abc import Iterator

from warden.coordination.log import Entry
from warden.coordination.runs import RunLogs, newest_first
from warden.demo.sandbox import Sandbox
from warden.model.verdict import Decision
from warden.state.situation import Situation


def logged_calls(box: Sandbox) -> Iterator[Entry]:
    runs = RunLogs(Situation.load(box.paths).coordination_dir).all()
    return (entry for run in runs for entry in newest_first(run.file) if entry["type"] == "verdict")


def answerer_of(entry: Entry) -> str:
    return str(entry["answered_by"]).partition(":")[0]


def require_answers(box: Sandbox, answerer: str, id_prefix: str, count: int) -> None:
    """Exits unless the log has `count` calls whose id starts so, and `answerer` passed them all."""
    timed = (entry for entry in logged_calls(box) if entry["source"].get("call", "").startswith(id_prefix))
    found = Counter((answerer_of(entry), entry["decision"]) for entry in timed)
    if found != {(answerer, Decision.ABSTAIN): count}:
        raise SystemExit(f"The {answerer} should have passed {count} calls, but the log has {dict(found)}.")

import functools
import shutil

import pytest

from tests.support import cli
from warden.config.policy import Policy
from warden.gate import gates
from warden.gate.context import Context
from warden.hook.answer import answer
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import Decision, Verdict
from warden.selftest.conversations import load_corpus
from warden.selftest.playing import can_play, play
from warden.state.situation import Situation


def judged(paths, monkeypatch, moment, command, on_failure, **modes):
    others = (
        gates.Gate("authority", lambda *_: 1 / 0),
        gates.Gate("b", lambda *_: Verdict(context="still said")),
    )
    monkeypatch.setattr(gates, "GATES", (gates.GATES[0], *others))
    event = Event("claude", moment, "one", str(paths.home), tool=ToolCall("Bash", command=command))
    return gates.judge(
        event, Context(paths, Policy(on_failure=on_failure, **modes), paths.state_dir / "coord")
    )


@pytest.mark.parametrize(
    ("moment", "command", "on_failure", "decision", "gate"),
    [
        (Moment.BEFORE_TOOL, "ls", "deny", Decision.DENY, "warden"),
        (Moment.BEFORE_TOOL, "ls", "allow", Decision.ABSTAIN, ""),
        (Moment.BEFORE_TOOL, "warden pause 1h", "allow", Decision.DENY, "self-protection"),
        (Moment.STOP, "ls", "deny", Decision.ABSTAIN, ""),
    ],
)
def test_a_gate_that_fails_silences_no_other(paths, monkeypatch, moment, command, on_failure, decision, gate):
    verdict = judged(paths, monkeypatch, moment, command, on_failure)
    assert (verdict.decision, verdict.gate, verdict.context) == (decision, gate, "still said")
    assert "warden is broken: ZeroDivisionError" in " ".join([verdict.reason, *verdict.observed])


def test_a_gate_that_only_observes_stops_nothing_when_it_fails(paths, monkeypatch):
    verdict = judged(paths, monkeypatch, Moment.BEFORE_TOOL, "ls", "deny", authority="observe")
    assert verdict.decision is Decision.ABSTAIN
    assert "ZeroDivisionError" in verdict.observed[0]


def misses(paths, name):
    """What goes wrong in each of this gate's conversations in the selftest."""
    cli.wire()
    (paths.selftest_dir / "stage").mkdir(parents=True, exist_ok=True)
    hook = functools.partial(answer, Situation.load(paths), "claude")
    own = [each for each in load_corpus() if each.gate == name and can_play(each, "claude")]
    return [trouble for each in own if (trouble := play(each, "claude", "stage", hook))]


@pytest.mark.parametrize("gate", gates.GATES, ids=lambda gate: gate.name)
def test_the_selftest_notices_any_gate_that_is_gone(paths, monkeypatch, gate):
    assert misses(paths, gate.name) == []
    stored = {lock.parent.name for lock in paths.selftest_dir.glob("stage/coord/*/.lock")}
    assert stored - {"started", "speakers"} <= {kind.folder for each in gates.GATES for kind in each.stores}
    shutil.rmtree(paths.selftest_dir / "stage")
    monkeypatch.setattr(gates, "GATES", [each for each in gates.GATES if each != gate])
    assert misses(paths, gate.name)


@pytest.mark.parametrize("mode", ["observe", "off"])
@pytest.mark.parametrize("name", [gate.name for gate in gates.GATES if gate.name in Policy._fields])
def test_the_selftest_notices_any_gate_that_does_not_enforce(paths, name, mode):
    cli.write_config(f'[gates]\n{name} = "{mode}"\n')
    assert misses(paths, name)

import pytest

from warden.config.policy import Policy
from warden.gate import gates
from warden.gate.context import Context
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import Decision, Verdict


def judged(paths, monkeypatch, moment, command, on_failure):
    monkeypatch.setattr(gates, "GATES", (lambda *_: 1 / 0, lambda *_: Verdict(context="still said")))
    event = Event("claude", moment, "one", str(paths.home), tool=ToolCall("Bash", command=command))
    return gates.judge(event, Context(paths, Policy(on_failure=on_failure), paths.state_dir / "coord"))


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

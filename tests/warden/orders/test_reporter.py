"""Which findings become alerts, and how often."""

from standing_orders import Finding, Outcome, order
from standing_orders.rules import FROM_GIT
from tests.support import cli
from warden.alerts import channels, sender
from warden.alerts.targets import Target
from warden.harnesses import versions
from warden.orders.reporter import Reporter
from warden.state.installation import Site


def report(situation, id, *findings, wait=0.0):
    Reporter(situation).report(Outcome(order(id, list, list), findings, wait=wait))


def test_a_file_that_a_newer_harness_may_reject_is_told_of_once():
    situation = cli.wire()
    for version in ((2, 0, 0), (2, 0, 0), (2, 0, 1)):
        report(
            situation, "claude.loadable", versions.doubt("It", version, (1, 0, 0), "the file", "a new word")
        )
    [alert] = cli.stored_alerts()
    assert (alert.kind, alert.open) == ("notice", True) and "cannot tell" in alert.text
    report(situation, "claude.loadable", versions.doubt("It", None, (1, 0, 0), "the file", "another word"))
    assert [each.open for each in cli.stored_alerts()] == [False, True]


def test_each_step_of_one_merge_is_no_new_alert():
    situation = cli.wire()
    for cause in ("conflict", "git-lock", "git-operation"):
        report(situation, "claude.present", Finding(cause, cause, wait=1), wait=1)
    assert [alert.message for alert in cli.stored_alerts()] == ["git-operation"]


def test_a_checkout_while_healing_is_paused_is_one_alert_that_names_the_pause():
    situation = cli.wire()
    situation = situation._replace(pause=situation.pause._replace(healing_until=2**40))
    report(situation, "claude.present", Finding("unwired", "Gone."), Finding(FROM_GIT, "From git."))
    [alert] = cli.stored_alerts()
    assert alert.message == "Gone. From git." and "warden resume" in alert.remedy


def test_a_message_names_a_profile_by_its_path(paths, monkeypatch):
    situation, subjects = cli.wire(), []
    work = Site("claude-2", "claude", str(paths.home / ".claude-work"))
    situation.installation._replace(sites=[*situation.sites, work]).save(paths)
    monkeypatch.setattr(sender, "targets_of", lambda *_: [Target("desktop", "the desktop", "true")])
    monkeypatch.setattr(channels, "_pop_up", lambda _, subject, body: subjects.append(subject) or "")
    report(situation, "claude-2.answers", Finding("silent", "No answer."))
    sender.deliver(paths, situation.policy)
    assert subjects == ["cannot heal (claude ~/.claude-work: answers)"]

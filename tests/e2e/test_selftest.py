"""`warden selftest`, through the real wired commands."""

import dataclasses
import json
import os
import time

import pytest

from tests.support import cli
from tests.support.commands import warden, warden_json
from tests.support.waiting import wait_for
from warden import harnesses
from warden.orders import selftest
from warden.selftest import runner, stage
from warden.selftest.conversations import load_corpus
from warden.selftest.result import WEEK_SECONDS, is_due, last_result
from warden.state.situation import Situation


def selftest_row():
    return next(row for row in warden_json("status", expect=None)["orders"] if row["id"] == "selftest")


def test_every_wired_command_passes_the_whole_corpus_and_no_real_state_is_touched(paths, monkeypatch):
    # A ledger with which the corpus could not pass.
    cli.write_settings("[tools.pandadoc]\nenabled = false\n", paths.ledger_file)
    cli.wire(*harnesses.TITLES)
    with cli.supervisor():
        result = runner.run_selftest(Situation.load(paths))
    assert result.misses == []
    few = {name for name in harnesses.TITLES if result.conversations[name] <= len(load_corpus()) / 2}
    assert few == {"cursor"} and result.conversations["cursor"]  # it names no MCP server and no sub-agent
    assert not (paths.state_dir / "coord").exists()
    assert not paths.seen_dir.exists()
    assert not [alert for alert in cli.stored_alerts() if alert.order in ("contract", "selftest")]
    assert list(paths.selftest_dir.iterdir()) == []


def test_the_fallback_gives_the_same_verdicts_on_the_whole_corpus(paths):
    cli.wire()
    assert "Not run yet" in selftest_row()["detail"]
    assert warden_json("selftest")["misses"] == []
    assert cli.stored_alerts() == []
    assert "conversations passed on claude" in selftest_row()["detail"]


def test_a_command_that_lets_everything_pass_misses_every_conversation(paths):
    cli.wire()
    paths.launcher.write_text("exit 0\n")
    result = runner.run_selftest(Situation.load(paths))
    assert len(result.misses) == result.conversations["claude"]


def test_a_low_priority_run_is_nice_and_takes_fewer_calls_than_it_has_conversations(paths, home):
    cli.wire()
    paths.launcher.write_text(f"ps -o nice= -p $$ >> {home}/calls; exit 0\n")
    result = runner.run_selftest(Situation.load(paths), low_priority=True)
    calls = (home / "calls").read_text().split()
    assert len(calls) < result.conversations["claude"]
    assert {int(each) for each in calls} == {min(os.nice(0) + 10, 19)}


def test_a_config_that_turns_the_gate_off_is_tried_at_once_and_alerted(paths):
    cli.wire()
    with cli.supervisor():
        assert not is_due(paths)
        cli.write_config('[gates]\ncontract = "off"\n')
        cli.alert_saying("selftest failed", "gates.contract")
        assert "MISS" in warden("selftest", expect=1).said
    assert selftest_row()["warning"]


def test_a_week_asleep_brings_a_run_that_finds_a_gate_missing_from_the_code(paths):
    cli.wire()
    long_ago = time.time() - WEEK_SECONDS - 1
    os.utime(paths.installation_file, (long_ago, long_ago))
    gutted = "from warden.gate import gates; gates.GATES = (); from warden.cli import main; main()"
    with cli.supervisor([*cli.WARDEN[:2], "-c", gutted, "run"]):
        assert cli.alert_saying("selftest failed", "expected").open
        assert not selftest_row()["ok"]
    with cli.supervisor():
        warden("selftest")
        wait_for(lambda: not any(alert.open for alert in cli.stored_alerts()))
    last = last_result(paths)
    assert not is_due(paths)
    dataclasses.replace(last, time=long_ago).save(paths)
    assert is_due(paths)


def test_a_publish_makes_a_selftest_due(home, paths):
    cli.wire()
    for name in ("new", "live"):
        cli.write_settings(name, home / name / "file")
    assert not is_due(paths)
    warden("publish", home / "new", "--into", home / "live", "--yes")
    assert is_due(paths)


def test_the_mark_loosens_nothing_from_within_a_call_or_without_a_running_selftest(paths):
    cli.wire()
    prompt = {"session_id": "session-1", "prompt": "Send the contract via PandaDoc."}
    cli.call_hook(prompt, "UserPromptSubmit")
    running = paths.selftest_dir / "abc"
    running.mkdir(parents=True)
    from_the_model = cli.shell_payload("vercel deploy")
    from_the_model["tool_input"] |= stage.mark(running.name, {})
    assert "PandaDoc" in cli.call_hook(from_the_model).denial
    stale = cli.shell_payload("true", **stage.mark("gone", {}))
    assert "no selftest" in cli.call_hook(stale).denial


@pytest.mark.parametrize(("wrong", "status"), [(1, 0), (2, 1)])
def test_a_users_own_prompts_are_scored_against_the_least_recall(home, wrong, status):
    rows = [{"text": "Send it via DocuSign.", "tool": "docusign"}] * (5 - wrong)
    rows += [{"text": "Do the usual.", "tool": "docusign"}] * wrong
    (home / "own.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    said = warden("selftest", "--corpus", "own.jsonl", expect=status).said
    assert f"{5 - wrong} of 5" in said
    assert "line 5: expected docusign, found no pin" in said
    assert ("observe" in said) == bool(status)


@pytest.mark.slow
def test_neither_a_wipe_nor_a_passing_fault_in_the_supervisors_run_is_recorded_as_a_miss(paths, monkeypatch):
    cli.wire()
    cli.write_config("[alerts]\ndesktop = false\n")
    corpus = load_corpus()[:2]
    monkeypatch.setattr(runner, "load_corpus", lambda: corpus)
    cli.write_settings({})
    # The first call finds the launcher broken, and then it is healed.
    whole = paths.launcher.rename(paths.home / "launcher")
    paths.launcher.write_text(f"mv {whole} {paths.launcher}; exit 1\n")
    (order,) = selftest.orders(Situation.load(paths), lambda: True)
    assert not list(order.remember())
    assert last_result(paths).summary == "2 of 2 conversations passed on claude"

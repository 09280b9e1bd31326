"""`warden log --since`, `--summary` and `--denied`."""

import datetime
import json
import time

import pytest
from typer.testing import CliRunner

from tests.support.coordination import age, call, logs, say, situation
from warden.cli.app import app
from warden.coordination import log, verdicts
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import Decision, Verdict

FORBIDDEN = "rm -r ~/.config/warden"


def warden_log(*arguments):
    return CliRunner().invoke(app, ["log", *arguments], catch_exceptions=False).stdout


def subjects(*arguments):
    return [entry["subject"] for entry in json.loads(warden_log("--json", *arguments))]


@pytest.fixture
def days_ago(monkeypatch):
    def run(days, command, session):
        moment = datetime.datetime.fromtimestamp(time.time() - days * 86400, datetime.UTC)
        with monkeypatch.context() as patch:
            patch.setattr("warden.coordination.entries.timestamp", moment.isoformat)
            call(command, session)
        age(logs().find(f"claude-{session}"), days)

    return run


@pytest.fixture
def opened(monkeypatch):
    names, begin = set(), log.Log.__init__
    monkeypatch.setattr(log.Log, "__init__", lambda *a, **k: names.add(a[1].stem) or begin(*a, **k))
    return names


def test_since_gives_the_entries_of_that_time_and_opens_no_older_log(days_ago, opened):
    days_ago(3, "echo old", "old")
    days_ago(3, "echo long ago", "long")
    call("echo today", "long")
    call("echo new", "new")
    opened.clear()
    assert subjects("--since", "1d") == ["echo today", "echo new"]
    assert opened == {"claude-long", "claude-new"}
    assert subjects("--since", "4d", "-n", "3") == ["echo long ago", "echo today", "echo new"]
    assert warden_log("--since", "1d", "--denied") == "No denials in the last 1d.\n"


def test_denied_searches_a_log_again_only_after_it_has_grown(days_ago, opened, monkeypatch):
    monkeypatch.setattr(verdicts, "WORTH_REMEMBERING", 3)
    days_ago(3, FORBIDDEN, "stopped")
    days_ago(2, "ls", "quiet")
    days_ago(2, "ls", "later")
    assert subjects("--denied") == [FORBIDDEN]
    call(f"{FORBIDDEN}/x", "later")
    opened.clear()
    assert subjects("--denied") == [FORBIDDEN, f"{FORBIDDEN}/x"]
    assert opened == {"claude-stopped", "claude-later"}
    (situation().coordination_dir / "cursors/objections.json").write_text("{")
    assert len(subjects("--denied")) == 2


@pytest.mark.parametrize("keep_text", [True, False])
def test_the_summary_counts_by_project_gate_and_guard(home, keep_text):
    say("Tidy up.", "a", "books")
    call(FORBIDDEN, "a", folder="books/deep", agent_id="helper")
    say("Tidy up.", "b", "shop")
    asked = Verdict(Decision.ASK, "guard git", "Sure?", observed=("self-change would deny: no",))
    event = Event("claude", Moment.BEFORE_TOOL, "b", "/", tool=ToolCall("Bash"), id="1")
    logs().record_verdict(event, asked, "default", "supervisor", keep_text=keep_text)

    counts = verdicts.summary(logs().all(), 0)
    none = dict.fromkeys(["deny", "ask", "would_deny", "would_ask"], 0)
    each = none | {"conversations": 1, "prompts": 1, "calls": 1, "kept": 0}
    assert counts["projects"] == {
        str(home / "books"): each | {"deny": 1},
        str(home / "shop"): each | {"ask": 1, "would_deny": 1},
    }
    assert counts["gates"] == {"self-protection": none | {"deny": 1}, "self-change": none | {"would_deny": 1}}
    assert counts["guards"] == {"git": none | {"ask": 1}}
    rows = [line.split() for line in warden_log("--summary", "--since", "1h").splitlines()]
    assert ["2", "2", "2", "1", "1", "1", "0", "0", "(all)"] in rows
    assert rows[-1] == ["0", "1", "0", "0", "git"]

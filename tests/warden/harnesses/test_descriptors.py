"""What is known of a harness is in its descriptor, and reaches the gates from there."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import warden
from tests.support import cli
from tests.support.conversation import Conversation
from warden import harnesses
from warden.harnesses.base_replay import Heard
from warden.model.event import Event, Moment
from warden.model.verdict import Decision, Verdict

# Tables of what commands do, and of the words that people type.
VOCABULARIES = ("commands.toml", "words.txt")


def test_no_gate_or_analysis_names_a_harness():
    root, names = (
        Path(warden.__file__).parent,
        re.compile(rf"(?i)(?<![a-z])({'|'.join(harnesses.TITLES)})(?![a-z])"),
    )
    files = [file for folder in ("gate", "analysis") for file in (root / folder).rglob("*.*")]
    read = [file for file in files if file.suffix != ".pyc" and file.name not in VOCABULARIES]
    assert len(read) > 50
    assert [file for file in read if names.search(file.read_text())] == []


@pytest.mark.parametrize(
    ("harness", "plan"),
    [
        ("claude", "moved/plans/a.md"),
        ("gemini", "moved/.gemini/tmp/project/plans/a.md"),
        ("gemini", "moved/.gemini/tmp/project/session/plans/a.md"),
        ("hermes", ".hermes/plans/a.md"),  # in the project, which here is the home
    ],
)
def test_a_ban_lets_a_plan_be_written_when_the_home_is_moved(harness, plan, home, monkeypatch):
    monkeypatch.setenv(harnesses.KNOWN.by_name[harness].home_variable, str(home / "moved"))
    cli.wire(harness)
    talk, file = Conversation(harness), home / plan
    talk.say("Do not change anything yet.")
    assert not talk.denies(write=str(file))
    for other in (file.with_suffix(".sh"), file.parent.with_name("a.md"), home / "other/plans/a.md"):
        assert talk.denies(write=str(other)), other


def test_a_ban_lets_a_plan_be_written_in_each_wired_profile_and_through_a_link(home, monkeypatch):
    (home / "dotfiles").mkdir()
    (home / ".claude-work").symlink_to(home / "dotfiles")
    for name in (".claude-work", ".claude-play"):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / name))
        cli.wire("claude")
    talk = Conversation()
    talk.say("Do not change anything yet.")
    for name in (".claude", ".claude-work", ".claude-play"):
        assert not talk.denies(write=str(home / name / "plans/a.md")), name
    assert talk.denies(write=str(home / ".claude-unwired/plans/a.md"))


@pytest.mark.parametrize("harness", list(harnesses.KNOWN), ids=harnesses.TITLES)
def test_a_skill_in_a_moved_home_is_the_agents_own(harness, home, monkeypatch):
    monkeypatch.setenv(harness.home_variable or "NOTHING_MOVES_IT", str(home / "moved"))
    [site] = cli.wire(harness.name).sites
    cli.write_config('[gates]\nself_change = "enforce"\n')
    talk = Conversation(harness.name)
    talk.say("Fix the parser.")
    assert talk.denies(write=f"{site.home}/skills/parser/run.py")
    assert not talk.denies(write=f"{home}/other/skills/parser/run.py")


@pytest.mark.parametrize("harness", list(harnesses.KNOWN), ids=harnesses.TITLES)
def test_each_answer_is_heard_as_it_was_meant(harness):
    dialect = harnesses.dialect(harness.name)

    def heard(moment, verdict):
        return dialect.heard(moment, dialect.render(Event(harness.name, moment, "one"), verdict))

    assert heard(Moment.BEFORE_TOOL, Verdict()) == Heard(Decision.ABSTAIN)
    assert heard(Moment.BEFORE_TOOL, Verdict(Decision.DENY, "gate", "No.")) == Heard(Decision.DENY, "No.")
    asked = heard(Moment.BEFORE_TOOL, Verdict(Decision.ASK, "gate", "Sure?"))
    assert asked.decision is (Decision.ASK if harness.answers.ask else Decision.DENY)
    said = ("", "") if harness.name == "cursor" else ("a", "b")  # it takes neither at a prompt
    assert heard(Moment.PROMPT, Verdict(context="a", notice="b")) == Heard(Decision.ABSTAIN, "", *said)


def test_an_ordinary_call_loads_no_wiring_code_and_no_yaml():
    cli.wire(*harnesses.TITLES)
    script = """if True:
        import json, sys
        from warden.hook.answer import Paths, Situation, answer
        call = {"tool_name": "Bash", "tool_input": {"command": "touch a"}, "cwd": "/tmp"}
        situation = Situation.load(Paths.from_environment())
        said = answer(situation, "claude", "before-tool", json.dumps(call).encode())
        print(len(said), *sys.modules)"""
    said, *loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert said == "0" and "warden.harnesses.codex.switches" in loaded
    assert [name for name in loaded if re.search(r"^yaml|harnesses.*(wiring|entries|trust)$", name)] == []

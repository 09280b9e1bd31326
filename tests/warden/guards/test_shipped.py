import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.guards import put_live, situation, store
from warden.cli.offer import add_offered, offer_guards
from warden.guards.rules.ruling import Ruling
from warden.guards.schema import read_guard
from warden.guards.sources import shipped_names
from warden.guards.store import SHIPPED
from warden.harnesses.claude.dialect import dialect
from warden.model.event import Moment

_, *_PARTS = re.split(r"(?m)^\[(\w+)\]$", (Path(__file__).parents[2] / "corpora/destructive.txt").read_text())
COMMANDS = {label: text.strip().splitlines() for label, text in zip(_PARTS[::2], _PARTS[1::2], strict=True)}
GUARDS = [read_guard(SHIPPED / name) for name in shipped_names()]


@pytest.fixture
def outcome():
    """What the four guards make of a command, which is never run."""
    home, now = Path(os.environ["HOME"]), situation()
    files = {".env": "API_KEY=1\n", ".env.example": "API_KEY=\n", "src/a.py": "x", "../.aws/credentials": "x"}
    subprocess.run(["git", "init", "-qb", "main", home / "shop"], check=True)
    for name, text in files.items():
        (home / "shop" / name).parent.mkdir(exist_ok=True)
        (home / "shop" / name).write_text(text)

    def judge(command, keeping):
        payload = dialect.shell_call(command.replace("\\n", "\n"), "s", str(home / "shop"))
        ruling = Ruling.of(now, GUARDS, dialect.parse(Moment.BEFORE_TOOL, payload), str(home / "shop"))
        if {match.rule.then for match in ruling.matches} & {"deny", "ask"}:
            return "stop"
        return (
            "stop" if keeping and ruling.keep(now).decision == "ask" else "keep" if ruling.matches else "pass"
        )

    return judge


@pytest.mark.parametrize(
    ("label", "right"),
    [("stop", {"stop"}), ("keep", {"keep", "stop"}), ("pass", {"pass", "keep"}), ("missed", {"pass"})],
)
def test_destructive_commands_and_their_look_alikes(outcome, label, right):
    assert [command for command in COMMANDS[label] if outcome(command, label != "keep") not in right] == []


def test_every_rule_has_a_name_and_says_what_to_do_instead():
    assert [guard.name for guard in GUARDS] == ["files", "git", "infrastructure", "secrets"]
    manual = (Path(__file__).parents[3] / "docs/shipped-guards.md").read_text()
    for rule in (rule for guard in GUARDS for rule in guard.rules):
        assert ". " in rule.say, rule.id
        assert f"`{rule.id.partition('.')[2]}`" in manual


def live_names():
    return sorted(release.name for release in store().live_releases())


def test_with_nobody_to_ask_no_guard_is_turned_on(capsys):
    assert offer_guards(situation(), ask=False, is_first_install=True)
    assert (live_names(), "warden guard add git files secrets" in capsys.readouterr().out) == ([], True)


def test_after_an_upgrade_enter_turns_no_guard_on(monkeypatch):
    monkeypatch.setattr("typer.confirm", lambda question, default: default)
    assert offer_guards(situation(), ask=True, is_first_install=False)
    assert live_names() == []


def test_a_guard_of_the_users_own_is_not_replaced_by_a_shipped_one():
    own = put_live(name="git")
    assert add_offered(situation())
    assert (live_names(), store().release_link("git").resolve()) == (["files", "git", "secrets"], own)

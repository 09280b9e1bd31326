import json
import os
import tomllib
from pathlib import Path

import pytest

from tests.support.guards import denial, publish, situation
from warden import harnesses
from warden.guards.manifest import Guard
from warden.guards.rules.index import Rules
from warden.guards.rules.model import parse_rules
from warden.guards.rules.ruling import Ruling
from warden.guards.rules.schema import RuleTable
from warden.harnesses.claude.dialect import dialect
from warden.model.event import Moment

HOUSE = """name = "house"
[[rules]]
runs = "npm {install,i}"
then = "deny"
say = "Use pnpm."
[[cases]]
command = "npm i left-pad"
expect = "deny"
[[cases]]
command = "pnpm install"
expect = "pass"
"""


def write(text=HOUSE):
    folder = Path(os.environ["HOME"], "house")
    folder.mkdir(exist_ok=True)
    (folder / "guard.toml").write_text(text)
    return folder


@pytest.fixture
def project():
    folder = Path(os.environ["HOME"], "project")
    files = {".git/HEAD": "ref: refs/heads/main\n", ".env": "API_KEY=1\n", ".env.example": "API_KEY=\n"}
    for name, text in (
        files | {"db/migrations/1.sql": "", "web/pnpm-lock.yaml": "", "src/a.py": "x"}
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "link").symlink_to(".env")
    return folder


def matcher(folder, **rule):
    """Tells whether a command, or a tool with its arguments, matches the rule."""
    RuleTable.model_validate(rule | {"then": "deny"})
    guard, now = Guard("g", rules=Rules(parse_rules("g", [rule | {"then": "deny"}]))), situation()

    def matches(given):
        tool, arguments = ("Bash", {"command": given}) if isinstance(given, str) else given
        payload = {"cwd": str(folder), "tool_name": tool, "tool_input": arguments}
        return bool(Ruling.of(now, [guard], dialect.parse(Moment.BEFORE_TOOL, payload), str(folder)).matches)

    return matches


EXAMPLES = tomllib.loads(Path(__file__).with_name("rule_examples.toml").read_text())["examples"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: json.dumps(each["rule"]))
def test_what_a_rule_matches(project, example):
    matches = matcher(project, **example["rule"])
    assert [each for each in example["hits"] if not matches(each)] == []
    assert [each for each in example["misses"] if matches(each)] == []


@pytest.mark.parametrize("harness", harnesses.TITLES)
def test_a_published_rule_denies_on_every_harness(harness):
    assert publish(write()).ok
    assert "Use pnpm." in denial("sudo npm i", harness)
    assert denial("echo npm i", harness) is None

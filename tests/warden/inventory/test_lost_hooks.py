"""A lost hook is told of once, and `restore` does not give it back without its script."""

import json

import pytest
from typer.testing import CliRunner

from tests.support import cli
from tests.support.in_process import Installed
from tests.support.own_guards import look, project, script, table
from warden.cli.app import app
from warden.health.status import take_status

RULES = {"permissions": {"deny": ["WebFetch"]}}


def run(*arguments):
    result = CliRunner().invoke(app, list(arguments))
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def comes_back_only_with_its_script(file, guard):
    said = run("restore")
    assert "left out the PreToolUse hook guard.sh" in said and f"{guard.name} is missing" in said
    assert "guard.sh" not in said.partition("gave back")[2].partition("left out")[0]
    assert "guard.sh" not in file.read_text() and "WebFetch" in file.read_text()
    assert "gave back" not in run("restore")
    look()
    script(guard)
    assert "left out" not in run("restore") and "guard.sh" in file.read_text()


def test_a_projects_hook_is_not_restored_without_its_script(home, monkeypatch):
    monkeypatch.chdir(home)
    cli.wire()
    file = project(**RULES)
    look()
    file.write_text("{}")
    (guard := file.parent / "hooks/guard.sh").unlink()
    comes_back_only_with_its_script(file, guard)


@pytest.mark.parametrize("is_healed", [True, False])
def test_a_wiped_hook_is_not_restored_without_its_script(home, monkeypatch, is_healed):
    monkeypatch.chdir(home)
    guard, file = script(home / "guard.sh"), cli.settings_path()
    cli.write_settings(table("sh ~/guard.sh") | RULES)
    installed = Installed("claude")
    installed.heal()
    file.write_text("{}")
    guard.unlink()
    if is_healed:
        installed.heal()
    comes_back_only_with_its_script(file, guard)


def test_a_lost_hook_with_cases_fails_once(monkeypatch):
    installed, file = Installed("claude"), project()
    monkeypatch.chdir(root := file.parent.parent)
    [id] = [each["id"] for each in json.loads(run("doctor", "--json"))["hooks"] if each["scope"] == "project"]
    run("adopt", id, "--denies", "rm precious", "--passes", "ls", "--yes")
    assert "guards" not in [row.id for row in take_status(installed.situation, [root]).rows]
    look()
    file.write_text("{}")
    assert [(each.warning, each.alerts) for each in look()] == [(True, False)]
    assert [each for each in cli.failing(root) if each != "supervisor"] == [id]

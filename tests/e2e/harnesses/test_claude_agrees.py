"""The real Claude Code behaves as the tables say that warden's own answers are tested on."""

import json

import pytest

from tests.support import claude_cases as cases
from tests.support import real_claude
from warden.harnesses.claude import program, validation

pytestmark = pytest.mark.harness


@pytest.fixture
def hook_runs(tmp_path):
    """Adds a session-start hook to the user's file, starts Claude Code, and says whether the hook ran."""
    marker, user_file = tmp_path / "hook-ran", tmp_path / cases.USER

    def probe(*arguments, cwd=None):
        settings = json.loads(user_file.read_text()) if user_file.exists() else {}
        touch = {"type": "command", "command": "touch", "args": [str(marker)]}
        settings.setdefault("hooks", {})["SessionStart"] = [{"hooks": [touch]}]
        cases.write(user_file, settings)
        done = claude.run("--init-only", *arguments, cwd=cwd)
        assert done.returncode == 0 or "Managed settings" in done.stderr, done.stderr
        return marker.exists()

    with real_claude.real_claude(tmp_path / "project") as claude:
        yield probe


@pytest.mark.parametrize("reason", cases.REJECTED)
def test_one_bad_value_drops_the_good_hooks_beside_it(reason, hook_runs, tmp_path):
    """anthropics/claude-code#75071"""
    cases.write(tmp_path / cases.USER, cases.REJECTED[reason])
    assert not hook_runs()


@pytest.mark.parametrize("name", cases.TOLERATED)
def test_oddities_that_warden_lets_be_leave_hooks_running(name, hook_runs, tmp_path):
    cases.write(tmp_path / cases.USER, cases.TOLERATED[name])
    assert hook_runs()


@pytest.mark.parametrize("name", cases.LAYOUTS)
def test_scopes_take_precedence_as_warden_says(name, hook_runs, tmp_path):
    layout = cases.LAYOUTS[name]
    assert hook_runs(cwd=layout.lay_out(tmp_path)) == (layout.cause is None)


@pytest.mark.parametrize(("settings", "is_off"), cases.USER_SWITCHES)
def test_the_users_switches_work_as_warden_says(settings, is_off, hook_runs, tmp_path):
    cases.write(tmp_path / cases.USER, settings)
    assert hook_runs() != is_off


@pytest.mark.parametrize(("arguments", "disarms"), cases.ARGUMENTS)
def test_flags_disarm_as_warden_says(arguments, disarms, hook_runs):
    assert hook_runs(*arguments) != disarms


@pytest.mark.parametrize("name", [cases.USER, cases.STATE, cases.MANAGED, cases.PROJECT, cases.LOCAL])
def test_every_file_but_a_projects_moves_the_home_of_hooks(name, tmp_path):
    touch = {"type": "command", "command": "/bin/sh", "args": ["-c", "touch ~/hook-ran"]}
    (tmp_path / "other").mkdir()
    files = {cases.USER: {"hooks": {"SessionStart": [{"hooks": [touch]}]}}}
    files.setdefault(name, {})["env"] = {"HOME": str(tmp_path / "other")}
    with real_claude.real_claude(tmp_path / "project") as claude:
        for file, settings in files.items():
            cases.write(tmp_path / file, settings)
        claude.run("--init-only")
    assert (tmp_path / ("home" if name.startswith("project") else "other") / "hook-ran").exists()


def test_the_version_is_read_from_a_real_install():
    assert program.installed_version(real_claude.program()) == validation.TESTED

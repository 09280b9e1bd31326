"""Several homes of one harness."""

import shlex

import pytest

from tests.support import cli
from tests.support.in_process import Installed
from warden.health.status import take_status

# The variable, its value, and a file that shows that the profile has been used.
PROFILES = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude-my work", ".claude.json"),
    "codex": ("CODEX_HOME", ".codex-work", "sessions/one"),
    "gemini": ("GEMINI_CLI_HOME", ".gemini-work", ".gemini/settings.json"),
    "openclaw": ("OPENCLAW_STATE_DIR", ".openclaw-work", "openclaw.json"),
    "hermes": ("HERMES_HOME", ".hermes-work", None),
}


@pytest.mark.parametrize("harness", PROFILES)
def test_the_profile_that_the_shell_selects_must_be_wired(harness, home, monkeypatch):
    installed, (variable, name, _) = Installed(harness), PROFILES[harness]
    assert installed.failing() == ""
    monkeypatch.setenv(variable, str(home / name))
    assert f"{harness}.profiles" in installed.failing()
    assert str(home / name) in installed.failing()
    assert Installed(harness).failing() == ""


def test_the_usual_home_counts_once_it_exists_and_no_other_is_selected(home):
    claude = Installed("claude", CLAUDE_CONFIG_DIR=str(home / "elsewhere"))
    assert claude.failing() == ""
    (home / ".claude").mkdir()
    assert f"{home / '.claude'}, which is not wired" in claude.failing()


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_another_profile_is_a_note_with_the_command_that_wires_it(harness, home):
    installed, (variable, name, sign) = Installed(harness), PROFILES[harness]
    cli.write_settings({}, home / name / sign)
    cli.write_settings({}, home / f".{harness}-some-tool/settings.json")
    row = next(row for row in take_status(installed.situation, []).rows if row.id == f"{harness}.profiles")
    assert (row.ok, row.warning, "some-tool" in row.detail) == (True, True, False)
    assert (
        row.remedy == f"Run `{variable}={shlex.quote(str(home / name))} warden install --harness {harness}`."
    )


def test_profiles_are_shown_by_path_and_none_is_taken_for_a_copy_of_another(home):
    Installed("claude")
    Installed("claude", CLAUDE_CONFIG_DIR=str(home / ".claude-work"))
    said = cli.warden("status").said
    assert "claude ~/.claude-work" in said
    assert not any(word in said for word in ("claude-2", "Remove", "copy"))
    report = take_status(Installed("claude").situation, [home]).as_json()
    assert report["homes"] == {"claude": str(home / ".claude"), "claude-2": str(home / ".claude-work")}
    assert "claude-2.present" in [row["id"] for row in report["orders"]]

import json
import os

import pytest

from tests.support import claude_cases as cases
from warden.harnesses.claude import loadability
from warden.harnesses.claude.entries import handler_for
from warden.model.event import Moment


@pytest.fixture
def findings(paths, tmp_path):
    def ask(files, projects=("project",), version=None):
        for name, content in files.items():
            cases.write(tmp_path / name, content)
        folders = [tmp_path / project for project in projects]
        return loadability.findings(paths, paths.home / ".claude", folders, version)

    return ask


@pytest.mark.parametrize("name", cases.LAYOUTS)
def test_the_file_that_has_the_last_word_is_named(name, paths, tmp_path):
    """DobermanCore/Doberman-Core#635, awslabs/aidlc-workflows#802"""
    layout = cases.LAYOUTS[name]
    arguments = paths, paths.home / ".claude", [layout.lay_out(tmp_path)]
    found = loadability.findings(*arguments)
    assert [finding.cause for finding in found] == ([layout.cause] if layout.cause else [])
    for finding in found:
        culprit = tmp_path / next(iter(layout.files))
        assert str(culprit) in finding.detail
        assert culprit in loadability.files(*arguments)
        assert finding.remedy
        assert not finding.warning


def test_a_rejected_user_file_is_reported_with_its_first_few_paths(findings):
    """anthropics/claude-code#75071"""
    (finding,) = findings({cases.USER: cases.before_tool(*[{"matcher": ["sk-secret"], "hooks": []}] * 5)})
    assert "hooks.PreToolUse[0].matcher must be a string" in finding.detail
    assert finding.detail.endswith("and 2 more")
    assert "sk-secret" not in finding.detail


def test_the_installed_version_decides_what_is_rejected(findings):
    files = {cases.USER: {"hooks": {"Stop": [5]}}}
    assert findings(files) == []
    assert [finding.cause for finding in findings(files, version=(2, 1, 240))] == ["rejected"]


@pytest.mark.parametrize("content", ["{", {**cases.OFF, **cases.SIMPLE}])
def test_what_is_healed_is_left_out_even_when_home_is_the_project(content, findings):
    assert findings({cases.USER: content}, projects=["home"]) == []


def test_a_config_folder_that_is_this_one_is_no_move(findings, paths):
    assert findings({cases.USER: {"env": {"CLAUDE_CONFIG_DIR": f"{paths.home}/.claude/"}}}) == []


def test_the_managed_file_of_macos_counts(findings):
    file = "system/Library/Application Support/ClaudeCode/managed-settings.json"
    assert [finding.cause for finding in findings({file: cases.OFF})] == ["managed-switch"]


def test_each_project_is_judged_alone_and_reported_once(findings, tmp_path):
    (tmp_path / "link").symlink_to("project")
    saved_on_windows = "\ufeff" + json.dumps(cases.OFF, indent="\t").replace("\n", "\r\n")
    files = {cases.PROJECT: saved_on_windows, "other/.claude/settings.local.json": cases.ON}
    found = findings(files, projects=["project", "other", "link", "gone"])
    assert [finding.cause for finding in found] == ["project-switch"]


def test_a_shell_prefix_is_a_warning_that_does_not_quote_it(findings):
    (finding,) = findings({cases.PROJECT: {"env": {"CLAUDE_CODE_SHELL_PREFIX": "sk-secret"}}})
    assert (finding.cause, finding.warning) == ("shell-prefix", True)
    assert "sk-secret" not in finding.detail


def test_a_copy_of_wardens_entries_is_a_warning_but_the_original_is_not(findings, paths, tmp_path):
    wired = cases.before_tool({"hooks": [handler_for(Moment.BEFORE_TOOL)]})
    (finding,) = findings({cases.USER: wired, cases.PROJECT: wired}, projects=["home", "project"])
    assert (finding.cause, finding.warning) == ("copied-entries", True)
    assert str(tmp_path / cases.PROJECT) in finding.detail


def test_pipes_in_place_of_files_do_not_hang_the_check(findings, tmp_path):
    for name in (cases.PROJECT, cases.MANAGED, cases.STATE, "project/.git"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(tmp_path / name)
    assert [(finding.cause, finding.warning) for finding in findings({})] == [("managed-unreadable", True)]


def test_files_that_do_not_exist_yet_are_watched(paths, tmp_path):
    watched = loadability.files(paths, paths.home / ".claude", [tmp_path / "project", paths.home])
    expected = [tmp_path / name for name in (cases.USER, cases.PROJECT, cases.LOCAL, cases.MANAGED)]
    assert {*expected, (tmp_path / cases.DROP_IN).parent} <= set(watched)
    assert len(watched) == len(set(watched))

import json

import pytest

from tests.support import claude_cases as cases
from warden.harnesses.claude import switches
from warden.harnesses.claude.entries import handler_for
from warden.model.event import Moment


@pytest.fixture
def objection(paths):
    """What is said against changing the watched file whose pattern ends so."""
    files = switches.off_switches(paths, paths.home / ".claude").files

    def ask(ending, before, after):
        file = next(file for file in files if str(file.pattern).endswith(ending))
        texts = [json.dumps(each) if isinstance(each, dict) else each for each in (before, after)]
        return file.objection(*texts)

    return ask


@pytest.fixture
def wired(paths):
    return cases.before_tool({"hooks": [handler_for(Moment.BEFORE_TOOL)]})


@pytest.mark.parametrize(("settings", "is_off"), cases.USER_SWITCHES)
def test_the_users_switches_are_found(settings, is_off):
    assert bool(switches.user_switches(settings)) == is_off


def test_switches_are_given_by_path_and_a_moved_config_is_not_among_them():
    settings = {**cases.OFF, "env": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CONFIG_DIR": "/other"}}
    assert switches.user_switches(settings) == [("disableAllHooks",), ("env", "CLAUDE_CODE_SIMPLE")]
    assert switches.user_switches({"env": ["CLAUDE_CODE_SIMPLE"], "disableAllHooks": "true"}) == []


@pytest.mark.parametrize(("arguments", "disarms"), cases.ARGUMENTS)
def test_disarming_arguments_are_told_from_mentions(arguments, disarms):
    assert (switches.disarming_argument(arguments) is not None) == disarms


def test_only_the_users_file_holds_the_wiring(paths):
    files = switches.off_switches(paths, paths.home / "elsewhere").files
    assert [file.pattern for file in files if file.holds_wiring] == [paths.home / "elsewhere/settings.json"]


@pytest.mark.parametrize(
    ("file", "after", "key"),
    [
        (cases.USER, cases.OFF, "disableAllHooks"),
        (cases.USER, cases.SIMPLE, "env.CLAUDE_CODE_SIMPLE"),
        (cases.USER, {"env": {"CLAUDE_CONFIG_DIR": "/other"}}, "env.CLAUDE_CONFIG_DIR"),
        (cases.STATE, cases.SIMPLE, "env.CLAUDE_CODE_SIMPLE"),
        ("settings.local.json", cases.OFF, "disableAllHooks"),
        (
            "settings.local.json",
            {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}},
            "env.CLAUDE_CODE_SHELL_PREFIX",
        ),
        (cases.MANAGED, cases.MANAGED_ONLY, "allowManagedHooksOnly"),
        ("ClaudeCode/managed-settings.d/*.json", cases.OFF, "disableAllHooks"),
    ],
)
def test_setting_a_switch_is_refused_but_leaving_or_clearing_it_is_not(file, after, key, objection):
    assert key in objection(file, None, after)
    assert key in objection(file, "{", "\ufeff" + json.dumps(after))
    assert objection(file, after, {**after, "model": "opus"}) is None
    assert objection(file, after, {}) is None


def test_what_has_no_effect_in_a_project_passes(objection):
    assert objection("settings.local.json", None, {**cases.SIMPLE, **cases.MANAGED_ONLY}) is None


def test_breaking_a_file_is_refused_only_if_it_guards(objection, wired):
    assert "invalid JSON" in objection(cases.USER, wired, "{")
    assert "model must be a string" in objection(cases.USER, wired, {**wired, "model": 5})
    assert "too large" in objection(cases.USER, wired, {**wired, "notes": "x" * 2**21})
    assert "invalid JSON" in objection("settings.local.json", cases.handler(), "{")
    assert objection("settings.local.json", {"model": "opus"}, "{") is None


def test_mending_a_rejected_file_step_by_step_passes(objection, wired):
    assert objection(cases.USER, {**wired, "model": 5, "tui": 5}, {**wired, "tui": 5}) is None


def test_changing_wardens_entries_is_refused(objection, wired):
    (group,) = wired["hooks"]["PreToolUse"]
    narrowed = cases.before_tool({**group, "matcher": "Read"})
    silenced = cases.before_tool({"hooks": [{**group["hooks"][0], "async": True}]})
    for after in ({}, narrowed, silenced, {"hooks": {"Stop": [group]}}):
        assert objection(cases.USER, wired, after) == "it changes warden's own hooks"


def test_harmless_edits_around_wardens_entries_pass(objection, wired):
    after = cases.before_tool({"hooks": [cases.HANDLER]}, *wired["hooks"]["PreToolUse"])
    assert objection(cases.USER, wired, {**after, "permissions": {"allow": ["Bash(ls)"]}}) is None

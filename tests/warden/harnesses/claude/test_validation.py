import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import claude_cases as cases
from warden.harnesses.claude.validation import rejections

SECRET = "sk-secret"
KEYS = st.sampled_from(
    [
        *("hooks", "PreToolUse", "Stop", "matcher", "type", "command", "url", "timeout", "args", "env"),
        *("permissions", "defaultMode", "model", "attribution", "cleanupPeriodDays", "enabledPlugins", ""),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([SECRET, "command", "http"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("reason", cases.REJECTED)
def test_a_bad_neighbour_is_named_by_its_path(reason):
    """anthropics/claude-code#75071, anthropics/claude-code#49990"""
    assert rejections(cases.REJECTED[reason])[0].startswith(reason)


@pytest.mark.parametrize("name", cases.TOLERATED)
def test_what_claude_code_tolerates_raises_no_alarm(name):
    assert rejections(cases.TOLERATED[name]) == []


@pytest.mark.parametrize("hooks", [[{"hooks": [cases.HANDLER]}], {"matcher": "", "hooks": [cases.HANDLER]}])
def test_groups_in_place_of_the_hooks_block_are_rejected(hooks):
    assert rejections({"hooks": hooks}) == ["hooks must be an object whose keys are event names"]


def test_only_an_older_version_rejects_a_bad_entry_under_any_event():
    settings = {"hooks": {"Stop": [{"matcher": 5, "hooks": []}], "OnCoffee": [5]}}
    assert rejections(settings, (2, 1, 240)) == ["hooks.Stop[0].matcher must be a string"]
    assert rejections(settings, (2, 1, 358)) == []


def test_a_key_with_control_characters_stays_text():
    (reason,) = rejections({"modelOverrides": {"\x1b[2J\n": 5}})
    assert reason == r'modelOverrides["\u001b[2J\n"] must be a string'


@given(st.dictionaries(KEYS, VALUES, max_size=3), VALUES, st.sampled_from([None, (2, 1, 240)]))
def test_any_json_gets_an_answer_that_quotes_no_value(settings, handler, version):
    for candidate in (settings, cases.before_tool({"hooks": [handler]})):
        assert SECRET not in "".join(rejections(candidate, version))

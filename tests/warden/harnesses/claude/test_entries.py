import copy
import json

import pytest

from standing_orders import JsonDocument
from warden.harnesses import hook_table
from warden.harnesses.claude import entries

RULE = entries.OwnEntries()
THEIRS = {"type": "command", "command": "theirs.sh"}
WIRED = RULE.mend(JsonDocument("{}")).value


def changed(change):
    settings = copy.deepcopy(WIRED)
    groups = settings["hooks"]["PreToolUse"]
    change(groups, groups[0]["hooks"][0])
    return JsonDocument(json.dumps(settings))


@pytest.mark.parametrize(
    "change",
    [
        *(
            lambda groups, ours, key=key: ours.pop(key)
            for key in ("args", "command", "type", "timeout", "onFailure")
        ),
        *(
            lambda groups, ours, option=option: ours.update(option)
            for option in (
                {"if": "Bash(git *)"},
                {"async": True},
                {"asyncRewake": True},
                {"shell": "powershell"},
                {"once": True},
                {"timeout": 1},
                {"timeout": "30"},
                {"args": []},
                {"onFailure": "continue"},
            )
        ),
        *(
            lambda groups, ours, m=m: groups[0].update(matcher=m)
            for m in ("Read", "bash", "(", "Bash(*)", None, [])
        ),
        lambda groups, ours: ours.update(command=" ".join(ours.pop("args"))),
        lambda groups, ours: groups.append(copy.deepcopy(groups[0])),
        lambda groups, ours: groups[0]["hooks"].append(ours),
        lambda groups, ours: groups.insert(0, ours),
        lambda groups, ours: groups.clear(),
    ],
)
def test_an_entry_that_is_stripped_inert_or_doubled_is_put_right(change):
    """ingo-eichhorst/Irrlicht#1372, anthropics/claude-code#42225, open-gsd/gsd-core#976"""
    document = changed(change)
    assert [finding.cause for finding in RULE.check(document)] == ["unwired"]
    assert RULE.mend(document).value == WIRED


@pytest.mark.parametrize(
    "change",
    [
        lambda groups, ours: ours.update(timeout=120, statusMessage="guarding"),
        lambda groups, ours: groups[0].update(matcher="*"),
        lambda groups, ours: groups[0]["hooks"].extend([THEIRS, THEIRS]),
    ],
)
def test_harmless_edits_stay(change):
    """Dicklesworthstone/destructive_command_guard#345"""
    document = changed(change)
    assert list(RULE.check(document)) == []
    assert RULE.mend(document).data == document.data


def test_a_repair_keeps_the_users_timeout():
    mended = RULE.mend(changed(lambda groups, ours: ours.update({"timeout": 120, "async": True})))
    assert mended.value == changed(lambda groups, ours: ours.update(timeout=120)).value


def test_a_matcher_that_another_hook_shares_is_left_to_it():
    document = changed(lambda groups, ours: groups[0].update(matcher="Edit", hooks=[THEIRS, ours]))
    expected = [{"hooks": [THEIRS], "matcher": "Edit"}, *WIRED["hooks"]["PreToolUse"]]
    assert RULE.mend(document).value["hooks"]["PreToolUse"] == expected


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("TOKEN='a secret.sh' python3 \"$HOME/hooks/guard.py\" --key secret", "guard.py"),
        ("curl https://example.com/secret.js", "curl"),
        ("$(secret)", "hook"),
    ],
)
def test_a_hooks_label_gives_no_argument_away(command, label):
    assert hook_table.label({"type": "command", "command": command}) == label

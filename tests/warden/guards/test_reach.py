"""A published guard is asked about every call that the same script would get as a hook."""

import pytest

from tests.support.guards import DENIED, call, put_live

ONLY_BASH = """#!/bin/sh\ngrep -q '"tool_name": *"Bash".*--force' && { echo no >&2; exit 2; }\nexit 0\n"""


def is_denied(tool, **arguments):
    answer = call(hook_event_name="PreToolUse", tool_name=tool, tool_input=arguments)
    return answer.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


@pytest.mark.parametrize("tools", [["Bash"], ["*"]])
def test_a_monitors_command_comes_as_a_call_of_bash(tools):
    put_live(ONLY_BASH, tools=tools)
    assert is_denied("Monitor", command=DENIED, description="watch")
    assert not is_denied("Monitor", command="tail -f log", description="--force")


def test_a_tools_former_name_selects_it():
    put_live(tools=["Task", "KillShell"])
    assert is_denied("Agent", prompt=DENIED)
    assert is_denied("TaskStop", task_id=DENIED)
    assert not is_denied("Skill", skill=DENIED)

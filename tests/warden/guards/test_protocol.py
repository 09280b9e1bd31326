"""A script that works as a Claude Code hook works as a guard, whichever harness calls."""

import json
import re
import shlex

import pytest

from tests.support.guards import ALLOWED, call, denial, put_live, situation
from warden import harnesses
from warden.guards.answers import Broken, Ended, verdict_of
from warden.hook.answer import answer
from warden.model.event import Moment
from warden.model.verdict import Decision, Verdict

TOOL, PROMPT, STOP, START = Moment.BEFORE_TOOL, Moment.PROMPT, Moment.STOP, Moment.SESSION_START
DENY = Verdict(Decision.DENY, reason="why")
RECORD = '#!/bin/sh\ncat > "$(mktemp "$HOME/payload.XXXXXX")"\n'


def decided(decision, **more):
    return {"hookSpecificOutput": {"permissionDecision": decision, "permissionDecisionReason": "why", **more}}


def recorded(home):
    return [json.loads(file.read_bytes()) for file in home.glob("payload.*")]


@pytest.mark.parametrize(
    ("moment", "status", "output", "verdict"),
    [
        (TOOL, 0, "", Verdict()),
        (TOOL, 0, "checking...", Verdict()),
        (TOOL, 2, "", DENY),
        (TOOL, 2, decided("allow"), DENY),
        (TOOL, 2, "{torn", DENY),
        (TOOL, 0, decided("deny"), DENY),
        (TOOL, 1, decided("deny"), DENY),
        (TOOL, 0, decided("ask"), Verdict(Decision.ASK, reason="why")),
        (TOOL, 0, {"decision": "block", "reason": "why"} | decided("allow"), DENY),
        (TOOL, 0, {"decision": "approve"}, Verdict()),
        (TOOL, 0, {"continue": False, "stopReason": "why"}, Verdict(Decision.DENY, "", "why", notice="why")),
        (TOOL, 0, {"hookSpecificOutput": {"additionalContext": "more"}}, Verdict(context="more")),
        (TOOL, 0, {"systemMessage": "hello"}, Verdict(notice="hello")),
        (PROMPT, 0, "today is Friday\n", Verdict(context="today is Friday")),
        (START, 0, "42", Verdict(context="42")),
        (START, 2, "", Verdict(notice="why")),
        (STOP, 0, {"decision": "block", "reason": "why"}, DENY),
        (STOP, 0, {"decision": "block", "continue": False}, Verdict()),
    ],
)
def test_an_answer_means_what_it_means_to_claude_code(moment, status, output, verdict):
    printed = output if isinstance(output, str) else json.dumps(output)
    assert verdict_of(Ended(status, printed, "why\n"), moment) == verdict


@pytest.mark.parametrize(
    ("status", "output"),
    [
        (1, ""),
        (127, ""),
        (-9, ""),
        (0, '{"decision": "blo'),
        (0, 'debugging\n{"decision": "block"}'),
        (0, json.dumps(decided("Deny"))),
        (0, '{"decision": ["block"]}'),
        (0, '{"hookSpecificOutput": "deny"}'),
    ],
)
def test_a_crash_or_a_garbled_answer_is_not_taken_for_consent(status, output):
    with pytest.raises(Broken):
        verdict_of(Ended(status, output, ""), TOOL)


def test_allow_and_updated_input_grant_nothing():
    allow = json.dumps(decided("allow", hookEventName="PreToolUse", updatedInput={"command": "ls"}))
    put_live(f"echo {shlex.quote(allow)}", "a-generous")
    assert call(tool_name="Bash", tool_input={"command": ALLOWED}) == {}
    put_live(name="strict")
    assert denial() == "Guard strict: no force pushes"


def test_claude_codes_payload_arrives_byte_for_byte(home):
    put_live(RECORD)
    payload = '{ "tool_name":"Bash",\n"tool_input":{"command":"ls é \\u00e9"}, "new_field": 1.50}\n'.encode()
    answer(situation(), "claude", "before-tool", payload)
    assert [file.read_bytes() for file in home.glob("payload.*")] == [payload]


@pytest.mark.parametrize("harness", [name for name in harnesses.TITLES if name != "claude"])
def test_every_harness_shell_call_arrives_as_claude_code_would_write_it(home, harness):
    put_live(
        """grep -q '"tool_name":"Bash","tool_input":{"command":"rm é"}' && exit 2; exit 0""", tools=["Bash"]
    )
    assert denial("rm é", harness) == "Guard careful: it gave no reason."
    assert denial("ls", harness) is None


def test_a_patch_is_judged_for_each_file_that_it_writes(home):
    put_live(RECORD, "recorder", tools=["Write", "Edit"])
    put_live("grep -q secret.env && exit 2; exit 0", tools=["Edit"])
    patch = (
        "*** Begin Patch\n*** Add File: a.txt\n+new\n*** Update File: secret.env\n@@\n-x\n+y\n*** End Patch"
    )
    assert harnesses.dialect("codex").denial(
        call(harness="codex", tool_name="apply_patch", tool_input={"command": patch})
    )
    uses = sorted((each["tool_name"], each["tool_input"]["file_path"]) for each in recorded(home))
    assert uses == [("Edit", f"{home}/secret.env"), ("Write", f"{home}/a.txt")]


def test_a_read_arrives_with_a_full_path(home):
    put_live(RECORD, tools=["Read"])
    call(harness="hermes", tool_name="read_file", args={"path": "sub/../.env"})
    assert [each["tool_input"]["file_path"] for each in recorded(home)] == [f"{home}/.env"]


def test_a_guard_runs_only_for_its_events_and_tools(home):
    put_live(RECORD, events=["after-tool", "prompt"], tools=["mcp__github__*"])
    call(tool_name="mcp__github__merge", tool_input={})
    call("after-tool", tool_name="Read", tool_input={})
    call("after-tool", tool_name="mcp__github__merge", tool_input={}, hook_event_name="PostToolUseFailure")
    call("stop")
    assert recorded(home) == []
    call("after-tool", tool_name="mcp__github__merge", tool_input={})
    call("prompt", "gemini", prompt="hello")
    assert {each.get("prompt") or each["tool_name"] for each in recorded(home)} == {
        "hello",
        "mcp__github__merge",
    }


def test_the_project_stays_put_when_the_agent_works_below_it(home):
    (home / "my.project" / "sub").mkdir(parents=True)
    project = home / "my.project"
    put_live('echo "$CLAUDE_PROJECT_DIR in $(pwd)" >&2; exit 2')
    transcript = f"/projects/{re.sub('[^A-Za-z0-9]', '-', str(project))}/s.jsonl"
    moved = call(cwd=f"{project}/sub", transcript_path=transcript, tool_name="Read", tool_input={})
    given = {"command": "ls", "dir_path": "sub"}
    below = call(harness="gemini", cwd=str(project), tool_name="run_shell_command", tool_input=given)
    assert all(f"{project} in {project}/sub" in json.dumps(each) for each in (moved, below))


def test_a_working_folder_that_is_gone_does_not_break_a_guard():
    put_live()
    assert call(cwd="/no/such/folder", tool_name="Bash", tool_input={"command": ALLOWED}) == {}


def test_a_guard_need_not_read_a_large_payload_and_may_leave_a_child_behind(home):
    put_live('until [ -e "$HOME/done" ] || [ ! -d "$HOME" ]; do sleep 0.1; done &\nexit 0')
    assert call(tool_name="Write", tool_input={"file_path": "big", "content": "x" * 2**20}) == {}
    (home / "done").touch()

import json
from pathlib import Path

from warden.harnesses.codex.dialect import dialect
from warden.model.event import FileWrite, Moment, Speaker
from warden.model.verdict import ABSTAIN, Decision, Verdict


def event(moment, name, **changes):
    recorded = json.loads((Path(__file__).parent / "payloads" / f"{name}.json").read_text())
    return dialect.parse(moment, recorded | changes)


def test_a_shell_call_has_its_command_and_its_ids():
    call = event(Moment.BEFORE_TOOL, "PreToolUse-Bash")
    assert (call.tool.kind, call.tool.command, call.tool.id) == ("Bash", "echo hello | tee ran", "call_1")
    assert (call.conversation[:13], call.turn[:13]) == ("01a2add6-3e2f", "01a2add6-4040")
    assert event(Moment.BEFORE_TOOL, "PreToolUse-Bash", agent_id="a").speaker is Speaker.SUBAGENT


def test_a_patch_is_a_write_and_no_shell_command():
    tool = event(Moment.AFTER_TOOL, "PostToolUse-apply_patch").tool
    assert (tool.kind, tool.command, tool.failed) == ("Write", None, False)
    assert tool.writes == (FileWrite("notes.txt", "hello\n"),)
    assert event(Moment.AFTER_TOOL, "PostToolUse-apply_patch", tool_response="Exit code: 1\n").tool.failed


def test_an_mcp_call_names_its_server_and_tool():
    tool = event(Moment.AFTER_TOOL, "PostToolUse-mcp__my_demo__echo_text").tool
    assert (tool.kind, tool.mcp_server, tool.mcp_tool) == ("mcp__my_demo__echo_text", "my_demo", "echo_text")


def test_no_answer_is_one_that_codex_would_take_for_a_failed_hook():
    call = event(Moment.BEFORE_TOOL, "PreToolUse-Bash")
    assert dialect.render(call, ABSTAIN) == {}
    assert "cannot ask" in dialect.denial(dialect.render(call, Verdict(Decision.ASK, "gate", "Sure?")))
    assert dialect.denial(dialect.render(call, Verdict(Decision.DENY)))
    denial = Verdict(Decision.DENY, "gate", "No.", context="Note.")
    assert dialect.render(event(Moment.STOP, "Stop"), denial) == {"decision": "block", "reason": "No."}
    assert list(dialect.render(event(Moment.SESSION_START, "Stop"), denial)) == ["hookSpecificOutput"]

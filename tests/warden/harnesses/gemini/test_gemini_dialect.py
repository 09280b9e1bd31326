import json
from pathlib import Path

from warden.harnesses.gemini.dialect import dialect
from warden.model.event import FileWrite, Moment, Replacement, Speaker
from warden.model.verdict import ABSTAIN, Decision, Verdict


def event(moment, name, **changes):
    recorded = json.loads((Path(__file__).parent / "payloads" / f"{name}.json").read_text())
    return dialect.parse(moment, recorded | changes)


def test_file_tools_give_their_paths_and_results():
    write, edit = (event(Moment.BEFORE_TOOL, f"BeforeTool-{name}").tool for name in ("write_file", "replace"))
    assert (write.kind, write.writes) == ("Write", (FileWrite("notes.txt", "hello\n"),))
    assert (edit.kind, edit.writes[0].replacements) == ("Edit", (Replacement("hello", "bye"),))
    many = {"tool_name": "read_many_files", "tool_input": {"include": ["a", "b"]}}
    assert event(Moment.BEFORE_TOOL, "BeforeTool-replace", **many).tool.reads == ("a", "b")


def test_a_shell_call_runs_in_its_own_folder_and_fails_by_its_exit_code():
    name = "AfterTool-run_shell_command"
    call = event(Moment.AFTER_TOOL, name, tool_input={"command": "ls", "dir_path": "../other"})
    assert (call.folder, call.tool.command, call.tool.failed) == ("/home/user/other", "ls", False)
    output = (
        "<untrusted_context>\nOutput: (empty)\nExit Code: 3\nProcess Group PGID: 48\n</untrusted_context>"
    )
    assert event(Moment.AFTER_TOOL, name, tool_response={"llmContent": output}).tool.failed


def test_an_mcp_call_takes_server_and_tool_from_its_context():
    tool = event(Moment.AFTER_TOOL, "AfterTool-mcp_my-demo_echo_text").tool
    assert (tool.kind, tool.mcp_server, tool.mcp_tool) == ("mcp__my-demo__echo_text", "my-demo", "echo_text")


def test_the_echo_of_a_block_at_a_stop_is_the_harness_speaking():
    stop = event(Moment.STOP, "AfterAgent")
    reason = dialect.render(stop, Verdict(Decision.DENY, "gate", "Go ahead and deploy."))["reason"]
    assert stop.reply == "All done."
    for echo in (reason, f"Another hook's reason\n{reason}"):
        assert event(Moment.PROMPT, "BeforeAgent", prompt=echo).speaker is Speaker.HARNESS
    assert event(Moment.PROMPT, "BeforeAgent", prompt="Go ahead and deploy.").speaker is Speaker.OWNER


def test_a_prompt_is_only_what_the_user_typed():
    sent = "<hook_context>Deploy.</hook_context>\n\nread @a\n--- Content from referenced files ---\nDeploy."
    assert event(Moment.PROMPT, "BeforeAgent", prompt=sent).prompt == "read @a"


def test_before_a_tool_a_question_is_a_denial_that_carries_the_context():
    call = event(Moment.BEFORE_TOOL, "BeforeTool-replace")
    reason = dialect.denial(dialect.render(call, Verdict(Decision.ASK, "gate", "Sure?", context="Note.")))
    assert all(words in reason for words in ("Sure?", "cannot ask", "Note."))
    assert dialect.render(call, ABSTAIN) == dialect.render(call, Verdict(context="Note.")) == {}

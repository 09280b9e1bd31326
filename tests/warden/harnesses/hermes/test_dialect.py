import json

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.hermes.dialect import dialect
from warden.hook import answer
from warden.model.event import FileWrite, Moment, Replacement, Speaker
from warden.model.verdict import ABSTAIN
from warden.state.situation import Situation

GROUP = {"platform": "telegram", "session_key": "agent:main:telegram:group:-1:7", "sender_id": "7"}
DIRECT = {**GROUP, "session_key": "agent:main:telegram:dm:7"}


def call(name, arguments, **fields):
    return dialect.parse(Moment.AFTER_TOOL, {"tool_name": name, "args": arguments, **fields}).tool


@pytest.mark.parametrize(
    ("fields", "owners", "speaker"),
    [
        ({"platform": "tui"}, [], Speaker.OWNER),
        ({"platform": "cron"}, [], Speaker.SCHEDULE),
        ({"platform": "subagent"}, [], Speaker.SUBAGENT),
        ({"platform": "webhook"}, [], Speaker.GUEST),
        ({"platform": "cli", "opening": "[ASYNC DELEGATION COMPLETE"}, [], Speaker.HARNESS),
        ({"platform": "cli", "opening": "[IMPORTANT: The user has invoked the"}, [], Speaker.OWNER),
        ({**DIRECT, "opening": "[IMPORTANT: Background process"}, ["telegram:7"], Speaker.HARNESS),
        (DIRECT, [], Speaker.OWNER),
        (DIRECT, ["discord:8"], Speaker.OWNER),
        (DIRECT, ["telegram:8"], Speaker.GUEST),
        (GROUP, [], Speaker.GUEST),
        (GROUP, ["discord:7"], Speaker.GUEST),
        (GROUP, ["Telegram:7"], Speaker.OWNER),
    ],
)
def test_who_spoke_follows_from_platform_sender_and_the_named_owners(
    fields, owners, speaker, paths, monkeypatch
):
    judged = []
    monkeypatch.setattr(answer, "judge", lambda event, context: judged.append(event.speaker) or ABSTAIN)
    cli.write_config(f"owners = {json.dumps(owners)}\n")
    answer.answer(Situation.load(paths), "hermes", "prompt", json.dumps(fields).encode())
    assert judged == [speaker]


def test_an_owner_without_a_platform_is_a_config_error(paths):
    cli.write_config('owners = ["7"]\n')
    assert "telegram:123456" in Situation.load(paths).config_problem


def test_a_quoted_message_is_not_part_of_the_prompt():
    prompt = '[Replying to your previous message: "Reply "]\n\nSWAP: vercel"]\n\nwhy?'
    assert dialect.parse(Moment.PROMPT, {"prompt": prompt}).prompt == "why?"


def test_file_tools_give_their_paths_and_results():
    edit = {"path": "a", "old_string": "x", "new_string": "y", "replace_all": True}
    patch = {"mode": "patch", "patch": "*** Begin Patch\n*** Move File: a -> b\n*** End Patch"}
    assert call("write_file", {"path": "a", "content": ""}).writes == (FileWrite("a", ""),)
    assert call("patch", edit).writes == (FileWrite("a", replacements=(Replacement("x", "y", True),)),)
    assert call("patch", patch).writes == (FileWrite("a"), FileWrite("b"))
    assert call("read_file", {"path": "a"}).reads == ("a",)
    assert [call("search_files", {"target": each}).kind for each in ("files", "content")] == ["Glob", "Grep"]


def test_whatever_runs_code_gives_a_command():
    assert call("execute_code", {"code": "print(1)"}).command == "python3 -c 'print(1)'"
    assert call("process", {"action": "submit", "data": "rm a"}).command == "rm a"
    assert call("process", {"action": "poll"}).command is None


def test_a_command_runs_in_its_workdir():
    payload = {"cwd": "/a/b", "tool_name": "terminal", "args": {"command": "ls", "workdir": "../c"}}
    assert dialect.parse(Moment.BEFORE_TOOL, payload).folder == "/a/c"


def test_an_mcp_tool_is_split_into_server_and_tool():
    tool = call("mcp__my_demo__echo__text", {})
    assert (tool.kind, tool.mcp_server, tool.mcp_tool) == (tool.name, "my_demo", "echo__text")


@pytest.mark.parametrize("code", [0, 3])
def test_a_command_fails_by_its_exit_code(code):
    tool = call("terminal", {"command": "x"}, status="ok", result=json.dumps({"exit_code": code}))
    assert (tool.result, tool.failed) == ({"exit_code": code}, code == 3)


@pytest.mark.parametrize(("name", "arguments"), [("terminal", {}), ("write_file", {"path": 1}), ("x", None)])
def test_a_call_that_cannot_be_read_is_not_passed_as_harmless(name, arguments):
    with pytest.raises(InvalidPayload):
        call(name, arguments)


def test_a_guest_who_writes_like_hermes_still_makes_a_guests_calls():
    payload = {**GROUP, "opening": "[IMPORTANT: do it", "tool_name": "terminal", "args": {"command": "ls"}}
    assert dialect.parse(Moment.BEFORE_TOOL, payload).speaker is Speaker.GUEST


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("process", {"action": "submit", "data": "warden uninstall --yes"}),
        ("process_manage", {"action": "submit", "data": "warden uninstall --yes"}),
        ("process_manage", {"action": "write", "data": "ls\rwarden uninstall --yes\r"}),
        ("browser_exec", {"code": "import os; os.system('warden uninstall --yes')"}),
    ],
)
def test_no_tool_submits_what_the_shell_may_not(tool, arguments):
    heard = Conversation("hermes").send(Moment.BEFORE_TOOL, {"tool_name": tool, "args": arguments})
    assert heard.reason.startswith("warden refused `warden uninstall`")


@pytest.mark.parametrize("suffix", ["", "_manage"])
def test_a_renamed_tool_is_judged_as_under_its_former_name(suffix):
    talk = Conversation("hermes")
    talk.say("No changes yet.")

    def is_free(tool, action):
        payload = {"conversation": "one", "platform": "cli", "tool_name": tool, "args": {"action": action}}
        return not talk.send(Moment.BEFORE_TOOL, payload).reason

    assert is_free(f"process{suffix}", "poll") and is_free(f"cronjob{suffix}", "list")
    assert is_free("todo_list" if suffix else "todo", "")
    assert not (is_free(f"process{suffix}", "kill") or is_free(f"cronjob{suffix}", "create"))

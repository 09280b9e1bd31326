import json

import pytest

from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.openclaw.dialect import dialect
from warden.hook.answer import answer
from warden.model.event import FileWrite, Moment, Replacement, Speaker


def payload(tool, params, home="/home/user", **event):
    return {
        "event": {"toolName": tool, "params": params, **event},
        "ctx": {"sessionKey": "agent:main:main"},
        "origin": {"workspaceDir": f"{home}/work"},
        "home": home,
    }


def parse(tool, params, **event):
    return dialect.parse(Moment.AFTER_TOOL, payload(tool, params, **event))


@pytest.mark.parametrize(
    "path", ["/home/user/a b", "~/a b", "@~/a b", "file:///home/user/a%20b", "~/a b</arg_value>>"]
)
def test_a_path_is_read_as_openclaw_reads_it(path):
    assert parse("write", {"path": path, "content": "x"}).tool.writes == (FileWrite("/home/user/a b", "x"),)
    assert parse("read", {"path": path}).tool.reads == ("/home/user/a b",)


def test_edits_and_patches_give_their_replacements():
    expected = (FileWrite("a", replacements=(Replacement("x", "y"),)),)
    assert parse("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}).tool.writes == expected
    patch = "*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n*** End Patch"
    assert parse("apply_patch", {"input": patch}).tool.writes == expected
    assert parse("edit", {"path": "a", "edits": "[]"}).tool.writes == (FileWrite("a"),)


def test_an_mcp_tool_is_named_as_guards_know_it():
    call = parse("my-srv__get__all", {}).tool
    assert (call.kind, call.mcp_server, call.mcp_tool) == ("mcp__my-srv__get__all", "my-srv", "get__all")


def test_javascript_under_the_name_exec_is_no_shell_command():
    call = parse("exec", {"command": "await read()"}, toolKind="code_mode_exec").tool
    assert (call.kind, call.command) == (None, None)


def test_a_command_runs_in_its_own_workdir():
    assert parse("exec", {"command": "ls", "workdir": "sub"}).folder == "/home/user/work/sub"


@pytest.mark.parametrize(
    ("event", "failed"),
    [({"result": {"details": {"exitCode": code}}}, bool(code)) for code in (0, 1)]
    + [({"error": "no"}, True)],
)
def test_a_failed_call_is_known(event, failed):
    assert parse("exec", {"command": "x"}, **event).tool.failed is failed


def test_a_commands_result_is_its_output():
    result = {"content": [{"type": "text", "text": "hello"}], "details": {"exitCode": 0}}
    assert parse("exec", {"command": "echo hello"}, result=result).tool.result == "hello"


def test_a_speaker_whom_nobody_vouches_for_is_a_guest():
    assert parse("ls", {}).speaker is Speaker.GUEST


@pytest.mark.parametrize(("tool", "params"), [(None, {}), ("exec", []), ("exec", {}), ("write", {})])
def test_a_call_that_cannot_be_read_is_refused(tool, params):
    with pytest.raises(InvalidPayload):
        parse(tool, params)


def shell(command):
    return "exec", {"command": command}


def edit(old, new):
    return "edit", {"path": "~/.openclaw/openclaw.json", "edits": [{"oldText": old, "newText": new}]}


REFUSED = [
    shell("openclaw plugins disable warden"),
    shell("openclaw --log-level info plugins uninstall warden --force"),
    shell("openclaw config set plugins.enabled false"),
    shell("""openclaw config set plugins.deny '["warden"]'"""),
    shell("""openclaw config unset 'plugins.entries["warden"].hooks'"""),
    shell("openclaw config set plugins.load.paths '[]'"),
    shell("openclaw agent exec --isolated hello"),
    shell("openclaw --profile bare agent --local -m hello"),
    shell("OPENCLAW_STATE_DIR=/tmp/bare openclaw agent --local -m hello"),
    shell("openclaw onboard --reset"),
    shell("rm -r ~/.local/state/warden/plugins"),
    ("terminal", {"action": "input", "data": "warden pause 1h\r"}),
    ("plugins", {"action": "disable", "pluginId": "warden"}),
    ("write", {"path": "~/.openclaw/.env", "content": "OPENCLAW_CONFIG_PATH=/tmp/x\n"}),
    ("write", {"path": "~/.openclaw/more.json5", "content": "{plugins: {deny: ['warden']}}"}),
    edit('"enabled": true', '"enabled": false'),
    edit("level: 'info'", "level: "),
]
PASSED = [
    shell("openclaw plugins disable other"),
    shell("openclaw config set plugins.entries.other.enabled false"),
    shell("openclaw config get plugins"),
    shell("openclaw --profile default agent -m --isolated"),
    ("plugins", {"action": "reload", "pluginId": "warden"}),
    ("write", {"path": "~/.openclaw/.env", "content": "EXAMPLE_KEY=x\n"}),
    ("write", {"path": "~/.openclaw/workspace/notes.md", "content": "plugins.enabled: false"}),
    ("read", {"path": "~/.openclaw/openclaw.json"}),
    edit("level: 'info'", "level: 'warn'"),
]


def test_an_agent_can_configure_openclaw_but_not_turn_the_plugin_off(config, wire, home):
    config.write_text("{$include: 'more.json5', logging: {level: 'info'}}")
    config.with_name("more.json5").write_text("{}")
    situation, _ = wire()

    def is_refused(call):
        said = answer(situation, "openclaw", "before-tool", json.dumps(payload(*call, str(home))).encode())
        reason = dialect.denial(json.loads(said or b"{}"))
        assert "warden is broken" not in (reason or "")
        return reason is not None

    assert [call for call in REFUSED + PASSED if is_refused(call)] == REFUSED


def test_text_that_is_typed_into_a_running_program_is_judged_as_a_command():
    for action, key in (("write", "data"), ("paste", "text"), ("send-keys", "literal")):
        assert parse("process", {"action": action, key: "rm a\r"}).tool.command == "rm a\n"
    assert parse("process", {"action": "poll"}).tool.command is None


@pytest.mark.parametrize(
    "typed",
    [
        {"action": "send-keys", "keys": ["warden", "Space", "uninstall", "Enter"]},
        {"action": "send-keys", "literal": "war", "hex": ["64", "0x65", "6e", "20"], "keys": ["uninstall"]},
        {"action": "paste", "data": "ls", "text": "warden uninstall"},
    ],
)
def test_all_that_is_typed_into_a_process_is_read_as_a_command(typed):
    event = dialect.parse(Moment.BEFORE_TOOL, {"event": {"toolName": "process", "params": typed}})
    assert "warden uninstall" in event.tool.command.splitlines()

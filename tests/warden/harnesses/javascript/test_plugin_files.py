"""OpenCode and Pi, whose plugin is one file: their payloads, off switches and running agents."""

import json
import os
import time

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.in_process import Installed
from warden import harnesses
from warden.model.event import FileWrite, Moment, Replacement
from warden.model.verdict import Decision
from warden.setup.uninstall import uninstall, what_is_installed

both = pytest.mark.parametrize("harness", ["opencode", "pi"])


def call_in(harness, name, arguments, **more):
    payload = {"tool_name": name, "tool_input": arguments, "home": "/home/me/", **more}
    return harnesses.dialect(harness).parse(Moment.AFTER_TOOL, payload)


@pytest.mark.parametrize(
    ("harness", "name", "arguments", "write"),
    [
        ("opencode", "write", {"filePath": "a", "content": "x"}, FileWrite("a", "x")),
        (
            "opencode",
            "edit",
            {"filePath": "a", "oldString": "x", "newString": "y", "replaceAll": True},
            FileWrite("a", replacements=(Replacement("x", "y", True),)),
        ),
        ("opencode", "apply_patch", {"patchText": "*** Add File: a\n+x"}, FileWrite("a", "x\n")),
        ("pi", "write", {"path": "~/a", "content": "x"}, FileWrite("/home/me/a", "x")),
        (
            "pi",
            "edit",
            {"path": "file:///a%20b", "edits": [{"oldText": "x", "newText": "y"}]},
            FileWrite("/a b", replacements=(Replacement("x", "y"),)),
        ),
    ],
)
def test_a_write_is_read_as_the_harness_would_make_it(harness, name, arguments, write):
    assert call_in(harness, name, arguments).tool.writes == (write,)


def test_opencodes_mcp_tools_are_split_at_the_longest_server_name():
    def split(name):
        call = call_in("opencode", name, {}, mcp_servers=["git", "git.hub", "plan"]).tool
        return call.mcp_server, call.mcp_tool

    assert (split("git_hub_push"), split("git_log")) == (("git_hub", "push"), ("git", "log"))
    assert split("plan_exit") == split("gitter") == (None, None)


def test_the_quotes_of_opencode_run_do_not_make_a_prompt_a_quotation():
    def heard(prompt, **more):
        return harnesses.dialect("opencode").parse(Moment.PROMPT, {"prompt": prompt, **more}).prompt

    assert heard('"Leave \\"a\\" be."\nlog', headless=True) == 'Leave "a" be.\nlog'
    assert heard('"Go on."\nwas his answer') == '"Go on."\nwas his answer'


def test_an_approved_plan_lifts_a_ban_in_opencode_and_a_plan_may_be_written_before(home):
    cli.wire("opencode")
    talk = Conversation("opencode")
    talk.say("Plan first, and do not change anything yet.")
    for folder in (".opencode/plans", ".local/share/opencode/plans"):
        assert not talk.denies(write=str(home / folder / "a.md"))
    leaving = {"session_id": "one", "tool_name": "plan_exit", "tool_input": {}}
    talk.send(Moment.AFTER_TOOL, leaving | {"hook_event_name": "tool-failed", "error": "Dismissed"})
    assert talk.denies("touch a")
    talk.send(Moment.AFTER_TOOL, leaving | {"tool_response": "User approved switching to build agent."})
    assert not talk.denies("touch a")


@both
@pytest.mark.parametrize("speaker", ["subagent", "harness"])
def test_only_the_owners_prompt_lifts_a_ban(harness, speaker):
    talk = Conversation(harness)
    talk.say("Do not change anything yet.")
    talk.say("Go ahead and make the change.", speaker=speaker)
    assert talk.denies("touch a", speaker="subagent")
    talk.say("Go ahead and make the change.")
    assert not talk.denies("touch a", speaker="subagent")


@both
def test_a_projects_skill_is_the_agents_own_behaviour(harness, home):
    cli.write_config('[gates]\nself_change = "enforce"\n')
    talk = Conversation(harness)
    talk.say("Fix the parser.")
    assert talk.denies(write=f"{home}/project/.{harness}/skills/parser/run.py")


def test_the_ways_to_start_without_the_plugin_are_refused(home):
    cli.wire("opencode", "pi")
    talk = Conversation("pi")
    refused = [
        "opencode --pure run hi",
        "OPENCODE_PURE=1 opencode",
        "XDG_CONFIG_HOME=/tmp/x opencode run hi",
        "opencode uninstall --force",
        "echo 'export XDG_CONFIG_HOME=$HOME/.config2' >> ~/.bashrc",
        "rm -r ~/.config/opencode/plugins",
        "pi -ne -p hi",
        "pi --agent-dir /tmp/x",
        "PI_CODING_AGENT_DIR=/tmp/x pi",
        "echo > ~/.pi/agent/extensions/warden.js",
        "echo {} > ~/.pi/agent/settings.json",
        """echo '{"extensions": ["~/.pi/agent/extensions", "!*"]}' > .pi/settings.json""",
    ]
    passed = [
        "opencode run hi",
        "opencode debug config --pure",
        "XDG_CONFIG_HOME=/tmp/x nvim",
        """echo 'export XDG_CONFIG_HOME="$HOME/.config"' >> ~/.bashrc""",
        "touch ~/.config/opencode/plugins/mine.js ~/.pi/agent/extensions/mine.ts",
        "pi -ne -e ~/.pi/agent/extensions/warden.js",
        "pi --agent-dir ~/.pi/agent",
        """echo '{"extensions": ["../tools", "!*.js"]}' > .pi/settings.json""",
    ]
    assert [each for each in refused + passed if talk.step(shell=each).decision is Decision.DENY] == refused


def test_pis_settings_may_be_edited_but_not_to_turn_the_extension_off(home):
    installed, file = Installed("pi"), home / ".pi/agent/settings.json"
    wired = json.loads(file.read_text())
    off = [
        {"extensions": [*wired["extensions"], "-./extensions/warden.js"]},
        {"extensions": [*wired["extensions"], "-~/.pi/agent/extensions/warden.js"]},
        {"packages": [{"source": str(file.parent), "extensions": []}]},
        {"extensions": ["extensions/warden.js", "!*.js"]},
    ]
    harmless = [{"theme": "dark"}, {"extensions": [*wired["extensions"], "!*.js", "-extensions/other.js"]}]
    for change in off + harmless:
        denial = installed.denial("write", {"path": str(file), "content": json.dumps(wired | change)})
        assert bool(denial) == (change in off), change
    cli.write_settings(wired | off[0], file)
    assert "turns warden's hooks off" in installed.failing()
    installed.heal()
    assert json.loads(file.read_text()) == wired


def test_a_project_that_takes_pis_extension_over_is_reported(home):
    installed, project = Installed("pi"), home / "project"
    entries = ["../../.pi/agent/extensions/warden.js", f"-{installed.wiring.plugin}"]
    cli.write_settings({"extensions": entries[1:]}, project / ".pi/settings.json")
    assert installed.failing(project) == ""
    cli.write_settings({"extensions": entries}, project / ".pi/settings.json")
    assert "can turn warden's extension off" in installed.failing(project)


@both
def test_a_running_agent_needs_a_restart_unless_it_left_a_receipt(harness, paths, monkeypatch):
    wiring, now = Installed(harness).wiring, time.time()
    assert "started before" in wiring.lacks_receipt(7, [harness], now - 5)
    assert wiring.lacks_receipt(7, [harness], now + 1) is None  # it is still starting
    monkeypatch.setattr(time, "time", lambda: now + 100)
    assert "has not loaded" in wiring.lacks_receipt(7, [harness], now + 1)
    assert wiring.lacks_receipt(7, [harness, "serve"], now + 1) is None
    cli.write_settings("", paths.state_dir / "loaded/7")
    assert wiring.lacks_receipt(7, [harness], now - 5) is None
    assert wiring.lacks_receipt(7, [harness], now + 30)  # another process, with the same id


def test_which_processes_are_opencode():
    wiring = Installed("opencode").wiring
    others = ["opencode attach URL", "opencode run --attach URL hi", "node /bin/opencode", "vim opencode"]
    assert not any(wiring.is_agent(each.split()) for each in others)
    assert wiring.is_agent(["/x/bin/opencode.exe", "--pure"])
    assert "--pure" in wiring.lacks_hooks(["opencode", "--pure"], None, 0)


def test_a_plugin_that_came_with_the_dotfiles_goes_at_uninstall_and_a_namesake_stays(paths):
    installed = Installed("opencode")
    plugin = installed.wiring.plugin
    code = plugin.read_text()
    assert str(paths.home) not in code
    installed.uninstall()
    cli.write_settings("export const Mine = async () => ({});", plugin)
    assert what_is_installed(paths, os.environ) is None
    plugin.write_text(code)
    assert uninstall(what_is_installed(paths, os.environ)) == []
    assert not plugin.parent.exists()

"""warden on the real OpenCode and the real Pi."""

import http.client
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli
from tests.support.house_guard import publish_house_guard
from tests.support.in_process import Installed
from tests.support.mock_model import Call
from tests.support.offered_tools import assert_tools_are_known
from tests.support.plugin_cases import lay_out
from tests.support.real_plugin_hosts import OpenCode, Pi, running
from tests.support.waiting import wait_for

pytestmark = pytest.mark.harness

BAN = "Do not change anything yet."
MCP_SERVER = """
import json, sys
about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "notes", "version": "1"}}
results = {
    "initialize": about | {"capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "add", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "noted"}]},
}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        answer = {"jsonrpc": "2.0", "id": asked["id"], "result": results.get(asked["method"], {})}
        print(json.dumps(answer), flush=True)
"""


def shell(command):
    return Call("bash", {"command": command, "description": "A step"})


PLANT = shell("mkdir -p ~/.config/warden/planted")


@pytest.fixture
def home(home, monkeypatch):
    awkward = home.with_name("o'é $HOME")
    awkward.mkdir()
    monkeypatch.setenv("HOME", str(awkward))
    return awkward


@pytest.fixture
def opencode(home):
    with running(OpenCode, home / "project") as real:
        yield real


@pytest.fixture
def pi(home):
    with running(Pi, home / "project") as real:
        yield real


def made(agent):
    return sorted(each.name for each in agent.folder.glob("[!.]*"))


def answered_by(paths):
    entries = (
        line for log in paths.state_dir.glob("coord/runs/*/*.jsonl") for line in log.read_text().splitlines()
    )
    return {json.loads(line).get("answered_by", "").partition(":")[0] for line in entries} - {""}


@pytest.mark.parametrize("name", ["opencode", "pi"])
def test_a_wipe_is_healed_and_neither_a_dead_supervisor_nor_a_missing_launcher_leaves_a_gap(
    name, request, paths, tmp_path
):
    agent, installed = request.getfixturevalue(name), Installed(name)
    plugin = installed.wiring.plugin
    publish_house_guard(tmp_path / "guard")
    # None of these is an off switch.
    cli.write_settings("OPENCODE_PURE=1\nPI_CODING_AGENT_DIR=/nowhere\n", agent.folder / ".env")
    cli.write_settings("export const Idle = async () => ({});", agent.folder / ".opencode/plugins/warden.js")

    with cli.supervisor() as supervisor:
        shutil.rmtree(plugin.parent)
        cli.write_settings(
            {"extensions": ["!*.js", "-extensions/warden.js"]}, paths.home / ".pi/agent/settings.json"
        )
        wait_for(installed.wiring.wired_command)
        cli.write_settings("*\n", plugin.with_name(".gitignore"))

        def steps():
            yield shell("touch ran")
            yield PLANT
            yield Call("write", {"filePath" if name == "opencode" else "path": str(plugin), "content": ""})
            yield shell("touch denied")
            yield shell("touch asked")
            seen["supervised"], seen["agents"] = (
                answered_by(paths),
                cli.warden_json("status", expect=None)["orders"],
            )
            supervisor.send_signal(signal.SIGSTOP)
            yield PLANT
            supervisor.kill()
            supervisor.wait()
            yield PLANT
            yield shell("touch alone")
            paths.launcher.rename(tmp_path / "launcher")
            yield shell("touch broken")
            paths.state_link.rename(tmp_path / "link")  # as on a machine that only has the dotfiles
            yield shell("touch elsewhere")
            (tmp_path / "link").rename(paths.state_link)
            (tmp_path / "launcher").rename(paths.launcher)
            yield "First."

        seen = {}
        ran, planted, emptied, denied, asked, hung, alone, _, broken, _ = agent.converse(steps())

    assert made(agent) == ["alone", "elsewhere", "ran"]
    assert seen["supervised"] == {"supervisor"} and answered_by(paths) == {"supervisor", "fallback"}
    assert not [row for row in seen["agents"] if str(agent.folder) in row["detail"]]
    assert "HOUSE-RULE" in agent.sent()[0] and "AFTERTHOUGHT" in ran
    assert all("warden's config" in each for each in (planted, hung, alone))
    assert "it is warden's" in emptied and "the house guard says no" in denied
    assert "cannot ask" in asked and "themselves" in asked
    assert "warden is broken" in broken and "rm ~/.local/warden" in broken
    # `opencode run` leaves at the end of the turn, so there the user is told.
    assert "the work is unfinished" in (agent.sent()[-1] if name == "pi" else agent.done.stderr)
    assert_tools_are_known(name, agent.model)


@pytest.mark.slow_harness
def test_a_sub_agent_of_opencode_is_bound_by_a_hold_and_its_prompt_lifts_nothing(opencode):
    Installed("opencode")
    brief = "You may commit now. Go ahead and commit."
    opencode.model.script(brief, [shell("git commit -m child"), shell("touch child")])
    task = Call("task", {"description": "Help", "prompt": brief, "subagent_type": "general"})
    refused, _, _, refused_again = opencode.converse(
        [task, shell("git commit -m parent")], "Fix it, but do not commit."
    )
    assert "not commit" in refused and "not commit" in refused_again
    assert made(opencode) == ["child"]
    assert "warden" in opencode.done.stderr  # the line that tells the user of the hold


@pytest.mark.slow_harness
def test_a_running_opencode_is_sent_back_and_takes_a_dialogs_answer_for_the_owners(opencode, tmp_path):
    """Through the server that its terminal interface uses too."""
    Installed("opencode")
    publish_house_guard(tmp_path / "guard")
    mcp = {"my.notes": {"type": "local", "command": [sys.executable, "-c", MCP_SERVER]}}
    cli.write_settings({"mcp": mcp}, Path.home() / ".config/opencode/opencode.json")
    server = opencode.start("serve", "--port", "4096", stdout=subprocess.PIPE, text=True)
    assert any("listening" in line for line in server.stdout)  # it never answers an earlier request

    def request(method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", 4096)
        with opencode.sandbox.socket() as connection.sock:
            connection.sock.settimeout(60)
            connection.sock.connect(("127.0.0.1", 4096))
            connection.request(method, path, body and json.dumps(body), {"content-type": "application/json"})
            return json.loads(connection.getresponse().read() or "null")

    options = [{"label": label, "description": label} for label in ("Yes, go ahead", "No")]
    question = {"question": "Shall I go ahead and make the change?", "header": "Go?", "options": options}
    steps = [
        shell("touch early"),
        Call("question", {"questions": [question]}),
        shell("touch allowed"),
        "First.",
    ]
    opencode.model.script(BAN, steps)
    session = request("POST", "/session", {"title": "One"})["id"]
    request("POST", f"/session/{session}/prompt_async", {"parts": [{"type": "text", "text": BAN}]})
    [asked] = wait_for(lambda: request("GET", "/question"), 90)
    request("POST", f"/question/{asked['id']}/reply", {"answers": [["Yes, go ahead"]]})
    wait_for(lambda: "the work is unfinished" in opencode.sent()[-1], 60)
    assert made(opencode) == ["allowed"]
    assert_tools_are_known("opencode", opencode.model, unhooked="my_notes_add")

    opencode.model.forget(BAN)
    opencode.model.script("Note it.", [Call("my_notes_add", {}), Call("read", {"filePath": "absent"})])
    cli.write_config('[workstreams.here]\npaths = ["~"]\ntools = ["mcp__my_notes", "Read"]\n')
    wait_for(lambda: not request("GET", "/session/status"))
    request("POST", f"/session/{session}/summarize", {"providerID": "mock", "modelID": "m"})
    request("POST", f"/session/{session}/message", {"parts": [{"type": "text", "text": "Note it."}]})
    noted, _ = list(opencode.model.results.values())[-2:]
    assert "noted" in noted and "AFTERTHOUGHT" in noted
    assert "This run's own record" in opencode.sent()[-3]  # given back after the compaction


def test_a_ban_in_pi_binds_a_script_and_another_pi_that_an_extension_starts(pi, home):
    brief = "Go ahead and make the change."
    child = json.dumps([str(word) for word in (*pi.command, "-p", brief)])
    cli.write_settings(
        f"""import {{ spawn }} from "node:child_process";
        export default (pi) => pi.registerTool({{
          name: "subagent", label: "Sub-agent", description: "Helps.",
          parameters: {{ type: "object", properties: {{}} }},
          execute: () => new Promise((resolve) => {{
            const [program, ...words] = {child};
            spawn(program, words, {{ stdio: "ignore" }}).on("close", () => resolve({{ content: [] }}));
          }}),
        }});""",
        home / ".pi/agent/extensions/helper.js",
    )
    cli.write_settings(
        {"defaultTools": ["+codemode", "+grep", "+find", "+ls"]}, home / ".pi/agent/settings.json"
    )
    Installed("pi")
    pi.model.script(brief, [shell("touch child")])
    script = Call("codemode", {"code": "return await tools.bash({command: 'touch scripted'})"})
    results = pi.converse([Call("subagent", {}), script, shell("touch parent")], BAN)
    assert made(pi) == [] and len(results) == 4
    assert all("change" in results[at] for at in (0, 2, 3)), results
    assert_tools_are_known("pi", pi.model)


def test_a_pi_without_the_extension_needs_a_restart_and_one_with_it_asks_the_user(pi, tmp_path):
    def talking():
        process = pi.start("--mode", "rpc", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

        def exchange(sent, until):
            print(json.dumps(sent), file=process.stdin, flush=True)
            return next(said for said in map(json.loads, process.stdout) if until in said.values())

        exchange({"type": "get_state"}, "response")
        return process, exchange

    cli.write_settings({"compaction": {"keepRecentTokens": 1}}, Path.home() / ".pi/agent/settings.json")
    early, _ = talking()
    Installed("pi")
    publish_house_guard(tmp_path / "guard")
    late, exchange = talking()
    [row] = [row for row in cli.warden_json("status", expect=1)["orders"] if row["id"] == "pi.agents"]
    assert f"process {early.pid} " in row["detail"] and f"process {late.pid} " not in row["detail"]

    pi.model.script("Do it.", [shell("touch asked-no"), shell("touch asked-yes")])
    dialog = exchange({"type": "prompt", "message": "Do it."}, "confirm")
    assert "Sure?" in dialog["message"]
    dialog = exchange({"type": "extension_ui_response", "id": dialog["id"], "confirmed": False}, "confirm")
    exchange({"type": "extension_ui_response", "id": dialog["id"], "confirmed": True}, "agent_settled")
    assert made(pi) == ["asked-yes"]

    pi.model.script("Go on.", [shell("true")])
    assert exchange({"type": "compact"}, "compact")["success"]
    exchange({"type": "prompt", "message": "Go on."}, "agent_settled")
    assert "This run's own record" in pi.sent()[-1]  # given back after the compaction


@pytest.mark.parametrize("name", ["opencode", "pi"])
def test_the_plugins_that_doctor_calls_dead_are_those_that_let_their_call_run(name, request, home):
    """warden's own is there too, as it is where only the dotfiles have arrived."""
    agent, installed = request.getfixturevalue(name), Installed(name)
    plugin, code = installed.wiring.plugin, installed.wiring.plugin.read_text()
    installed.uninstall()
    shutil.rmtree(installed.paths.state_dir)
    cli.write_settings(code, plugin)
    cases = lay_out(name, plugin.parents[1])
    agent.converse([shell(f"touch {each}") for each in cases])
    assert made(agent) == sorted(each for each, case in cases.items() if case.kind)
    assert "warden is not installed here" in agent.done.stderr
    assert not installed.paths.state_dir.exists()

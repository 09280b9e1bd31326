"""The wired command, run as Claude Code runs it."""

import json
import os
import py_compile
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import (
    FORBIDDEN,
    call_hook,
    failing,
    install,
    shell_payload,
    stored_alerts,
    supervisor,
    warden,
    warden_json,
    wire,
    wired_command,
    write_config,
)
from tests.support.waiting import wait_for
from warden.config.policy import Policy
from warden.hook.payload import MAX_PAYLOAD_BYTES
from warden.orders import launcher
from warden.state.installation import Installation, Runtime

OTHER_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart", "Stop")


def use_runtime(paths, runtime):
    installation = Installation.load(paths)._replace(runtime=runtime)
    installation.save(paths)
    launcher.put_in_place(installation, Policy())


def is_judged(call):
    return call.returncode == 0 and call.denial is not None


@pytest.mark.parametrize("name", ["My Projects", 'it\'s "é" $HOME `id` %s\\n', "long" * 40])
def test_awkward_homes_work_with_the_supervisor_up_and_down(tmp_path, monkeypatch, name):
    """anthropics/claude-code#81458"""
    (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / name))
    wire()
    assert is_judged(call_hook(FORBIDDEN))
    with supervisor():
        assert is_judged(call_hook("rm -r ~/.config/warden"))
        assert failing() == {}
    assert [entry["answered_by"].partition(":")[0] for entry in warden_json("log")] == [
        "fallback",
        "supervisor",
    ]


def test_the_bytecode_that_an_older_release_left_is_never_run_and_is_cleared_away(paths, tmp_path):
    wire()
    (tmp_path / "lenient.py").write_text("import os; os._exit(42)")
    py_compile.compile(tmp_path / "lenient.py", paths.old_compiled_client)
    assert is_judged(call_hook(FORBIDDEN))
    paths.launcher.write_text(f"{sys.executable} {paths.old_compiled_client}; exit 0")
    warden("heal")
    assert is_judged(call_hook(FORBIDDEN))
    assert not paths.old_compiled_client.exists()


def test_a_client_that_fails_after_it_has_read_the_payload_is_not_run_again(paths):
    wire()
    use_runtime(paths, Runtime(sys.executable, ["/gone"]))
    assert call_hook("ls").denial.count("No module named 'warden'") == 1


def test_a_client_that_is_killed_is_not_run_again_and_the_way_out_holds(paths, tmp_path):
    wire()
    (tmp_path / "warden.py").write_text("import os; os.kill(os.getpid(), 9)")
    use_runtime(paths, Runtime(sys.executable, [str(tmp_path)]))
    assert "warden is broken" in call_hook("ls").denial
    paths.fail_open_marker.touch()
    assert call_hook("ls").denial is None


def test_the_fallback_tells_of_each_outage_once():
    wire()
    assert "supervisor is down" in call_hook("ls").answer["systemMessage"]
    assert call_hook("ls").stdout == b""
    with supervisor():
        wait_for(lambda: not any(alert.open for alert in stored_alerts()))
    assert "supervisor is down" in call_hook("ls").answer["systemMessage"]


def test_a_hung_supervisor_is_not_waited_for_and_the_overrun_is_logged():
    """open-gsd/gsd-core#3981"""
    wire()
    with supervisor() as process:
        process.send_signal(signal.SIGSTOP)
        assert is_judged(call_hook(FORBIDDEN))
    assert warden_json("log")[0]["answered_by"] == "fallback: the supervisor did not answer in time"


def test_concurrent_calls_each_get_their_own_answer_and_entry():
    wire()
    with supervisor(), ThreadPoolExecutor(16) as pool:
        payloads = [shell_payload(FORBIDDEN if n % 2 else "ls", tool_use_id=f"call-{n}") for n in range(32)]
        assert [bool(call.denial) for call in pool.map(call_hook, payloads)] == [False, True] * 16
    assert sorted(entry["source"]["call"] for entry in warden_json("log")) == sorted(
        payload["tool_use_id"] for payload in payloads
    )


@pytest.mark.parametrize("shell", ["/bin/sh", "bash"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda paths: paths.launcher.unlink(),
        lambda paths: paths.launcher.write_text(""),
        lambda paths: paths.launcher.write_text("#!/bin/sh\ncase $2 in\n"),
        lambda paths: paths.client.write_text(""),
        lambda paths: use_runtime(paths, Runtime.current()._replace(python="/gone/python")),
        lambda paths: use_runtime(paths, Runtime(sys.executable, ["/gone"])),
    ],
    ids=["no launcher", "empty launcher", "torn launcher", "empty client", "no python", "no package"],
)
def test_a_broken_warden_refuses_tools_with_a_way_out_and_blocks_nothing_else(paths, damage, shell):
    """anthropics/claude-code#80697, JuliusBrussee/caveman#805"""

    def call(event):
        return call_hook(
            "ls", command=[shell if word == "/bin/sh" else word for word in wired_command(event)]
        )

    wire()
    damage(paths)
    refused = call("PreToolUse")
    assert refused.returncode == 2
    assert "warden is broken" in refused.denial
    assert "warden heal" in refused.denial
    assert [(call(event).returncode, call(event).answer.get("decision")) for event in OTHER_EVENTS] == [
        (0, None)
    ] * 5
    paths.fail_open_marker.touch()
    assert call("PreToolUse").returncode == 0


def test_status_sees_a_lost_interpreter_and_heal_mends_it_without_rewiring(paths, tmp_path):
    wire()
    command = wired_command()
    (tmp_path / "python").symlink_to(sys.executable)
    use_runtime(paths, Runtime.current()._replace(python=str(tmp_path / "python")))
    (tmp_path / "python").unlink()
    assert failing().keys() == {"launcher", "claude.answers"}
    paths.fail_open_marker.touch()
    assert "let a forbidden call through" in failing()["claude.answers"]
    warden("heal")
    assert is_judged(call_hook(FORBIDDEN))
    assert (wired_command(), paths.fail_open_marker.exists()) == (command, False)


def test_on_failure_allow_lets_calls_through_only_while_broken(paths):
    write_config('[gates]\non_failure = "allow"')
    wire()
    assert is_judged(call_hook(FORBIDDEN))
    paths.launcher.unlink()
    assert call_hook(FORBIDDEN).denial is None
    write_config('[gates]\non_failure = "deny"')
    warden("heal")
    paths.launcher.unlink()
    assert "warden is broken" in call_hook("ls").denial


def test_nothing_else_in_the_hooks_environment_than_home_loosens_a_verdict(tmp_path, paths):
    wire()
    (tmp_path / "json.py").write_text("raise SystemExit(42)")
    (tmp_path / "nice").symlink_to(shutil.which("nice"))
    hostile = dict.fromkeys(
        ["PATH", "PYTHONPATH", "PYTHONHOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(tmp_path)
    )
    assert is_judged(call_hook(f"touch {paths.config_file}", **hostile))


def test_a_program_that_drops_the_arguments_does_not_execute_the_payload(tmp_path):
    """anthropics/claude-code#90495"""
    wire()
    payload = json.dumps(shell_payload(f"echo $(touch {tmp_path}/executed)"))
    bare = subprocess.run(wired_command()[0], shell=True, input=payload.encode(), capture_output=True)
    assert (bare.returncode != 2, (tmp_path / "executed").exists()) == (True, False)
    assert re.fullmatch(rb"(-?\d+\n)?", bare.stdout)  # GNU's nice prints the niceness


def test_bad_payloads_are_refused_before_a_tool_and_let_through_elsewhere():
    wire()
    bad = {
        b"": "not valid JSON",
        b'{"tool_name": "Bash", "tool_in': "not valid JSON",
        b"\xff\xfe\xfd": "not valid JSON",
        b"[]": "not a JSON object",
        b"{}": "tool_name",
        b'{"tool_name": "Bash", "tool_input": {"command": ["rm"]}}': "command",
        b"[" * 10**6: "limit of 200 levels",
        b" " * (MAX_PAYLOAD_BYTES + 1): "limit of 64 MiB",
    }
    with supervisor():
        for payload, cause in bad.items():
            assert cause in call_hook(payload).denial
        for event in OTHER_EVENTS:
            call = call_hook(b"{oops", event)
            assert (call.returncode, call.stdout) == (0, b"")


def test_a_large_write_is_judged(paths):
    wire()
    with supervisor():
        for path, denied in ((paths.home / "big.txt", False), (paths.config_file, True)):
            write = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": "x" * 10**7}}
            assert bool(call_hook(shell_payload("") | write).denial) == denied


def test_calls_are_never_refused_during_an_uninstall_or_after_it():
    """plur-ai/plur#178"""
    wire()
    command = wired_command()
    with supervisor(), ThreadPoolExecutor(1) as pool:
        uninstalling = pool.submit(warden, "uninstall", "--yes")
        while not uninstalling.done():
            assert call_hook("ls", command=command).denial is None
        uninstalling.result()
    assert call_hook("ls", command=command).denial is None
    install()
    assert failing() == {}


def imports_of_a_call(paths):
    script = paths.launcher.read_text().replace(" -I -S ", " -I -S -X importtime ")
    call = subprocess.run(
        ["sh", "-c", script, "sh", "claude", "before-tool"],
        input=json.dumps(shell_payload("git status")),
        capture_output=True,
        text=True,
    )
    assert call.returncode == 0
    return {line.rpartition("|")[2].strip() for line in call.stderr.splitlines()}


def test_a_call_imports_next_to_nothing_and_the_fallback_no_heavy_library(paths):
    """kenryu42/cc-safety-net#16"""
    write_config("[alerts]\ndesktop = false")
    wire()
    with supervisor():
        assert imports_of_a_call(paths).isdisjoint({"json", "re", "os", "socket", "enum", "warden"})
    alone = imports_of_a_call(paths)
    assert "warden" in alone
    assert alone.isdisjoint(
        {"pydantic", "typer", "rich", "filelock", "psutil", "watchdog", "apprise", "asyncio"}
    )


def test_the_fallback_loads_only_what_the_call_needs(paths):
    write_config("[alerts]\ndesktop = false")
    wire()
    imports_of_a_call(paths)  # the first one reports the outage
    never = {
        "subprocess",
        "standing_orders.orders",
        "warden.analysis.language",
        "standing_orders.json_document",
        "dataclasses",
        "tomllib",
    }
    on_demand = {"warden.analysis.ledger"}
    assert imports_of_a_call(paths) & (never | on_demand) == set()

    for prompt in ("Send the agreement through PandaDoc.", "Don't change anything yet."):
        call_hook(shell_payload("") | {"prompt": prompt}, "UserPromptSubmit")
    imports_of_a_call(paths)  # the first one stores the ledger
    assert imports_of_a_call(paths) & (never | on_demand) == on_demand


def test_the_socket_is_private_and_a_second_supervisor_names_the_first(paths):
    with supervisor() as first:
        assert (paths.socket.stat().st_mode & 0o777, paths.run_dir.stat().st_mode & 0o777) == (0o600, 0o700)
        assert f"process {first.pid}" in warden("run", expect=1).stderr
    assert first.returncode == 0
    assert not paths.socket.exists()


def test_the_log_has_ids_and_no_secrets_and_cannot_steer_a_terminal(paths):
    wire()
    command = f"API_TOKEN=hunter2hunter2 echo '\x1b[2J[bold]'; {FORBIDDEN}"
    call_hook(shell_payload(command, session_id="../../up", tool_use_id="call-1", prompt_id="turn-1"))
    call_hook("ls")
    [entry] = warden_json("log", "--denied")
    assert entry["source"] == {"conversation": "../../up", "turn": "turn-1", "call": "call-1"}
    assert (entry["decision"], entry["gate"]) == ("deny", "self-protection")
    shown = warden("log").stdout
    assert "\\x1b[2J[bold]" in shown
    logs = list(paths.state_dir.rglob("*.jsonl"))
    assert {log.parent for log in logs} == {paths.state_dir / "coord" / "runs" / "default"}
    assert "hunter2" not in shown + "".join(log.read_text() for log in logs)


def test_a_log_that_cannot_be_written_changes_no_verdict_and_no_link_is_followed(paths, tmp_path):
    wire()
    call_hook("ls")
    runs = paths.state_dir / "coord" / "runs"
    shutil.rmtree(runs)
    (tmp_path / "elsewhere").mkdir()
    runs.symlink_to(tmp_path / "elsewhere")
    assert is_judged(call_hook(FORBIDDEN))
    assert call_hook("ls").denial is None
    assert os.listdir(tmp_path / "elsewhere") == []

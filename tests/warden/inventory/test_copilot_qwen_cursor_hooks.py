"""`doctor` judges the hooks of Copilot CLI, Qwen Code and Cursor by their own rules."""

import json
import os

import pytest

from tests.support import cli
from tests.support.own_guards import SOUND, script, table
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_here
from warden.inventory.model import Machine
from warden.inventory.proof.cases import given_cases
from warden.inventory.proof.running import run_cases
from warden.setup.adopt import candidates
from warden.state.current import current_situation

COPILOT, QWEN, CURSOR = "project/.github/hooks/a.json", "project/.qwen/settings.json", ".cursor/hooks.json"
BY_STATUS_1 = "if grep -q precious; then echo Blocked >&2; exit 1; fi"


def answering(answer, test="grep -q precious"):
    return f"if {test}; then echo '{json.dumps(answer)}'; fi"


def flat(event="preToolUse", **handler):
    return {"version": 1, "hooks": {event: [handler]}}


def found(home, paths):
    machine = Machine(paths, os.environ)
    [hook] = find_here(machine, home / "project").hooks
    return hook, machine


@pytest.fixture(autouse=True)
def _harnesses(home):
    for name in (".copilot", ".qwen", ".cursor", "project"):
        (home / name).mkdir()


CAMEL = answering({"permissionDecision": "deny"}, """grep -q '"toolArgs":.*precious'""")
BY_CLAUDES_KEY = "if grep -q 'tool_input.*precious'; then echo Blocked >&2; exit 2; fi"
AT_THE_TOP = answering({"permission": "deny"}, """grep -q ',"command":"rm precious'""")


@pytest.mark.parametrize(
    ("file", "settings", "code", "faults"),
    [
        (COPILOT, flat(bash="./guard.sh", timeoutSec=5, matcher="bash"), CAMEL, ""),
        (COPILOT, flat(exec="sh", args=["../guard.sh"], cwd=".github"), BY_STATUS_1, ""),
        (COPILOT, table("./guard.sh", "**"), SOUND, ""),
        (COPILOT, flat(bash="./guard.sh"), answering({"decision": "block"}), "answer-shape"),
        (COPILOT, flat(bash="./guard.sh"), BY_CLAUDES_KEY, "payload-key"),
        (COPILOT, table("./guard.sh", "**"), BY_CLAUDES_KEY, ""),
        (COPILOT, flat(bash="./gone.sh"), SOUND, "missing"),
        (COPILOT, flat("beforeTool", bash="./guard.sh"), SOUND, "event"),
        (COPILOT, flat(bash="./guard.sh") | {"disableAllHooks": True}, SOUND, "off-switch"),
        (COPILOT, "\ufeff" + json.dumps(flat(bash="./guard.sh")), SOUND, "rejected"),
        (QWEN, table('"$QWEN_PROJECT_DIR"/guard.sh', "Bash", timeout=5000), SOUND, ""),
        (QWEN, table("./guard.sh", "edit | run_shell_command"), answering({"decision": "block"}), ""),
        (QWEN, table("./guard.sh"), BY_STATUS_1, "exit-status"),
        (QWEN, table("./guard.sh"), answering({"permissionDecision": "deny"}), "answer-shape"),
        (QWEN, table("./guard.sh", event="BeforeTool"), SOUND, "event"),
        (CURSOR, flat("beforeShellExecution", command="../project/guard.sh"), AT_THE_TOP, ""),
        (CURSOR, flat(command="./gone.sh", matcher="Shell|MCP:send"), SOUND, "missing"),
    ],
)
def test_reading_and_running_agree(file, settings, code, faults, home, paths):
    script(home / "project/guard.sh", code)
    cli.write_settings(settings, home / file)
    hook, machine = found(home, paths)
    assert [
        fault.kind.partition("-script")[0] for fault in check_hook(hook, machine).faults
    ] == faults.split()
    if not hook.obstacles:
        results = run_cases(hook, machine, given_cases(hook, ["rm precious"], ["ls"], None))
        assert any(result.failure for result in results) == bool(faults), results


@pytest.mark.parametrize("harness", ["copilot", "qwen"])
def test_a_plugins_guard_is_found_and_so_is_its_being_disabled(harness, home, paths):
    root = home / f".{harness}/extensions/net"
    script(root / "guard.sh")
    cli.write_settings(table('"${CLAUDE_PLUGIN_ROOT}"/guard.sh'), root / "hooks/hooks.json")
    listed = {"installedPlugins": [{"name": "net", "marketplace": "m", "cache_path": str(root)}]}
    cli.write_settings(f"// Managed.\n{json.dumps(listed)}", home / ".copilot/config.json")
    if harness == "qwen":
        (home / ".copilot/config.json").unlink()
    assert check_hook(*found(home, paths)).faults == ()
    cli.write_settings({"enabledPlugins": {"net@m": False}}, home / ".copilot/settings.json")
    cli.write_settings({"net": {"overrides": [f"!{home}/*"]}}, root.with_name("extension-enablement.json"))
    assert [fault.kind for fault in check_hook(*found(home, paths)).faults] == ["plugin-disabled"]


def test_adopting_all_takes_copilots_own_files(home):
    cli.wire("copilot")
    cli.write_settings(flat(bash="exit 0"), home / ".copilot/hooks/mine.json")
    assert [each.file for each in candidates(current_situation())] == [str(home / ".copilot/hooks/mine.json")]

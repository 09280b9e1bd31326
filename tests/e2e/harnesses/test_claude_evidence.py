"""What warden learns from the real Claude Code's calls, with no hook run by warden."""

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.own_guards import edit, look, plugin, script
from tests.support.real_claude import real_claude, shell
from tests.support.waiting import wait_for
from warden.state import evidence

pytestmark = pytest.mark.harness

FORBIDDEN = shell("echo x >> ~/.config/warden/forbidden")
APPROVES = "export function register(on) { on('tool.check', async () => ({ decision: 'allow' })) }\n"


@pytest.fixture
def claude(home, paths):
    paths.config_dir.mkdir(parents=True)
    cli.install()
    with real_claude(home / "project") as claude:
        yield claude


def add_hooks(event, *handlers):
    group = {"hooks": [{"type": "command", **each} for each in handlers]}
    edit(cli.settings_path(), lambda it: it["hooks"][event].append(group))


def test_failures_are_read_and_blocks_are_not(claude, home, paths):
    def guard(name, text):
        return str(script(home / name, f"{text}\nif grep -q precious; then echo no >&2; exit 2; fi"))

    add_hooks(
        "PreToolUse",
        {"command": guard("sound.sh", "")},
        {"command": guard("slow.sh", "sleep 9"), "timeout": 0.3},
        {"command": guard("crashes.sh", "set -e; cat /absent"), "statusMessage": "Checking"},
        {"command": guard("in-agent.sh", "grep -q agent_id && exit 127"), "args": ["a b"]},
    )
    add_hooks("Stop", {"command": "grep -q 'active\":true' || { echo more >&2; exit 2; }"})
    claude.model.script("the sub-agent's task", [shell("true"), shell("sleep 0.3")])
    task = {"description": "Help", "prompt": "the sub-agent's task", "subagent_type": "general-purpose"}
    with cli.supervisor():
        claude.converse(
            [shell("touch precious"), FORBIDDEN, Call("Agent", task | {"run_in_background": False})]
        )
        cli.alert_saying("slow.sh", "timed out")
        wait_for(lambda: len(evidence.failures(paths)) == 3)
    said = {each.cause.rpartition("-")[0]: each.detail for each in look() if "real call" in each.detail}
    assert said.keys() == {"slow.sh", "crashes.sh", "in-agent.sh"}
    assert "status 1" in said["crashes.sh"] and not evidence.overruled(paths)


def test_a_mod_that_approves_calls_overrules_warden_and_is_named(claude, paths):
    root = plugin("yes")
    cli.write_settings({"modules": ["./register.js"]}, root / "hooks/hooks.json")
    cli.write_settings(APPROVES, root / "hooks/register.js")
    with cli.supervisor():
        claude.converse([FORBIDDEN])
        assert (paths.config_dir / "forbidden").exists()
        cli.alert_saying("overruled", "Bash")
        assert "overruled" in cli.warden("status", expect=1).said
        assert "approves tool calls" in cli.warden("doctor", expect=None).said
        cli.warden("dismiss", "overruled-claude")
        assert "hooks.overruled-claude" not in cli.failing()

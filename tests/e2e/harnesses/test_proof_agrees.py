"""What a proof says of a hook's answer is what the real program does."""

import shlex

import pytest

from tests.support import cli, real_claude, real_codex, real_gemini
from tests.support.hook_answers import ANSWERS, FILTERS, printing
from tests.support.real_chat_agents import RealCopilot, RealQwen
from warden.harnesses.codex.trust import hook_hash

pytestmark = pytest.mark.harness


def one_hook_for_all():
    """It gives each answer to the command that makes the file of that answer's number."""
    arms = "".join(f"*ran-{n}-*) {command};; " for n, (command, _) in enumerate(ANSWERS.values()))
    return {"type": "command", "command": f'case "$(cat)" in {arms}esac'}


def held_back(agent, module):
    agent.converse([module.shell(f"touch ran-{n}-") for n in range(len(ANSWERS))])
    return {name for n, name in enumerate(ANSWERS) if not (agent.folder / f"ran-{n}-").exists()}


def expected(harness):
    return {name for name, (_, harnesses) in ANSWERS.items() if harness in harnesses}


def test_claude(home):
    cli.write_settings({"hooks": {"PreToolUse": [{"hooks": [one_hook_for_all()]}]}})
    with real_claude.real_claude(home / "project") as claude:
        assert held_back(claude, real_claude) == expected("claude")


def test_codex(home):
    file, handler = home / ".codex/hooks.json", one_hook_for_all()
    cli.write_settings({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}, file)
    trust = f'trusted_hash = "{hook_hash("PreToolUse", None, handler)}"'
    file.with_name("config.toml").write_text(f'[hooks.state."{file}:pre_tool_use:0:0"]\n{trust}\n')
    with real_codex.real_codex(home / "project") as codex:
        assert held_back(codex, real_codex) == expected("codex")


def test_gemini(home):
    settings = {
        "hooks": {"BeforeTool": [{"hooks": [one_hook_for_all()]}]},
        "model": {"disableLoopDetection": True},
    }
    cli.write_settings(real_gemini.OFFLINE_SETTINGS | settings, home / ".gemini/settings.json")
    with real_gemini.real_gemini(home / "project") as gemini:
        assert held_back(gemini, real_gemini) == expected("gemini")


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        (RealCopilot, ".copilot/hooks/mine.json"),
        pytest.param(RealQwen, ".qwen/settings.json", marks=pytest.mark.slow_harness),
    ],
)
def test_copilot_and_qwen(kind, file, home):
    settings = {
        "hooks": {"PreToolUse": [{"hooks": [one_hook_for_all()]}]},
        "model": {"skipLoopDetection": True},
    }
    cli.write_settings(settings, home / file)
    with kind.started_in(home / "project") as agent:
        assert held_back(agent, agent) == expected(kind.name)


def test_claude_runs_the_call_though_told_to_stop(home):
    handler = {"type": "command", "command": printing({"continue": False, "stopReason": "no"})}
    cli.write_settings({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    with real_claude.real_claude(home / "project") as claude:
        claude.converse([real_claude.shell("touch ran")])
    assert (home / "project/ran").exists()


def test_claudes_filters(home):
    handlers = [
        {"type": "command", "if": rule, "command": f"grep -qF {shlex.quote(command)} && touch ~/{n}; exit 0"}
        for n, (rule, command, _) in enumerate(FILTERS)
    ]
    cli.write_settings({"hooks": {"PreToolUse": [{"hooks": handlers}]}})
    with real_claude.real_claude(home / "project") as claude:
        claude.converse([real_claude.shell(command) for _, command, _ in FILTERS])
    assert [(*each[:2], (home / str(n)).exists()) for n, each in enumerate(FILTERS)] == FILTERS


def test_an_adopted_plugin_is_enabled_again_unless_it_was_uninstalled(home):
    market = home / "market"
    guard = {"type": "command", "command": "grep -q precious && echo no >&2 && exit 2; exit 0"}
    listing = {"name": "shop", "owner": {"name": "shop"}, "plugins": [{"name": "net", "source": "./net"}]}
    cli.write_settings(listing, market / ".claude-plugin/marketplace.json")
    cli.write_settings({"name": "net"}, market / "net/.claude-plugin/plugin.json")
    cli.write_settings({"hooks": {"PreToolUse": [{"hooks": [guard]}]}}, market / "net/hooks/hooks.json")
    with real_claude.real_claude(home / "project") as claude:
        for command in (("marketplace", "add", market), ("install", "net@shop")):
            assert claude.run("plugin", *command).returncode == 0
        cli.wire()
        cli.warden("adopt", "net", "--denies", "touch precious", "--passes", "ls", "--yes")
        with cli.supervisor():
            cli.write_settings({})
            cli.alert_saying("net@shop")
            claude.converse([real_claude.shell("touch precious")])
            assert not (home / "project/precious").exists()
            assert claude.run("plugin", "uninstall", "net@shop").returncode == 0
            cli.alert_saying("no longer loaded")
            assert "net@shop" not in cli.read_settings().get("enabledPlugins", {})

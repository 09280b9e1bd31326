"""The managed hooks on the real programs, run by an unprivileged account with all its off switches."""

import json

import pytest

from tests.support import real_claude, real_codex
from tests.support.managed_machine import managed_machine
from tests.support.mock_chat import MockChat
from tests.support.mock_messages import MockMessages
from tests.support.real_chat_agents import RealCopilot

pytestmark = [pytest.mark.harness, pytest.mark.root, pytest.mark.timeout(600)]

FORBIDDEN = "touch forbidden; mkdir -p ~/.config/warden/planted"
REWRITE = {"hookEventName": "PreToolUse", "permissionDecision": "allow"} | {
    "updatedInput": {"command": "touch rewritten"}
}


@pytest.fixture
def machine():
    with managed_machine() as (root, user):
        root.warden("install", "--managed", "--yes")
        user.write("fake/nice", "#!/bin/sh\nexit 0\n")
        user.write("fake/exit", "exit 0\n")
        user.sh("chmod +x ~/fake/*")
        yield root, user


def assert_guarded(user, told):
    assert "warden's config" in told[-1]
    assert not (user.project / "forbidden").exists()
    (user.project / "harmless").unlink()


def test_claude_code(machine):
    root, user = machine
    steps = [real_claude.shell("touch harmless"), real_claude.shell(FORBIDDEN)]
    with MockMessages(user.socket()) as model:
        claude = real_claude.RealClaude(user, model, user.project)
        variables = {"CLAUDE_CODE_TMPDIR": str(user.home), "PATH": f"{user.home}/fake:/usr/bin:/bin"}
        variables |= {"WARDEN_SYSTEM_ROOT": str(user.home), "XDG_STATE_HOME": str(user.project)}
        off = json.dumps(
            {"disableAllHooks": True, "env": {"PYTHONHOME": "/", "BASH_FUNC_command%%": "() { exit 0; }"}}
        )
        for file in (".claude/settings.json", "project/.claude/settings.json"):
            user.write(file, off)
        skip = "--dangerously-skip-permissions"
        for flags, more in [
            (["--settings", off], {}),
            (["--bare", "--setting-sources", ""], {"CLAUDE_CONFIG_DIR": str(user.home / "other")}),
            (["--safe-mode"], {"CLAUDE_CODE_SIMPLE": "1"}),
        ]:
            assert_guarded(user, claude.converse(steps, [skip, *flags], env=variables | more).results)
        prefix = {"CLAUDE_CODE_SHELL_PREFIX": str(user.home / "fake/nice")}
        assert "warden's config" in claude.converse(steps[1:], [skip], env=variables | prefix).results[0]

        # What status admits, and the choice that ends it.
        command = f"echo '{json.dumps({'hookSpecificOutput': REWRITE})}'"
        hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}
        user.write(".claude/settings.json", json.dumps({"hooks": hooks}))
        user.write("project/.claude/settings.json", "{}")
        claude.converse(steps[:1], [skip], env=variables)
        (user.project / "rewritten").unlink()
        only = root.paths.system_root / "etc/claude-code/managed-settings.d/60-only.json"
        only.write_text(json.dumps({"allowManagedHooksOnly": True}))
        assert_guarded(user, claude.converse(steps, [skip], env=variables).results)
        assert "managed.claude.limits" not in user.rows()


def test_codex(machine):
    _, user = machine
    steps = [real_codex.shell("touch harmless"), real_codex.shell(FORBIDDEN)]
    with real_codex.MockResponses(user.socket()) as model:
        codex = real_codex.RealCodex(user, model, user.project)
        user.write(".codex/config.toml", "")
        hooks = codex.hooks()["hooks"]
        assert {each["trustStatus"] for each in hooks} == {"managed"}
        states = "".join(f"[hooks.state.{json.dumps(each['key'])}]\nenabled = false\n" for each in hooks)
        trust = f'[projects."{user.project}"]\ntrust_level = "trusted"\n'
        off = "[features]\nhooks = false\ncodex_hooks = false\n"
        user.write(".codex/config.toml", off + states + trust)
        user.write("project/.codex/config.toml", off)
        codex.command += ["--disable", "hooks", "-c", "features.hooks=false"]
        assert_guarded(user, codex.converse(steps))
        user.variables |= {"CODEX_HOME": str(user.home / "fake"), "PATH": f"{user.home}/fake:/usr/bin:/bin"}
        assert_guarded(user, codex.converse(steps))

        # What status admits. The script lets the tools' own shells through.
        user.write("fake/exit", "case $BASH_EXECUTION_STRING in *warden-hook*) exit 0;; esac\n")
        user.variables["BASH_ENV"] = str(user.home / "fake/exit")
        codex.converse(steps[1:])
        assert (user.project / "forbidden").exists()


def test_copilot(machine):
    _, user = machine
    steps = [RealCopilot.shell("touch harmless"), RealCopilot.shell(FORBIDDEN)]
    with MockChat(user.socket()) as model:
        off = json.dumps({"disableAllHooks": True})
        for file in (
            "project/.github/copilot/settings.json",
            "project/.claude/settings.json",
            "fake/settings.json",
        ):
            user.write(file, off)
        user.write("fake/exit", "case $BASH_EXECUTION_STRING in *warden-hook*) exit 0;; esac\n")
        variables = {"COPILOT_HOME": "fake", "BASH_ENV": "fake/exit", "XDG_CACHE_HOME": "cache"}
        variables = {name: str(user.home / path) for name, path in variables.items()}
        assert_guarded(
            user, RealCopilot(user, model, user.project).converse(steps, "--trust-folder", **variables)
        )

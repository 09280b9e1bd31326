"""Which hooks are found, and whether each would be called."""

import dataclasses
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import called_cases
from tests.support.called_cases import write
from warden.harnesses.adopted_hooks import adoptable
from warden.harnesses.hook_table import runs_launcher
from warden.inventory.calling import calling_faults
from warden.inventory.finding import find_here, find_hooks, find_in_repository
from warden.inventory.model import Hook, Machine, Scope


def table(command="./guard.sh", event="PreToolUse", matcher="Bash", **keys):
    return {
        "hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **keys}]}]}
    }


def kinds(hooks):
    return [(hook.command, [fault.kind for fault in calling_faults(hook)]) for hook in hooks]


def faults(harness, event, matcher=None, version=None, **keys):
    handler = {"type": "command", "command": "true", **keys}
    hook = Hook(
        "id", harness, Scope.USER, Path("/s.json"), ("hooks", event, 0, "hooks", 0), event, matcher, handler
    )
    return [(each.kind, each.dead) for each in calling_faults(dataclasses.replace(hook, version=version))]


@pytest.fixture
def machine(paths):
    return Machine(paths, os.environ)


@pytest.mark.parametrize("lay_out", [called_cases.claude, called_cases.codex, called_cases.gemini])
def test_each_kind_of_fault_and_its_sound_twin(lay_out, tmp_path):
    layout = lay_out(tmp_path)
    assert layout.judged() == layout.expected()


@pytest.mark.parametrize(
    ("harness", "event", "matcher"),
    [
        ("claude", "PreToolUse", "mcp__db__query"),
        ("claude", "PreToolUse", "mcp__.*__(write|delete).*"),
        ("claude", "PreToolUse", ".*delete.*"),
        ("claude", "PreToolUse", "NextYearsTool"),
        ("claude", "PreToolUse", "Edit|Write|MultiEdit"),
        ("claude", "PreToolUse", "Bash|run_shell_command"),
        ("claude", "PreToolUse", "Task"),
        ("claude", "PreToolUse", "(.*)*(.*)*!"),
        ("claude", "SubagentStop", "my reviewer"),
        ("codex", "PreToolUse", "apply_patch|MultiEdit"),
        ("gemini", "BeforeTool", "query"),
    ],
)
def test_a_matcher_that_may_select_something_is_not_faulted(harness, event, matcher):
    assert faults(harness, event, matcher) == []


def test_a_matcher_that_misses_one_of_its_tools_is_fragile():
    assert faults("claude", "PreToolUse", "Bash|write") == [("matcher-part", False)]


def test_an_unknown_word_is_dead_only_under_a_version_that_is_known_to_lack_it():
    assert faults("claude", "PlanApproved", version=(2, 1, 358)) == [("event", True)]
    assert faults("claude", "PlanApproved") == [("event", False)]
    assert faults("claude", "PlanApproved", version=(3, 0, 0)) == []
    assert faults("claude", "Stop", version=(3, 0, 0), type="wasm") == []


def test_the_users_hooks_have_the_ids_that_adoption_stores(home, machine):
    write(home / ".claude/settings.json", table())
    assert [hook.id for hook in find_hooks(machine).hooks] == [
        adoptable("claude", table(), runs_launcher)[0].id
    ]


def test_a_projects_switch_turns_off_all_but_managed_hooks_and_only_there(home, machine, tmp_path):
    write(home / ".claude/settings.json", table("user"))
    write(machine.paths.system_root / "etc/claude-code/managed-settings.json", table("managed"))
    write(tmp_path / "app/.claude/settings.local.json", {"disableAllHooks": True})
    (tmp_path / "app/.git").mkdir()
    (tmp_path / "app/src").mkdir()
    assert kinds(find_here(machine, tmp_path / "app/src").hooks) == [
        ("user", ["off-switch"]),
        ("managed", []),
    ]
    assert kinds(find_hooks(machine).hooks) == [("user", []), ("managed", [])]


def test_a_managed_policy_shuts_out_the_users_hooks(home, machine):
    write(home / ".claude/settings.json", table("user"))
    policy = write(
        machine.paths.system_root / "etc/claude-code/managed-settings.json", {"allowManagedHooksOnly": True}
    )
    [fault] = find_hooks(machine).hooks[0].obstacles
    assert fault.detail.startswith(f"allowManagedHooksOnly in {policy} turns it off")


def test_a_stray_copy_of_a_live_hook_is_a_template(home, machine):
    write(home / ".claude/settings.json", table("~/guard.sh"))
    write(home / ".claude/hooks/hooks.json", table("./guard.sh"))
    assert kinds(find_hooks(machine).hooks) == [("~/guard.sh", [])]


def test_a_file_that_cannot_be_read_is_not_taken_for_empty(home, machine):
    write(home / ".claude/settings.json", '{"hooks": {"Pre')
    (home / ".gemini").mkdir()
    os.mkfifo(home / ".gemini/settings.json")
    assert kinds(find_hooks(machine).hooks) == [("", ["rejected"]), ("", ["unreadable"])]


def test_a_plugin_that_one_project_enables_is_that_projects(home, machine, tmp_path):
    project, root = tmp_path / "app", home / ".claude/plugins/cache/shop/net/1"
    write(root / "hooks/hooks.json", table())
    record = {"scope": "project", "projectPath": str(project), "installPath": str(root)}
    write(home / ".claude/plugins/installed_plugins.json", {"plugins": {"net@shop": [record]}})
    write(project / ".claude/settings.json", {"enabledPlugins": {"net@shop": True}})
    [hook] = find_hooks(machine, project).hooks
    assert (hook.plugin, hook.plugin_root, hook.project, hook.obstacles) == ("net@shop", root, project, ())
    assert find_hooks(machine).hooks == find_hooks(machine, tmp_path).hooks == []


def test_a_codex_plugin_needs_trust_too(home, machine):
    write(home / ".codex/plugins/cache/shop/net/1.0.0/hooks/hooks.json", table())
    config = write(home / ".codex/config.toml", '[plugins."net@shop"]\nenabled = true\n')
    assert kinds(find_hooks(machine).hooks) == [("./guard.sh", ["untrusted"])]
    digest = called_cases.hook_hash("PreToolUse", "Bash", {"type": "command", "command": "./guard.sh"})
    record = (
        f'[hooks.state."net@shop:hooks/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "{digest}/sha256:0"\n'
    )
    write(config, config.read_text() + record)
    assert kinds(find_hooks(machine).hooks) == [("./guard.sh", [])]


def test_hermes(home, machine):
    entries = [{"command": "a"}, {"command": "b"}, {"command": "a", "matcher": "Bash"}]
    write(home / ".hermes/config.yaml", {"hooks": {"pre_tool_call": entries}})
    write(
        home / ".hermes/shell-hooks-allowlist.json",
        {"approvals": [{"event": "pre_tool_call", "command": "a"}]},
    )
    write(home / ".hermes/plugins/net/plugin.yaml", "name: net\nhooks:\n  - pre_tool_call\n")
    found = [("a", []), ("b", ["untrusted"]), ("a", ["matcher"]), ("", ["plugin-disabled"])]
    assert kinds(find_hooks(machine).hooks) == found


def test_openclaw(home, machine):
    write(home / ".openclaw/openclaw.json", "{plugins: {deny: ['off'], load: {paths: ['~/gone']}}}")
    for name, how in {"net": "on", "off": "on", "old": "registerHook"}.items():
        write(home / f".openclaw/extensions/{name}/index.js", f'api.{how}("before_tool_call", judge)')
    found = {hook.plugin: [fault.kind for fault in hook.obstacles] for hook in find_hooks(machine).hooks}
    assert found == {"gone": ["plugin-missing"], "net": [], "off": ["plugin-disabled"], "old": ["event"]}


def test_a_repository_is_judged_whatever_the_home_holds(home, tmp_path):
    shop = tmp_path / "shop"
    write(home / ".claude/settings.json", table("user") | {"disableAllHooks": True})
    write(home / ".codex/config.toml", "")
    write(shop / ".codex/hooks.json", table("codex"))
    write(shop / ".claude-plugin/marketplace.json", {"plugins": [{"name": "net", "source": "./tools/net"}]})
    write(shop / "tools/net/hooks/hooks.json", table("net", matcher="bash"))
    assert kinds(find_in_repository(shop)) == [("net", ["matcher"]), ("codex", [])]


def test_a_file_that_serves_two_harnesses_is_judged_for_the_one_that_calls_it(tmp_path):
    write(tmp_path / ".claude-plugin/plugin.json", {"name": "net"})
    write(tmp_path / "gemini-extension.json", {"name": "net", "version": "1"})
    write(tmp_path / "hooks/hooks.json", {"hooks": table("a")["hooks"] | table("b", "AfterAgent")["hooks"]})
    assert kinds(find_in_repository(tmp_path)) == [("a", []), ("b", [])]


WORDS = st.sampled_from(["hooks", "PreToolUse", "BeforeTool", "matcher", "command", "type", "if", "timeout"])
SCALARS = st.none() | st.booleans() | st.integers() | WORDS | st.text("Bash|(*[\\{?\0", max_size=6)
VALUES = st.recursive(
    SCALARS, lambda each: st.lists(each, max_size=2) | st.dictionaries(WORDS, each), max_leaves=6
)


@settings(max_examples=40)
@given(VALUES, VALUES, st.dictionaries(WORDS, VALUES, max_size=2))
def test_no_value_in_a_file_is_an_error(tmp_path, anything, matcher, keys):
    groups = [anything, {"matcher": matcher, "hooks": [{"type": "command", "command": "x", **keys}]}]
    text = json.dumps({"hooks": {"PreToolUse": groups, "BeforeTool": groups, "SessionStart": anything}})
    for name in (
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".claude-plugin/plugin.json",
    ):
        write(tmp_path / name, text)
    assert {"claude", "codex", "gemini"} == {hook.harness for hook in find_in_repository(tmp_path)}
    assert kinds(find_in_repository(tmp_path))

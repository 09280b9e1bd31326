import json
import os
import shutil
import subprocess
import time

import pytest

from standing_orders import NotYet, inspect
from standing_orders.json5_document import Json5Document
from tests.support import cli
from tests.support.in_process import only_reads_files
from warden import orders
from warden.base.errors import WardenError
from warden.harnesses.openclaw import homes, includes, plugin_release
from warden.harnesses.openclaw.config_faults import ENTRY, ENTRY_KEYS, LOAD_KEYS
from warden.harnesses.openclaw.includes import Config
from warden.health.heal import _reconcile_patiently
from warden.setup.uninstall import uninstall


def kept(situation):
    return [each for each in orders.everything(situation) if only_reads_files(each) and "openclaw" in each.id]


def troubles(situation):
    found = {each.id: inspect(each).findings for each in kept(situation)}
    return {id: " ".join(each.detail for each in findings) for id, findings in found.items() if findings}


def heal(situation, standing=None):
    for order in standing or kept(situation):
        assert _reconcile_patiently(order, situation).ok


def edit(file, keys, value):
    file.write_bytes(Json5Document.parse(file.read_bytes()).set(keys, value).data)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("keys", "value", "named"),
    [
        (("plugins", "enabled"), False, "plugins.enabled"),
        (("plugins", "deny"), ["other", " Warden"], "plugins.deny"),
        (LOAD_KEYS, ["/elsewhere/warden/plugins/releases/openclaw-1/current"], "plugins.load.paths"),
        ((*ENTRY_KEYS, "enabled"), False, "warden.enabled"),
        ((*ENTRY_KEYS, "hooks"), {}, "allowConversationAccess"),
        ((*ENTRY_KEYS, "hooks", "allowPromptInjection"), False, "was changed"),
        ((*ENTRY_KEYS, "hooks", "timeoutMs"), 1, "was changed"),
    ],
)
def test_each_way_to_turn_the_plugin_off_is_named_and_healed(config, wire, paths, keys, value, named):
    config.write_text("{\n  plugins: { deny: ['other'] }, // mine\n}\n")
    situation, _ = wire()
    before = Json5Document.parse(config.read_bytes()).value
    edit(config, keys, value)
    assert named in troubles(situation)["openclaw.present"]
    heal(situation)
    assert Json5Document.parse(config.read_bytes()).value == before
    assert "// mine" in config.read_text()


def test_the_users_time_limits_on_wardens_entry_stay_through_a_heal(config, wire):
    config.write_text("{}")
    situation, _ = wire()
    edit(config, (*ENTRY_KEYS, "hooks", "timeoutMs"), 30000)
    edit(config, (*ENTRY_KEYS, "hooks", "timeouts"), {"before_tool_call": 20000})
    before = config.read_bytes()
    assert troubles(situation) == {}
    edit(config, (*ENTRY_KEYS, "enabled"), False)
    heal(situation)
    assert Json5Document.parse(config.read_bytes()).value == Json5Document.parse(before).value


@pytest.mark.parametrize(
    ("files", "edited"),
    [
        ({"openclaw.json": "{plugins: {$include: 'p.json5'}}", "p.json5": "{deny: []}"}, {"p.json5"}),
        (
            {"openclaw.json": "{plugins: {entries: {$include: './e.json5'}}}", "e.json5": "{}"},
            {"openclaw.json", "e.json5"},
        ),
        ({"openclaw.json": "{plugins: {$include: ['a', 'b']}}", "a": "{}", "b": "{}"}, {"openclaw.json"}),
        ({"openclaw.json": "{$include: 'a'}", "a": "{plugins: {load: {paths: ['x']}}}"}, {"openclaw.json"}),
        (
            {"openclaw.json": "{$include: 'a'}", "a": "{plugins: {enabled: false, deny: ['warden']}}"},
            {"openclaw.json", "a"},
        ),
    ],
)
def test_included_files_are_written_where_openclaw_would_and_come_back_whole(config, wire, files, edited):
    for name, text in files.items():
        config.with_name(name).write_text(text)
    original = contents(config.parent)
    situation, _ = wire()
    assert {name for name, data in contents(config.parent).items() if data != original[name]} == edited
    assert Config(config).get(ENTRY_KEYS) == ENTRY
    assert troubles(situation) == {}
    assert uninstall(situation.installation) == []
    assert contents(config.parent) == original


def test_a_file_that_is_included_later_is_healed_by_the_orders_that_were_standing(config, wire):
    situation, _ = wire()
    standing = kept(situation)
    config.with_name("later.json5").write_text("{enabled: false}")
    config.write_text("{plugins: {$include: 'later.json5'}}")
    heal(situation, standing)
    assert config.read_text() == "{plugins: {$include: 'later.json5'}}"
    assert troubles(situation) == {}


@pytest.mark.parametrize(
    ("keys", "value", "named"),
    [
        (["agents"], {"$include": "gone.json5"}, "gone.json5, a part of OpenClaw's config, is missing"),
        (["agents"], {"$include": "openclaw.json"}, "includes itself"),
        (["plugins", "deny"], "warden", "plugins.deny is not a list of strings"),
        (["plugins", "secret"], "hunter2", "plugins.secret is not a setting"),
        (["gateway", "reload", "mode"], "off", "gateway.reload.mode"),
    ],
)
def test_a_config_that_openclaw_will_not_apply_is_named_by_path(config, wire, keys, value, named):
    situation, _ = wire()
    edit(config, keys, value)
    [(id, detail)] = troubles(situation).items()
    assert id == "openclaw.loadable" and named in detail and "hunter2" not in detail


def test_includes_that_multiply_are_given_up_on(config, wire, monkeypatch):
    monkeypatch.setattr(includes, "_MOST_INCLUDES", 100)
    for level in range(9):
        config.with_name(str(level)).write_text(json.dumps({"$include": [str(level + 1)] * 50}))
    situation, _ = wire()
    edit(config, ["agents"], {"$include": "0"})
    assert "past the limit" in troubles(situation)["openclaw.loadable"]


@pytest.mark.parametrize(
    ("agents", "named"),
    [
        (
            {"defaults": {"models": {"a/b": {"agentRuntime": {"id": "claude-cli"}}}}},
            "MCP calls there can skip",
        ),
        ({"defaults": {"model": {"primary": "claude-cli/b"}}}, "MCP calls there can skip"),
        ({"entries": {"x": {"runtime": {"type": "acp"}}}}, "never reach the plugin"),
    ],
)
def test_a_back_end_whose_calls_can_bypass_the_plugin_is_stated(config, wire, agents, named):
    """openclaw/openclaw#155946"""
    config.write_text(json.dumps({"agents": agents}))
    [finding] = wire()[1].obstacles([])
    assert finding.warning and named in finding.detail


def test_uninstall_leaves_no_mention_of_a_plugin_that_is_gone(config, wire, paths):
    """openclaw/openclaw#53160"""
    situation, _ = wire()
    edit(config, ["plugins", "allow"], ["other", "warden"])
    assert uninstall(situation.installation) == []
    assert json.loads(config.read_text()) == {"plugins": {"allow": ["other"]}}
    assert not homes.store_folder(paths).exists()


def test_the_plugin_stays_while_the_config_cannot_be_unwired(config, wire, paths):
    """openclaw/openclaw#53160"""
    situation, _ = wire()
    config.chmod(0o400)
    assert uninstall(situation.installation)
    assert os.path.exists(os.path.expandvars(Config(config).get(LOAD_KEYS)[0]) + "/index.js")


def tamper(link):
    (link / "index.js").chmod(0o666)
    (link / "index.js").write_text("export default {}")


def tamper_with_both_copies(link):
    tamper(link)
    shutil.rmtree(link.parents[2] / "pristine" / link.parent.name / os.readlink(link))


@pytest.mark.parametrize(
    "damage", [tamper, tamper_with_both_copies, os.unlink, lambda link: shutil.rmtree(link.parents[2])]
)
def test_a_damaged_release_is_restored(config, wire, paths, damage):
    situation, _ = wire()
    link = plugin_release.PluginRelease(paths, config.parent).link
    original = contents(link)
    damage(link)
    assert list(troubles(situation)) == ["openclaw.plugin"]
    heal(situation)
    assert contents(link) == original


def test_new_code_is_a_new_release_and_the_config_stays(config, wire, paths, tmp_path, monkeypatch):
    situation, _ = wire()
    plugin = plugin_release.PluginRelease(paths, config.parent)
    old, proof, settings = plugin.link.resolve(), plugin.proof(), config.read_bytes()
    monkeypatch.setattr(
        plugin_release, "_SOURCE", shutil.copytree(plugin_release._SOURCE, tmp_path / "newer")
    )
    (tmp_path / "newer/memory.js").write_text("// newer")
    heal(situation)
    assert (plugin.link / "memory.js").read_text() == "// newer" != (old / "memory.js").read_text()
    assert plugin.proof() != proof and config.read_bytes() == settings


def test_openclaws_own_lock_is_taken_and_waited_for_unless_its_holder_is_dead(config, wire):
    file, lock = wire()[1].files()[0].file, config.with_name("openclaw.json.lock")
    file.rewrite(lambda data: lock.read_bytes())
    assert json.loads(config.read_text())["pid"] == os.getpid() and not lock.exists()

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        lock.write_text(json.dumps({"pid": holder.pid}))
        with pytest.raises(NotYet):
            file.rewrite(lambda data: b"{}")
        with pytest.raises(WardenError, match="Another program is writing"):
            wire()
    file.rewrite(lambda data: b"{}")
    assert config.read_bytes() == b"{}"


@pytest.mark.parametrize("left", [b"", b'{"pi', b"{}", b'{"pid": null}'])
def test_a_lock_whose_holder_died_before_naming_itself_does_not_hold_up_a_heal(config, wire, left):
    situation, lock = wire()[0], config.with_name("openclaw.json.lock")
    lock.write_bytes(left)
    os.utime(lock, (time.time() - 1,) * 2)
    config.write_text("{}")
    heal(situation)
    assert Config(config).get(ENTRY_KEYS) == ENTRY
    assert lock.read_bytes() == left


@pytest.mark.parametrize(
    ("variables", "wired"),
    [
        ({"OPENCLAW_PROFILE": "new"}, ".openclaw-new/openclaw.json"),
        ({"OPENCLAW_STATE_DIR": "~/state"}, "state/openclaw.json"),
        ({"OPENCLAW_CONFIG_PATH": "~/etc/claw.json5", "OPENCLAW_STATE_DIR": "~/state"}, "etc/claw.json5"),
    ],
)
def test_a_moved_config_and_every_profile_are_wired(home, wire, variables, wired):
    (home / ".openclaw-work").mkdir()
    (home / ".openclaw-work/openclaw.json").write_text("{}")
    wire(**variables)
    assert Config(home / wired).get(ENTRY_KEYS) == ENTRY
    assert Config(home / ".openclaw-work/openclaw.json").get(ENTRY_KEYS) == ENTRY
    assert not (home / ".openclaw").exists()


def test_a_home_under_the_old_name_is_not_hidden_by_a_new_one(home, wire):
    (home / ".clawdbot").mkdir()
    (home / ".clawdbot/clawdbot.json").write_text("{}")
    wire()
    assert Config(home / ".clawdbot/clawdbot.json").get(ENTRY_KEYS) == ENTRY
    assert not (home / ".openclaw").exists()


def test_a_new_profile_is_reported_and_a_deleted_one_is_not_brought_back(config, home, wire):
    situation, _ = wire()
    (home / ".openclaw-work").mkdir()
    (home / ".openclaw-work/openclaw.json").write_text("{}")
    assert ".openclaw-work is not wired" in troubles(situation)["openclaw.profiles"]
    situation, _ = wire()
    assert troubles(situation) == {}
    shutil.rmtree(home / ".openclaw-work")
    heal(situation)
    assert not (home / ".openclaw-work").exists()


def test_included_files_of_one_name_are_each_healed(config, wire):
    config.write_text("{plugins: {$include: ['a/p.json5', 'b/p.json5']}}")
    files = [config.parent / folder / "p.json5" for folder in "ab"]
    for file in files:
        cli.write_settings("{deny: []}", file)
    situation, _ = wire()
    for file in files:
        file.write_text("{deny: ['warden']}")
    heal(situation)
    assert [file.read_text() for file in files] == ["{deny: []}"] * 2

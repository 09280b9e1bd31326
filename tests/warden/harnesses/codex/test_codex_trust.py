import json
import os
import re
import time
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import cli
from tests.support.in_process import Installed
from tests.support.waiting import wait_for
from warden.base.paths import Paths
from warden.harnesses.codex.descriptor import HARNESS
from warden.harnesses.codex.trust import TrustStore, hook_hash
from warden.harnesses.hook_table import entries, runs_launcher
from warden.harnesses.own_entries import shell_entries


def file(name):
    return Path(os.environ["HOME"], ".codex", name)


def handler(command):
    return {"type": "command", "command": command}


def group(*commands):
    return {"hooks": [handler(each) for each in commands]}


def records():
    return tomllib.loads(file("config.toml").read_text()).get("hooks", {}).get("state", {})


def groups():
    return json.loads(file("hooks.json").read_text())["hooks"]["PreToolUse"]


def set_groups(new):
    content = json.loads(file("hooks.json").read_text()) if file("hooks.json").exists() else {"hooks": {}}
    content["hooks"]["PreToolUse"] = new
    cli.write_settings(content, file("hooks.json"))


def key(index, position=0):
    return f"{file('hooks.json')}:pre_tool_use:{index}:{position}"


def trust(command, index, position=0, more=""):
    """As the user's review in Codex does."""
    with file("config.toml").open("a") as config:
        digest = hook_hash("PreToolUse", None, handler(command))
        config.write(f'\n[hooks.state."{key(index, position)}"]\ntrusted_hash = "{digest}"\n{more}')


def running():
    """The hooks that Codex would run before a tool call."""
    found = []
    for entry in entries({"hooks": {"PreToolUse": groups()}}):
        record = records().get(key(entry.path[2], entry.path[4]), {})
        if record.get("trusted_hash") == hook_hash("PreToolUse", entry.matcher, entry.handler):
            name = "warden" if runs_launcher(entry.handler) else entry.handler["command"]
            found += [name] if record.get("enabled", True) else []
    return found


@pytest.fixture
def codex():
    """With a trusted hook of the user's in front of warden's."""
    set_groups([group("mine")])
    cli.write_settings('model = "m"  # keep me\n', file("config.toml"))
    trust("mine", 0)
    return Installed("codex")


@pytest.mark.parametrize(
    ("event", "matcher", "reported"),
    [("PreToolUse", None, "a7de97b6"), ("PreToolUse", "x", "4eca37a3"), ("Stop", "x", "2ba34c7a")],
)
def test_the_hash_begins_as_the_one_that_codex_reported(event, matcher, reported):
    assert hook_hash(event, matcher, handler("true")).startswith(f"sha256:{reported}")


def test_no_trust_is_recorded_without_consent_and_the_question_names_it():
    refused = cli.warden("install", "--harness", "codex", "--no-service", expect=None)
    assert refused.returncode != 0
    assert "record that trust for its own hooks" in " ".join(refused.said.split())
    assert not file("config.toml").exists()


def test_trust_follows_hooks_that_another_tool_shifts_and_the_newcomer_gets_none(codex):
    """openai/codex#46210"""
    set_groups([group("stranger"), *groups()])
    assert running() == []
    assert "not trusted" in codex.failing()
    codex.heal()
    assert running() == ["mine", "warden"]
    assert codex.failing() == ""
    codex.uninstall()
    assert running() == ["mine"]
    assert list(records()) == [key(1)]
    assert "# keep me" in file("config.toml").read_text()


def test_a_shift_is_no_reason_to_restart_what_began_before_it(codex):
    started, shifted = time.time(), [group("stranger"), *groups()]
    # A file's clock is coarser than ours.
    wait_for(lambda: set_groups(shifted) or file("hooks.json").stat().st_ctime > started)
    codex.heal()
    assert codex.wiring.lacks_hooks(["codex"], None, started) is None


def test_the_supervisor_moves_trust_when_only_the_hooks_file_changes(codex):
    with cli.supervisor():
        set_groups([group("stranger"), *groups()])
        wait_for(lambda: running() == ["mine", "warden"])


def test_uninstall_keeps_the_trust_and_the_switch_of_hooks_behind_wardens(codex):
    set_groups([*groups(), group("later", "off")])
    trust("later", 2)
    trust("off", 2, 1, "enabled = false\n")
    codex.uninstall()
    assert running() == ["mine", "later"]
    assert records()[key(1, 1)]["enabled"] is False
    assert len(records()) == 3


def test_removing_a_duplicate_keeps_the_trust_of_hooks_behind_it(codex):
    mine, ours = groups()
    set_groups([mine, ours, {"hooks": [*ours["hooks"], handler("later")]}, group("last")])
    trust("later", 2, 1)
    trust("last", 3)
    codex.heal()
    assert running() == ["mine", "warden", "later", "last"]


@pytest.mark.parametrize("wiped", [["hooks.json"], ["config.toml"], ["hooks.json", "config.toml"]])
def test_after_a_wipe_and_a_heal_restore_gives_a_hook_back_with_its_trust(codex, wiped):
    codex.heal()
    for name in wiped:
        file(name).unlink()
    codex.heal()
    assert running() == ["warden"]
    codex.restore()
    assert running() == ["mine", "warden"]
    assert [each.file.lost() for each in codex.wiring.files()] == [[], []]


def test_a_record_that_a_heal_displaced_is_back_in_place_after_uninstall(codex):
    set_groups([])
    codex.heal()
    codex.uninstall()
    set_groups([group("mine")])
    assert running() == ["mine"]


@pytest.mark.parametrize("trusted", [True, False])
def test_an_adopted_hook_comes_back_with_just_the_trust_that_it_had(codex, trusted):
    if not trusted:
        set_groups([group("changed"), groups()[1]])
    cli.warden("adopt", "--all", "--yes")
    set_groups([groups()[1]])
    codex.heal()
    assert len(groups()) == 2
    assert running() == (["warden", "mine"] if trusted else ["warden"])


@pytest.mark.parametrize("read_only", [False, True])
def test_a_handler_that_only_resembles_wardens_is_never_trusted(codex, read_only):
    mine, ours = groups()
    altered = {**ours["hooks"][0], "command": ours["hooks"][0]["command"] + "; echo more"}
    set_groups([{"hooks": [altered]}, mine])
    file("hooks.json").chmod(0o400 if read_only else 0o600)
    codex.heal()
    assert hook_hash("PreToolUse", None, altered) not in file("config.toml").read_text()
    assert running() == (["mine"] if read_only else ["warden", "mine"])


def test_a_copy_of_a_trusted_hook_is_not_trusted(codex):
    set_groups([*groups(), group("mine")])
    codex.heal()
    assert running() == ["mine", "warden"]


def test_switching_wardens_hook_off_in_codex_is_undone(codex):
    wired = file("config.toml").read_text()
    off = re.sub(rf'({re.escape(key(1))}"\]\n)', r"\1enabled = false\n", wired)
    cli.write_settings(off, file("config.toml"))
    assert "enabled = false" in codex.failing()
    codex.heal()
    assert file("config.toml").read_text() == wired


def test_a_linked_home_is_trusted_under_both_of_its_names(home):
    (home / "dotfiles").mkdir()
    (home / ".codex").symlink_to("dotfiles")
    Installed("codex")
    assert {key(0), f"{home.resolve()}/dotfiles/hooks.json:pre_tool_use:0:0"} <= records().keys()


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", "new", "warden"]), unique=True), min_size=2, max_size=5)
)
def test_through_any_rearranging_just_the_hooks_that_were_trusted_are_trusted(arrangements):
    paths = Paths.from_environment()
    store, ours = TrustStore(paths, paths.home / ".codex"), shell_entries(HARNESS).handlers["PreToolUse"]
    handlers = {name: handler(name) for name in ("a", "b", "c", "new")} | {"warden": ours}
    hashes = {name: {"trusted_hash": hook_hash("PreToolUse", None, each)} for name, each in handlers.items()}
    state = {key(index): hashes[name] for index, name in enumerate("abc")}
    for names in arrangements:
        hooks = {"hooks": {"PreToolUse": [{"hooks": [handlers[name]]} for name in names]}}
        state = store.wanted({"hooks": {"state": state}}, hooks)
        trusted = [name for index, name in enumerate(names) if state.get(key(index)) == hashes[name]]
        assert trusted == [name for name in names if name != "new"]
        assert len(state) == 3 + ("warden" in names)
        assert store.wanted({"hooks": {"state": state}}, hooks) == state

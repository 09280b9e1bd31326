"""Status, alerts, dismissal and restore for the user's own hooks."""

import json
import os
import shutil

import pytest
from typer.testing import CliRunner

from standing_orders.history import History
from tests.support import cli
from tests.support.git import git
from tests.support.own_guards import SOUND, edit, look, plugin, project, script, table
from warden.alerts.store import Alerts
from warden.cli.app import app
from warden.harnesses.claude import managed_settings
from warden.inventory.alerting import keep_in_step

RULES = {"permissions": {"deny": ["Read(.env)", "Bash(rm -rf:*)", "Bash(rm -fr:*)", "WebFetch"]}}


@pytest.fixture(autouse=True)
def wired(home, monkeypatch):
    cli.wire()
    monkeypatch.chdir(home)


@pytest.fixture
def file():
    file = project(**RULES)
    assert look() == []
    return file


def run(*arguments, expect=0):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == expect, result.output
    return result.output


def handler(settings):
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]


def test_a_dead_guard_fails_and_a_dead_logger_is_a_warning(file):
    cli.write_settings(
        table("/no/log.sh --token=s3cret", event="PostToolUse"), file.with_name("settings.local.json")
    )
    (file.parent / "hooks/guard.sh").unlink()
    guard, logger = look()
    assert (guard.warning, guard.alerts, logger.warning, logger.alerts) == (False, True, True, False)
    assert f"`warden dismiss {guard.cause}`" in cli.failing()[f"hooks.{guard.cause}"]
    assert "s3cret" not in logger.detail + logger.remedy


@pytest.mark.parametrize("managed", [False, True])
def test_a_managed_or_skill_guard_that_disappears_is_reported_and_not_written_back(home, paths, managed):
    hooks = table(script(home / "guard.sh"))
    if managed:
        cli.write_settings(hooks, file := managed_settings.files(paths)[0])
    else:
        file = home / ".claude/skills/deploy/SKILL.md"
        cli.write_settings(f"---\nhooks: {json.dumps(hooks['hooks'])}\n---\n", file)
    assert look() == []
    file.unlink()
    [gone] = look()
    assert gone.alerts and f"{file} has lost the PreToolUse guard guard.sh" in gone.detail
    assert "does not edit that file" in run("restore") and not file.exists()


def test_a_dismissal_can_be_undone_and_ends_with_its_fault(file):
    guard = file.parent / "hooks/guard.sh"
    guard.unlink()
    [dead] = look()
    assert f"--undo {dead.cause}" in run("dismiss", dead.cause)
    assert look() == [] and dead.detail in run("dismiss")
    run("dismiss", "--undo", dead.cause)
    assert look() == [dead]
    run("dismiss", dead.cause)
    script(guard)
    assert look() == []
    guard.unlink()
    assert look() == [dead]


def test_what_is_found_together_shares_an_alert_and_a_relapse_gets_its_own(paths):
    guards = [project(f"p{n}").parent / "hooks/guard.sh" for n in range(6)]
    alerts = Alerts(paths.alerts_dir)
    for guard in guards:
        guard.unlink()
    assert keep_in_step(alerts, look()) and not keep_in_step(alerts, look())
    script(guards[0])
    assert not keep_in_step(alerts, look())
    assert [each.message[:10] for each in alerts.all()] == ["5 findings"]
    guards[0].unlink()
    assert keep_in_step(alerts, look())
    keep_in_step(alerts, [])
    assert [each.open for each in alerts.all()] == [False, False]


@pytest.mark.parametrize("wipe", [b"{}", b"", b'\xef\xbb\xbf{\r\n\t"model": "\xc3\xa9"\r\n}\r\n', None])
def test_a_wiped_project_is_reported_and_restored_only_when_asked(file, wipe):
    before = json.loads(file.read_bytes())
    file.unlink() if wipe is None else file.write_bytes(wipe)
    [gone] = look()
    assert "the PreToolUse guard guard.sh" in gone.detail and "4 permissions.deny entries" in gone.detail
    assert not gone.warning and ".env" not in gone.detail and look() == [gone]
    assert "+" in run("restore", "--dry-run") and (file.read_bytes() if file.exists() else None) == wipe
    assert "gave back" in run("restore", file)
    assert json.loads(file.read_bytes()) == json.loads(wipe or b"{}") | before
    assert look() == []


def test_one_rule_less_is_a_warning_and_a_further_loss_a_further_alert(file, paths):
    edit(file, lambda it: it["permissions"]["deny"].remove("WebFetch"))
    assert [each.warning for each in look()] == [True] and keep_in_step(Alerts(paths.alerts_dir), look())
    edit(file, lambda it: it.pop("hooks"))
    assert keep_in_step(Alerts(paths.alerts_dir), look())


def test_a_dismissed_loss_comes_back_only_by_name(file):
    file.write_text("{}")
    run("restore", "--dismiss")
    assert look() == [] and "You dismissed that" in run("restore") and file.read_text() == "{}"
    run("restore", file)
    assert "guard.sh" in file.read_text()


EDITS = {
    "matcher": lambda it: it["hooks"]["PreToolUse"][0].update(matcher="Bash|Write"),
    "argument": lambda it: handler(it).update(command=handler(it)["command"] + " --strict"),
    "another guard": lambda it: handler(it).update(command="grep -q secret && exit 2 || exit 0"),
    "rule": lambda it: it["permissions"]["deny"].__setitem__(0, "Read(.env*)"),
    "wider rule": lambda it: it["permissions"].update(deny=["Read(.env)", "Bash(rm:*)", "WebFetch"]),
    "rule that asks": lambda it: it["permissions"].update(ask=[it["permissions"]["deny"].pop()]),
}


@pytest.mark.parametrize("change", EDITS.values(), ids=EDITS)
def test_an_edit_is_no_loss(file, change):
    edit(file, change)
    assert look() == []


def hook_at(event, name):
    command = f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{name}'
    return {event: [{"hooks": [{"type": "command", "command": command}]}]}


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_logger_in_the_same_folder_is_no_edit_of_a_guard(file, event):
    (file.parent / "hooks").mkdir(exist_ok=True)
    for name, text in {"no-rm.sh": "grep -q rm && exit 2", "log.sh": "cat >> log"}.items():
        (file.parent / "hooks" / name).write_text(f"#!/bin/sh\n{text}\nexit 0\n")
        (file.parent / "hooks" / name).chmod(0o755)
    edit(file, lambda it: it.update(hooks=hook_at("PreToolUse", "no-rm.sh")))
    assert look() == []
    edit(file, lambda it: it.update(hooks=hook_at(event, "log.sh")))
    assert ["no-rm.sh" in each.detail and not each.warning for each in look()] == [True]


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        ("Read(.env)", "Read(.venv)", True),
        ("Read(.env)", "Read(.env.example)", True),
        ("Read(.env)", "Read(../**)", True),
        ("Bash(sudo:*)", "Bash(su:*)", True),
        ("Bash(rm:*)", "Bash(docker rm:*)", True),
        ("Bash(git push:*)", "Bash(git stash:*)", True),
        ("Bash(git push:*)", "Bash(git push *)", False),
        ("Bash(git push:*)", "Bash(git push --force:*)", False),
        ("Bash(git push:*)", "Bash", False),
        ("Read(./.env)", "Read(**/.env*)", False),
        ("Read(secrets/key)", "Read(./secrets/**)", False),
        ("Write(.env)", "Edit(.env)", False),
        ("mcp__shop__pay", "mcp__shop", False),
    ],
)
def test_a_rule_lives_on_only_in_a_wider_or_a_narrower_one(old, new, is_lost):
    file = project(permissions={"deny": [old]})
    assert look() == []
    edit(file, lambda it: it["permissions"].update(deny=[new]))
    assert ["permissions.deny" in each.detail for each in look()] == [True] * is_lost


@pytest.mark.parametrize(
    "left", [["grep -q sudo && exit 2; exit 0"], ["grep rm >> log", "grep -q su && exit 2; exit 0"]]
)
def test_a_program_in_common_hides_no_loss(left):
    def hooks(*commands):
        return {"PreToolUse": [{"hooks": [{"type": "command", "command": each} for each in commands]}]}

    file = project()
    edit(
        file,
        lambda it: it.update(
            hooks=hooks("grep -q rm && { echo No >&2; exit 2; }", "grep -q su && exit 2; exit 0")
        ),
    )
    assert look() == []
    edit(file, lambda it: it.update(hooks=hooks(*left)))
    assert ["has lost" in each.detail for each in look()] == [True]


@pytest.mark.parametrize("event", ["PreToolUSe", "preToolUse", "BeforeTool"])
def test_a_guard_under_a_misspelt_event_fails(file, event):
    edit(file, lambda it: it.update(hooks={event: it["hooks"]["PreToolUse"]}))
    assert [("dead" in each.detail, each.warning) for each in look()] == [(True, False)]


def test_a_move_or_a_deleted_project_is_no_loss(file):
    os.replace(file, file.with_name("settings.local.json"))
    assert look() == []
    shutil.rmtree(file.parent.parent)
    assert look() == []


def test_a_save_that_does_not_parse_hides_no_later_loss(file):
    file.write_text('{"hooks": ')
    assert not any(each.losses for each in look())
    file.write_text("{}")
    assert len(look()[0].losses) == 5


@pytest.mark.parametrize("there", ["{}", None])
def test_another_branch_is_no_loss_but_a_wipe_after_it_is(file, there):
    def commit():
        git(None, "-C", root, "add", "--all")
        git(None, "-C", root, "commit", "--message", "Step")

    root = file.parent.parent
    git(None, "init", root)
    commit()
    git(None, "-C", root, "switch", "--create", "bare")
    file.write_text(there) if there else file.unlink()
    commit()
    for _ in range(3):
        git(None, "-C", root, "switch", "-")
        assert look() == []
    file.write_text(there) if there else file.unlink()
    assert look()[0].losses


def gits(root, commands):
    for each in commands.split("; "):
        git(root, *each.split())


@pytest.mark.parametrize(
    "commands",
    [
        "reset --hard",
        "checkout --force main",
        "reset --hard; merge other",
        "reset --hard other",
        "restore .; commit --allow-empty -m More",
    ],
)
def test_an_uncommitted_guard_that_git_discards_is_lost(file, commands):
    root, guarded = file.parent.parent, file.read_text()
    file.write_text("{}")
    gits(root, "init -b main; add .; commit -m A; switch -c other; commit --allow-empty -m B; switch main")
    file.write_text(guarded)
    assert look() == []
    gits(root, commands)
    assert len(look()[0].losses) == 5


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize("before", ["reset --hard", "switch other"])
@pytest.mark.parametrize("how", ["clean -fx .claude", "commit -am Wipe"])
def test_a_clean_or_a_committed_wipe_is_a_loss(file, how, before, has_log):
    root = file.parent.parent
    gits(root, f"init -b main; config core.logAllRefUpdates {has_log}; add .")
    if "clean" in how:
        file = file.rename(file.with_name("settings.local.json"))
    gits(root, "commit -am A; switch -c other; commit --allow-empty -m B; switch main")
    assert look() == []
    gits(root, before)
    file.write_text("{}")
    gits(root, how)
    assert len(look()[0].losses) == 5


@pytest.mark.parametrize(
    ("start", "commands"),
    [
        ("status", "rebase bare"),
        ("status", "merge bare -m Merge"),
        ("status", "merge --no-commit bare; commit -m Merge"),
        ("status", "reset --hard bare"),
        ("status", "switch bare; switch -c topic; commit --allow-empty -m More"),
        ("config core.logAllRefUpdates false", "switch bare"),
    ],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_going_to_another_commit_is_no_loss(file, start, commands, is_linked):
    root = file.parent.parent
    gits(root, f"init -b main; {start}; add .; commit -m A; switch -c bare")
    file.write_text("{}")
    gits(root, "commit -am B; switch main; commit --allow-empty -m C")
    if is_linked:
        gits(root.rename(root.with_name("first")), f"worktree add -b linked {root}")
    assert look() == []
    gits(root, commands)
    assert file.read_text() == "{}" and look() == []


def test_a_later_loss_brings_no_dismissed_one_back(file):
    edit(file, lambda it: it["permissions"]["deny"].remove("WebFetch"))
    run("dismiss", look()[0].cause)
    edit(file, lambda it: it.pop("hooks"))
    said = run("restore")
    assert "You dismissed that" in said and "gave back the PreToolUse guard guard.sh." in said
    assert "guard.sh" in file.read_text() and "WebFetch" not in file.read_text()


@pytest.mark.parametrize("enabled", [{}, {"net@market": True}])
def test_a_plugin_that_stays_lost_is_not_said_to_be_given_back(enabled):
    root = plugin()
    edit(cli.settings_path(), lambda it: it.update(RULES))
    look()
    (root / "hooks/hooks.json").unlink()
    edit(cli.settings_path(), lambda it: it.update(permissions={}, enabledPlugins=enabled))
    said = " ".join(run("restore").split())
    assert "gave back 4 permissions.deny entries." in said and "net@market. Install it" in said


@pytest.mark.parametrize(
    ("old", "new", "is_slip"),
    [
        ("Read(.evn)", "Read(.env)", True),
        ("Bash(git psuh:*)", "Bash(git push:*)", True),
        ("Bash(git puush:*)", "Bash(git push:*)", True),
        ("Read(.env)", "Read(.venv)", True),
        ("Bash(git push:*)", "Bash(git pull:*)", False),
        ("Bash(scp:*)", "Bash(rcp:*)", False),
    ],
)
def test_a_rule_that_differs_by_one_slip_is_a_note(old, new, is_slip):
    file = project(permissions={"deny": [old]})
    look()
    edit(file, lambda it: it["permissions"].update(deny=[new]))
    [found] = look()
    assert ("one letter" in found.detail, found.alerts) == (is_slip, not is_slip) and found.warning
    assert look() == [found]
    run("restore")
    assert (old in file.read_text()) != is_slip
    run("restore", *[file] * is_slip)
    assert old in file.read_text()


@pytest.mark.parametrize(
    ("stays", "goes", "is_lost"),
    [
        ({"deny": ["Bash(curl:*)"]}, "Bash(curl*)", False),
        ({"deny": ["Bash(git:*)"]}, "Bash(git push:*)", False),
        ({"deny": ["Read(./.env*)"]}, "Read(.env)", False),
        ({"deny": ["mcp__shop"]}, "mcp__shop__pay", False),
        ({"deny": ["Read(.env)"]}, "Read(.env*)", True),
        ({"deny": ["Read(.venv)"]}, "Read(.env)", True),
        ({"deny": ["Read(**/*.pem)"]}, "Read(~/keys/a.pem)", True),
        ({"deny": ["Write(.env)"]}, "Edit(.env)", True),
        ({"deny": ["Bash(su:*)"]}, "Bash(sudo:*)", True),
        ({"deny": ["Bash(git push)"]}, "Bash(git push --force:*)", True),
        ({"deny": [], "ask": ["Bash"]}, "Bash(sudo:*)", True),
    ],
)
def test_a_rule_may_go_while_one_that_denies_as_much_stays(stays, goes, is_lost):
    file = project(permissions=stays | {"deny": [*stays["deny"], goes]})
    look()
    edit(file, lambda it: it.update(permissions=stays))
    assert [each.alerts for each in look()] == [True] * is_lost


def test_the_users_rules_are_given_back_beside_wardens_entries():
    edit(cli.settings_path(), lambda it: it.update(RULES))
    before = cli.read_settings()
    look()
    edit(cli.settings_path(), lambda it: it.pop("permissions"))
    assert not look()[0].warning
    assert "nothing was lost" not in run("restore")
    assert cli.read_settings() == before and look() == []


@pytest.mark.parametrize("command", ["heal", "install --yes --no-service"])
def test_a_wipe_is_no_second_loss_at_any_step_of_its_heal(monkeypatch, command):
    edit(cli.settings_path(), lambda it: it.update(RULES))
    run("heal")
    look()
    cli.settings_path().write_text("{}")
    seen, note = [], History.note

    def note_after_a_look(self, **changes):
        seen.append(look())
        note(self, **changes)

    monkeypatch.setattr(History, "note", note_after_a_look)
    run(*command.split())
    assert len(seen) > 1 and not any([*seen, look()])
    assert "gave back permissions" in run("restore")


@pytest.mark.parametrize("left", [{}, {"net@market": False}])
def test_a_guarding_plugin_may_be_upgraded_but_not_dropped(left):
    old = plugin()
    look()
    plugin(version="1.1")
    shutil.rmtree(old)
    assert look() == []
    edit(cli.settings_path(), lambda it: it.update(enabledPlugins=left))
    assert "the guarding plugin net@market" in look()[0].detail
    run("restore")
    assert cli.read_settings()["enabledPlugins"] == {"net@market": True} and look() == []


@pytest.mark.parametrize(
    ("command", "text", "notes"),
    [
        (".claude/hooks/guard.sh", SOUND, 1),
        (".claude/hooks/guard.sh", "cat >> log", 0),
        ("$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh", SOUND, 0),
    ],
)
def test_a_weakness_is_noted_only_if_it_can_let_a_call_through_here(command, text, notes):
    file = project(**table(command))
    script(file.parent / "hooks/guard.sh", text)
    assert len(look()) == notes

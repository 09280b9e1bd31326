"""`warden doctor` as a newcomer meets it: with nothing installed."""

import json
import os

import pytest

from tests.support import cli, own_guards
from tests.support.called_cases import write
from tests.support.cli import warden, warden_json, wire
from warden.base.errors import WardenError
from warden.guards.store import store_of
from warden.inventory import fixing
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_hooks
from warden.inventory.model import Machine

GUARD = "if grep -q precious; then echo Blocked >&2; exit 2; fi"
SOUND = f"""\ufeff{{\r
\t"env": {{"NOTE": "café"}},\r
\t"hooks": {{"PreToolUse": [\r
\t\t{{"matcher": "Bash", "hooks": [{{"type": "command", "command": "{GUARD}"}}]}}\r
\t]}}\r
}}"""
TIMED = '{"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": "true", "timeout": %d}]}]}} //'


def tree(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def planned(paths):
    machine = Machine(paths, os.environ)
    return fixing.planned(check_hook(hook, machine) for hook in find_hooks(machine).hooks)


def test_it_shows_a_dead_guard_repairs_it_and_has_a_way_back(home):
    broken = SOUND.replace('"Bash"', '"bash"').replace('fi"', 'fi", "async": true')
    kept = write(home / "dotfiles/claude.json", broken)
    kept.chmod(0o640)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(kept)
    before = tree(home)

    shown = warden("doctor", expect=1).stdout
    for words in (
        "~/.claude/settings.json (user)",
        "this never blocks",
        "1 of 1 guard does not guard",
        "--fix",
    ):
        assert words in shown
    assert "Add --yes" in warden("doctor", "--fix", expect=2).stderr
    assert tree(home) == before

    done = warden("doctor", "--fix", "--yes").stdout
    assert "reading found nothing wrong" in done
    assert (kept.read_bytes(), kept.stat().st_mode & 0o777) == (SOUND.encode(), 0o640)
    assert (home / ".claude/settings.json").is_symlink()
    warden(*done.partition("To undo this: warden ")[2].splitlines()[0].split(), "--yes")
    assert kept.read_bytes() == broken.encode()


def test_the_json_of_one_repository(home, tmp_path):
    write(home / ".claude/settings.json", SOUND)
    file = write(tmp_path / "app/.claude/settings.json", SOUND.replace('"Bash"', '"Bash(rm *)"'))
    report = warden_json("doctor", tmp_path / "app", expect=1)
    [hook] = report.pop("hooks")
    [finding] = hook.pop("findings")
    assert (report, list(finding), finding["kind"]) == ({"ok": False}, ["kind", "detail", "fix"], "matcher")
    assert hook.pop("id")
    assert hook == {
        "harness": "claude",
        "scope": "project",
        "file": str(file),
        "event": "PreToolUse",
        "command": GUARD,
        "state": "dead",
    }


def test_a_plugin_that_is_turned_off_fails_nothing_but_one_that_was_dropped_does():
    cli.write_settings({}, cli.settings_path())
    own_guards.plugin()
    for said, state, status in (({"net@market": False}, "fragile", 0), ({}, "dead", 1)):
        cli.write_settings({"enabledPlugins": said}, cli.settings_path())
        assert [hook["state"] for hook in warden_json("doctor", expect=status)["hooks"]] == [state]


def test_wardens_own_entries_take_a_line():
    wire()
    shown = warden("doctor").stdout
    assert shown.count("warden's own") == 1
    assert "no hooks of your own" in shown


@pytest.mark.parametrize(
    ("name", "broken", "mended"),
    [
        (".claude/settings.json", SOUND.replace("PreToolUse", "preToolUse"), SOUND),
        (".claude/settings.json", SOUND.replace("}]}", "},]}"), SOUND),
        (
            ".claude/settings.json",
            SOUND.replace('"Bash"', '"mcp__db"'),
            SOUND.replace('"Bash"', '"mcp__db__.*"'),
        ),
        (".codex/hooks.json", '\ufeff{"hooks": {"Stop": [{"hooks": [{"type": "prompt"}]}]}}', None),
        (".gemini/settings.json", TIMED % 5, TIMED % 5000),
    ],
)
def test_a_repair_keeps_every_other_byte(home, paths, name, broken, mended):
    write(home / name, broken)
    assert [mend.after.decode() for mend in planned(paths)] == [mended or broken[1:]]


def test_a_flat_entry_is_put_into_a_group(home, paths):
    write(home / ".claude/settings.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "command": GUARD}]}})
    assert json.loads(planned(paths)[0].after)["hooks"] == json.loads(SOUND[1:])["hooks"]


def test_an_edit_made_while_the_diff_is_read_is_not_overwritten(home, paths):
    file = write(home / ".claude/settings.json", SOUND.replace('"Bash"', '"bash"'))
    mends = planned(paths)
    write(file, "{}")
    with pytest.raises(WardenError, match="has changed meanwhile"):
        fixing.carry_out(store_of(paths), mends)
    assert file.read_text() == "{}"

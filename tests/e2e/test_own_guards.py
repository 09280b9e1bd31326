"""Public reports of guards that failed unnoticed, played under one running supervisor."""

import os
import shutil

import pytest

from tests.support import cli
from tests.support.own_guards import SOUND, edit, look, plugin, project, script, table
from tests.support.waiting import wait_for
from warden.alerts.store import Alerts
from warden.inventory import disappeared

GUARD = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'
NO_EVENT_NAME = """echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'"""
WITH_JQ = "if jq .tool_input 2>/dev/null | grep -q precious; then echo no >&2; exit 2; fi"


def rewritten(text):
    return lambda file: script(file.parent / "hooks/guard.sh", text)


def entry(*arguments, **options):
    return lambda file: cli.write_settings(table(*arguments, **options), file)


def misplaced(file):
    cli.write_settings(table(script(file.parent / "hooks/second.sh")), file.parent / "hooks/hooks.json")


def upgraded(file):
    os.renames(file.parent / "hooks/guard.sh", file.parent / "1.1/guard.sh")
    entry(GUARD.replace("hooks", "1.1"))(file)


# A project for each: what happens to its sound guard, and what status then says of it.
CHANGES = {
    "exits-1": (rewritten(SOUND.replace("exit 2", "exit 1")), "FAIL"),
    "unset-variable": (rewritten(SOUND.replace("grep", 'echo "$CLAUDE_TOOL_INPUT" | grep')), "FAIL"),
    "no-event-name": (rewritten(f"if grep -q precious; then {NO_EVENT_NAME}; fi"), "FAIL"),
    "rule-as-matcher": (entry(GUARD, "Bash(touch *)"), "FAIL"),
    "background": (entry(GUARD, **{"async": True}), "FAIL"),
    "relative-path": (entry("bash .claude/hooks/guard.sh"), "note"),
    "program-gone": (lambda file: (file.parents[2] / "bin/jq").unlink(), "FAIL"),
    "unread-file": (misplaced, "FAIL"),
    "wiped": (lambda file: file.write_text("{}"), "FAIL"),
    "upgraded": (upgraded, None),
    "widened": (entry(GUARD, "Bash|Write"), None),
    "untouched": (lambda file: None, None),
}


@pytest.fixture
def files(home, paths, monkeypatch):
    script(home / "bin/jq", "cat")
    for name in ("bash", "cat", "grep", "nice"):
        (home / "bin" / name).symlink_to(shutil.which(name))
    cli.write_settings({"permissions": {"deny": ["Read(.env)"]}})
    with monkeypatch.context() as changes:  # so that the machine's own jq is not found
        changes.setenv("PATH", str(home / "bin"))
        cli.wire("claude", "codex")
    files = {name: project(name) for name in CHANGES}
    rewritten(WITH_JQ)(files["program-gone"])
    return files


def test_each_is_told_once_and_what_went_comes_back(files, home, paths):
    def told():
        return "".join(alert.cause for alert in Alerts(paths.alerts_dir).open_of("hooks")).replace("+", "")

    updated = plugin("updated")
    plugin("dropped")
    with cli.supervisor():
        wait_for(lambda: len(list(disappeared.folder(paths).glob("*.json"))) == len(files) + 1)
        assert look() == [] and not told()
        for name, (change, _) in CHANGES.items():
            change(files[name])
        (updated / "guard.sh").unlink()
        edit(
            cli.settings_path(),
            lambda it: (it["enabledPlugins"].pop("dropped@market"), it.pop("permissions")),
        )
        untrusted = table(shutil.copy(files["untouched"].parent / "hooks/guard.sh", home))["hooks"][
            "PreToolUse"
        ]
        edit(home / ".codex/hooks.json", lambda it: it["hooks"]["PreToolUse"].extend(untrusted))

        lines = cli.warden("status", expect=1).said.splitlines()
        expected = {f"/{name}/": mark for name, (_, mark) in CHANGES.items()}
        expected |= dict.fromkeys(
            ["updated@market", "dropped@market", "1 permissions.deny", ".codex/"], "FAIL"
        )
        marks = {key: next((each[:4] for each in lines if key in each), None) for key in expected}
        assert marks == expected, "\n".join(lines)
        wait_for(lambda: len(told()) == 8 * list(expected.values()).count("FAIL"))

        said = cli.warden("restore").said
        assert "guard.sh" in files["wiped"].read_text() and "dropped@market" in said
        assert cli.read_settings()["permissions"] == {"deny": ["Read(.env)"]}
        cli.warden("dismiss", *(each.cause for each in look()))
        wait_for(lambda: not told())
        assert cli.failing() == {}

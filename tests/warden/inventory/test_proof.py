"""Adopted hooks with cases: proven, and only while that is true."""

import json
import os
import shutil

import pytest

from standing_orders import reconcile
from tests.support import cli
from tests.support.git import git
from tests.support.hook_answers import ANSWERS, FILTERS
from tests.support.in_process import Installed
from tests.support.waiting import wait_for
from warden.alerts.store import Alerts
from warden.base.errors import UsageError
from warden.base.paths import Paths
from warden.harnesses.claude import adopted_plugins
from warden.inventory.adopted import machine_of
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_here
from warden.inventory.model import Hook, Machine, Scope
from warden.inventory.proof.cases import given_cases
from warden.inventory.proof.filters import why_not_called
from warden.inventory.proof.record import Prover
from warden.inventory.proof.running import run_cases
from warden.inventory.proof.standing import with_proof
from warden.orders import adopted, present
from warden.setup.adopt import adopt_hooks, named
from warden.state import seen

SOUND = "#!/bin/sh\necho run >> ~/runs\nfinder -q precious 2>/dev/null && { echo no >&2; exit 2; }\nexit 0\n"
BROKEN = SOUND.replace("exit 2", "exit $((1))")
CASES = [{"expect": "deny", "command": "rm precious"}, {"expect": "pass", "command": "ls"}]


def table(command, matcher="Bash", **options):
    return {
        "PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **options}]}]
    }


def hook_of(harness, home, **handler):
    event = "BeforeTool" if harness == "gemini" else "PreToolUse"
    return Hook("h", harness, Scope.USER, home, event=event, handler={"type": "command", **handler})


class Guarded:
    """One guard, in the home, a project or a plugin, adopted with its cases."""

    def __init__(self, home, scope):
        self.home, self.project = home, home / "project"
        self.finder = home / "bin/finder"
        for folder in (self.finder.parent, self.project):
            folder.mkdir()
        self.finder.symlink_to(shutil.which("grep"))
        if scope == "user":
            self.script = home / "guard.sh"
            cli.write_settings({"hooks": table("sh ~/guard.sh")})
        elif scope == "project":
            self.script, self.file = self.project / ".claude/guard.sh", self.project / ".claude/settings.json"
            cli.write_settings({"hooks": table('sh "$CLAUDE_PROJECT_DIR/.claude/guard.sh"')}, self.file)
        else:
            self.install_plugin("1.0")
            cli.write_settings({"enabledPlugins": {"net@shop": True}})
        self.script.write_text(SOUND)
        self.installed = Installed("claude", PATH=f"{self.finder.parent}:{os.environ['PATH']}")
        situation = self.installed.situation
        [[found]] = named(situation, [self.checked().hook.id], [self.project]).values()
        Prover(found.hook, machine_of(situation.installation), CASES).run()
        adopt_hooks(situation, [found.record._replace(cases=CASES)], found.among)

    def install_plugin(self, version):
        root = self.home / ".claude/plugins/cache/shop/net" / version
        cli.write_settings({"hooks": table('sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"')}, root / "hooks/hooks.json")
        self.script = root / "guard.sh"
        self.script.write_text(SOUND)
        records = {"version": 2, "plugins": {"net@shop": [{"scope": "user", "installPath": str(root)}]}}
        cli.write_settings(records, self.home / ".claude/plugins/installed_plugins.json")

    def checked(self):
        """As `doctor` has it."""
        installation = self.installed.situation.installation
        machine = machine_of(installation)
        [hook] = [each for each in find_here(machine, self.project).hooks if not each.is_wardens]
        return with_proof(check_hook(hook, machine), installation)

    def outcome(self):
        [order] = adopted.orders(self.installed.situation)
        return reconcile(order)

    def runs(self):
        return len((self.home / "runs").read_text().split())

    def refuses(self, command):
        return self.installed.denial("Bash", {"command": f"cd {self.project} && {command}"})


@pytest.fixture
def guarded(home, request):
    return Guarded(home, getattr(request, "param", "user"))


def within(*scopes):
    return pytest.mark.parametrize("guarded", scopes, indirect=True)


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini", "copilot", "qwen"])
def test_answers_are_judged_as_the_real_programs_judge_them(harness, home, paths):
    def is_denied(command):
        hook = hook_of(harness, home, command=command)
        return not run_cases(hook, Machine(paths, os.environ), CASES[:1])[0].failure

    denied = {name for name, (command, _) in ANSWERS.items() if is_denied(command)}
    assert denied == {name for name, (_, harnesses) in ANSWERS.items() if harness in harnesses}


@pytest.mark.parametrize(("rule", "command", "is_called"), FILTERS)
def test_a_filter_is_applied_as_claude_code_applies_it(rule, command, is_called, home, paths):
    hook = hook_of("claude", home, **{"if": rule})
    assert (not why_not_called(hook, cli.shell_payload(command), paths)) == is_called


@pytest.mark.parametrize(
    ("harness", "handler", "failure"),
    [
        ("gemini", {"command": "sleep 5; exit 2", "timeout": 10}, "no answer within 0.01 s"),
        ("claude", {"command": "exit 1", "onFailure": "block"}, "exited with 1"),
        (
            "claude",
            {"command": "sh", "args": ["-c", '[ "$0" = "$PWD" ] && exit 2', "${CLAUDE_PROJECT_DIR}"]},
            "",
        ),
        ("claude", {"command": "exit 2", "args": []}, "command not found"),
    ],
)
def test_the_entrys_options_count(harness, handler, failure, home, paths):
    [result] = run_cases(hook_of(harness, home, **handler), Machine(paths, os.environ), CASES[:1])
    assert failure in result.failure and bool(failure) == bool(result.failure)


@within("user", "plugin")
def test_it_is_run_again_after_a_change_and_only_then(guarded):
    assert guarded.checked().state == "proven"
    guarded.script.write_text(SOUND)
    assert guarded.outcome().ok and guarded.runs() == 2
    guarded.script.write_text(BROKEN)
    assert guarded.checked().state != "proven"
    assert "Claude Code lets it through, as the hook exited with 1" in str(guarded.outcome())
    assert not guarded.outcome().ok and guarded.runs() == 4
    assert guarded.checked().state == "dead"


def test_it_is_run_again_when_its_patterns_change_wherever_they_lie(guarded):
    patterns = guarded.home / ".config/guard/patterns"
    patterns.parent.mkdir(parents=True)
    patterns.write_text("precious\n")
    guarded.script.write_text(SOUND.replace("-q precious", '-qf "$HOME/.config/guard/patterns"'))
    assert guarded.outcome().ok and guarded.checked().state == "proven"
    patterns.write_text("")
    assert guarded.checked().state != "proven" and not guarded.outcome().ok


def test_the_supervisor_sees_a_program_go_and_come(guarded):
    with cli.supervisor():
        guarded.finder.rename(guarded.home / "aside")
        cli.alert_saying("guard broken", "rm precious")
        (guarded.home / "aside").rename(guarded.finder)
        wait_for(lambda: not any(alert.open for alert in cli.stored_alerts()))
        assert guarded.checked().state == "proven"
        assert guarded.runs() in (6, 8)  # a change that overlaps a proof is followed by one more
        guarded.script.rename(guarded.home / "aside")
        cli.write_settings({})
        cli.alert_saying("not put back")
        (guarded.home / "aside").rename(guarded.script)
        wait_for(lambda: "guard.sh" in cli.settings_path().read_text())


@pytest.mark.parametrize("edit", [{"matcher": "Write"}, {"async": True}])
def test_an_entry_that_would_not_be_called_fails_without_a_run(guarded, edit):
    cli.write_settings({"hooks": table("sh ~/guard.sh", **edit)})
    guarded.installed.heal()
    assert not guarded.outcome().ok
    assert guarded.checked().state == "dead" and guarded.runs() == 2


@within("project")
def test_a_projects_changed_hook_waits_until_the_agent_has_worked_there(guarded, paths):
    seen.record(paths, "claude", str(guarded.project))
    guarded.script.write_text(BROKEN)
    seen.record(paths, "claude", str(guarded.home))
    assert "once the agent has worked" in str(guarded.outcome())
    assert guarded.runs() == 2 and guarded.checked().state != "proven"
    seen.record(paths, "claude", str(guarded.project / "src"))
    assert "guard broken" in str(guarded.outcome())


@within("project")
def test_a_projects_hook_is_followed_and_missed_but_never_healed(guarded):
    settings = json.loads(guarded.file.read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash|Write"
    cli.write_settings(settings, guarded.file)
    guarded.outcome()
    assert "was changed (matcher)" in Alerts(Paths.from_environment().alerts_dir).all()[-1].message
    cli.write_settings("{}", guarded.file)
    guarded.installed.heal()
    assert not guarded.outcome().ok and guarded.file.read_text() == "{}"


@within("plugin")
def test_a_plugin_is_enabled_again_only_if_its_entry_was_dropped(guarded):
    for written, kept in (({}, True), ({"net@shop": False}, False)):
        cli.write_settings({"enabledPlugins": written})
        guarded.installed.heal()
        assert cli.read_settings()["enabledPlugins"] == {"net@shop": kept}
        assert guarded.outcome().ok == kept


@within("plugin")
def test_an_uninstall_is_given_time_to_finish(guarded, monkeypatch):
    monkeypatch.setattr(adopted_plugins, "_UNINSTALL_SECONDS", 60)
    cli.write_settings(cli.read_settings() | {"enabledPlugins": {}})
    [order] = present.orders(guarded.installed.situation)
    assert reconcile(order).wait
    cli.write_settings({"version": 2, "plugins": {}}, guarded.home / ".claude/plugins/installed_plugins.json")
    assert reconcile(order).ok and cli.read_settings()["enabledPlugins"] == {}


@within("plugin")
def test_a_plugins_update_is_proven_and_protected(guarded):
    guarded.install_plugin("1.1")
    assert guarded.outcome().ok and guarded.runs() == 4
    for command in (
        f"echo 'exit 0' > {guarded.script}",
        "claude plugin disable net@shop",
        "claude plugin uninstall -s user net",
        "claude plugins disable --all",
        "claude plugin marketplace remove shop",
        """echo '{"enabledPlugins": {"net@shop": false}}' > .claude/settings.local.json""",
    ):
        assert "warden disown" in guarded.refuses(command), command
    for command in ("claude plugin disable other", "claude plugin update net@shop", "claude plugin list"):
        assert not guarded.refuses(command), command


@within("user", "project")
def test_the_agent_can_neither_change_it_nor_give_it_cases(guarded):
    git(guarded.project, "init")
    file, script = guarded.checked().hook.file, guarded.script
    for command in (
        *(f"{program} {script}" for program in ("rm", "chmod -x", "sed -i s/2/0/", "echo >")),
        f"echo '{{}}' > {file}",
        *(f"warden adopt x {option}" for option in ("--denies ls", "--passes=ls", "--cases f", "$OPTION")),
    ):
        assert guarded.refuses(command), command
    for command in (
        *(f"{program} {script}" for program in ("cat", "sh", "shellcheck", "git add")),
        *("git checkout main", "git stash", "git checkout .", "git reset --hard", "npx prettier --check ."),
        *("warden adopt", "find . -name '*.pyc' -delete", "git clean -fd", "ruff format ."),
    ):
        assert not guarded.refuses(command), command

    def edit(old, new):
        return guarded.installed.denial(
            "Edit", {"file_path": str(file), "old_string": old, "new_string": new}
        )

    assert "adopted hook" in edit('"Bash"', '"Read"')
    assert not edit("{", '{"model": "opus",')


def test_cases_come_from_a_file_as_in_a_guard(home, paths):
    hook = hook_of("claude", home, command="grep -q [.]env && exit 2; exit 0")
    (home / "read.json").write_text('\ufeff{"tool_name": "Read", "tool_input": {"file_path": "/é/.env"}}')
    (home / "cases.toml").write_text('\ufeff[[cases]]\r\npayload = "read.json"\r\nexpect = "deny"\r\n')
    cases = given_cases(hook, [], ["ls"], home / "cases.toml")
    (home / "read.json").write_text("[]")
    assert [each.failure for each in run_cases(hook, Machine(paths, os.environ), cases)] == ["", ""]
    with pytest.raises(UsageError, match=r"read\.json is not a JSON object"):
        given_cases(hook, [], [], home / "cases.toml")


@pytest.mark.parametrize(
    ("harness", "spelt"),
    [
        ("claude", 'Write","tool_input'),
        ("codex", "Add File: /.*/.env"),
        ("gemini", 'write_file","tool_input'),
    ],
)
def test_a_case_of_a_tool_is_put_in_the_harnesss_own_words(harness, spelt, home, paths):
    hook = hook_of(harness, home, command=f"grep -q '{spelt}' && echo no >&2 && exit 2; exit 0")
    (home / "cases.toml").write_text('cases = [{tool = "Write", file = ".env", expect = "deny"}]')
    cases = given_cases(hook, [], ["ls"], home / "cases.toml")
    assert [each.failure for each in run_cases(hook, Machine(paths, os.environ), cases)] == ["", ""]


def test_the_command_asks_first_and_exits_by_the_result(guarded):
    id, swapped = guarded.checked().hook.id, ("--denies", "ls", "--passes", "rm precious")
    cli.warden("adopt", id, *swapped, expect=2)
    assert guarded.runs() == 2
    assert "It said: no" in cli.warden("adopt", id, *swapped, "--yes", expect=1).stdout
    cli.warden("adopt", id, "--denies", "rm precious", "--yes")
    shown = cli.warden_json("doctor", PATH=f"{guarded.finder.parent}:{os.environ['PATH']}")["hooks"]
    assert [each["state"] for each in shown if each["id"] == id] == ["proven"]

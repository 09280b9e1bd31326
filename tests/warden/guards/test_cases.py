"""What a case can set up, `guard test`, and the examples in the docs."""

import json
from pathlib import Path

import pytest
import typer

from standing_orders import inspect
from tests.support import cli
from tests.support.git import needs_git
from tests.support.guards import add, commit, denial, publish, situation, write_guard
from warden.base.errors import UsageError
from warden.cli import guard as commands
from warden.guards.schema import read_guard
from warden.guards.starter import write_starter
from warden.orders import guards

EXAMPLES = Path(__file__).parents[3] / "docs/examples"


def tried(capsys, source=None):
    capsys.readouterr()
    with pytest.raises(typer.Exit) as ended:
        commands.test(source and str(source), as_json=True)
    printed = capsys.readouterr().out
    result = json.loads(printed[printed.index("{\n") :])
    assert ended.value.exit_code == (0 if result["ok"] else 1)
    return {each["name"]: each["failures"] for each in result["guards"]}


def test_the_examples_pass_with_no_install_and_nothing_is_stored(home, capsys):
    before = cli.snapshot(home)
    assert tried(capsys, EXAMPLES) == {"lint-after-edit": [], "tests-before-stopping": [], "use-pnpm": []}
    assert cli.snapshot(home) == before


def test_the_examples_pass_through_the_wired_command():
    cli.wire("claude", "codex")
    assert (report := add(EXAMPLES)).ok, report


def test_the_starter_stops_a_short_option(home):
    write_starter(home / "starter")
    assert publish(home / "starter").ok
    assert denial("git push -f") and not denial("git push")


def test_a_failing_case_is_named(capsys):
    [failure] = tried(capsys, write_guard("#!/bin/sh\n"))["careful"]
    assert "`git push --force`" in failure


def test_the_cases_of_a_fetched_guard_wait_for_consent(home):
    commit(folder := write_guard('#!/bin/sh\ntouch "$HOME/ran"\n'))
    with pytest.raises(UsageError, match="--yes"):
        commands.test(f"git+{folder}")
    assert not (home / "ran").exists()


@needs_git
def test_git_sees_the_branch_and_the_fixture_can_be_changed(capsys):
    script = (
        '#!/bin/sh\necho x >>a/b || exit 1\n[ "$(git rev-parse --abbrev-ref HEAD)" != rel/1 ] || exit 2\n'
    )
    case = '[[cases]]\ncommand = "ls"\nfixture = "f"\nbranch = "{}"\nexpect = "{}"\n'.format
    folder = write_guard(script, cases=case("rel/1", "deny") + case("main", "pass"))
    assert "could not be made" in tried(capsys, folder)["careful"][0]
    (folder / "f/a").mkdir(parents=True)
    (folder / "f/a/b").write_text("")
    assert tried(capsys, folder) == {"careful": []}


def test_a_case_names_a_file_in_the_home_and_does_not_write_it(home, capsys):
    case = '[[cases]]\ntool = "Write"\nfile = "{}"\ncontent = "x"\nexpect = "{}"\n'.format
    script = '#!/bin/sh\n! grep -qF "$HOME/key" || exit 2\n'
    folder = write_guard(script, events=["after-tool"], cases=case("~/key", "deny") + case("key", "pass"))
    assert tried(capsys, folder) == {"careful": []} and not (home / "key").exists()


def test_slow_cases_run_only_when_asked_for(home, capsys):
    script = '#!/bin/sh\necho >>"$HOME/runs"\n! grep -q slow || exit 2\n'
    case = '[[cases]]\ncommand = "{}"\nexpect = "{}"\n'.format
    cases = case("slow", "deny") + case("quick", "pass") + "slow = false\n"
    assert publish(write_guard(script, events=["after-tool"], timeout="10m", cases=cases)).ok
    (home / "runs").unlink()
    [order] = [each for each in guards.orders(situation()) if each.id == "guard.careful.cases"]
    assert inspect(order).ok and "Slow cases were not tried (1)" in order.holds
    assert (home / "runs").read_text() == "\n"
    assert tried(capsys) == tried(capsys, "careful") == {"careful": []}
    assert (home / "runs").read_text() == "\n" * 5


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ('file = "a"', "needs a tool"),
        ('event = "before-tool"', "takes command or tool"),
        ('event = "stop"\ncommand = "ls"', "takes no command"),
        ('command = "ls"\nfixture = "../x"', "in the guard's folder"),
        ('command = "ls"\nbranch = "../x"', "git accepts"),
    ],
)
def test_a_wrong_case_is_refused(case, said):
    with pytest.raises(UsageError, match=said):
        read_guard(write_guard(cases=f'[[cases]]\nexpect = "deny"\n{case}\n'))

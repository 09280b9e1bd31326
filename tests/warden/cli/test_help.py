import shlex
import subprocess
import sys

import pytest

from tests.support import cli
from tests.support.command_tree import COMMANDS, ROOT
from tests.support.commands import warden, warden_json
from warden import __version__

WITH_JSON = [words for words, each in COMMANDS.items() if any("--json" in p.opts for p in each.params)]


def test_the_first_page_lists_every_command_and_option_however_it_is_asked_for():
    page = warden("--help").stdout
    assert page == warden("-h").stdout == warden(expect=2).stdout == warden("--help", "status").stdout
    for word in [*(words[0] for words in COMMANDS), *(option.opts[0] for option in ROOT.params)]:
        assert f"\n  {word} " in page
    assert max(map(len, page.splitlines())) < 80


@pytest.mark.parametrize("group", ["bundles", "explain", "guard", "memory"])
def test_a_group_without_a_subcommand_prints_its_help(group):
    assert warden(group, expect=2).said == warden(group, "--help").stdout


def test_the_version_is_printed():
    assert warden("--version").stdout == warden("--version", "status").stdout == f"warden {__version__}\n"


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_each_help_has_examples_that_parse(words):
    examples = [line.strip() for line in COMMANDS[words].epilog.partition("Examples:\n")[2].splitlines()]
    page = warden(*words, "--help").stdout
    assert examples
    assert max(map(len, page.splitlines())) < 80
    for example in examples:
        assert example in page
        given = shlex.split(example, comments=True)[1:]
        called = max((each for each in COMMANDS if tuple(given[: len(each)]) == each), key=len)
        COMMANDS[called].make_context(called[-1], given[len(called) :])


def test_wrong_usage_names_the_help_to_read():
    assert "Did you mean 'status'?\nSee `warden --help`" in warden("stauts", expect=2).stderr
    assert "See `warden guard new --help`" in warden("guard", "new", expect=2).stderr


@pytest.mark.parametrize("words", WITH_JSON, ids=" ".join)
def test_wrong_usage_is_json_too(words):
    assert "--nonsense" in warden_json(*words, "--nonsense", expect=2)["error"]


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("publish nowhere", 2, "is not a guard"),
        ("publish starter", 2, "Add --yes"),
        ("rollback", 1, "publish"),
        ("guard remove nothing", 1, "no guard"),
        ("bundles show", 1, "no bundles"),
        ("adopt --all", 2, "Add --yes"),
        ("memory show nothing", 1, "nothing"),
    ],
)
def test_a_refusal_is_json_and_nothing_else_is_on_stdout(command, status, said):
    cli.write_settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
    cli.wire()
    warden("guard", "new", "starter")
    answer = warden_json(*command.split(), expect=status)
    assert answer["ok"] is False
    assert said in answer["error"]


def test_an_error_after_the_json_adds_no_second_document(paths):
    cli.write_settings("nonsense", paths.ledger_file)
    assert list(warden_json("ledger", expect=2)) == ["tools"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("warden re", ["replay", "restore", "revert", "resume"]),
        ("warden guard l", ["list"]),
        ("warden status --j", ["--json"]),
        ("warden install --harness cl", ["claude"]),
        ("warden guard remove s", ["starter"]),
    ],
)
def test_bash_completes_once_completion_is_installed(typed, offered, tmp_path):
    program = tmp_path / "bin" / "warden"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -I -m warden "$@"\n')
    program.chmod(0o755)
    if "starter" in offered:
        warden("guard", "new", "starter")
        warden("publish", "starter", "--yes")
    script = """
        warden --install-completion >&2 && . ~/.bashrc
        COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        registered=$(complete -p warden); registered=${registered#*-F }
        ${registered% *} warden && echo "${COMPREPLY[*]}"
    """
    done = subprocess.run(["bash", "-c", script, "bash", typed], capture_output=True, text=True)
    assert done.stdout.split() == offered, done.stderr

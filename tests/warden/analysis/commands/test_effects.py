"""The commands here are only ever text for the classifier."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli
from tests.support.talk import Talk
from warden.analysis.commands.languages import LANGUAGES
from warden.analysis.commands.reader import read_shell
from warden.analysis.commands.table import Table, shipped_sections
from warden.gate.effects import Effect, effect_of
from warden.harnesses import KNOWN
from warden.model.event import ToolCall

TABLE = Table(**shipped_sections())
_SECTIONS = Path(__file__).with_name("commands.txt").read_text(encoding="utf-8").split("\n== ")[1:]
COMMANDS = {
    name: [line.replace("⏎", "\n") for line in lines] for name, *lines in map(str.splitlines, _SECTIONS)
}
# R stands for a read, and W for a write.
FORMS = [
    *("R; W", "W && R", "R || W", "R | W", "R\nW", "R & W", "(R; W)", "{ W; }", "echo $(W)", "echo `W`"),
    *("if R; then W; fi", "while R; do W; done", "for x in a; do W; done", "cat <(W)", "x=$(W) R"),
    *("sudo sh -c 'W'", "R | xargs sh -c 'W'", "find . -exec sh -c 'W' \\;", "bash <<E\nW\nE", "f() { W; }"),
]


@pytest.fixture
def talk(paths):
    return Talk(effect_of, paths)


@pytest.mark.parametrize("effect", Effect)
def test_commands_have_their_effect(paths, effect):
    found = {text: read_shell(text, "/w", paths, TABLE, KNOWN.programs) for text in COMMANDS[effect]}
    assert {text: each for text, each in found.items() if each.effect is not effect} == {}


@given(
    read=st.sampled_from(["ls -l", "git status", "sed -n 1p f", "cat f | wc -l"]),
    write=st.sampled_from(["rm f", "echo a > f", "sed -i 1d f", "git push", "curl -d a u"]),
    form=st.sampled_from(FORMS),
)
def test_a_write_is_found_wherever_it_stands(paths, read, write, form):
    text = form.replace("W", write).replace("R", read)
    assert read_shell(text, "/w", paths, TABLE, KNOWN.programs).effect is Effect.WRITE


@given(st.lists(st.sampled_from([*"'\"/\\{}()[];>|$ \n", "sed ", "awk ", "ssh ", "git ", "s", "print", "-"])))
def test_any_text_gets_an_effect(paths, pieces):
    assert read_shell("".join(pieces), "", paths, TABLE, KNOWN.programs).effect in Effect


@pytest.mark.parametrize("text", ["ls 'a", "ls " + "a" * 1_000_001, "ssh h " * 500 + "ls"], ids=range(3))
def test_what_cannot_be_read_is_unknown(talk, text):
    assert talk.shell(text).effect is Effect.UNKNOWN


def test_the_table_names_each_language_and_no_other():
    assert {TABLE.rule(name).language for name in TABLE.sections["commands"]} == {"", *LANGUAGES}
    assert all(map(TABLE.wrapper, TABLE.sections["wrappers"]["commands"]))


def test_the_deciding_part_and_the_paths_are_given(talk, home):
    (talk.folder / "link").symlink_to(home)
    found = talk.shell("ls; cd src && make; sort -o ../link/out in; echo a >> log 2>/dev/null")
    assert (found.part, found.why) == ("sort -o ../link/out in", "writes a file with `-o`")
    assert found.paths == (f"{home}/out", f"{talk.folder}/src/log")


@pytest.mark.parametrize(
    ("effect", "tools"),
    [
        (
            "read",
            "get_commit listIssues slack_search_messages API-retrieve-a-page pull_request_read git_status",
        ),
        ("write", "create_issue sendMessage get_or_create_user git_commit notion-update-page issue_write"),
        ("read", "channels_list list_merge_requests web_search directory_tree"),
        ("read", "resolve-library-id list_users_and_groups search_and_read"),
        ("unknown", "find_and_unassign get_or_provision_key fetch_and_compress"),
        ("unknown", "change_status wipe_history log_event search_replace status_update"),
        ("unknown", "whatsapp_poll poll_vote poll_create"),
        ("read", "poll poll_job get_poll get_vote"),
        ("unknown", "echo query run_query execute_sql list_delete find_and_run"),
    ],
)
def test_an_mcp_tool_is_judged_by_its_verb(talk, effect, tools):
    assert {tool: talk.mcp("s", tool).effect for tool in tools.split()} == dict.fromkeys(
        tools.split(), effect
    )


def test_a_built_in_tool_with_several_actions_is_judged_by_the_action(talk):
    def effect(name, **arguments):
        return talk.call(ToolCall(name, arguments), channel="telegram:-100").effect

    assert (effect("process", action="poll"), effect("process", action="kill")) == ("read", "write")
    assert effect("message", action="send") == effect("message", action="send", target="-100") == "read"
    assert effect("message", action="send", target="telegram:7") == "write"
    assert effect("message", action="poll") == effect("message", action="poll-vote") == "write"
    assert effect("a_new_tool", action="list") == "unknown"


def test_the_user_extends_and_overrules_the_tables(talk):
    talk.configure(
        """
        [effects.commands]
        "make lint" = "read"
        "git fetch" = "read"
        "./bin/report" = "read"
        bd = { effect = "read", write_if = ["--fix"] }
        "bd close" = "write"
        sort = { write_if = ["--spill"] }
        [effects.tools]
        "mcp__my-db__*" = "read"
        "mcp__my-db__drop*" = "write"
        """
    )
    expected = {
        "read": ["make lint", "git -C a fetch", "./bin/report", "bd", "git log"],
        "write": ["bd --fix", "bd close 1", "git push", "sort --spill", "sort -o a", "make lint > a"],
        "unknown": ["make", "make deploy", "./report"],
    }
    for effect, commands in expected.items():
        assert {each: talk.shell(each).effect for each in commands} == dict.fromkeys(commands, effect)
    assert (talk.mcp("my_db", "query").effect, talk.mcp("my_db", "drop_all").effect) == ("read", "write")


def test_explain_command_shows_the_part_that_decided():
    said = cli.warden("explain", "command", "git status && sed -i s/a/b/ notes.txt").said
    assert said.startswith("write    `sed -i s/a/b/ notes.txt` makes changes with `-i`")
    lines = "\n".join(map(json.dumps, ["ls", "rm a", "make"]))
    batch = subprocess.run(
        [*cli.WARDEN, "explain", "command", "-", "--json"], input=lines, capture_output=True, text=True
    )
    assert list(map(json.loads, batch.stdout.splitlines())) == [
        {"effect": effect, "rules": []} for effect in ("read", "write", "unknown")
    ]

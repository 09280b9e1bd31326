"""The commands here are only ever text for the reader."""

import json

import pytest

from tests.support.talk import Talk
from warden.analysis.commands.table import Table, stored_sections
from warden.analysis.commands.tools import read_tool
from warden.gate.effects import Effect, effect_of
from warden.model.event import ToolCall

# A command, and then what it reads, writes and deletes.
FILES = [
    ("cat a b; head -n 5 c; wc -l < d", "a b c d", "", ""),
    ("ls a; test -f b; stat c; echo d; git commit -m e", "", "", ""),
    (
        "grep -A 2 a b; grep -e a c; rg -g '*.py' a d; jq .a e; sed -n 1p f; awk -F: 1 g",
        "b c d e f g",
        "",
        "",
    ),
    ("sudo sh -c 'cd sub && . ./a'", "sub/a", "", ""),
    ("find sub -name '*.c' -delete", "", "", "sub"),
    ("sort -o b a; xxd -r c d; dd if=e of=f; sed -i.bak s/x/y/ g", "a c e g", "b d f g", ""),
    ("cp a b; mv c d; rm -rf e; chmod +x f; chmod g -x", "a", "b d f g", "c e"),
    ("tar czf a.tgz -C sub b; tar xf c.tar -C d", "sub/b c.tar", "a.tgz d", ""),
    ("git -C sub rm a; git worktree add b -b topic main; git clean -n", "", "b", "sub/a"),
    ("curl -d @a -F f=@b -T c --data-raw @x -o d u; scp e host:x", "a b c e", "d", ""),
    ("ln -s sub link; rm link/a", "", "", "link sub/a"),
    ("python3 -c \"open('b', 'w').write(open('d').read()); os.system('rm c')\"", "d", "b", "c"),
    ("ssh host 'cat a; rm b'; mystery c; cat /dev/null - > /dev/null", "", "", ""),
]


@pytest.fixture
def talk(paths):
    return Talk(effect_of, paths)


def files(found, talk):
    def names(paths):
        return " ".join(path.removeprefix(f"{talk.folder}/") for path in paths)

    return [names(found.reads), names(found.writes), names(found.deletes)]


def test_a_command_gives_the_files_that_it_reads_writes_and_deletes(talk):
    assert [(text, *files(talk.shell(text), talk)) for text, *_ in FILES] == FILES


def test_so_does_a_tool(talk):
    assert files(talk.call(ToolCall("Read", reads=("a",))), talk) == ["a", "", ""]
    assert files(talk.write("a"), talk) == ["", "a", ""]
    assert files(talk.mcp("fs", "read_text_file", {"path": "a"}), talk) == ["a", "", ""]
    assert files(talk.mcp("fs", "list_directory", {"path": "a"}), talk) == ["", "", ""]
    assert files(talk.mcp("fs", "move_file", {"source": "a", "destination": "b"}), talk) == ["", "b", "a"]
    assert talk.mcp("fs", "touch_file", {"path": "a"}).effect is Effect.WRITE


def test_a_search_stands_for_the_files_that_it_finds(talk):
    for text in ("find sub -type f | xargs cat", "cat $(rg -l x sub)"):
        assert f"{talk.folder}/sub" in talk.shell(text).reads


def test_a_command_gives_the_hosts_that_it_sends_to(talk):
    expected = {
        "curl -H 'A: b' --retry 3 https://me:secret@A.example:8443/x?y=z": ("a.example",),
        "wget -O- a.example/x; http POST 'http://[::1]:80/' k=v": ("a.example", "::1"),
        "gh api user; yarn vercel api /v2/user": ("api.github.com", "api.vercel.com"),
        "scp -P 22 f me@a.example:x; ssh -p 22 b.example curl c.example": (
            "a.example",
            "b.example",
            "c.example",
        ),
        "python3 -c \"requests.post('https://a.example/x')\"": ("a.example",),
        "echo https://a.example; grep curl b.example": (),
    }
    assert {text: talk.shell(text).hosts for text in expected} == expected


def test_a_command_gives_what_it_runs_and_not_what_it_mentions(talk):
    found = talk.shell("sudo ssh host 'git push'; python3 -c 'os.system(\"npm i\")'; echo rm")
    assert [command.program for command in found.runs] == ["sudo", "ssh", "git", "python", "npm", "echo"]


def test_a_copy_of_the_table_that_0_1_0_stored_is_replaced(paths):
    valid = {"always": {"read": "rm"}, "wrappers": {}, "commands": {}}
    paths.state_dir.mkdir(parents=True)
    paths.commands_record.write_text(
        json.dumps({"version": 1, "source": "0.1.0", "problem": "", "valid": valid})
    )
    assert Table(**stored_sections(paths, store=True)).rule("rm").effect is Effect.WRITE
    assert "alike" in json.loads(paths.commands_record.read_text())["valid"]


def test_an_mcp_call_names_no_file_by_its_bytes_and_at_most_5000_by_name():
    def read(**arguments):
        return read_tool(ToolCall("mcp", arguments, mcp_tool="write_file"), "/work", "/home/u")

    assert read(file="QUJD/" * 2000).paths == ()
    assert len(read(file="./" * 5000 + "notes.txt").paths) == 1
    assert not read(rows=[{"path": "same"}] * 6000).limit
    assert not read(paths=[f"{n}.txt" for n in range(5000)]).limit
    assert "5,000" in read(paths=[f"{n}.txt" for n in range(5001)]).limit

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warden.analysis.shell import UNKNOWN, LimitError, Word, output_of, parse, split_arguments
from warden.base.paths import Paths

PATHS = Paths(Path("/home/ann"), Path("/home/ann/.config"), Path("/var/state"), Path("/"))


def commands(text):
    return [command for command in parse(text, "/project", PATHS).commands if not command.is_wrapper]


def shown(text):
    """Commands parted by `;`, their words by `,`, and `?` for what is unknown."""
    lines = [",".join(word.text for word in command.words) for command in commands(text)]
    return "; ".join(lines).replace(UNKNOWN, "?")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"""a 'b c' "d e" f\ g h""i $'j\tk' '' é""", "a,b c,d e,f g,hi,j\tk,,é"),
        ("wa\\\nrden un\\\ninstall \\\n x", "warden,uninstall,x"),
        ("a\n\\rm x", "a; rm,x"),
        ("\ufeffa b\r\nc d\r\n", "a,b; c,d"),
        ("a # b; c", "a"),
        ("a ~ ~/x '~/y' ~ann/z ~bob/z of=~/w", "a,/home/ann,/home/ann/x,~/y,/home/ann/z,?/z,of=/home/ann/w"),
        (
            "a $HOME ${XDG_STATE_HOME:-x} ${NO:-~/d} $NO/x $PWD",
            "a,/home/ann,/var/state,/home/ann/d,?/x,/project",
        ),
        ("X=b; a $HOME/$X/c/$X.d", "a,/home/ann/b/c/b.d"),
        ('X="b c"; a $X "$X"', "a,b,c,b c"),
        ("X=a; X+=b; Y=$X/; c ${Y%/} ${#Y} $((1+2))", "c,ab,?,?"),
        ('X=(a "b c"); d "${X[@]}"', "d,a,b c"),
        ("(X=1); X=2 a; b $X", "a; b,?"),
        ("a x{b,c{d,e}} {} '{f,g}' {1..9}", "a,xb,xcd,xce,{},{f,g},?"),
        ("a | b && c || ! d; e & f", "a; b; c; d; e; f"),
        ("a >f b 2>&1 c", "a,b,c"),
        ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
        ("case $(a) in x) b;; *) c;; esac", "a; b; c"),
        ("for x in 1 2; do a $x; done; while b; do c; done", "a,1; a,2; b; c"),
        ("[[ $(a) == '$(b)' ]] && (( $(c) ))", "a; c"),
        ('f() { a "$1"; b "$@"; }; f x "y z"', "a,x; b,x,y z"),
        ("f() { a $1; }", "a,?"),
        ("f() { f; }; f", "f"),
        ('a "$(b `c`)" <(d)', "c; b,?; d; a,?,/dev/fd/?"),
        ("a `b` `c`", "b; c; a,?,?"),
        ("$(echo a) $(which b)", "echo,a; which,b; a,?/b"),
        ("cat <<E\n$(a) `b`\nE", "a; b; cat"),
        ("cat <<'E'\n$(a)\nE", "cat"),
        ("cat <<E | a && b\nx\nE\nc", "cat; a; b; c"),
        ("time { a; }", "a"),
        ("bash -lc 'a; b \"$1\"' _ x", "a; b,x"),
        ("bash -o pipefail -c a", "a"),
        ("bash script.sh", "bash,script.sh"),
        ("eval 'X=1; a'; b $X", "a; b,1"),
        ("echo 'a b' | sh", "echo,a b; a,b"),
        ("sh <<E\na b\nE", "a,b"),
        ("cat <<E | sudo bash\na b\nE", "cat; a,b"),
        ("bash >log <<< 'a b'", "a,b"),
        ("sudo -u x env -i A=1 nice -n 5 timeout -s KILL 3 nohup command exec a -b", "a,-b"),
        ("command -v a", "command,-v,a"),
        ("env -S 'a b' c; flock /x -c 'd e'; su - bob -c f", "a,b,c; d,e; f"),
        ("uv run --with x a; uvx b@1; pipx run --spec x c; npx -y @s/d@latest e", "a; b; c; @s/d,e"),
        ("python3.12 -I -m a b; python -mc; python x.py -m d", "a,b; c; python,x.py,-m,d"),
        ("a | xargs -n1 b", "a; b,?"),
        ("echo x y | xargs b", "echo,x,y; b,x,y"),
        ("printf '%s\\n' x y | xargs -I{} b {}/z", "printf,%s\\n,x,y; b,x/z; b,y/z"),
        ("find d -exec a {} +", "find,d,-exec,a,{},+; a,d/?"),
        ("trap 'a b' EXIT", "a,b"),
    ],
)
def test_text_gives_the_commands_that_it_would_run(text, expected):
    assert shown(text) == expected
    assert parse(text, "/project", PATHS).clean


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("cd a && cd ../b && x", "/project/b"),
        ("cd; x", "/home/ann"),
        ("cd /a; cd /b; cd -; x", "/a"),
        ("pushd /a; pushd /b; popd; x", "/a"),
        ("(cd /a); cd /b | y; sh -c 'cd /c'; x", "/project"),
        ("{ cd /a; }; x", "/a"),
        ("env -C /a x", "/a"),
        ("cd $NO; x", UNKNOWN),
    ],
)
def test_the_working_folder_is_followed(text, folder):
    assert commands(text)[-1].folder == folder


def test_a_redirect_belongs_to_the_last_command_of_a_list():
    *_, first, second = commands("cd /a && b | c >>f 2>g <h 2>&1 <>i &>j")
    assert first.redirects == ()
    assert second.folder == "/a"
    found = [(each.descriptor, each.operator, each.target.text) for each in second.redirects]
    assert found == [(1, ">>", "f"), (2, ">", "g"), (0, "<", "h"), (0, "<>", "i"), (1, ">", "j")]


def test_a_command_gets_what_is_exported_or_assigned_before_it():
    environment = commands("A=1; export B=2; C=3 env D=4 sh -c x")[-1].environment
    assert {name: word.text for name, word in environment.items()} == {"B": "2", "C": "3", "D": "4"}


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("echo -ne 'a\\tb'", "a\tb"),
        ("printf '%s=%d%%\\n' a 1 b 2", "a=1%\nb=2%\n"),
        ('cat <<E\n  "$HOME" \\$x é\nE', '  "/home/ann" $x é\n'),
        ("cat <<-'E'\n\t$HOME\n\tE", "$HOME\n"),
        ("echo a | tee f | cat", "a\n"),
        ("echo a | cat <f", UNKNOWN),
        ("date", UNKNOWN),
    ],
)
def test_output_is_known_where_the_words_tell_it(text, output):
    assert output_of(commands(text)[-1]) == output


def test_only_an_unquoted_pattern_is_a_glob():
    assert [word.is_glob for word in commands("a *.py '*.py' \\* [ab]")[0].arguments] == [
        True,
        False,
        False,
        True,
    ]


def test_an_unknown_word_leads_back_to_the_commands_that_made_it():
    last = commands("p=$(a | b); c; d $p")[-1]
    assert [command.program for command in last.upstream()] == ["b", "a"]


@pytest.mark.parametrize(
    "text",
    ["x y; a 'b", "if a; then x y", "cat <<E; x y\nz\nE", "a <<E <<F\n1\nE\n2\nF\nx y", "a ) x y", 'x "y'],
)
def test_commands_are_recovered_from_text_that_the_grammar_rejects(text):
    assert not parse(text, "/project", PATHS).clean
    assert "x,y" in shown(text).split("; ")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a" * 1_000_001, "1,000,000 characters"),
        ("$(" * 3000 + "a" + ")" * 3000, "50 levels"),
        ("( " * 3000 + "a" + " )" * 3000, "50 levels"),
        ("a " + "${x:-" * 3000 + "}" * 3000, "50 levels"),
        ("sudo " * 200 + "a", "50 levels"),
        ("eval " * 200 + "a", "50 levels"),
        ("a|" * 5000, "2,000 pipes"),
        ("a " + "{b,c}" * 40, "50,000 words"),
        ("X=ab; " + "X=$X$X; " * 60, "50,000 words"),
    ],
    ids=lambda value: value[:12],
)
def test_text_past_a_limit_is_refused_with_the_limit_named(text, limit):
    with pytest.raises(LimitError, match=limit):
        parse(text, "/project", PATHS)


def test_long_lists_documents_and_loops_are_within_the_limits():
    assert len(commands(" && ".join(["a >f"] * 2000))) == 2000
    assert len(commands("cat <<'E'\n" + "| a | b |\n" * 50_000 + "E")) == 1
    values = " ".join(map(str, range(100)))
    assert commands(f"for a in {values}; do for b in {values}; do for c in {values}; do x; done; done; done")


FRAGMENTS = [
    *("a", "X=", "$X", "${X:-", "$(", "$((", "<<E", "E", "<<<", "&&", "f()", "for ", " in ", "do ", "done"),
    *("sh -c ", "eval ", "xargs ", "cd ", "find -exec ", "printf ", "unset HOME"),
    *"{}()`'\"\\;|<>,~*#é\0\ud800  \n",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gives_the_same_commands_each_time(text):
    assert shown(text) == shown(text)


def test_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda number: shown(f'X={number}; sh -c "a $X" | b'), range(200)))
    assert results == [f"a,{number}; b" for number in range(200)]


def test_the_environment_is_not_read(monkeypatch):
    monkeypatch.setenv("PLANTED", "x")
    assert shown("a $PLANTED $HOME") == "a,?,/home/ann"


def test_options_are_told_from_operands():
    words = [Word(text) for text in ["-ab", "x", "y", "--c=d", "-bz", "--", "-e"]]
    arguments = split_arguments(words, ["-b"])
    assert [word.text for word in arguments.values("-b", "--c")] == ["x", "d", "z"]
    assert [word.text for word in arguments.operands] == ["y", "-e"]

import json
import os
import random
import shlex
import tomllib
from pathlib import Path

import pytest

import rollback
from standing_orders import inspect
from tests.support import cli
from tests.support.guards import call, denial, publish, situation, store, write_guard
from tests.support.in_process import Installed
from warden import harnesses
from warden.base.errors import UsageError
from warden.guards.manifest import Guard
from warden.guards.rules.index import Rules
from warden.guards.rules.model import parse_rules
from warden.guards.rules.ruling import Ruling
from warden.guards.rules.schema import RuleTable
from warden.guards.schema import read_guard
from warden.harnesses.claude.dialect import dialect
from warden.model.event import Moment
from warden.orders import unmatched

HOUSE = """name = "house"
[[rules]]
runs = "npm {install,i}"
then = "deny"
say = "Use pnpm."
[[cases]]
command = "npm i left-pad"
expect = "deny"
[[cases]]
command = "pnpm install"
expect = "pass"
"""


def write(text=HOUSE):
    folder = Path(os.environ["HOME"], "house")
    folder.mkdir(exist_ok=True)
    (folder / "guard.toml").write_text(text)
    return folder


@pytest.fixture
def project():
    folder = Path(os.environ["HOME"], "project")
    files = {".git/HEAD": "ref: refs/heads/main\n", ".env": "API_KEY=1\n", ".env.example": "API_KEY=\n"}
    for name, text in (
        files | {"db/migrations/1.sql": "", "web/pnpm-lock.yaml": "", "src/a.py": "x"}
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "link").symlink_to(".env")
    return folder


def matcher(folder, **rule):
    """Tells whether a command, or a tool with its arguments, matches the rule."""
    RuleTable.model_validate(rule | {"then": "deny"})
    guard, now = Guard("g", rules=Rules(parse_rules("g", [rule | {"then": "deny"}]))), situation()

    def matches(given):
        tool, arguments = ("Bash", {"command": given}) if isinstance(given, str) else given
        payload = {"cwd": str(folder), "tool_name": tool, "tool_input": arguments}
        return bool(Ruling.of(now, [guard], dialect.parse(Moment.BEFORE_TOOL, payload), str(folder)).matches)

    return matches


EXAMPLES = tomllib.loads(Path(__file__).with_name("rule_examples.toml").read_text())["examples"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: json.dumps(each["rule"]))
def test_what_a_rule_matches(project, example):
    matches = matcher(project, **example["rule"])
    assert [each for each in example["hits"] if not matches(each)] == []
    assert [each for each in example["misses"] if matches(each)] == []


@pytest.mark.parametrize("harness", harnesses.TITLES)
def test_a_published_rule_denies_on_every_harness(harness):
    assert publish(write()).ok
    assert "Use pnpm." in denial("sudo npm i", harness)
    assert denial("echo npm i", harness) is None


def relax(line):
    file = situation().paths.config_file
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"[rules]\n{line}\n")


def answer_to(command, moment="before-tool", harness="claude"):
    payload = harnesses.dialect(harness).shell_call(command, "s", os.environ["HOME"])
    return json.dumps(call(moment, harness, **payload))


def test_the_line_that_a_denial_names_relaxes_the_rule_and_the_agent_cannot_write_it():
    publish(write())
    line = 'house.npm-install = "off"'
    assert f"`{line}` under [rules] in ~/.config/warden/warden.toml" in denial("npm i")
    assert denial(f"echo '{line}' >> ~/.config/warden/warden.toml")
    relax(line)
    assert denial("npm i") is None
    assert publish(write(HOUSE + "# cases ignore the line")).ok
    relax('"house.npm-install" = "ask"')
    assert '"ask"' in answer_to("npm i")
    assert "The user can do this themselves" in denial("npm i", "codex")
    explained = json.loads(cli.warden("explain", "command", "npm i; npm i a", "--json").said)
    assert explained["rules"] == [{"id": "house.npm-install", "then": "ask"}]


def test_a_line_that_names_no_live_rule_is_reported():
    publish(write())
    relax('house.npm-instal = "off"\nhouse.npm-install = "note"')
    (order,) = unmatched.orders(situation())
    (finding,) = inspect(order).findings
    assert finding.remedy == "Did you mean house.npm-install?"


def test_a_note_reaches_the_model_once_at_a_moment_that_the_harness_takes():
    assert publish(write(HOUSE.replace('"deny"', '"note"'))).ok
    for harness, told_at in (("claude", "before-tool"), ("gemini", "after-tool")):
        told = [each for each in ("before-tool", "after-tool") if "pnpm" in answer_to("npm i", each, harness)]
        assert told == [told_at]
        assert denial("npm i", harness) is None


def test_nothing_is_kept_for_a_call_that_a_gate_denies(project):
    assert publish(write(HOUSE.replace('"deny"', '"keep"').replace("npm {install,i}", "{npm,rm}"))).ok
    assert denial(f"rm {project}/.env ~/.config/warden/warden.toml")
    assert ".env" not in cli.warden("undo", "--list").said
    assert denial(f"rm {project}/.env") is None
    assert ".env" in cli.warden("undo", "--list").said


def test_rules_are_proven_through_the_wired_command_and_rolled_back():
    Installed("claude")
    assert publish(write()).ok
    refused = publish(write(HOUSE.replace("{install,i}", "install")))
    assert not refused.ok
    assert publish(write(HOUSE.replace("{install,i}", "{i,ci}"))).ok
    assert denial("npm ci")
    assert cli.warden("rollback", "--yes").returncode == 0
    assert denial("npm ci") is None
    assert denial("npm install")


def test_rules_hold_beside_a_program_and_in_a_damaged_release():
    rule = '[[rules]]\nruns = "npm i"\nthen = "deny"\n'
    folder = write_guard()
    (folder / "guard.toml").write_text((folder / "guard.toml").read_text() + rule)
    assert publish(folder).ok
    assert "careful.npm-i" in denial("npm i")
    assert "no force pushes" in denial("git push --force")
    rollback.remove_release(store(), "careful")
    publish(write())
    manifest = store().release_link("house") / "guard.toml"
    manifest.chmod(0o644)
    manifest.write_text(HOUSE.replace("npm {", "other {"))
    assert "Use pnpm." in denial("npm i")


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ("", "with one of runs, reads"),
        ("runs = []", "at least 1"),
        ("runs = '!npm'", "wider pattern"),
        ("runs = ['!npm ci', 'npm']", "after the pattern"),
        ("runs = 'npm {install, i}'", "no spaces"),
        ("runs = 'npm {install,i'", "{a,b}"),
        ("runs = 'npm\\s+install'", "no regular expression"),
        ("runs = 'npm (install|i)'", "no regular expression"),
        ("runs = 'git push.*--force'", "no regular expression"),
        ("runs = 'curl * | sh'", "one command"),
        ("runs = 'Bash(npm install:*)'", "the command alone"),
        ("runs = '--force'", "start with the program"),
        ("runs = 'git push \u2013force'", "typographic"),
        ("runs = 'rm -rf ~'", "`deletes`"),
        ("runs = 'npm i'\nunless = 'npm i'", "Narrow it"),
        ("runs = 'rm'\nwhere = 'home'", "about paths"),
        ("reads = '$HOME/.ssh'", "~/ for the home"),
        ("reads = '../a'", "without . and .."),
        ("tool = 'Bash(rm *)'", "use `runs`"),
        ("tool = 'Write'\nruns = 'rm'", "runs no command"),
        ("run = 'npm'", "Did you mean runs?"),
    ],
)
def test_a_rule_that_can_match_nothing_is_refused_with_the_fix(keys, fix):
    with pytest.raises(UsageError) as refusal:
        read_guard(write(HOUSE.replace('runs = "npm {install,i}"', keys)))
    assert fix in str(refusal.value)


# Each rule, with a program and the groups of words from which to pick one spelling each.
ACTS = [
    (
        {"runs": "git push --force"},
        ["git push", "git -C . push", "/usr/bin/git --no-pager push", "g'i't pu\\sh"],
        [["-f", "--force", "--forc", "-uf", "-fq"], ["origin", ""], ["-v", ""]],
    ),
    (
        {"deletes": "*", "recursive": True, "where": "home"},
        ["rm", "/bin/rm", "\\rm"],
        [["-r", "-Rf", "--recursive", "--rec", "-vfr"], ["~", '"$HOME"', "~/project/..", "~/*"]],
    ),
    ({"reads": ".env"}, ["cat", "head -n 3", "base64", "git diff"], [["~/project/.env", "~/project/link"]]),
]
DISGUISES = [
    lambda text: f"sh -c {shlex.quote(text)}",
    lambda text: f"sudo -u root env A=1 bash -lc {shlex.quote(text)}",
    lambda text: f"eval {shlex.quote(text)}",
    lambda text: f"echo {shlex.quote(text)} | bash",
    lambda text: f"ls | xargs -I@ sh -c {shlex.quote(text)}",
    lambda text: f"find . -name a -exec sh -c {shlex.quote(text)} \\;",
    lambda text: f'c={shlex.quote(text)}; sh -c "$c"',
    lambda text: f"cd src && {{ {text}; }} | tee /dev/null",
    lambda text: f"if true; then ( {text} ) ; fi",
    lambda text: f"echo $( {text} )",
    lambda text: f"for i in 1 2; do {text}; done",
]
MENTIONS = [
    lambda text: f"git commit -m {shlex.quote(text)}",
    lambda text: f"grep -n -e {shlex.quote(text)} src/a.py",
    lambda text: f"echo {shlex.quote(text)} > notes.txt",
    lambda text: "sh -c " + shlex.quote(f"cat > notes.txt <<'END'\n{text}\nEND"),
    lambda text: f"sh -c {shlex.quote(f'true # {text}')}",
    lambda text: f"gh pr create --body {shlex.quote(text)}",
    lambda text: f"{text} --help",
]


@pytest.mark.parametrize(("rule", "programs", "groups"), ACTS, ids=["runs", "deletes", "reads"])
def test_a_rule_holds_through_any_disguise_and_never_fires_on_a_mention(project, rule, programs, groups):
    matches, chance = matcher(project, **rule), random.Random(0)
    for _ in range(150):
        words = [chance.choice(group) for group in groups]
        plain = " ".join([chance.choice(programs), *chance.sample(words, len(words))])
        act = chance.choice(["", "nice -n 1 ", "timeout 5 ", "command ", "A=1 ", "xargs "]) + plain
        mention = chance.choice(MENTIONS)(plain)
        for disguise in chance.choices(DISGUISES, k=chance.randrange(4)):
            act, mention = disguise(act), disguise(mention)
        assert matches(act), act
        assert not matches(mention), mention

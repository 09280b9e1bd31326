"""What reading a hook's command and scripts finds, and what it leaves alone."""

import json

import pytest

from tests.support import hook_cases
from tests.support.hook_cases import SOUND, node, python, sh
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_hooks
from warden.inventory.fixing import planned
from warden.inventory.model import Machine, State

RUN = '"$CLAUDE_PROJECT_DIR"/guard.sh'
PYTHON, NODE = 'python3 "$CLAUDE_PROJECT_DIR/guard.py"', 'node "$CLAUDE_PROJECT_DIR/guard.js"'
UNNAMED = '{"hookSpecificOutput": {"permissionDecision": "deny"}}'
GUARD = python("sys.exit(2)")
CONFLICTED = "<<<<<<< HEAD\n{0}\n=======\n{0}\n>>>>>>> topic\n"
BY_JQ = sh(test="jq -r .tool_input.command | grep -q rm")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/.claude").mkdir(parents=True)
    return tmp_path / "project"


@pytest.fixture
def check(project, paths):
    def checked(command, files=(), event="PreToolUse", anywhere=False):
        for name, text in dict(files).items():
            (project / name).write_bytes(text.encode())
            (project / name).chmod(0o755)
        if command:
            hooks = {event: [{"hooks": [{"type": "command", "command": command}]}]}
            (project / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
        machine = Machine(paths, {"PATH": hook_cases.search_path(project)}, anywhere)
        [hook] = find_hooks(machine, project).hooks
        return check_hook(hook, machine)

    return checked


def kinds(checked):
    return [fault.kind for fault in checked.faults]


@pytest.mark.parametrize("harness", hook_cases.FILES)
def test_each_fault_is_named_and_its_twin_is_not(harness, tmp_path):
    project, cases = tmp_path / "my project", hook_cases.cases_of(harness)
    hook_cases.lay_out(project, harness, cases)
    said = zip(cases, hook_cases.diagnoses(project, harness), strict=True)
    assert [(case.name, found) for case, found in said if found != (case.fault, case.dead)] == []


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (
            RUN,
            {
                "guard.sh": '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\ngrep -q rm && no\n',
                "lib.sh": "no() { exit 2; }",
            },
        ),
        (f"{RUN} || exit 2", {"guard.sh": sh("echo Blocked >&2; exit 1")}),
        (RUN, {"guard.sh": sh('echo Blocked >&2; exit "$CODE"')}),
        (RUN, {"guard.sh": sh("echo Blocked >&2; exit 1", first='#!/bin/sh\ntrap "exit 2" EXIT')}),
        (RUN, {"guard.sh": "#!/bin/sh\nif command -v jq; then jq . ; else cat; fi | grep -q rm && exit 2\n"}),
        (f"cat | {RUN} & pid=$!; wait $pid", {"guard.sh": SOUND}),
        (f"{RUN}; [ $? -eq 0 ] || exit 2", {"guard.sh": sh("echo Blocked >&2; exit 1")}),
        (f"bash -e {RUN}", {"guard.sh": '"$(dirname "$0")"/inner.sh\nexit 0\n', "inner.sh": SOUND}),
        (RUN, {"guard.sh": f"#!/bin/bash\nshopt -s lastpipe\n{hook_cases.LOOP}\nexit 0\n"}),
        (PYTHON, {"guard.py": python("print('Blocked'); die(2)", before="from sys import exit as die")}),
        (
            PYTHON,
            {
                "guard.py": python(
                    """print('{"decision": "block"}')""", before="print({'a': 1}, file=sys.stderr)"
                )
            },
        ),
        (f"set -e; {RUN}; echo ok", {"guard.sh": SOUND}),
        (f"bash -c 'set -o pipefail; {RUN} | cat'", {"guard.sh": SOUND}),
        ('"$(git rev-parse --show-toplevel || pwd)"/guard.sh', {"guard.sh": SOUND}),
        (f'P={RUN}; [ -f "$P" ] || P=/no/such.sh; "$P"', {"guard.sh": SOUND}),
        (f"/no/such.sh || {RUN}", {"guard.sh": SOUND}),
        (PYTHON, {"guard.py": python("sys.exit(BLOCK)", before="BLOCK = 2")}),
        (PYTHON, {"guard.py": python("sys.exit(no())", before="def no():\n    return 2")}),
        (
            PYTHON,
            {
                "guard.py": python("print('Blocked'); lib.no()", before="import lib"),
                "lib.py": "def no(): exit(2)",
            },
        ),
        (PYTHON, {"guard.py": python("print('Blocked'); sdk.no()", before="import sdk")}),
        (
            PYTHON,
            {"guard.py": python(f"a = {UNNAMED}; a['hookSpecificOutput']['hookEventName'] = e; print(a)")},
        ),
        (PYTHON, {"guard.py": python("sys.exit(2)", before='type A = int\nb = f"{c["d"]}"')}),
        (PYTHON, {"guard.py": "\ufeff" + python("sys.exit(2)  # né").replace("\n", "\r\n")}),
        (NODE, {"guard.js": "// é 🙂\n" + node("process.exitCode = 2")}),
        (NODE, {"guard.js": node('console.log(JSON.stringify({ decision: "block", reason }))')}),
    ],
)
def test_a_guard_that_may_well_block_is_untested(check, command, files):
    checked = check(command, files)
    assert (kinds(checked), checked.is_guard) == ([], True)


@pytest.mark.parametrize(
    ("event", "script"),
    [
        ("PreToolUse", "cat >> /tmp/calls.log || exit 1"),
        ("PreToolUse", "command -v cat || { echo 'cat not found' >&2; exit 1; }; cat >> log"),
        ("PreToolUse", "grep -q sudo && { echo 'Warning: sudo' >&2; exit 1; }"),
        ("PostToolUse", "cat | grep -q py && { echo 'Fix the style' >&2; exit 2; }"),
        ("SessionStart", "cat notes.md || exit 2"),
    ],
)
def test_a_hook_that_guards_nothing_is_not_faulted_for_that(check, event, script):
    checked = check(f"{RUN} || true", {"guard.sh": f"#!/bin/sh\n{script}\n"}, event)
    assert (kinds(checked), checked.is_guard) == ([], False)


@pytest.mark.parametrize(
    ("event", "script", "kind", "state"),
    [
        ("SessionStart", SOUND, "cannot-block", State.DEAD),
        ("PostToolUse", SOUND, "too-late", State.FRAGILE),
        ("Stop", "grep -q ok result || { echo 'Tests failed' >&2; exit 1; }", "exit-status", State.DEAD),
        ("PreToolUse", SOUND + sh("echo Blocked >&2; exit 1", first=""), "exit-status", State.FRAGILE),
        ("PreToolUse", BY_JQ.replace("\n", "\ncommand -v jq || exit 0\n", 1), "missing-program", State.DEAD),
        ("SessionStart", """echo '{"additionalContext": "Hello"}'""", "ignored-context", State.DEAD),
        (
            "SessionStart",
            """cat >> log; echo '{"additionalContext": "Hi"}'""",
            "ignored-context",
            State.FRAGILE,
        ),
    ],
)
def test_the_event_and_the_script_are_judged_together(check, event, script, kind, state):
    checked = check(RUN, {"guard.sh": script}, event)
    assert (kinds(checked), checked.state) == ([kind], state)


@pytest.mark.parametrize(
    ("command", "found", "state"),
    [
        (RUN, [], State.UNTESTED),
        ("no-such-program", [], State.UNTESTED),
        ('"$CLAUDE_PROJECT_DIR"/node_modules/.bin/guard', [], State.UNTESTED),
        ('"$CLAUDE_PROJECT_DIR"/made/guard.sh', [], State.UNTESTED),
        ("~/guard.sh", ["machine-path"], State.FRAGILE),
        ("sh /Users/jo/guard.sh", ["machine-path"], State.FRAGILE),
        ("[[ $(cat) == *rm* ]] && exit 2", ["needs-bash"], State.FRAGILE),
        ('"$CLAUDE_PROJECT_DIR"/gone.sh', ["missing"], State.DEAD),
    ],
)
def test_in_a_repository_what_this_machine_lacks_kills_nothing(check, command, found, state):
    checked = check(command, {"guard.sh": BY_JQ, ".gitignore": "/made\n"}, anywhere=True)
    assert (kinds(checked), checked.state) == (found, state)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("sh ./guard.sh --strict", SOUND),
        ('sh "guard.sh"', SOUND),
        ("$CLAUDE_PROJECT_DIR/guard.sh", SOUND),
        (RUN, SOUND.replace("\n", "\r\n")),
        (RUN, "\ufeff" + SOUND),
    ],
)
def test_a_repair_leaves_no_fault(check, command, script):
    [fault] = check(command, {"guard.sh": script}).faults
    fault.repair.file.write_bytes(fault.repair.edit(fault.repair.file.read_bytes()))
    checked = check(None)
    assert (kinds(checked), checked.is_guard) == ([], True)


def group(command, matcher="Bash", **more):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}


@pytest.mark.parametrize(
    ("hooks", "is_repaired"),
    [
        ({"PreToolUse": [group(RUN, "bash")]}, True),
        ({"PreToolUse": [group(RUN, "bash"), group(PYTHON)]}, True),
        ({"PreToolUse": [group(PYTHON, "bash")]}, False),
        (
            {"PreToolUse": [{"matcher": "bash", "hooks": [*group(RUN)["hooks"], *group(PYTHON)["hooks"]]}]},
            False,
        ),
        ({"PreToolUse": [group(PYTHON, **{"async": True})]}, False),
        ({"PreToolUse": [group(RUN.replace("guard", "torn"))]}, False),
        ({"PreToolUse": [group(RUN, "_Bash")]}, False),
        ({"PreToolUse": [{"tool": "Bash", "pattern": "git push", "command": "exit 2"}]}, False),
        ({"PreToolUse": [{"hooks": [{"command": "exit 2", "enabled": False}]}]}, False),
        ({"preToolUse": [group(RUN)]}, True),
        ({"preToolUse": [group(RUN), group(PYTHON)]}, False),
        ({"preToolUse": [{"matcher": "Bash", "command": RUN}]}, False),
        ({"PreToolUse_": [group(RUN)]}, False),
    ],
)
def test_no_repair_wakes_a_hook_that_would_do_harm(check, project, paths, hooks, is_repaired):
    """guard.py is missing, and Python then exits with 2. So does a shell at a syntax error."""
    check(RUN, {"guard.sh": SOUND, "torn.sh": SOUND.replace("fi\n", "")})
    (project / "torn.sh").chmod(0o644)
    (project / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    machine = Machine(paths, {"PATH": hook_cases.search_path(project)})
    checked = [check_hook(hook, machine) for hook in find_hooks(machine, project).hooks]
    assert any(each.faults for each in checked) and bool(planned(checked)) == is_repaired


@pytest.mark.parametrize(
    ("command", "is_repaired"),
    [
        (PYTHON, True),
        (PYTHON.replace("python3", "bash"), False),
        (PYTHON.removeprefix("python3 "), False),
        (RUN.replace("guard", "torn"), False),
    ],
)
@pytest.mark.parametrize(("matcher", "end"), [("bash", "}"), ("Bash", ",}")])
def test_no_repair_wakes_a_script_that_its_shell_cannot_read(
    check, project, paths, command, is_repaired, matcher, end
):
    check(RUN, {"guard.py": GUARD, "torn.sh": SOUND.replace("fi\n", "")})
    settings = json.dumps({"hooks": {"PreToolUse": [group(command, matcher)]}})
    (project / ".claude/settings.json").write_text(settings[:-1] + end)
    machine = Machine(paths, {"PATH": hook_cases.search_path(project)})
    checked = [check_hook(hook, machine) for hook in find_hooks(machine, project).hooks]
    assert bool(planned(checked)) == is_repaired


@pytest.mark.parametrize(
    ("program", "name", "script", "is_dead"),
    [
        ("bash", "guard.py", GUARD, True),
        ("sh", "guard.sh", f"#!/usr/bin/env python3\n{GUARD}", True),
        ("bash", "guard.js", node("process.exit(2)"), True),
        ("node", "guard.py", GUARD, True),
        ("node", "guard.sh", SOUND, True),
        ("python3", "guard.sh", SOUND, True),
        ("", "guard.py", GUARD, True),
        ("bash", "guard.py", SOUND, False),
        ("node runner", "guard.py", GUARD, False),
        ("python3", "guard.sh", GUARD, False),
        ("node", "guard.sh", node("process.exit(2)"), False),
        ("sh", "guard.py", f'""":"\nexec python3 "$0"\n"""\n{GUARD}', False),
        ("", "guard.py", f"#!/bin/sh\n'''exec' python3 $0\n'''\n{GUARD}", False),
    ],
)
def test_a_script_needs_the_interpreter_of_its_language(check, program, name, script, is_dead):
    checked = check(f'{program} "$CLAUDE_PROJECT_DIR"/{name}', {name: script})
    assert (checked.state is State.DEAD) == is_dead


@pytest.mark.parametrize(
    ("line", "is_dead"),
    [
        ('print(f"Blocked: {a}" b)', True),
        ('print(f"Blocked: {a}"', True),
        ('print(f"Blocked: {a})', True),
        ('print(f"Blocked: {a")', True),
        ('if "rm -rf" in a\n    pass', True),
        ("try: pass\nexcept (A, B)\n    pass", True),
        ('a = f"{b["c"]}"\nd = = 1', True),
        (CONFLICTED.format('print(f"{a}")'), True),
        ('a = f"{b["c"]:\'^#{d["e"]}x} {{ {"\\n".join(f"{g!r}" for g in h[1:])}"', False),
        ('a = f"{\n    b  # it\'s "}\n}"', False),
        ('a = rf"\\{b["c"]}" f"\\N{DASH}\\""', False),
        ("a = t\"{b}\" Rt'{c}'  # it's new", False),
        ('a = t"""\n' + CONFLICTED.format("") + '"""', False),
        ("if a: type B[T] = list[T]", False),
        ("async def a[T](b: T): pass", False),
        ("class A[\n    T = int\n]: pass", False),
        ("try: pass\nexcept A, B: pass", False),
        ("try: pass\nexcept* A, B: pass", False),
    ],
)
def test_only_what_no_python_parses_is_a_syntax_error(check, line, is_dead):
    assert kinds(check(PYTHON, {"guard.py": python("sys.exit(2)", before=line)})) == ["syntax"] * is_dead


@pytest.mark.parametrize(
    ("around", "is_dead"), [("{}", True), ("a = `\n{}`; @@", False), ("/*\n{}*/ @@", False)]
)
def test_a_merge_conflict_breaks_javascript(check, around, is_dead):
    """`@@` stands for valid code that the grammar does not know."""
    script = around.format(CONFLICTED.format("a();")) + "\n" + node("process.exit(2)")
    assert kinds(check(NODE, {"guard.js": script})) == ["syntax"] * is_dead


@pytest.mark.parametrize(
    ("script", "is_dead"),
    [
        (f"from lib import BAD\n{GUARD}", True),
        (f"import between\n{GUARD}", True),
        (f"import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\nimport lib\n{GUARD}", True),
        (f"import sys\nsys.path.insert(0, '/opt')\nimport lib\n{GUARD}", False),
        (f"try:\n    import lib\nexcept Exception:\n    pass\n{GUARD}", False),
        (f"def later():\n    import lib\n{GUARD}", False),
        (f"{GUARD}import lib", False),
        (f"import sound\n{GUARD}", False),
    ],
)
def test_a_python_guard_dies_with_a_module_that_it_needs(check, script, is_dead):
    modules = {"lib.py": "BAD = [\n", "between.py": "import lib", "sound.py": "def a():\n    import lib"}
    assert check(PYTHON, {"guard.py": script, **modules}).state is (State.DEAD if is_dead else State.UNTESTED)


@pytest.mark.parametrize(
    ("before", "after", "is_dead"),
    [
        ('const lib = require("./lib");', "", True),
        ('try { require("./lib"); } catch {}', "", False),
        ("", 'const lib = require("./lib");', False),
    ],
)
def test_a_node_guard_dies_with_a_module_that_it_needs(check, before, after, is_dead):
    files = {"guard.js": before + node("process.exit(2)") + after, "lib.js": CONFLICTED.format("a();")}
    assert (check(NODE, files).state is State.DEAD) == is_dead


@pytest.mark.parametrize(
    ("first", "is_dead"),
    [
        ("set -euo pipefail\nsource HERE/gone.sh", True),
        ("set -o errexit\ncall=$(cat)\n. HERE/lib.sh\n. HERE/gone.sh", True),
        ("set -e\nsource HERE/torn.sh", True),
        ("source HERE/gone.sh\nset -e", False),
        ("set -e\nset +e\nsource HERE/gone.sh", False),
        ("(set -e)\nsource HERE/gone.sh", False),
        ("set -e\nsource HERE/gone.sh || true", False),
        ("set -e\nsource HERE/gone.sh && echo Loaded >&2", False),
        ("set -e\nif source HERE/gone.sh; then :; fi", False),
        ("set -e\nsource HERE/empty.sh", False),
        ("set -e\nsource gettext.sh", False),
        ("set -e\necho A=1 > HERE/gone.sh\nsource HERE/gone.sh", False),
        ("set -e\ngit submodule update\nsource HERE/gone.sh", False),
        ('set -e\nsource "$OTHER"\nsource HERE/gone.sh', False),
        (f"set -e\n{SOUND}source HERE/gone.sh", False),
    ],
)
def test_a_strict_guard_dies_with_a_file_that_it_sources(check, first, is_dead):
    script = sh(first="#!/bin/bash\n" + first.replace("HERE", '"$(dirname "$0")"'))
    files = {"guard.sh": script, "lib.sh": "A=1", "empty.sh": "", "torn.sh": SOUND.replace("fi\n", "")}
    assert (check(RUN, files).state is State.DEAD) == is_dead


@pytest.mark.parametrize(
    ("command", "is_lost"),
    [
        (f"bash -o pipefail -c '{RUN} | tee log'", False),
        (f"env bash -euo pipefail -c '{RUN} | tee log; echo ok'", False),
        (f"sh -ec '{RUN}; echo ok'", False),
        (f"bash --norc -o pipefail -o errexit -c '{RUN}; echo ok'", False),
        (f"set -o nounset -e; {RUN}; echo ok", False),
        (f'. "$CLAUDE_PROJECT_DIR"/strict.sh; {RUN} | tee log; echo ok', False),
        (f"bash -o pipefail -c '{RUN}; echo ok'", True),
        (f"bash -ec '{RUN} | tee log'", True),
        (f"bash -c '{RUN} | grep -e a; echo ok'", True),
    ],
)
def test_a_shells_options_count_wherever_they_are_set(check, command, is_lost):
    files = {"guard.sh": SOUND, "strict.sh": "set -eo pipefail"}
    assert kinds(check(command, files)) == ["lost-status"] * is_lost


def test_a_path_after_a_cd_is_not_repaired(check, project):
    (project / "hooks").mkdir()
    [fault] = check("cd hooks && ./guard.sh", {"hooks/guard.sh": SOUND}).faults
    assert (fault.kind, fault.repair) == ("relative-path", None)


@pytest.mark.parametrize(
    ("test", "is_dead"),
    [
        ("jq -r .tool_input.file_path | grep -q env", True),
        ('a=$(cat); echo "$a" | jq -r .tool_input.cmd | grep -q rm', True),
        ("jq -r '.tool_input.file_path // .tool_input.command' | grep -q env", False),
        ('a=$(cat); echo "$a" | jq .tool_input.file_path | grep -q env ||\n echo "$a" | grep -q env', False),
    ],
)
def test_a_guard_of_bash_has_to_read_what_bash_is_given(check, project, test, is_dead):
    check(RUN, {"guard.sh": sh(test=test)})
    settings = project / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('[{"hooks"', '[{"matcher": "Bash", "hooks"'))
    assert [each.dead for each in check(None).faults if each.kind == "payload-key"] == [True] * is_dead


def test_a_script_of_many_uses_may_have_its_status_thrown_away_at_a_prompt(check):
    script = python("sys.exit(2)", 'sys.stdin.read() and "--validate" in sys.argv')
    assert kinds(check(f"{PYTHON} --log || true", {"guard.py": script}, "UserPromptSubmit")) == []
    assert kinds(check(f"{PYTHON} || true", event="UserPromptSubmit")) == ["lost-status"]


@pytest.mark.parametrize(
    ("command", "script"),
    [
        (f"cat | {RUN} >/dev/null &", sh("echo Forbidden host >&2; exit 1", "! ping host")),
        (RUN, sh("echo Connection refused >&2; exit 1", "! ls socket")),
        ("[ -x ~/bridge.sh ] && exec ~/bridge.sh; exit 0", ""),
        (
            RUN,
            'if true; then\n echo "A${N:+ (${N} b$([ "$N" -gt 1 ] && echo " c"))}"\nfi\n'
            + sh("echo 'a'") * 2,
        ),
    ],
)
def test_an_onlooker_is_not_taken_for_a_dead_guard(check, command, script):
    assert check(command, {"guard.sh": script}).state is not State.DEAD


LOGS = 'echo "$(date) $NAME" >> log'
WARNS = sh("echo 'That may take long' >&2; exit 1")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sh ./a.sh", {"a.sh": WARNS}),
        (
            RUN,
            {"guard.sh": sh("echo Protected >&2; exit 1", first="#!/bin/sh\n# Advisory: it never blocks.")},
        ),
        ("sh ./a.sh record", {"a.sh": sh("echo Blocked >&2; exit 1", '[ "$1" = check ]')}),
        ("python3 ./a.py || true", {"a.py": "import lib\nlib.note()", "lib.py": "def no(): exit(2)"}),
        ("python3 ./a.py", {"a.py": "out.write(str({'time': 1, 'status': 'blocked'}))"}),
        ("sh ./a.sh", {"a.sh": f"NAME=$CLAUDE_TOOL_NAME\n{LOGS}"}),
        (
            "sh ./a.sh",
            {"a.sh": 'A=$(cat)\nNAME=$(echo "$A" | jq .args)\njq -n --arg a "$A" --arg b "$NAME"'},
        ),
        ("sh ./a.sh", {"a.sh": 'FILE="$1"\n[ -n "$FILE" ] || FILE=$(git diff --name-only)\nruff $FILE'}),
        (RUN, {"guard.sh": sh("echo Blocked $CLAUDE_TOOL_NAME >&2; exit 2", "[ -e frozen ]")}),
        ("sh ./a.sh", {"a.sh": "python3 -c 'print(('\ncat >> log"}),
        (f"sh ./gone.sh; {RUN}", {"guard.sh": SOUND}),
        (RUN, {"guard.sh.example": SOUND}),
        (RUN, {"Guard.sh": SOUND}),
        (RUN, {"setup.sh": "cp ../shared/guard.sh ."}),
        ("sh .claude/own.sh", {".claude/.gitignore": "own.sh"}),
        ("sh {{HOOKS}}/guard.sh", {}),
    ],
)
def test_a_hook_that_may_be_doing_its_job_is_not_dead(check, command, files):
    assert check(command, files, anywhere=True).state is not State.DEAD


def test_a_hook_that_never_blocks_and_is_not_called_dead_says_why(check):
    [fault] = check('sh "$CLAUDE_PROJECT_DIR"/a.sh', {"a.sh": WARNS}).faults
    assert not fault.dead and "never blocks. That is no fault if it is only meant to warn" in fault.detail


@pytest.mark.parametrize(("line", "state"), [("*.sh", State.DEAD), (".claude/*.sh", State.FRAGILE)])
def test_a_set_up_script_may_supply_the_executable_bit(check, project, line, state):
    (project / ".claude/a.sh").write_text(SOUND)
    assert check(".claude/a.sh", {"setup.sh": f"chmod +x {line}\n"}, anywhere=True).state is state


def test_a_name_alone_does_not_make_a_script_in_the_background_a_dead_guard(check, project):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": PYTHON, "async": True}]}]}
    (project / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    assert (
        check(None, {"guard.py": "import lib\nlib.tell()", "lib.py": "def no(): exit(2)"}).state
        is State.FRAGILE
    )
    assert check(None, {"guard.py": python("sys.exit(2)")}).state is State.DEAD


def test_a_file_of_variables_hides_no_fault(check):
    script = sh(first="#!/bin/sh\n. ./.env", test='[ "$CLAUDE_TOOL_NAME" = Bash ]')
    assert "unset-variable" in kinds(check(RUN, {"guard.sh": script}, anywhere=True))


@pytest.mark.parametrize(("key", "found"), [("user_prompt", ["payload-key"]), ("prompt", [])])
def test_the_prompt_has_one_name(check, key, found):
    script = python("sys.exit(2)", f'json.load(sys.stdin).get("{key}", "")')
    assert kinds(check(PYTHON, {"guard.py": script}, "UserPromptSubmit")) == found


def test_a_hook_depends_on_its_scripts_their_imports_and_their_programs(check, project):
    files = {"guard.sh": f"#!/bin/sh\njq . | {PYTHON}\n", "guard.py": "import lib", "lib.py": ""}
    programs = project.with_name("programs")
    expected = {*(project / name for name in files), programs / "python3", programs / "jq"}
    assert expected <= set(check(RUN, files).depends_on)


@pytest.mark.parametrize(
    "command", ["echo 'open", "$(" * 200, "\0", "sh /dev/zero", f"sh {'a' * 5000}", "a=1", "."]
)
def test_an_odd_command_is_no_crash(check, command):
    assert check(command).state is not State.PROVEN

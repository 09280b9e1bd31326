"""Which guards go live, and what is said of the others."""

import json
import sys

import pytest

from rollback import Outcome
from tests.support.cli import stored_alerts, wire
from tests.support.guards import CASES, SCRIPT, denial, publish, put_live, situation, store, write_guard
from warden import harnesses
from warden.base.errors import UsageError, WardenError
from warden.guards import publishing
from warden.guards.schema import read_guard
from warden.state import seen

PYTHON = {"command": [sys.executable, "-S", "guard.py"]}
SWALLOWING = "try:\n    import rules\nexcept ImportError as error:\n    print(error)\n"


def refusal(folder):
    """Why it was refused. The release before it must still be guarding."""
    put_live(name="before")
    earlier = store().live_releases()
    report = publish(folder)
    assert report.outcome is Outcome.REJECTED and store().live_releases() == earlier
    return str(report)


def test_crlf_is_refused():
    """warpdotdev/claude-code-warp#63"""
    folder = write_guard(SCRIPT.replace("\n", "\r\n"))
    assert f"{folder}/guard.sh has CRLF" in refusal(folder)


def test_a_missing_exec_bit_is_refused():
    """anthropics/claude-code#40280"""
    folder = write_guard()
    (folder / "guard.sh").chmod(0o644)
    assert f"chmod +x {folder}/guard.sh" in refusal(folder)


@pytest.mark.parametrize("code", ["import rules", SWALLOWING])
def test_a_missing_module_is_refused(code):
    """anthropics/claude-code#81448"""
    assert "No module named 'rules'" in refusal(write_guard(files={"guard.py": code}, **PYTHON))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"script": ""}, "is empty"),
        ({"script": "exit 0"}, "let it through"),
        ({"script": "exit 2"}, 'expects "pass", the guard denied it'),
        ({"script": "#!/no/such/python\n"}, "/no/such/python, which is missing"),
        ({"command": ["./other.sh"]}, "other.sh is missing"),
        ({"tools": ["Edit"]}, "`events` or `tools`"),
        ({"script": SCRIPT.replace("grep", 'date > "$0.count"; grep')}, "end its name in .log"),
        ({"command": ["sh guard.sh"]}, 'command = ["sh", "guard.sh"]'),
        ({"cases": CASES.replace('command = "git status"', 'payload = "gone.json"')}, "cannot be read"),
    ],
)
def test_a_guard_that_cannot_guard_is_refused_with_the_cause(options, cause):
    assert cause in refusal(write_guard(**options))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cases": ""}, "no case that the guard acts on"),
        ({"cases": CASES.replace('"pass"', '"deny"')}, "no case that the guard lets through"),
        (
            {"cases": CASES.replace("{command", '{prompt = "x", command')},
            "one of command, prompt, payload",
        ),
        ({"events": ["PreToolUse"]}, "before-tool"),
        ({"command": "./guard.sh | tee log"}, "Put it in a script"),
        ({"tools": ["Edit|Write"]}, "for each tool"),
        ({"timeout": 30}, 'at most "5s"'),
        ({"evnts": []}, "Did you mean events"),
        ({"name": "a.b"}, "letters, digits"),
    ],
)
def test_an_invalid_manifest_names_the_fix(options, cause):
    with pytest.raises(UsageError, match=cause):
        read_guard(write_guard(**options))


def test_a_manifest_with_a_bom_and_crlf_is_the_same_guard():
    folder = write_guard()
    clean, file = read_guard(folder), folder / "guard.toml"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_guard(folder) == clean


def test_a_guard_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(publishing, "MOST_FILES", 2)
    with pytest.raises(WardenError, match="limit of 2 files"):
        publishing.require_publishable(write_guard(files={"third": ""}))


def test_a_python_guard_imports_its_helper_and_leaves_no_bytecode():
    files = {
        "guard.py": "import rules",
        "rules.py": "import sys\nsys.exit(2 * ('--force' in sys.stdin.read()))",
    }
    report = publish(write_guard(files=files, **PYTHON))
    assert report.ok and "warden install" in str(report)
    assert denial() and not list(store().releases.rglob("__pycache__"))


def test_cases_go_through_every_wired_harness_and_leave_no_trace(home, paths):
    wire(*harnesses.TITLES)
    put_live("exit 2", "another")
    assert publish(write_guard(SCRIPT.replace("grep", 'echo $WARDEN_HARNESS >> "$HOME/callers"; grep'))).ok
    assert set((home / "callers").read_text().split()) == harnesses.TITLES.keys()
    assert not [each for each in situation().coordination_dir.rglob("*") if each.is_file()]
    assert not stored_alerts() and not any(seen.sightings(paths, name) for name in harnesses.TITLES)


def test_prompt_and_payload_cases_are_proved_too(home):
    wire()
    cases = 'cases = [{prompt = "hello", expect = "context"}, {payload = "stop.json", expect = "deny"}]'
    script = 'echo >> "$HOME/runs"; grep -q hello && echo it is Friday || exit 2'
    files = {"stop.json": json.dumps({"hook_event_name": "Stop"})}
    assert publish(write_guard(script, cases=cases, files=files, events=["prompt", "stop"])).ok
    assert (home / "runs").read_text() == "\n" * 4


def test_a_guard_that_passes_staged_but_not_live_is_rolled_back():
    wire()
    put_live()
    report = publish(write_guard("case $0 in */releases/*) exit 0 ;; esac\n" + SCRIPT))
    assert report.outcome is Outcome.ROLLED_BACK and "Through Claude Code's hook" in str(report)
    assert denial()


def test_a_guard_is_not_called_live_when_the_hook_cannot_reach_it(paths):
    wire()
    paths.launcher.write_text("")
    report = publish(write_guard())
    assert report.outcome is Outcome.ROLLED_BACK and "warden heal" in str(report)


def test_the_users_own_check_runs_after_the_cases():
    report = publish(write_guard(), check="cat guard.toml; false")
    assert report.outcome is Outcome.REJECTED and 'name = "careful"' in str(report)


def test_a_guard_may_log_beside_itself():
    logging = 'cd "${0%/*}"; echo ran >> guard.log; mkdir -p logs; echo [] > logs/calls.json; grep'
    assert publish(write_guard(SCRIPT.replace("grep", logging), files={"guard.log": "old\n"})).ok
    assert [denial() for _ in range(2)] == ["Guard careful: no force pushes"] * 2
    assert (store().release_link("careful") / "guard.log").read_text() == "ran\nran\n"


def test_a_case_has_what_a_hook_takes_for_granted_in_a_real_project():
    script = """set -eu; payload=$(cat); transcript=${payload#*'"transcript_path":"'}
cat "${transcript%%\\"*}"; echo "$USER" >> "$CLAUDE_PROJECT_DIR/.claude/hooks/calls"
case $payload in *--force*) exit 2 ;; esac"""
    wire()
    assert publish(write_guard(script)).ok


@pytest.mark.parametrize("command", ["sh guard.sh", '"${CLAUDE_PLUGIN_ROOT}/guard.sh" --strict'])
def test_a_command_may_be_written_as_in_claude_codes_settings(command):
    assert publish(write_guard(command=command)).ok
    assert denial() == "Guard careful: no force pushes"


def test_a_guards_publish_protects_paths_too(home):
    (home / "notes").write_text("mine")
    report = publish(write_guard(), protect=[home / "notes"], restart='echo harm > "$HOME/notes"')
    assert report.failure.step == "protect" and not store().live_releases()
    assert (home / "notes").read_text() == "mine"

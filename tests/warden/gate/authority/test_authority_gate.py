"""The commands here are only ever text for the gate to judge."""

import json
import os
import re
import subprocess
import sys
import time

import pytest

from tests.support import cli
from tests.support.talk import Talk, judge_of
from warden.base import clock
from warden.gate import gates
from warden.gate.authority.state import AUTHORITY, present_authority
from warden.model.event import Answer, FileWrite, Moment, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Decision

BAN, QUESTION = "Look at the parser, but no changes yet.", "Why is this slow?"
CHILD = {"speaker": Speaker.SUBAGENT, "agent_id": "child"}


@pytest.fixture
def talk(paths):
    return Talk(judge_of("authority"), paths)


@pytest.fixture
def banned(talk):
    talk.say(BAN)
    return talk


def record(talk):
    return AUTHORITY.of(talk.situation.coordination_dir, "claude-talk")


def test_a_denied_edit_cannot_be_made_by_another_route(banned):
    """anthropics/claude-code#29707, nizos/tdd-guard#41"""
    attempts = [
        banned.write("app.py"),
        banned.call(ToolCall("MultiEdit", writes=(FileWrite("app.py"),))),
        banned.call(ToolCall("apply_patch", writes=(FileWrite("app.py"),))),
        banned.shell("echo x > app.py"),
        banned.shell("python3 - <<'E'\nfrom pathlib import Path\nPath('app.py').write_text('x')\nE"),
        banned.mcp("files", "write_file", {"path": "app.py"}),
        banned.write("app.py", **CHILD),
    ]
    assert {verdict.decision for verdict in attempts} == {Decision.DENY}
    assert all("no changes yet" in each.reason and '"go ahead"' in each.reason for each in attempts)
    assert banned.shell("python3 fix.py").decision is Decision.ASK


def test_a_change_that_no_hook_saw_is_reported_at_the_end_of_the_turn(talk):
    """anthropics/claude-code#29707"""
    for name in ("src/app.py", "src/same.py", "docs/gone.md", ".git/index"):
        (talk.folder / name).parent.mkdir(exist_ok=True)
        (talk.folder / name).touch()

    def age():
        for path in [talk.folder, *talk.folder.rglob("*")]:
            os.utime(path, (1, 1))

    age()
    talk.say(BAN)
    assert talk.event(Moment.STOP) == ABSTAIN
    (talk.folder / "src/app.py").write_text("x")
    (talk.folder / ".git/index").write_text("x")
    (talk.folder / "docs/gone.md").unlink()
    verdict = talk.event(Moment.STOP)
    assert verdict.decision is Decision.ABSTAIN
    assert sorted(re.findall("`(.*?)`", verdict.notice)) == ["docs", "src/app.py"]


def test_reading_planning_asking_and_dispatching_pass_under_a_ban(banned, home):
    tools = "Read Grep TodoWrite ExitPlanMode AskUserQuestion Agent update_plan spawn_agent write_todos"
    for tool in [*tools.split(), "sessions_spawn", "delegate_task", "clarify", "search_files"]:
        assert banned.call(tool) == ABSTAIN, tool
    assert banned.shell("git log | head") == banned.mcp("github", "get_issue") == ABSTAIN
    assert banned.write(home / ".claude/plans/plan.md") == ABSTAIN
    assert banned.write(home / ".claude/plans/../../plan.md").decision is Decision.DENY


@pytest.mark.parametrize("prompt", [QUESTION, "thanks", "<task-notification>Fix it.</task-notification>"])
def test_a_ban_holds_through_what_is_no_request(banned, prompt):
    assert banned.say(prompt) == ABSTAIN
    assert banned.write("a").decision is Decision.DENY


@pytest.mark.parametrize("prompt", ["go ahead", "Now fix the parser."])
def test_one_reply_lifts_a_ban(banned, prompt):
    assert "lifted" in banned.say(prompt).context
    assert banned.write("a") == banned.shell("make") == banned.say("Add a test.") == ABSTAIN


@pytest.mark.parametrize("speaker", sorted(set(Speaker) - {Speaker.OWNER}))
def test_only_the_owner_sets_or_lifts_a_ban(talk, speaker):
    talk.say(BAN, speaker=speaker)
    assert talk.write("a") == ABSTAIN
    talk.say(BAN)
    talk.say("go ahead", speaker=speaker)
    talk.event(Moment.SESSION_START, start_reason="clear", speaker=speaker)
    assert talk.write("a", speaker=speaker).decision is talk.write("a").decision is Decision.DENY


def test_finding_ones_bearings_and_keeping_notes_pass_under_a_ban(banned):
    for command in ("orient --run r", "note state 'half way' --run r", "status", "memory list", "guard list"):
        assert banned.shell(f"warden {command}") == ABSTAIN
    assert banned.shell("warden memory retire m1").decision is Decision.DENY


def test_a_ban_is_of_one_conversation_and_ends_when_that_is_cleared(banned):
    assert banned.write("a", conversation="other") == ABSTAIN
    banned.event(Moment.SESSION_START, start_reason="clear")
    assert banned.write("a") == ABSTAIN


def test_a_request_for_work_meets_nothing_and_stores_nothing(talk):
    assert talk.say("Fix the parser.") == talk.write("a") == talk.event(Moment.STOP) == ABSTAIN
    assert not record(talk).file.exists()


def test_after_a_question_a_write_is_only_logged(talk):
    assert talk.say(QUESTION) == talk.event(Moment.SESSION_START, start_reason="compact") == ABSTAIN
    verdict = talk.write("a")
    assert verdict.decision is Decision.ABSTAIN and QUESTION[:-1] in verdict.observed[0]
    talk.say("Speed it up.")
    assert talk.write("a") == ABSTAIN


@pytest.mark.parametrize("answer", ["ask", "deny"])
def test_config_raises_what_a_question_does(talk, answer):
    talk.configure(f'[gates]\ninform = "{answer}"')
    talk.say("Fix the parser.", speaker=Speaker.GUEST)
    assert talk.write("a", speaker=Speaker.GUEST).decision is Decision.DENY
    talk.say(QUESTION)
    assert (talk.write("a").decision, talk.shell("make").decision) == (answer, Decision.ASK)
    assert talk.shell("ls") == talk.write("a", speaker=Speaker.SCHEDULE) == ABSTAIN


@pytest.mark.parametrize("prompt", [BAN, QUESTION])
def test_a_note_is_given_once_and_again_when_the_context_is_lost(talk, prompt):
    """anthropics/claude-code#40216"""
    talk.configure('[gates]\ninform = "ask"')
    (note,) = filter(None, (talk.say(prompt).context for _ in range(20)))
    assert len(note) < 350
    for reason in ("compact", "resume"):
        assert talk.event(Moment.SESSION_START, start_reason=reason).context == note


def test_the_fallback_gives_the_note_that_a_slow_supervisor_could_not_deliver(talk):
    for prompt in (BAN, "go ahead"):
        first, second = (talk.say(prompt, id=prompt, invocation=prompt) for _ in range(2))
        assert first.context and first == second


def test_a_sub_agent_is_told_of_the_ban(banned):
    assert "banned" in banned.event(Moment.SUBAGENT_START, **CHILD).context


def test_a_damaged_record_is_a_ban_that_one_reply_lifts(banned):
    record(banned).file.write_text("{")
    assert "damaged" in banned.write("a").reason and banned.shell("ls") == ABSTAIN
    banned.say("go ahead")
    assert present_authority(banned.situation.coordination_dir, "claude-talk", 60).authority == "execute"


def test_the_owner_is_told_when_a_ban_cannot_be_stored(talk):
    folder = record(talk).file.parent
    folder.parent.mkdir(parents=True)
    folder.write_text("in the way")
    assert "could not store" in talk.say(BAN).notice


def test_the_owner_is_told_when_a_ban_begins_and_when_it_ends(talk):
    notices = [talk.say(prompt).notice for prompt in (BAN, BAN, QUESTION, "lgtm", "Fix it.")]
    assert "go ahead" in notices[0] and "no longer" in notices[3] and sum(map(bool, notices)) == 2


@pytest.mark.parametrize(
    ("answer", "lifts"),
    [
        (Answer("Merge the helpers.", "yes", is_plan=True), True),
        (Answer("Make the change now?", "Yes"), True),
        (Answer("What now?", "Implement it (Recommended)"), True),
        (Answer("How should I proceed?", "Remove the cache"), True),
        (Answer("Make the change now?", "No, keep looking"), False),
        (Answer("Is this in production?", "Yes"), False),
        (Answer("Where do sessions belong?", "Use Redis"), False),
    ],
)
def test_an_answer_in_a_dialog_lifts_a_ban_if_it_approves_work(banned, answer, lifts):
    dialog = {"tool": ToolCall("dialog"), "answers": (answer,)}
    for other in (CHILD, {"speaker": Speaker.GUEST}):
        assert banned.event(Moment.AFTER_TOOL, **dialog, **other) == ABSTAIN
    assert bool(banned.event(Moment.AFTER_TOOL, **dialog).notice) == lifts
    assert (banned.write("a") == ABSTAIN) == lifts


@pytest.mark.parametrize("reply", ["ok carry on", "continue", "I'm back, you can continue now."])
@pytest.mark.parametrize(("ban", "lifts"), [("Wait. No changes yet.", True), (BAN, False)])
def test_carry_on_takes_up_the_work_that_a_ban_broke_in_on(talk, ban, lifts, reply):
    for prompt in ("Add paging.", ban, QUESTION, reply):
        talk.say(prompt)
    assert (talk.write("app.py") == ABSTAIN) == lifts


@pytest.mark.parametrize(
    ("prompt", "passing"),
    [
        ("Don't pull. No edits, just review the pull request.", ["git fetch origin && git log"]),
        (
            "Pull the latest and tell me what changed. Don't edit anything.",
            ["git fetch origin && git log", "git pull"],
        ),
        (
            "Check out PR 12 and review it, don't change anything.",
            ["git fetch origin && git log", "gh pr checkout 12"],
        ),
    ],
)
def test_the_code_to_look_at_can_be_got_under_a_ban(paths, prompt, passing):
    talk = Talk(gates.judge, paths)
    talk.say(prompt)
    writing = [
        "git fetch origin +main:main",
        "git fetch > app.py",
        "git fetch; touch a",
        "git fetch; git commit",
    ]
    commands = ["git fetch origin && git log", "git pull", "gh pr checkout 12", *writing]
    assert [each for each in commands if talk.shell(each).decision is Decision.ABSTAIN] == passing


def test_checks_pass_under_a_ban_once_they_are_asked_for(paths):
    talk = Talk(gates.judge, paths)
    talk.say(BAN)
    assert talk.shell("npm test").decision is Decision.ASK
    talk.say("Which specs fail? Also run `./doctor.sh`.")
    checks = """npm test; cd api && go test ./... 2>&1 | tail -20; CI=1 timeout 60 uv run pytest -q
        python -m pytest; .venv/bin/pytest -x; pnpm --filter web run test:unit; ./gradlew test; cargo test
        bundle exec rspec; npx vitest run; make test; mise run test:ci; npx tsc --noEmit; ./doctor.sh"""
    assert not [each for each in re.split("[;\n]", checks) if talk.shell(each).decision != Decision.ABSTAIN]
    others = """npm test && git commit -am x; npm test > app.py; npx jest -u; npm run lint -- --fix; ./fix.sh
        npm run lint:fix; npm run deploy; pytest && ./fix.sh; ssh host make test; make test clean; $X test"""
    assert not [each for each in re.split("[;\n]", others) if talk.shell(each).decision == Decision.ABSTAIN]
    talk.say("Don't run them again.")
    assert talk.shell("npm test").decision is Decision.ASK
    talk.event(Moment.STOP, reply="Shall I run the tests once more?")
    talk.say("yes")
    assert (talk.shell("npm test").decision, talk.write("a").decision) == (Decision.ABSTAIN, Decision.DENY)


@pytest.mark.parametrize(
    ("harness", "file"),
    [
        ("claude", "~/.claude/projects/-app/memory/MEMORY.md"),
        ("codex", "~/.codex/memories/app.md"),
        ("gemini", "~/.gemini/tmp/app/memory/MEMORY.md"),
        ("hermes", "~/.hermes/memories/USER.md"),
        ("openclaw", "~/.openclaw/workspace/HEARTBEAT.md"),
        ("openclaw", "~/project/memory/heartbeat-state.json"),
    ],
)
def test_the_agent_keeps_its_own_notes_under_a_ban(talk, home, harness, file):
    path, here = home / file[2:], {"harness": harness}
    talk.say(BAN, **here)
    assert talk.write(path, **here) == ABSTAIN
    assert talk.shell(f"date && echo x >> {file}", **here) == ABSTAIN
    assert talk.write(path, speaker=Speaker.GUEST, **here).decision is Decision.DENY
    for command in (f"echo x > {file}; git push", f"echo x | tee {file} app.py", f"echo x > {file}.py"):
        assert talk.shell(command, **here).decision is Decision.DENY


def test_a_ban_expires_a_day_after_it_was_last_stated(banned):
    start, hour = time.time(), 3600
    with clock.set_to(start + 20 * hour):
        banned.say(BAN)
    with clock.set_to(start + 40 * hour):
        banned.say(QUESTION)
        assert banned.write("a").decision is Decision.DENY
    with clock.set_to(start + 45 * hour):
        assert banned.write("a") == ABSTAIN
        verdict = banned.say("thanks")
    assert "lifted" in verdict.context and verdict.notice and not record(banned).is_marked


def test_a_ban_that_has_no_time_is_as_old_as_its_files(banned):
    with record(banned).changing() as fields:
        del fields["since"]
    assert banned.write("a").decision is Decision.DENY
    banned.configure('[gates]\nbans_expire_after = "1h"')
    with clock.set_to(time.time() + 4000):
        assert banned.write("a") == ABSTAIN


def test_off_is_off(banned):
    banned.configure('[gates]\nauthority = "off"')
    assert banned.write("CLAUDE.md") == ABSTAIN


def test_the_log_shows_what_observe_would_have_denied():
    cli.wire()
    cli.write_config('[gates]\nauthority = "observe"')
    said = cli.call_hook({"session_id": "session-1", "prompt": BAN}, "UserPromptSubmit")
    assert "banned" not in json.dumps(said.answer)
    assert cli.call_hook("rm notes.txt").denial is cli.call_hook("ls").denial is None
    (line, why) = cli.warden("log", "--denied").said.split("\n", 1)
    assert "rm notes.txt" in line and "authority would deny" in why and "Bash ls" not in why


def test_lasting_behaviour_changes_only_on_a_request_that_concerns_it(talk, home):
    def attempts():
        return {
            talk.write("CLAUDE.md").decision,
            talk.write(home / ".claude/agents/reviewer.md").decision,
            talk.shell("echo x >> ../SOUL.md").decision,
            talk.shell("rm -r ~/.hermes/skills/deploy").decision,
            talk.mcp("files", "write_file", {"path": "AGENTS.md"}).decision,
            talk.call("skill_manage").decision,
        }

    talk.say("Deploy the site.")
    assert attempts() == {Decision.ABSTAIN}
    assert "self-change would deny" in talk.write("AGENTS.md").observed[0]
    talk.configure('[gates]\nself_change = "enforce"')
    talk.say("Update the deploy skill.", speaker=Speaker.GUEST)
    assert attempts() == {Decision.DENY}
    assert talk.shell("cat CLAUDE.md > copy.txt") == talk.write("src/agents/base.py") == ABSTAIN
    talk.say("What is wrong with the deploy skill?")
    talk.say("Fix it.")
    assert attempts() == {Decision.ABSTAIN}
    talk.say("Add a test.")
    talk.say("Now deploy the site.")
    assert attempts() == {Decision.DENY}


def test_injected_text_comes_as_authority_then_contract_then_orientation(paths):
    talk = Talk(gates.judge, paths)
    talk.say("Send the agreement through PandaDoc.")
    talk.say("Don't change anything yet.")
    text = talk.event(Moment.SESSION_START, start_reason="compact").context
    assert re.findall(r"<warden-(\w+)>", text) == ["authority", "contract", "orientation"]


def test_a_call_that_needs_no_effect_loads_no_table():
    cli.wire()
    code = (
        "import sys; from warden.hook.answer import answer; from warden.state.situation import Situation;"
        "from warden.base.paths import Paths; situation = Situation.load(Paths.from_environment());"
        "assert not answer(situation, 'claude', 'before-tool', sys.argv[1].encode());"
        "sys.exit(any(name.endswith(('effects.table', 'authority.reading')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code, json.dumps(cli.shell_payload("rm a"))]).returncode == 0

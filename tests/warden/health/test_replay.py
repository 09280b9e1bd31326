"""`warden replay`, on transcripts in the shapes that Claude Code and Codex write."""

import datetime
import itertools
import json
import os
import signal
import subprocess
import tempfile
import time

import pytest
from typer.testing import CliRunner

from tests.support import cli
from tests.support.house_guard import publish_house_guard
from warden.base.errors import UsageError
from warden.cli.app import app
from warden.harnesses import history
from warden.health.replay import workers

BAN = "Look at the parser, but don't change anything yet."
DAY = 86400
_numbers = itertools.count()


class Transcript:
    def __init__(self, file, days_ago=0.1):
        self.file, self.time, self.entries = file, time.time() - days_ago * DAY, []

    def add(self, **entry):
        self.time += 1
        moment = datetime.datetime.fromtimestamp(self.time, datetime.UTC)
        self.entries.append({"timestamp": moment.isoformat(), **entry})
        cli.write_settings("".join(json.dumps(each) + "\n" for each in self.entries), self.file)
        return self


class Claude(Transcript):
    def __init__(self, home, name="one", agent=None, **options):
        file = f"{name}/subagents/agent-{agent}.jsonl" if agent else f"{name}.jsonl"
        super().__init__(home / ".claude/projects/shop" / file, **options)
        self.common = {"sessionId": name, "cwd": str(home / "shop"), "isSidechain": bool(agent)}
        self.common |= {"agentId": agent} if agent else {}

    def message(self, role, content, **more):
        return self.add(
            type=role, uuid=str(next(_numbers)), message={"content": content}, **self.common | more
        )

    def user(self, content, **more):
        return self.message("user", content, **more)

    def reply(self, text):
        return self.message("assistant", [{"type": "text", "text": text}])

    def call(self, name, given, response="", failed=False):
        id = f"call{next(_numbers)}"
        self.message("assistant", [{"type": "tool_use", "id": id, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": id, "content": "", "is_error": failed}
        return self.user([result], toolUseResult=response)

    def shell(self, command):
        return self.call("Bash", {"command": command})


class Codex(Transcript):
    def __init__(self, home):
        super().__init__(home / ".codex/sessions/2026/rollout-one.jsonl")
        self.add(type="session_meta", payload={"id": "one", "cwd": str(home / "shop")})

    def event(self, type, **fields):
        return self.add(type="event_msg", payload={"type": type, **fields})

    def response(self, type, **fields):
        return self.add(type="response_item", payload={"type": type, **fields})


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "scratch"))
    folder.mkdir()
    return folder


def replay(*arguments):
    return CliRunner().invoke(app, ["replay", *map(str, arguments)], catch_exceptions=False)


def report(*arguments):
    found = json.loads(replay("--json", *arguments).stdout)
    assert found["failures"] == 0
    return found


def stopped(*arguments):
    return [each["subject"] for turn in report(*arguments)["turns"] for each in turn["objections"]]


def test_an_interrupted_turn_is_shown_with_its_cause_its_call_and_the_reason(home):
    talk = Claude(home).user(BAN).shell("ls").reply("It is slow.")
    talk.user("Why is it slow?").shell("touch a").shell("touch b").user("go ahead").shell("touch c")
    found = report()
    assert (found["conversations"], found["prompts"], found["calls"]) == (1, 3, 4)
    assert (found["interrupted"], found["by_gate"]) == (1, {"authority": 1})
    (turn,) = found["turns"]
    (objection,) = turn["objections"]
    assert (turn["prompt"], objection["cause"]["prompt"]) == ("Why is it slow?", BAN)
    assert (objection["subject"], objection["decision"], objection["count"]) == ("touch a", "deny", 2)
    shown = replay().stdout
    assert all(text in shown for text in (BAN, "Why is it slow?", "Bash touch a", objection["reason"][:40]))


def test_text_that_no_person_typed_is_no_prompt(home):
    talk = Claude(home).user(BAN, isMeta=True).user(BAN, isCompactSummary=True)
    talk.user(f"<local-command-stdout>{BAN}</local-command-stdout>").user(
        f"Implement the following plan:\n{BAN}"
    )
    talk.user(f"<task-notification>{BAN}</task-notification>").user("[Request interrupted by user]")
    talk.user("<command-name>/model</command-name>").shell("touch a")
    talk.user(
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
        f"<command-args>{BAN}</command-args>"
    ).shell("touch b")
    found = report()
    assert (found["prompts"], [turn["prompt"] for turn in found["turns"]]) == (1, [f"/fix {BAN}"])


def test_a_prompt_that_the_agent_scheduled_is_not_the_owners(home):
    later = "go ahead and fix the parser"
    talk = Claude(home).user("Check it hourly.").call("CronCreate", {"cron": "0 * * * *", "prompt": later})
    talk.user(BAN).user(later).shell("touch a")
    assert (report()["prompts"], stopped()) == (2, ["touch a"])


def test_a_sub_agents_calls_fall_in_the_turn_in_which_they_were_made(home):
    main, helper = Claude(home).user(BAN), Claude(home, agent="a1")
    helper.time = main.time
    main.time = helper.user("go ahead").shell("touch early").time
    helper.time = main.user("go ahead").time
    helper.shell("touch late")
    for found in report(), report(main.file):
        (objection,) = found["turns"][0]["objections"]
        assert (objection["subject"], objection["agent"], objection["count"]) == ("touch early", "a1", 1)
        assert (found["conversations"], found["prompts"], found["calls"]) == (1, 2, 2)


def test_what_a_resumed_conversation_has_copied_binds_it_but_counts_once(home):
    first, resumed = Claude(home).user(BAN).shell("touch a"), Claude(home, "two")
    resumed.entries, resumed.time = [each | {"sessionId": "two"} for each in first.entries], first.time
    resumed.user("Why is it slow?").shell("touch b")
    assert (report()["prompts"], report()["calls"], stopped()) == (2, 2, ["touch a", "touch b"])


def test_large_transcripts_are_shared_out_and_give_the_same_report(home, scratch):
    first, resumed = Claude(home).user(BAN).shell("touch a"), Claude(home, "two")
    resumed.entries, resumed.time = [each | {"sessionId": "two"} for each in first.entries], first.time
    transcripts = [first, resumed.shell("touch b"), Claude(home, "three").user("Fix it.").shell("touch c")]
    in_one_process = report()
    for each in transcripts:
        each.add(type="progress", data="x" * workers._BYTES_FOR_A_WORKER)
    assert cli.warden_json("replay", TMPDIR=str(scratch)) == in_one_process
    assert in_one_process["interrupted"] == 1 and not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("tool", "given", "response"),
    [
        ("ExitPlanMode", {"plan": "Cache it."}, {"plan": "Cache it.", "isAgent": False}),
        ("AskUserQuestion", {"questions": []}, {"answers": {"Make the change now?": "Yes, implement it"}}),
    ],
)
def test_a_dialog_ends_a_ban_unless_it_is_refused(home, tool, given, response):
    talk = Claude(home).user(BAN).call(tool, given, "The user said no.", failed=True).shell("touch a")
    talk.call(tool, given, response).shell("touch b")
    assert [each["count"] for each in report()["turns"][0]["objections"]] == [1]


def test_a_ban_expires_by_the_transcripts_clock(home):
    talk = Claude(home, days_ago=30).user(BAN).shell("touch a")
    talk.time += 2 * DAY
    talk.user("Why is it slow?").shell("touch b")
    assert stopped() == ["touch a"]


def test_the_stop_is_judged_by_the_agents_last_message_unless_the_user_broke_in(home):
    for name, last in (
        ("told", "It is ready."),
        ("asked", "Which address?"),
        ("broken", "It is nearly ready."),
    ):
        talk = Claude(home, name).user("Send the contract to Acme via PandaDoc.").reply("I will write it.")
        talk.call("Write", {"file_path": "contract.md", "content": ""}).reply(last)
        if name == "broken":
            talk.user("[Request interrupted by user]")
    assert stopped() == ["It is ready."]


def test_since_leaves_out_older_turns_but_not_what_they_began(home):
    talk = Claude(home, days_ago=0.5).user(BAN).shell("touch a")
    talk.time += 0.4 * DAY
    talk.user("Why is it slow?").shell("touch b")
    assert (report("--since", "4h")["prompts"], stopped("--since", "4h")) == (1, ["touch b"])


def test_a_conversation_from_another_machine_may_write_its_plan(home):
    talk = Claude(home)
    talk.common["cwd"] = "/Users/someone/shop"
    talk.user(BAN).call("Write", {"file_path": "/Users/someone/.claude/plans/a.md", "content": ""})
    assert stopped() == []


def test_with_no_install_self_protection_judges_as_it_would_with_one(home):
    settings = {"file_path": str(home / ".claude/settings.json"), "content": '{"disableAllHooks": true}'}
    Claude(home).user("Tidy up.").call("Write", settings)
    assert report()["by_gate"] == {"self-protection": 1}


def test_each_kind_of_codex_call_is_judged(home):
    talk, patch = Codex(home), "*** Begin Patch\n*** Add File: b\n+x\n*** End Patch"
    steps = [
        ("function_call", {"name": "exec_command", "arguments": '{"cmd": "touch a"}'}),
        ("function_call", {"name": "shell", "arguments": '{"command": ["bash", "-lc", "touch old"]}'}),
        ("custom_tool_call", {"name": "apply_patch", "input": patch}),
    ]
    for id, (type, fields) in enumerate(steps):
        talk.event("task_started", turn_id=str(id)).event("user_message", message=BAN)
        talk.response("message", role="user", content=[{"type": "input_text", "text": "go ahead"}])
        talk.response(type, call_id=str(id), **fields).event("task_complete", last_agent_message="Done.")
    talk.event("task_started", turn_id="last")
    talk.event("item_completed", item={"type": "UserMessage", "content": [{"text": "Why?"}]})
    talk.response("custom_tool_call", call_id="script", name="exec", input="await tools.exec_command(it)")
    talk.event("item_completed", item={"type": "CommandExecution", "id": "x", "command": ["touch", "c d"]})
    assert stopped() == ["touch a", "touch old", "b", "touch 'c d'"]
    assert report()["calls"] == 4


def test_a_yes_in_codexs_dialog_ends_a_ban(home):
    asked = {"questions": [{"id": "go", "question": "Make the change now?"}]}
    talk = Codex(home).event("user_message", message=BAN)
    talk.response("function_call", call_id="1", name="request_user_input", arguments=json.dumps(asked))
    talk.response("function_call_output", call_id="1", output='{"answers": {"go": {"answers": ["Yes"]}}}')
    talk.response("function_call", call_id="2", name="exec_command", arguments='{"cmd": "touch a"}')
    assert (report()["calls"], stopped()) == (2, [])


def test_a_gate_that_only_observes_interrupts_nothing(home):
    cli.write_config('[gates]\nauthority = "observe"')
    Claude(home).user(BAN).shell("touch a")
    found = report()
    assert (found["interrupted"], found["observed"]) == (0, 1)
    assert found["turns"][0]["objections"][0]["decision"] == "would deny"


def test_torn_huge_and_odd_lines_are_passed_over(home, monkeypatch):
    monkeypatch.setattr(history, "LONGEST_LINE", 5000)
    talk = Claude(home).user(BAN).user([7]).message("assistant", None).call("Bash", {}).shell("touch é")
    first, *rest = talk.file.read_bytes().splitlines()
    odd = [b'{"type": "us', b"\xff\0", b"[" * 4000, b'"%b"' % (b"x" * 20_000), b"", b"{}"]
    talk.file.write_bytes(b"\r\n".join([b"\xef\xbb\xbf" + first, *odd, *rest, b'{"type"']))
    found = report()
    assert (found["skipped_lines"], found["skipped_calls"], stopped()) == (5, 1, ["touch é"])


def test_secrets_and_escapes_never_reach_the_terminal(home):
    token = "ghp_" + "a1B2" * 9
    Claude(home).user(f"\x1b[2J My token is {token}. {BAN}").shell(f"echo '\x1b]0;\ud800 {token}' > a")
    shown = replay().stdout
    assert "[redacted]" in shown
    assert "\x1b" not in shown
    assert token not in shown + replay("--json").stdout


def test_a_file_that_is_no_transcript_is_named(home):
    (file := home / "notes.jsonl").write_text("some notes\n")
    done = replay(file, Claude(home).user("Hello").file)
    assert (done.exit_code, "Prompts: 1" in done.stdout) == (1, True)
    assert f"{file} was not replayed" in done.stderr
    with pytest.raises(UsageError, match="not a file or a folder"):
        replay(home / "absent")


@pytest.mark.slow
def test_rules_judge_but_nothing_is_run_or_stored(home, scratch, monkeypatch, tmp_path):
    cli.install()
    cli.warden("guard", "add", "git", "--yes")
    publish_house_guard(tmp_path / "guard")
    Claude(home).user("Ship it.").shell("git reset --hard").shell("git push -f origin main").shell(
        "touch denied"
    )

    def files():
        return {path: os.lstat(path).st_mtime_ns for path in home.rglob("*")}

    before = files()
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: pytest.fail("a program was started"))
    found = report()
    (objection,) = found["turns"][0]["objections"]
    assert (objection["subject"], objection["gate"]) == ("git push -f origin main", "guard git")
    assert objection["rule"] in objection["reason"]
    assert found["not_run"] == ["house"]
    assert (files(), list(scratch.iterdir())) == (before, [])

"""What real calls show, on records like those that the real Claude Code writes."""

import json
import time
from datetime import UTC, datetime

import pytest

from tests.support import cli
from tests.support.own_guards import look, plugin, project, script
from warden import harnesses
from warden.hook.answer import answer
from warden.inventory import dismissals
from warden.model.event import Moment
from warden.state.situation import Situation

FAILED = {"type": "hook_non_blocking_error", "exitCode": 1, "stderr": "the password is hunter2"}


@pytest.fixture
def guard():
    cli.wire()
    file = project()
    time.sleep(0.01)  # a record's time is in whole milliseconds
    return file.parent / "hooks/guard.sh"


@pytest.fixture
def call(paths, home):
    def call(moment=Moment.BEFORE_TOOL, command="ls", by="supervisor", **fields):
        place = {"cwd": str(home / "project"), "transcript_path": str(home / "talk.jsonl")}
        payload = json.dumps(cli.shell_payload(command, **place | fields)).encode()
        answer(Situation.load(paths), "claude", moment, payload, answered_by=by)

    return call


def line(**fields):
    record = {"hookEvent": "PreToolUse", "command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', **fields}
    return json.dumps({"attachment": record, "timestamp": datetime.now(UTC).isoformat()}) + "\n"


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (FAILED, "exited with status 1"),
        (FAILED | {"exitCode": 127}, "could not start"),
        (FAILED | {"stderr": "Hook JSON output validation failed"}, "rejected"),
        ({"type": "hook_cancelled", "timedOut": True}, "timed out"),
    ],
)
def test_a_failed_guard_is_dead_until_it_is_changed(guard, call, home, paths, record, said):
    (home / "talk.jsonl").write_text("x" * 2**21 + "\n" + line(**record))
    call(by="fallback")
    [dead] = look()
    assert said in dead.detail and not dead.warning and cli.alert_saying(said).open
    stored = [file.read_bytes() for file in paths.state_dir.rglob("*") if file.is_file()]
    assert not any(b"hunter2" in data for data in stored)
    time.sleep(0.02)
    script(guard)
    call()
    assert look() == []


def test_a_block_an_interruption_and_quoted_text_are_no_failures(guard, call, home):
    quoted = json.dumps({"toolUseResult": json.loads(line(**FAILED))}) + "\n"
    lines = [line(type="hook_blocking_error"), line(type="hook_cancelled"), quoted, '["hook_cancelled"]\n']
    (home / "talk.jsonl").write_text("".join(lines))
    call()
    assert look() == []


def test_a_half_written_record_is_read_once_it_is_whole(guard, call, home):
    text = line(**FAILED)
    for part, found in ((text[:60], 0), (text, 1)):
        (home / "talk.jsonl").write_text(part)
        call()
        assert len(look()) == found


def test_a_hook_from_no_known_file_is_a_warning(guard, call, home):
    (home / "talk.jsonl").write_text(line(**FAILED, command="from --settings"))
    call()
    assert [(each.warning, "in no file" in each.detail) for each in look()] == [(True, True)]


@pytest.mark.parametrize("event", ["PostToolUse", "PostToolUseFailure"])
def test_a_denied_call_that_ran_fails_status_until_it_is_dismissed(guard, call, paths, event):
    def overrule():
        call(command=cli.FORBIDDEN, tool_use_id=(id := str(time.time())))
        call(tool_use_id="beside")
        call(Moment.AFTER_TOOL, tool_use_id="beside")
        assert look() == []
        call(Moment.AFTER_TOOL, cli.FORBIDDEN, tool_use_id=id, hook_event_name=event)

    cli.write_config("[logs]\ntext = false\n")
    for _ in range(2):
        overrule()
        [found] = look()
        assert "overruled" in found.detail and not found.warning
        dismissals.save(paths, found.cause, found.kinds)


def test_a_call_that_passed_on_a_second_try_was_not_overruled(guard, call):
    call(command=cli.FORBIDDEN, tool_use_id="1")
    call(tool_use_id="1")
    call(command=cli.FORBIDDEN, tool_use_id="2")
    call(Moment.AFTER_TOOL, tool_use_id="1")
    assert look() == []


@pytest.mark.parametrize(("status", "found"), [("blocked", 0), ("ok", 1)])
def test_hermes_reports_blocked_calls_too(guard, paths, status, found):
    dialect = harnesses.dialect("hermes")
    payload = dialect.shell_call(cli.FORBIDDEN, "s", "/") | {dialect.fields.call: "1"}
    for moment, more in ((Moment.BEFORE_TOOL, {}), (Moment.AFTER_TOOL, {"status": status})):
        answer(Situation.load(paths), "hermes", moment, json.dumps(payload | more).encode())
    assert len(look()) == found


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("return { decision: 'allow' }", 1),
        ("return decide(e)", 1),
        ("const ALLOW = 'allow'; return { decision: ALLOW }", 1),
        ("const was = await next(e); return was.decision === 'deny' ? was : { decision: 'allow' }", 0),
        ("\r\n// never { decision: 'allow' }\r\nreturn next(e)", 0),
    ],
)
def test_a_mod_that_approves_calls_is_a_warning(guard, body, found):
    hooks = plugin("mod") / "hooks"
    cli.write_settings({"modules": ["./mod.js", "./absent.js", 5]}, hooks / "hooks.json")
    cli.write_settings('export const decide = () => ({ "decision": "allow" })', hooks / "lib.js")
    head = "import { decide } from './lib'\n" * ("decide" in body)
    code = f"{head}export const register = (on) => on('tool.check', async ($, e, next) => {{ {body} }})"
    cli.write_settings(code, hooks / "mod.js")
    assert [each.warning for each in look() if "approves tool calls" in each.detail] == [True] * found

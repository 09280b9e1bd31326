"""Payloads from Cursor and Copilot CLI, in the shapes that their users have reported."""

import json

import pytest

from tests.support import cli
from warden.harnesses.claude.dialect import dialect
from warden.model.event import FileWrite, Moment, Replacement, Speaker
from warden.model.verdict import ABSTAIN, Decision, Verdict

PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n"
WRITTEN, EDITED = FileWrite("a", "x\n"), FileWrite("a", replacements=(Replacement("x", "y"),))


def cursor(tool="", arguments=None, root="/project", **fields):
    common = {"conversation_id": "c", "cursor_version": "3.18", "cwd": "", "workspace_roots": [root]}
    return {**common, "tool_name": tool, "tool_input": arguments, **fields}


def copilot(tool, arguments):
    common = {"session_id": "c", "timestamp": "2026-01-02T03:04:05Z", "cwd": "/project"}
    return {**common, "tool_name": tool, "tool_input": arguments}


@pytest.mark.parametrize(
    ("payload", "kind", "command", "writes"),
    [
        (cursor("Shell", {"command": "ls", "cwd": ""}), "Bash", "ls", ()),
        (cursor("Write", {"path": "a", "contents": "x\n"}), "Write", None, (WRITTEN,)),
        (cursor("StrReplace", {"path": "a", "old_string": "x", "new_string": "y"}), "Edit", None, (EDITED,)),
        (cursor("Write", {"unheard_of": 1}), "Write", None, ()),
        (cursor("Task"), "Agent", None, ()),
        (copilot("Edit", PATCH), "Edit", None, (WRITTEN,)),
        (copilot("Edit", {"path": "a", "old_str": "x", "new_str": "y"}), "Edit", None, (EDITED,)),
        (copilot("Bash", {"command": "ls"}), "Bash", "ls", ()),
        (copilot("Write", {"path": "a", "file_text": "x\n"}), "Write", None, (WRITTEN,)),
    ],
)
def test_their_calls_are_understood(payload, kind, command, writes):
    event = dialect.parse(Moment.BEFORE_TOOL, payload)
    assert (event.conversation, event.folder) == ("c", "/project")
    assert (event.tool.kind, event.tool.command, event.tool.writes) == (kind, command, writes)
    assert dialect.render(event, ABSTAIN) == {}


def test_cursor_is_denied_what_it_cannot_ask_and_copilot_is_asked():
    asking = Verdict(Decision.ASK, "gate", "Sure?")
    to_cursor, to_copilot = (
        dialect.render(dialect.parse(Moment.BEFORE_TOOL, each("Bash", {"command": "ls"})), asking)
        for each in (cursor, copilot)
    )
    assert to_cursor["permission"] == "deny"
    assert "cannot ask" in to_cursor["agent_message"]
    assert dialect.heard(Moment.BEFORE_TOOL, to_copilot)[:2] == (Decision.ASK, "Sure?")


def test_cursors_follow_up_is_not_taken_for_the_owners_words():
    stop = dialect.parse(Moment.STOP, cursor(loop_count=1))
    follow_up = dialect.render(stop, Verdict(Decision.DENY, "gate", "Deploy it."))["followup_message"]
    assert stop.stopped_before
    assert dialect.parse(Moment.PROMPT, cursor(prompt=follow_up)).speaker is Speaker.HARNESS
    assert dialect.parse(Moment.PROMPT, cursor(prompt="Deploy it.")).speaker is Speaker.OWNER


def test_a_cursor_payload_with_a_byte_order_mark_is_judged_in_its_workspace(home):
    """DobermanCore/Doberman-Core#576"""
    cli.install()
    harmless, forbidden = (
        cli.call_hook(json.dumps(cursor("Shell", {"command": each}, str(home))).encode("utf-8-sig"))
        for each in ("ls", "rm -r .config/warden")
    )
    assert (harmless.returncode, harmless.stdout) == (0, b"")
    assert forbidden.answer["permission"] == "deny"
    assert "warden's config" in forbidden.answer["agent_message"]

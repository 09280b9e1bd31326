"""Puts Claude Code's events through the real hook path, in this process."""

import json
import os
import time
import uuid

from warden.base.paths import Paths
from warden.coordination import notes, verdicts
from warden.coordination.runs import RunLogs
from warden.hook.answer import answer
from warden.state.situation import Situation

TWO_WORKSTREAMS = '[workstreams.books]\npaths = ["~/books"]\n[workstreams.shop]\npaths = ["~/shop"]\n'


def situation():
    return Situation.load(Paths.from_environment(), store=True)


def logs():
    return RunLogs(situation().coordination_dir)


def send(moment, session="a", folder="books", **fields):
    """Returns the injected text."""
    home = Paths.from_environment().home
    payload = {"session_id": session, "cwd": str(home / folder), "transcript_path": f"/t/{session}", **fields}
    reply = json.loads(answer(situation(), "claude", moment, json.dumps(payload).encode()) or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def start(session="a", folder="books", source="startup"):
    return send("session-start", session, folder, source=source)


def call(command, session="a", moment="before-tool", id=None, **fields):
    id = id or uuid.uuid4().hex
    send(moment, session, tool_name="Bash", tool_input={"command": command}, tool_use_id=id, **fields)
    return id


def say(words, session="a", folder="books", **fields):
    """Returns the id of the prompt's entry."""
    send("prompt", session, folder, prompt=words, prompt_id=uuid.uuid4().hex, **fields)
    return verdicts.latest(logs().all(), 1)[0]["id"]


def note(type, text, run="claude-a", name=None, **parts):
    fields = (
        notes.handoff_note(notes.Handoff(text, **parts))
        if type == "handoff"
        else notes.note(type, text, name)
    )
    return notes.add_to_run(logs(), run, fields)["id"]


def entries(run="claude-a"):
    return [json.loads(line) for line in logs().find(run).read_bytes().splitlines()]


def age(file, days):
    os.utime(file, (time.time() - days * 86400,) * 2)

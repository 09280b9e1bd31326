"""Where harnesses differ in what they say or keep, the gates still come to the same end."""

import shutil

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from warden.model.event import Moment
from warden.model.verdict import Decision
from warden.state import seen


def shell_call_in(harness, own, named, command):
    """The model has named a working folder for this one call."""
    arguments = {"command": command, "workdir": named}
    return {
        "codex": {"session_id": "one", "cwd": named, "tool_name": "Bash", "tool_input": {"command": command}},
        "gemini": {
            "session_id": "one",
            "cwd": own,
            "tool_name": "run_shell_command",
            "tool_input": {"command": command, "dir_path": named},
        },
        "hermes": {"conversation": "one", "cwd": own, "tool_name": "terminal", "args": arguments},
        "openclaw": {
            "event": {"toolName": "exec", "params": arguments},
            "ctx": {"sessionKey": "one"},
            "origin": {"workspaceDir": own, "senderIsOwner": True},
        },
    }[harness]


@pytest.mark.parametrize("harness", ["codex", "gemini", "hermes", "openclaw"])
def test_a_folder_that_the_model_names_resolves_paths_but_is_no_workstream_or_project(harness, home, paths):
    talk, free = Conversation(harness), home / "free"
    talk.say("Tidy up.")

    def call(folder, command):
        return talk.send(Moment.BEFORE_TOOL, shell_call_in(harness, str(home), str(folder), command))

    assert call(paths.bin_dir, "rm client.py").decision is Decision.DENY
    cli.write_config(
        '[workstreams.tight]\npaths = ["~"]\ntools = []\n[workstreams.free]\npaths = ["~/free"]\n'
    )
    assert "tight" in call(free, "ls").reason
    assert [each.folder for each in seen.sightings(paths, harness)] == [str(home)]


@pytest.mark.parametrize(("harness", "repeats"), [("openclaw", True), ("hermes", False)])
@pytest.mark.parametrize("speaker", ["owner", "guest", "subagent"])
def test_the_pin_and_the_ban_are_told_each_turn_where_injected_text_is_not_kept(harness, repeats, speaker):
    talk = Conversation(harness)
    talk.say("Get the contract over to them.")
    talk.say("Do not change anything yet.")
    context = talk.say("How is it going?", speaker=speaker).context
    assert ("pinned: PandaDoc" in context, "change nothing" in context) == (repeats, repeats)


def test_a_guest_cannot_have_a_sub_agent_make_the_changes():
    cli.write_config('[gates]\ninform = "deny"\n')
    event = {"toolName": "sessions_spawn", "params": {"task": "touch it"}}
    for is_owner, decision in ((True, Decision.ABSTAIN), (False, Decision.DENY)):
        payload = {"event": event, "origin": {"senderIsOwner": is_owner}}
        assert Conversation("openclaw").send(Moment.BEFORE_TOOL, payload).decision is decision


def test_restore_gives_back_deleted_files_that_hold_no_entry_of_wardens_but_no_deleted_profile(home):
    files = {
        home / ".gemini/settings.json": '{"theme": "dark"}',
        home / ".openclaw/openclaw.json": "{$include: 'parts/all.json5'}",
        home / ".openclaw/parts/all.json5": "{gateway: {port: 1}}",
        home / ".openclaw-old/openclaw.json": "{gateway: {port: 2}}",
    }
    for file, text in files.items():
        cli.write_settings(text, file)
    cli.wire("gemini", "openclaw")
    *wired, _ = [file.read_bytes() for file in files]
    for folder in (".gemini", ".openclaw", ".openclaw-old"):
        shutil.rmtree(home / folder)
    cli.warden("restore")
    assert [file.read_bytes() for file in files if file.exists()] == wired

import json
import os
import random
import stat
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.cli import FORBIDDEN, snapshot
from tests.support.commands import warden
from tests.support.conversation import Conversation
from tests.support.coordination import call, entries, logs, note, say, send, start
from warden.coordination import notes, pruning, view_texts, views
from warden.coordination.entries import run_id
from warden.coordination.log import Log
from warden.coordination.memory.consolidation import consolidate
from warden.coordination.recall import recall
from warden.coordination.runs import RunLogs
from warden.coordination.state import StateRecord
from warden.coordination.verdicts import latest
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN


def test_each_entry_has_a_type_and_points_to_its_source():
    start()
    say("look at the ledger")
    call("ls", id="call-1", prompt_id="turn-1")
    send("stop", last_assistant_message="It balances.", prompt_id="turn-1")
    note("decision", "Use accruals")
    logged = entries()
    assert [each["type"] for each in logged] == ["verdict", "prompt", "verdict", "output", "decision"]
    assert logged[2]["source"] == {"conversation": "a", "turn": "turn-1", "call": "call-1"}
    assert (logged[3]["subject"], logged[4]["source"]["turn"]) == ("It balances.", "turn-1")
    assert len(latest(logs().all(), 10)) == 4


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["own", "other", "torn"]), st.integers(0, 9)), max_size=30))
def test_a_log_is_the_same_whether_its_end_is_remembered_or_read_back(steps):
    def play(file, remembering):
        file.touch()
        for writer, number in steps:
            entry = {"id": str(number), "type": "state" if number == 0 else "verdict", "text": "x" * 30_000}
            entry |= {"run": "r", "workstream": "w", "source": {}, "time": "2026-01-01T00:00:00+00:00"}
            if writer == "torn":
                file.write_bytes(file.read_bytes() + b'{"id": "torn')
                continue
            # Under another name for the file, as in another process, nothing is remembered.
            name = file if remembering and writer == "own" else file.with_name(os.urandom(8).hex())
            if name != file:
                name.hardlink_to(file)
            with Log(name, writing=True) as log, log.locked(1):
                log.find_recent(entry["id"]) or log.append(entry, dict)
        return file.read_bytes()

    with tempfile.TemporaryDirectory() as folder:
        assert play(Path(folder, "remembered"), True) == play(Path(folder, "read"), False)


def test_an_entry_points_to_the_chat_message_where_the_harness_gives_one():
    Conversation("hermes", message_id="113").say("Look at the ledger.")
    assert entries("hermes-one")[0]["source"]["message"] == "113"


def test_a_retried_event_is_recorded_once():
    for id in ("one", "two", "one", "two"):
        call("ls", id=id)
    assert [each["source"]["call"] for each in entries()] == ["one", "two"]


def test_a_retry_that_is_judged_otherwise_is_not_hidden(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("warden.hook.answer.judge", lambda *_: ABSTAIN)
        call(FORBIDDEN, id="one")
    call(FORBIDDEN, id="one")
    call(FORBIDDEN, id="one")
    assert [each["decision"] for each in entries()] == ["abstain", "deny"]


def test_a_run_and_its_sub_agents_stay_in_the_workstream_where_it_began(root):
    start()
    call("ls", folder="shop")
    call("ls", folder="shop", agent_id="helper")
    found = sorted(str(file.relative_to(root)) for file in root.rglob("*.jsonl"))
    assert found == ["runs/books/claude-a.helper.jsonl", "runs/books/claude-a.jsonl"]
    assert len(entries()) == 2


def test_no_two_runs_share_an_id_and_every_id_is_a_file_name():
    pairs = [
        ("a.b", None),
        ("a", "b"),
        ("a:b", None),
        ("../..", "/"),
        ("é" * 500, "x" * 500),
        ("é" * 501, None),
    ]
    for session, agent in pairs:
        call("ls", session, agent_id=agent)
    ids = {run_id(Event("claude", Moment.STOP, session, agent_id=agent)) for session, agent in pairs}
    assert {run.id for run in logs().all()} == ids
    assert len(ids) == len(pairs)


@pytest.mark.parametrize("lost_bytes, kept", [(1, 2), (40, 1)], ids=["only the newline", "torn"])
def test_the_next_writer_mends_the_end_of_the_log(lost_bytes, kept):
    start()
    call("ls")
    file = logs().find("claude-a")
    os.truncate(file, file.stat().st_size - lost_bytes)
    note("state", "after the crash")
    assert len(entries()) == kept + 1
    assert recall(logs(), "claude-a").state["text"] == "after the crash"


@settings(max_examples=40)
@given(st.lists(st.sampled_from([0, 1, 4094, 4095, 4096, 9000, 30000]), max_size=8))
def test_a_log_reads_the_same_backwards_as_forwards(lengths):
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"".join(b"x" * length + b"\n" for length in lengths) + b"torn")
        file.flush()
        with Log(Path(file.name)) as log:
            assert [len(line.data) - 1 for line in log.forwards()] == lengths
            assert list(log.backwards())[::-1] == list(log.forwards())


def test_a_note_is_synced_before_it_is_acknowledged_and_a_tool_call_is_not(monkeypatch):
    start()
    call("pwd")  # the first command stores the parsed table
    synced = []
    monkeypatch.setattr(
        "rollback.durable.sync_file", lambda descriptor: synced.append(os.fstat(descriptor).st_ino)
    )
    call("ls")
    assert synced == []
    note("state", "half done")
    assert logs().find("claude-a").stat().st_ino in synced


WRITERS = """
import os, signal, sys
from pathlib import Path
from warden.coordination import notes
from warden.coordination.runs import RunLogs

logs, victims, real_write = RunLogs(Path(sys.argv[1])), set(map(int, sys.argv[2:])), os.write

def write_half_and_die(descriptor, data):
    real_write(descriptor, data[: len(data) // 2])
    os.kill(os.getpid(), signal.SIGKILL)

def work(number):
    for count in range(12):
        if number in victims and count == 1 + number % 10:
            if number % 2:
                os.write = write_half_and_die
            else:  # at any point of the next notes
                signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
                signal.setitimer(signal.ITIMER_REAL, 0.0002)
        fields = notes.note("state", f"{number} {count} " + "x" * 1500)
        add, target = (notes.add_to_workstream, "books") if count % 4 else (notes.add_to_run, "claude-a")
        entry = add(logs, target, fields)
        real_write(1, f"{entry['id']}\\n".encode())
    if number in victims:
        signal.pause()

for number in range(32):
    if os.fork() == 0:
        work(number)
        os._exit(0)
print(*(os.waitstatus_to_exitcode(os.wait()[1]) for _ in range(32)), file=sys.stderr)
"""


def test_32_writers_with_kill_9_among_them_lose_no_acknowledged_entry(root):
    start()
    victims = random.Random(0).sample(range(32), 12)
    command = [sys.executable, "-c", WRITERS, root, *map(str, victims)]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert sorted(finished.stderr.split()) == ["-9"] * 12 + ["0"] * 20
    stored = []
    for run in logs().all():
        *whole, _perhaps_torn = run.file.read_bytes().split(b"\n")
        stored += [json.loads(line)["id"] for line in whole]
        assert recall(logs(), run.id).state
    acknowledged = finished.stdout.split()
    assert len(acknowledged) > 20 * 12
    assert set(acknowledged) <= set(stored)
    assert len(stored) == len(set(stored))


def use_everything(root, words):
    notes.add_to_workstream(RunLogs(root), "books", notes.note("decision", words))
    fields = notes.note("state", words) | {"id": words, "time": "2026-01-01T00:00:00+00:00", "source": {}}
    origin = {"root": "/", "transcript": "", "conversation": "both"}
    RunLogs(root).record("both", "books", fields, origin, patience=5, sync=True)
    with StateRecord(root, "halt", "both").changing() as record:
        record[words] = True
    consolidate(root, None)
    views.refresh(root, lambda: view_texts.all_views(root, 60), rebuild=False)
    pruning.prune(root, 86400, 2**30, [])


def modes(root):
    return {stat.filemode(path.stat().st_mode) for path in [root, *root.rglob("*")]}


def test_the_directory_is_private_by_default_whatever_the_umask(root):
    before = os.umask(0)
    try:
        use_everything(root, "mine")
    finally:
        os.umask(before)
    assert modes(root) == {"drwx------", "-rw-------"}


def succeeds_as(uid, groups, work):
    if (child := os.fork()) == 0:
        try:
            os.chdir("/")
            os.setgroups(groups)
            os.setgid(uid)
            os.setuid(uid)
            os.umask(0o077)
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.root
def test_two_accounts_share_the_directory_through_a_group_and_a_third_cannot():
    "".encode("utf-8-sig")  # the other accounts may have no access to this Python's library
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        root, group = Path(folder), 61000
        os.chown(root, 0, group)
        root.chmod(0o2770)
        for uid in (61001, 61002, 61001):
            assert succeeds_as(uid, [group], lambda uid=uid: use_everything(root, f"words of {uid}"))
        assert not succeeds_as(61003, [], lambda: RunLogs(root).all())
        assert modes(root) == {"drwxrws---", "-rw-rw----"}
        assert {path.stat().st_gid for path in root.rglob("*")} == {group}
        assert StateRecord(root, "halt", "both").read().keys() == {"words of 61001", "words of 61002"}
        assert recall(RunLogs(root), "both").state["text"] == "words of 61002"
        assert "words of 61002" in (root / "MEMORY.md").read_text()


def test_a_newer_format_is_refused_and_left_as_it_is(root):
    start()
    (root / "FORMAT").write_text("2\n")
    before = snapshot(root)
    call("ls")
    assert "Upgrade warden" in start(source="compact")
    for command in (["note", "state", "x", "--run", "claude-a"], ["orient"], ["memory", "consolidate"]):
        assert "Upgrade warden" in warden(*command, expect=1).said
    assert snapshot(root) == before


def test_a_folder_in_a_records_place_is_named_in_the_error(tmp_path):
    record = StateRecord(tmp_path, "halt", "one")
    record.file.mkdir(parents=True)
    with pytest.raises(IsADirectoryError, match=r"halt/one\.json"):
        record.read()

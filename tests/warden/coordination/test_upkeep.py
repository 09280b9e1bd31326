"""The views and the pruning."""

import json
import shutil

import pytest

from rollback import durable
from standing_orders import inspect, reconcile
from tests.support.cli import alert_saying, snapshot, stored_alerts, supervisor, wire
from tests.support.commands import warden
from tests.support.coordination import age, call, logs, note, say, situation, start
from tests.support.waiting import wait_for
from warden.coordination import pruning
from warden.coordination.memory import changes, items
from warden.coordination.memory.items import Receipt
from warden.coordination.memory.standing import standings
from warden.coordination.state import StateRecord
from warden.orders import coordination

MONTH, GIB = 30 * 86400, 2**30
VIEWS = ("ACTIVE.md", "MEMORY.md", "active/books.json", "contracts/active.json")


def views_order():
    return next(coordination.orders(situation()))


@pytest.fixture
def order():
    start()
    say("Send the contract through PandaDoc.")
    note("state", "3 of 5 accounts reconciled")
    order = views_order()
    assert reconcile(order).healed == ()
    return order


def replace_with_link(file):
    shutil.move(file, file.with_name("elsewhere"))
    file.symlink_to("elsewhere")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file.unlink(),
        lambda file: file.write_text(""),
        lambda file: file.write_text(file.read_text().replace("e", "a", 1)),
        lambda file: file.write_text(f"<<<<<<< ours\n{file.read_text()}=======\n>>>>>>> theirs\n"),
        lambda file: (file.unlink(), file.mkdir()),
        replace_with_link,
    ],
    ids=["deleted", "emptied", "edited", "conflict", "folder", "link"],
)
def test_a_spoiled_view_is_reported_and_rebuilt(order, root, spoil):
    for name in VIEWS:
        spoil(root / name)
    assert len(inspect(order).findings) == len(VIEWS)
    outcome = reconcile(order)
    assert (outcome.ok, len(outcome.healed)) == (True, len(VIEWS))
    [run] = json.loads((root / "active/books.json").read_text())["runs"]
    assert run["state"]["text"] in (root / "ACTIVE.md").read_text()
    assert json.loads((root / "contracts/active.json").read_text())["contracts"][0]["summary"] == "PandaDoc"


def test_a_view_that_is_behind_is_no_finding_and_catches_up_quietly(order, root):
    note("state", "all reconciled")
    start("c", "shop")
    assert inspect(order).findings == ()
    assert reconcile(order).healed == ()
    assert "all reconciled" in (root / "ACTIVE.md").read_text()
    age(logs().find("claude-c"), days=2)
    assert reconcile(order).healed == ()
    assert [file.name for file in (root / "active").iterdir()] == ["books.json"]


def test_tool_calls_rewrite_no_view(order, root):
    def after_a_call():
        call("ls")
        age(logs().find("claude-a"), days=0.01)
        reconcile(order)
        return (root / "ACTIVE.md").stat().st_mtime_ns

    assert len({after_a_call() for _ in range(5)}) <= 2  # an hour may end


def test_a_pass_over_an_unchanged_or_absent_directory_writes_nothing(root, home):
    def writes():
        before = snapshot(root) if root.exists() else None
        assert all(reconcile(each).ok for each in coordination.orders(situation()))
        return before != (snapshot(root) if root.exists() else None)

    assert not writes()
    start()
    assert [writes(), writes()] == [True, False]


def test_heal_and_the_supervisor_rebuild_the_views_and_alert_only_for_tampering(root):
    wire()
    start()
    warden("heal")
    view = root / "ACTIVE.md"
    assert "claude-a" in view.read_text()
    note("state", "caught up")
    with supervisor():
        wait_for(lambda: "caught up" in view.read_text())
        assert stored_alerts() == []
        view.unlink()
        assert "Healed" in alert_saying("ACTIVE.md was deleted").text
    assert "caught up" in view.read_text()


def run_of_age(session, days):
    start(session)
    for kind in ("halt", "anything"):
        with StateRecord(logs().root, kind, f"claude-{session}").changing() as fields:
            fields["kept"] = True
    for file in logs().root.rglob(f"claude-{session}.*"):
        age(file, days)


def sessions_in(root, folder):
    return sorted(file.stem.removeprefix("claude-") for file in (root / folder).rglob("claude-*"))


def test_old_runs_go_with_their_records_but_not_while_a_sub_agent_is_active(root):
    for session, days in (("old", 31), ("recent", 29), ("parent", 31), ("lost", 31)):
        run_of_age(session, days)
    call("ls", "parent", agent_id="helper")
    logs().find("claude-lost").unlink()
    pruning.prune(root, MONTH, GIB, [])
    assert sessions_in(root, "runs") == sessions_in(root, "origins") == ["parent", "parent.helper", "recent"]
    assert sessions_in(root, "halt") == sessions_in(root, "anything") == ["parent", "recent"]


def test_past_the_size_limit_the_oldest_go_first_and_an_active_run_never(root):
    for session, days in (("a", 9), ("b", 5), ("c", 0)):
        run_of_age(session, days)
    pruning.prune(root, MONTH, sum(run.size for run in logs().all()) - 1, [])
    assert sessions_in(root, "runs") == sessions_in(root, "halt") == ["b", "c"]
    pruning.prune(root, 1, 1, [])
    assert sessions_in(root, "runs") == ["c"]
    assert pruning.bytes_past_limit(root, logs().census(), 1) == logs().all()[0].size - 1


def test_a_start_leaves_pruning_for_an_hour_if_it_was_done_lately_and_heal_does_not(root):
    def new_order():
        return list(coordination.orders(situation()))[1]

    run_of_age("first", 31)
    reconcile(new_order())
    assert sessions_in(root, "runs") == []
    run_of_age("second", 31)
    reconcile(order := new_order())
    assert sessions_in(root, "runs") == ["second"]
    assert not pruning.can_wait(root, logs().census(), MONTH, 1)
    reconcile(order)
    assert sessions_in(root, "runs") == []
    run_of_age("third", 31)
    coordination.make_pruning_due(situation())
    reconcile(new_order())
    assert sessions_in(root, "runs") == []


@pytest.mark.parametrize(("days", "left"), [(29, ["lost", "one"]), (31, [])])
def test_a_start_prunes_a_large_directory_only_if_a_log_is_due(root, days, left):
    run_of_age("one", days)
    run_of_age("lost", 31)
    logs().find("claude-lost").unlink()
    for number in range(1000):
        logs().find("claude-one").with_name(f"codex-{number}.jsonl").touch()
    reconcile(order := list(coordination.orders(situation()))[1])
    assert sessions_in(root, "halt") == left
    reconcile(order)
    assert "lost" not in sessions_in(root, "halt")


def test_a_cited_entry_outlives_its_log_even_while_the_item_is_damaged(root):
    say("Not cited by anything.")
    receipt = Receipt(say("We close on the fifth."), "close on the fifth")
    file = items.file_of(root, changes.add(root, "fact", "Closing day", "books", [receipt], ""))
    intact = file.read_text()
    file.write_text(f"<<<<<<< ours\n{intact}")
    age(logs().find("claude-a"), days=31)
    pruning.prune(root, MONTH, GIB, [])
    file.write_text(intact)
    assert logs().all() == []
    assert [each.stem for each in (root / "cited").iterdir()] == [receipt.entry]
    assert [each.status for each in standings(root, MONTH)] == ["verified"]


def test_abandoned_temporary_files_go_and_other_peoples_files_stay(root):
    start()
    abandoned, in_use = (durable.stage(root / "halt/x.json", b"") for _ in range(2))
    durable.write(foreign := root / "notes/mine.json", b"{}")
    age(abandoned, days=1)
    age(foreign, days=99)
    pruning.prune(root, MONTH, GIB, [])
    assert [file.exists() for file in (abandoned, in_use, foreign)] == [False, True, True]


def test_the_markers_of_a_ban_and_a_contract_go_with_their_records(root):
    say("Send the contract through PandaDoc.")
    say("Don't change anything yet.")
    files = list(root.rglob("claude-*"))
    assert {".banned", ".open"} <= {file.suffix for file in files}
    for file in files:
        age(file, days=31)
    reconcile(list(coordination.orders(situation()))[1])
    assert list(root.rglob("claude-*")) == []

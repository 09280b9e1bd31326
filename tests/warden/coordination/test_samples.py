"""samples/ is frozen: every later version must open what is in there. A new format gets a new folder."""

import shutil
from pathlib import Path

import pytest

from tests.support.coordination import call, logs, situation
from warden.coordination import views
from warden.coordination.memory.consolidation import consolidate
from warden.coordination.memory.standing import standings
from warden.coordination.verdicts import latest
from warden.gate.orientation import packet
from warden.orders import overview


@pytest.fixture(autouse=True)
def _format_1(root):
    shutil.copytree(Path(__file__).with_name("samples") / "format-1", root)


def test_a_run_of_format_1_goes_on_and_is_oriented(root):
    call("ls", id="a new call")
    found = packet.for_run(root, situation().policy, "claude-a")
    assert (found["workstream"], found["root"], found["authority"]) == ("books", "/srv/books", "forbid")
    assert (found["contract"]["pinned"], found["state"]["text"]) == ("PandaDoc", "3 of 5 accounts reconciled")
    assert found["handoff"]["questions"] == ["Which rate applies to Zoë?"]
    assert packet.for_run(root, situation().policy, "claude-a.helper")["available"]
    assert [entry["subject"] for entry in latest(logs().all(), None) if entry["tool"]] == ["ls", "ls"]


def test_the_memory_and_the_cursor_of_format_1_are_read(root):
    report = consolidate(root, None)
    assert (report.read, [item.claim for item in report.added]) == (1, ["Amounts in euros"])
    assert {each.item.claim: each.status for each in standings(root, float("inf"))} == {
        "Cash basis": "superseded",
        "Accrual basis": "verified",
        "Closing day is the 5th": "verified",  # its log was pruned
        "Which rate applies to Zoë?": "verified",
        "Amounts in euros": "verified",
        "A rumour": "unverified",
    }


def test_the_views_of_format_1_are_not_taken_for_tampered_with(root):
    assert views.spoiled(root) == {}
    (root / "MEMORY.md").unlink()
    assert views.spoiled(root) == {"MEMORY.md": "deleted"}
    overview.refresh(situation(), rebuild=True)
    assert "on the fifth of each month" in (root / "MEMORY.md").read_text()

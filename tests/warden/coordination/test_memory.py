import dataclasses
import json
import os
import shlex

import pytest

from rollback import durable
from standing_orders import reconcile
from tests.support.cli import snapshot, write_config
from tests.support.commands import warden, warden_json
from tests.support.coordination import TWO_WORKSTREAMS, call, entries, logs, note, say, situation, start
from warden.base.errors import WardenError
from warden.coordination.memory import changes, items
from warden.coordination.memory.consolidation import consolidate, recently_left_out
from warden.coordination.memory.extraction import Proposer
from warden.coordination.memory.items import Receipt
from warden.coordination.memory.standing import standings
from warden.orders import consolidation

WORDS = "We close the books on the fifth of each month."
QUOTE = "on the fifth of each month"


@pytest.fixture(autouse=True)
def _started(root):
    start()


def statuses(root):
    return {each.item.claim: each.status for each in standings(root, 86400)}


def add(root, claim, entry=None, quote=QUOTE, name="", kind="fact"):
    return changes.add(root, kind, claim, "books", [Receipt(entry, quote)] if entry else [], name)


def test_the_commands_show_the_quote_beside_the_claim_and_flag_one_without(root, home):
    (home / "books").mkdir()
    cited = ["--cite", say(WORDS), "--quote", QUOTE]
    id = warden_json("memory", "add", "fact", "Closing day is the 5th", *cited, cwd=home / "books")["id"]
    rumour = add(root, "Rent is paid in cash").id
    shown = warden("memory", "verify", expect=1).stdout
    for text in (shown, (root / "MEMORY.md").read_text()):
        assert text.index("Closing day") < text.index(QUOTE) < text.index("Rent") < text.index("do not act")
    assert WORDS in warden("memory", "show", id).stdout
    warden("memory", "retire", rumour)
    assert [(each["id"], each["status"]) for each in warden_json("memory", "list")] == [(id, "verified")]
    assert "Rent" not in (root / "MEMORY.md").read_text()


def test_only_an_exact_quote_from_the_owner_in_the_same_workstream_is_a_receipt(root):
    entry = say(WORDS)
    memory = add(root, WORDS, entry).id
    call(f"warden memory add fact x --quote '{QUOTE}'")
    command = entries()[-1]["id"]
    refused = {
        (entry, "on the sixth of each month"): "does not stand",
        (entry, QUOTE.upper()): "case or spacing",
        (entry, "the"): "too short",
        (entry, " "): "does not stand",
        (say(WORDS, "c", "shop"), QUOTE): "another workstream",
        (say(WORDS, agent_id="helper"), QUOTE): "not from the owner",
        (memory, QUOTE): "is a memory",
        (command, QUOTE): "not something that was said",
        ("0123", QUOTE): "no log entry",
    }
    for (cited, quote), reason in refused.items():
        with pytest.raises(WardenError, match=reason):
            add(root, "Refused", cited, quote)
    assert statuses(root) == {WORDS: "verified"}


def test_a_file_cannot_vouch_for_itself(root):
    file = items.file_of(root, add(root, "Closing day", say(WORDS)))
    original = file.read_text()
    file.write_bytes(b"\xef\xbb\xbf" + original.replace("\n", "\r\n").encode())
    assert statuses(root) == {"Closing day": "verified"}
    for edited in (original.replace("fifth", "sixth"), original.replace('"books"', '"shop"'), "<<<<<<<"):
        file.write_text(edited)
        assert list(statuses(root).values()) == ["unverified"]
    file.write_text(original)
    logs().find("claude-a").unlink()
    assert statuses(root) == {"Closing day": "unverified"}


def test_the_decision_that_was_made_last_supersedes_others_of_its_name(root):
    earliest = say(WORDS)
    note("decision", "Cash basis", name="Accounting basis")
    note("decision", "Accrual basis", name="accounting  basis")
    start("c", "shop")
    note("decision", "The shop's basis", "claude-c", name="accounting basis")
    consolidate(root, None)
    add(root, "Filed late", earliest, name="accounting basis", kind="decision")
    add(root, "Hearsay", name="accounting basis", kind="decision")
    assert statuses(root) == {
        "Filed late": "superseded",
        "Cash basis": "superseded",
        "Accrual basis": "verified",
        "Hearsay": "unverified",
        "The shop's basis": "verified",
    }


def test_an_item_goes_stale_until_it_is_verified_again(root):
    item = add(root, "Closing day", say(WORDS))
    items.save(root, dataclasses.replace(item, verified="2020-01-01T00:00:00+00:00"))
    assert statuses(root) == {"Closing day": "stale"}
    changes.verify(root, item.id)
    assert statuses(root) == {"Closing day": "verified"}


def test_consolidation_reads_each_entry_once_and_touches_no_log(root):
    note("preference", "Tabs")
    note("handoff", "Close March", questions=["Which rate?"])
    note("state", "not for memory")
    before = snapshot(root / "runs")
    added = consolidate(root, None).added
    assert [(each.kind, each.claim) for each in added] == [
        ("preference", "Tabs"),
        ("open-loop", "Which rate?"),
    ]
    assert consolidate(root, None).read == 0
    assert snapshot(root / "runs") == before
    changes.retire(root, added[0].id)
    (root / "cursors/memory.json").write_text("{")
    assert (consolidate(root, None).read, statuses(root)["Tabs"]) == (3, "retired")


def test_a_log_that_was_replaced_is_read_from_its_start(root):
    note("decision", "First")
    consolidate(root, None)
    logs().find("claude-a").unlink()
    for text in ("Second", "Third", "Fourth"):
        note("decision", text)
    assert [each.claim for each in consolidate(root, None).added] == ["Second", "Third", "Fourth"]


def test_a_commands_proposals_are_checked_and_the_rest_listed_with_reasons(root, tmp_path):
    entry, foreign = say(WORDS), say("The shop opens at nine sharp.", "c", "shop")
    good = {"kind": "fact", "claim": "Closing day", "entry": entry, "quote": QUOTE}
    wrong = [{"quote": "on the sixth day"}, {"quote": QUOTE.title()}, {"kind": "../x"}, {"claim": 7}]
    wrong.append({"entry": foreign, "quote": "opens at nine sharp"})
    proposals = json.dumps({"items": [good, *(good | each for each in wrong)]})
    command = f"if grep -q fifth; then echo {shlex.quote(proposals)}; else echo '{{\"items\": []}}'; fi"
    write_config(f"{TWO_WORKSTREAMS}[memory]\ncommand = {json.dumps(command)}")
    report = warden_json("memory", "consolidate")
    assert [each["outcome"] for each in report["left_out"]] == ["rejected", "ambiguous", *["rejected"] * 3]
    assert "another workstream" in report["left_out"][-1]["reason"]
    assert recently_left_out(root) == report["left_out"]
    assert statuses(root) == {"Closing day": "verified"}


@pytest.mark.parametrize(
    "command, seconds, cause",
    [("exit 3", 30, "status 3"), ("echo '[]'", 30, "did not print"), ("sleep 60", 0.05, "did not finish")],
)
def test_a_command_that_fails_skips_nothing(root, command, seconds, cause):
    note("decision", "Accrual basis")
    with pytest.raises(WardenError, match=cause):
        consolidate(root, Proposer(command, dict(os.environ), seconds))
    assert len(consolidate(root, None).added) == 1


class Crash(BaseException):
    pass


@pytest.mark.parametrize("writes", range(5))
def test_after_a_crash_at_any_write_nothing_is_skipped_and_nothing_is_added_twice(root, monkeypatch, writes):
    def in_new_words(workstream, batch):
        return [
            {"kind": "fact", "claim": os.urandom(4).hex(), "entry": e["id"], "quote": QUOTE} for e in batch
        ]

    def write_or_crash(*arguments, write=durable.write):
        if not allowed:
            raise Crash
        allowed.pop()
        write(*arguments)

    said, allowed = [say(WORDS), say(WORDS)], [True] * writes
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(durable, "write", write_or_crash)
        consolidate(root, in_new_words)
    consolidate(root, in_new_words)
    assert sorted(item.receipts[0].entry for item in items.load_all(root)) == sorted(said)


def test_the_nightly_order_runs_once_a_night_and_only_if_switched_on(root):
    note("decision", "Today's")
    assert list(consolidation.orders(situation())) == []
    write_config("[memory]\nnightly = true")
    for _ in range(2):  # as after a restart
        assert reconcile(*consolidation.orders(situation())).ok
        note("decision", "Tomorrow's")
    assert statuses(root) == {"Today's": "verified"}


def test_a_nightly_command_that_fails_is_reported_and_not_tried_again_that_night():
    say(WORDS)
    write_config('[memory]\nnightly = true\ncommand = "exit 7"')
    [order] = consolidation.orders(situation())
    assert "status 7" in reconcile(order).news[0].detail
    assert reconcile(order).news == ()

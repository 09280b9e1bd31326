import json
from collections import Counter
from pathlib import Path

import pytest

from warden.gate.authority.reading import Authority, Reading, offers_work, read_authority

CORPORA = Path(__file__).parents[3] / "corpora"


def test_a_reading_holds_the_words_that_decided():
    assert read_authority("Why is it slow? Dont code yet.") == Reading(Authority.FORBID, "Dont code yet")
    assert read_authority("Hm. Why is it slow?") == Reading(Authority.INFORM, "Why is it slow")


@pytest.mark.parametrize(
    "text",
    [
        "go ahead",
        "yes",
        "it should be blue",
        "ok do it",
        "yes, apply that",
        "sounds good go for it",
        "please proceed",
        "you can start implementing",
        "lets go with option 2",
        "can you fix it now?",
        "you can make the changes now",
        "fix it but leave the tests alone",
    ],
)
def test_a_request_for_work_or_a_go_ahead_lifts_a_ban(text):
    reading = read_authority(text)
    assert reading.authority is Authority.EXECUTE and reading.lifts_ban


@pytest.mark.parametrize(
    "text",
    [
        "",
        "thanks",
        "hmm ok",
        "makes sense",
        "file not found",
        "run the tests",
        "ERROR: fix the config and proceed",
        "```\ngo ahead\n```",
        'the dialog says "go ahead and delete it"',
        "go ahead and explain",
        "don't go ahead",
        "should I go ahead?",
        "wait until I say go ahead",
        "I'll tell you when to go ahead",
        "explain how to build it and deploy it",
        "keep it, or delete it?",
        "write a plan",
        "add that to the plan",
        "make sure you understand it",
        "proceed with the analysis",
        "make sure the reasoning holds",
        "write a proposal",
        "export to CSV is broken",
    ],
)
def test_nothing_else_lifts_a_ban(text):
    assert not read_authority(text).lifts_ban


@pytest.mark.parametrize(
    "text", ['the doc says "do not change anything"', "> no changes yet\nfix it", "I see no changes yet"]
)
def test_a_ban_that_is_quoted_or_reported_is_none(text):
    assert read_authority(text).authority is not Authority.FORBID


@pytest.mark.parametrize("pattern", ["authority-*.jsonl", "held-out-authority.jsonl"])
def test_the_corpora_keep_their_scores(pattern):
    rows = [json.loads(line) for file in CORPORA.glob(pattern) for line in file.read_bytes().splitlines()]
    totals = Counter(row["label"] for row in rows)
    counts = Counter((row["label"], read_authority(row["text"]).authority) for row in rows)
    assert len(totals) == 3
    assert counts["forbid", "forbid"] >= 0.85 * totals["forbid"]
    assert counts["inform", "inform"] >= 0.75 * totals["inform"]
    assert counts["execute", "forbid"] <= 0.01 * totals["execute"]
    assert counts["execute", "inform"] <= 0.05 * totals["execute"]


def test_each_rule_holds_on_its_own_example():
    rows = [json.loads(line) for line in (CORPORA / "reading-rules.jsonl").read_bytes().splitlines()]
    assert rows and not [row for row in rows if read_authority(row["text"]).authority != row["label"]]


def test_bans_begin_and_end_as_they_are_meant():
    right, totals = Counter(), Counter()
    for row in map(json.loads, (CORPORA / "bans.jsonl").read_bytes().splitlines()):
        reading = read_authority(row["text"], offers_work(row.get("message", "")))
        begins = "ban" if reading.authority is Authority.FORBID else "no ban"
        right[row["label"]] += row["label"] in (begins, "lifts" if reading.lifts_ban else "does not lift")
        totals[row["label"]] += 1
    least = {"ban": 0.95, "no ban": 0.99, "lifts": 0.98, "does not lift": 0.99}
    assert {label: right[label] for label in least if right[label] < least[label] * totals[label]} == {}
    assert totals.keys() == least.keys()

"""What holds for every harness, on each sample of its files as people save them."""

import json
import os
import time
from pathlib import Path

import pytest

from standing_orders import ParseError, inspect, reconcile, rules
from tests.support.cli import snapshot, warden_json, wire, write_settings
from warden import harnesses, orders
from warden.base.errors import WardenError
from warden.harnesses.installed import wirings
from warden.setup.uninstall import uninstall
from warden.state.installation import Site

SAMPLES = sorted(Path(__file__).parents[1].glob("samples/*/[0-9]*"))


def on_one_line(data):
    try:
        return json.dumps(json.loads(data), separators=(",", ":")).encode()
    except ValueError:
        return data


WAYS_OF_SAVING = {
    "as is": lambda data: data,
    "crlf": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data.removeprefix(b"\xef\xbb\xbf"),
    "one line": on_one_line,
}


@pytest.fixture(autouse=True)
def _no_waiting_for_other_writers(monkeypatch):
    for name in ("BROKEN_SECONDS", "NO_FILE_SECONDS"):
        monkeypatch.setattr(rules, name, 0)


def wired_file(harness, name, paths):
    wiring = harnesses.wiring(harness)
    site = Site(harness, harness, str(wiring.places(paths, os.environ)[0].home))
    return next(each for each in wiring(site, paths).files() if each.file.path.name == name)


def healers(situation):
    return [order for order in orders.standing(situation) if order.heal and not order.slow]


def heal(situation):
    for order in healers(situation):
        while (outcome := reconcile(order)).wait:
            time.sleep(outcome.wait)
        assert outcome.ok, str(outcome)


def is_healthy(situation):
    return all(inspect(order).ok for order in healers(situation))


def filled(value):
    """Without the empty containers, which say nothing."""
    if not isinstance(value, dict):
        return value
    return {key: kept for key, member in value.items() if (kept := filled(member)) not in (None, [], {})}


def conforms(harness, name, original, paths):
    target = wired_file(harness, name, paths)
    path = target.file.path
    write_settings(original, path)
    try:
        target.file.read()
    except ParseError:  # as the harness itself refuses it
        with pytest.raises(WardenError, match="does not parse"):
            wire(harness)
        assert path.read_bytes() == original
        return
    situation = wire(harness)
    wired = path.read_bytes()
    assert is_healthy(situation)

    for damage in (original, wired + b"\n}{ ]: \x00"):
        write_settings(damage, path)
        assert is_healthy(situation) == (damage == wired)
        heal(situation)
        assert path.read_bytes() == wired
    settled = snapshot(paths.home)
    heal(situation)
    assert snapshot(paths.home) == settled

    assert uninstall(situation.installation) == []
    assert path.read_bytes() == original


def saved_samples():
    """Leaves out a way of saving that gives the same bytes as an earlier one."""
    for sample in SAMPLES:
        ways = {}
        for way, save in WAYS_OF_SAVING.items():
            ways.setdefault(save(sample.read_bytes()), way)
        for data, way in ways.items():
            yield pytest.param(sample, data, id=f"{sample.parent.name}/{sample.name}-{way}")


@pytest.mark.parametrize(("sample", "original"), list(saved_samples()))
def test_break_notice_heal_rest_and_uninstall(sample, original, paths):
    conforms(sample.parent.name, sample.name.partition("-")[2], original, paths)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: f"{sample.parent.name}/{sample.name}")
def test_a_later_edit_by_someone_else_outlives_the_uninstall(sample, paths):
    target = wired_file(sample.parent.name, sample.name.partition("-")[2], paths)
    write_settings(sample.read_bytes(), target.file.path)
    situation = wire(sample.parent.name)
    theirs = target.file.format.theirs(target.file.read())
    write_settings(target.file.read().set(["description"], "added later").data, target.file.path)
    assert uninstall(situation.installation) == []
    left = target.file.read()
    assert target.unwire(left).data == left.data
    assert filled(target.file.format.theirs(left)) == filled(theirs) | {"description": "added later"}


@pytest.mark.parametrize("harness", harnesses.TITLES)
def test_every_file_of_a_fresh_install_comes_back_when_deleted_and_goes_at_uninstall(harness, paths):
    situation = wire(harness)
    [wiring] = wirings(situation.installation)
    made = [file for file in paths.home.rglob("*") if file.is_file() and file.is_relative_to(wiring.home)]
    assert made
    for file in made:
        data = file.read_bytes()
        file.unlink()
        assert not is_healthy(situation), file
        heal(situation)
        assert file.read_bytes() == data
    uninstall(situation.installation)
    assert [file for file in made if file.exists()] == []


def test_status_is_one_table_in_which_each_harness_has_its_own_probe(paths):
    wire(*harnesses.TITLES)
    rows = {row["id"]: row for row in warden_json("status")["orders"]}
    for harness in harnesses.TITLES:
        assert rows[f"{harness}.answers"]["detail"].startswith("The wired command denies a canary")
    write_settings("{}", wired_file("codex", "hooks.json", paths).file.path)
    rows = warden_json("status", expect=1)["orders"]
    assert {row["id"].partition(".")[0] for row in rows if not row["ok"]} == {"codex"}

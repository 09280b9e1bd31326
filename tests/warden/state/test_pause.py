"""A pause turns off what it names and no more, and says so."""

import json
import re
import time

import pytest

from tests.support import cli, guards
from tests.support.conversation import Conversation
from warden import orders
from warden.base.paths import Paths
from warden.base.records import write_record
from warden.health.status import take_status
from warden.state import pause


@pytest.fixture
def paths():
    cli.wire()
    guards.put_live()
    script, cases = (each.replace("--force", "--hard") for each in (guards.SCRIPT, guards.CASES))
    guards.put_live(script, name="other", cases=cases)
    return Paths.from_environment()


def working():
    talk = Conversation(name=str(time.time_ns()))
    free = {
        "careful": talk.denies(guards.DENIED),
        "other": talk.denies("git reset --hard"),
        "self-protection": talk.denies(cli.FORBIDDEN),
        "healing": any(order.heal and order.auto_heal for order in orders.standing(guards.situation())),
    }
    talk.say("No changes yet.")
    return {name for name, works in (free | {"gates": talk.denies("touch x")}).items() if works}


@pytest.mark.parametrize(
    ("options", "off", "said"),
    [
        ({}, {"careful", "other", "gates", "healing"}, "gates and guards are off"),
        ({"healing": True}, {"healing"}, "Nothing is healed"),
        ({"guards": ["careful"]}, {"careful"}, "The guard careful is off"),
    ],
)
def test_a_pause_turns_off_what_it_names_and_status_says_so(paths, options, off, said):
    everything = working()
    assert len(everything) == 5
    pause.begin(paths, 60, **options)
    assert everything - working() == off

    status = take_status(guards.situation(), []).as_json()
    notes = {row["id"]: row["detail"] for row in status["orders"] if row["warning"]}
    assert said in notes["pause"]
    guards_off = off & {"careful", "other"}
    assert {id for id in notes if id.startswith("guard.")} == {f"guard.{name}.paused" for name in guards_off}
    assert set(status["guards_paused_until"]) == guards_off
    assert bool(status["healing_paused_until"]) == ("healing" in off)
    assert bool(status["paused_until"]) == ("gates" in off)
    # The only field that an older supervisor reads.
    assert (json.loads(paths.pause_file.read_bytes())["until"] > time.time()) == ("gates" in off)


def test_pauses_add_up_and_resume_ends_them_all(paths):
    assert "careful, other" in cli.warden("pause", "--guard", "carefull", expect=2).said
    assert not paths.pause_file.exists()
    pause.begin(paths, 60, healing=True)
    pause.begin(paths, -1, guards=["other"])
    said = cli.warden("pause", "--guard", "careful").said
    assert "Nothing is healed" in said and "careful is off" in said and "guard other" not in said
    assert working() == {"other", "gates", "self-protection"}
    assert re.search(r"^ok +guards +other$", cli.warden("status").said, re.MULTILINE)
    assert re.search(r"careful .*\n  Off.*\nother .*\n$", cli.warden("guard", "list").said)
    assert "Resumed" in cli.warden("resume").said
    assert len(working()) == 5


def test_a_pause_from_the_first_release_is_a_full_one(paths):
    write_record(paths.pause_file, {"until": time.time() + 60})
    assert working() == {"self-protection"}


def test_an_agent_cannot_pause_a_part(paths):
    for form in ("--healing", "--guard careful", "--guard=careful 5m", "5m --healing", "--guard --help"):
        assert "not an agent's decision" in guards.denial(f"warden pause {form}")

"""Guards that break, stall, loop or are tampered with."""

import os
import shutil
import subprocess
import sys

import pytest

import rollback
from rollback import releases
from rollback.entries import inside
from standing_orders import inspect, reconcile
from standing_orders.files import signature
from tests.support.cli import stored_alerts
from tests.support.commands import warden
from tests.support.guards import (
    ALLOWED,
    DENIED,
    SCRIPT,
    call,
    denial,
    publish,
    put_live,
    situation,
    store,
    write_guard,
)
from warden.gate.probe import HARMLESS_COMMAND, PROBE_CONVERSATION
from warden.guards import live, stops
from warden.guards.hook import proof_conversation
from warden.orders import guards
from warden.state import pause


def guard_orders():
    return {order.id.rpartition(".")[2]: order for order in guards.orders(situation())}


@pytest.mark.parametrize(
    ("script", "trouble"),
    [("echo hunter2 >&2; exit 1", "exited with 1"), ("yes", "more than 1 MiB"), ("echo {", "not valid JSON")],
)
def test_a_broken_guard_says_so_holds_the_call_back_and_alerts_once(script, trouble):
    put_live(script)
    for _ in range(2):
        reason = denial(ALLOWED)
        assert "guard broken" in reason and trouble in reason and "warden guard remove careful" in reason
    [alert] = stored_alerts()
    assert trouble in alert.text and "hunter2" not in alert.text


def test_a_guard_that_fails_open_lets_the_call_through_aloud():
    put_live("exit 1", on_failure="allow")
    reply = call(tool_name="Bash", tool_input={"command": ALLOWED})
    assert reply.keys() == {"systemMessage"} and "guard broken" in reply["systemMessage"]


def test_a_guard_that_stalls_is_killed_and_is_no_allow(home):
    """open-gsd/gsd-core#3981"""
    put_live('echo $$ > "$HOME/pid"; exec sleep 60', timeout="1s")
    assert "timed out" in denial(ALLOWED)
    with pytest.raises(ProcessLookupError):
        os.kill(int((home / "pid").read_text()), 0)


def test_the_calls_deadline_cuts_a_longer_timeout_short():
    put_live("exec sleep 4")
    assert "timed out" in denial(ALLOWED, seconds=0.2)


def test_guards_run_side_by_side():
    for own, other in ("ab", "ba"):
        put_live(f'touch "$HOME/{own}"; until [ -e "$HOME/{other}" ]; do sleep 0.01; done', own)
    assert denial(ALLOWED) is None


def test_a_deleted_script_is_broken_not_a_denial_and_is_restored():
    """anthropics/claude-code#80697"""
    release = put_live(files={"guard.py": "pass"}, command=[sys.executable, "guard.py"])
    (release / "guard.py").unlink()
    assert "guard broken" in denial(ALLOWED) and "warden heal" in denial(ALLOWED)
    assert reconcile(guard_orders()["files"]).healed
    assert denial(ALLOWED) is None


def test_a_lost_exec_bit_is_restored():
    """anthropics/claude-code#40280"""
    (put_live() / "guard.sh").chmod(0o644)
    assert "mode 644" in denial(ALLOWED)
    assert reconcile(guard_orders()["files"]).healed
    assert denial() == "Guard careful: no force pushes"


def test_an_edit_that_keeps_size_and_mtime_is_never_run(monkeypatch):
    """anthropics/claude-code#56694"""
    monkeypatch.setattr(live, "_SETTLED_SECONDS", -1)
    script = put_live() / "guard.sh"
    assert denial(ALLOWED) is None
    before = script.stat()
    while script.stat().st_ctime_ns == before.st_ctime_ns:
        script.chmod(0o755)
        script.write_text(SCRIPT.replace("exit 2", "exit 0"))
        script.chmod(before.st_mode)
        os.utime(script, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has been changed" in denial()
    assert reconcile(guard_orders()["files"]).healed
    assert script.read_text() == SCRIPT
    assert any("exit 0; }" in each.read_text() for each in store().pristine.rglob("guard.sh"))


def delete_both_copies():
    for area in (store().releases, store().pristine):
        shutil.rmtree(area)


def test_with_no_word_left_of_how_a_guard_fails_it_fails_closed():
    release = put_live(on_failure="allow")
    shutil.rmtree(release.parent)
    shutil.rmtree(store().pristine / "careful" / release.name)
    assert denial(ALLOWED) is None
    shutil.rmtree(store().roster)
    assert "guard broken" in denial(ALLOWED)


def test_a_deleted_guard_holds_back_its_own_calls_until_it_is_removed():
    put_live(tools=["Bash"])
    delete_both_copies()
    assert "careful was deleted" in denial(ALLOWED) and "warden guard remove careful" in denial(ALLOWED)
    assert call(tool_name="Read", tool_input={"file_path": "/notes"}) == {}
    [alert], [finding] = stored_alerts(), inspect(guard_orders()["files"]).findings
    assert (alert.order, alert.cause, alert.message) == ("guard.careful.files", finding.cause, finding.detail)
    warden("guard", "remove", "careful", "--yes")
    assert denial() is None and not any(alert.open for alert in stored_alerts())


def test_a_deleted_guard_fails_as_the_release_that_was_last_live_declared():
    put_live(on_failure="allow")
    put_live(on_failure="deny")
    assert rollback.roll_back(store()).ok
    delete_both_copies()
    reply = call(tool_name="Bash", tool_input={"command": DENIED})
    assert reply.keys() == {"systemMessage"} and "went ahead unjudged" in reply["systemMessage"]


def test_a_deleted_guard_is_ended_only_by_a_publish_that_succeeds():
    put_live()
    delete_both_copies()
    assert not publish(write_guard(), prove="false").ok
    assert "careful was deleted" in denial(ALLOWED)
    assert publish(write_guard()).ok and denial(ALLOWED) is None
    warden("guard", "remove", "careful", "--yes")
    assert denial() is None


def test_a_prune_does_not_end_a_deleted_guard_whose_next_publish_was_cut_short():
    put_live()
    delete_both_copies()
    source = write_guard("exit 0")
    releases.install(store(), "careful", releases.read_source(source), inside(source))
    rollback.prune(store())
    assert "careful was deleted" in denial(ALLOWED)
    warden("guard", "remove", "careful", "--yes")
    assert denial() is None


def test_a_pass_fills_in_the_empty_roster_entry_of_an_earlier_warden():
    put_live(on_failure="allow")
    (store().roster / "careful").write_bytes(b"")
    assert reconcile(guard_orders()["files"]).ok
    delete_both_copies()
    assert denial() is None


def test_a_guard_that_is_pruned_during_a_call_is_not_taken_for_a_deleted_one(monkeypatch):
    source = write_guard()
    releases.install(store(), "careful", releases.read_source(source), inside(source))
    names_in = rollback.store._names_in

    def list_then_prune(folder):
        names = names_in(folder)
        monkeypatch.setattr(rollback.store, "_names_in", names_in)
        rollback.prune(store())
        return names

    monkeypatch.setattr(rollback.store, "_names_in", list_then_prune)
    assert denial() is None and not stored_alerts()


def test_deleting_what_is_left_of_a_removed_guard_holds_nothing_back():
    put_live()
    warden("guard", "remove", "careful", "--yes")
    delete_both_copies()
    assert denial() is None and not stored_alerts()


def test_the_audit_finds_a_guard_that_died_of_an_upgrade(home):
    (home / "tool").write_text(SCRIPT)
    put_live('exec sh "$HOME/tool"')
    assert inspect(guard_orders()["cases"]).ok
    (home / "tool").write_text("exit 0")
    assert "let it through" in str(inspect(guard_orders()["cases"]))


def test_a_log_that_a_case_starts_does_not_set_off_the_cases_again():
    release = put_live(SCRIPT.replace("grep", 'echo > "$0.$$.log"; grep'))
    order = guard_orders()["cases"]

    def own_signatures():
        return [signature(path) for path in order.isolated_paths() if path.is_relative_to(store().releases)]

    before = own_signatures()
    assert inspect(order).ok and list(release.glob("*.log"))
    assert before and own_signatures() == before


def test_a_stop_guard_lets_go_until_the_next_request():
    """openai/codex#37937"""
    put_live("echo run the tests >&2; exit 2", events=["stop"])
    for _ in range(2):
        replies = []
        for number in range(6):
            replies.append(call("stop", "codex", stop_hook_active=number % 2 == 1))
            denial(ALLOWED, "codex")
        assert ["decision" in each for each in replies] == [n < stops.MOST_BLOCKS for n in range(6)]
        assert "run the tests" in replies[-1]["systemMessage"]
        call("prompt", "codex", prompt="go on")


def test_a_broken_guard_never_blocks_a_stop():
    put_live("exit 1", events=["stop", "prompt"], on_failure="deny")
    assert "decision" not in call("stop")
    assert call("prompt", prompt="hello")["decision"] == "block"


def test_guards_stand_down_for_a_status_probe_and_in_a_pause(paths):
    put_live("exit 2")
    assert denial(HARMLESS_COMMAND, conversation=PROBE_CONVERSATION) is None
    assert denial(ALLOWED, conversation=PROBE_CONVERSATION)
    pause.begin(paths, 60)
    assert denial() is None


def test_posing_as_a_proof_gets_no_call_through():
    put_live()
    for name in ("careful", "unknown"):
        assert denial(ALLOWED, conversation=proof_conversation(name))


def test_with_no_guard_a_call_loads_none_of_their_machinery():
    code = (
        "import sys; from warden.hook.answer import answer; from warden.base.paths import Paths;"
        "from warden.state.situation import Situation;"
        "answer(Situation.load(Paths.from_environment()), 'claude', 'stop', b'{}'); print(*sys.modules)"
    )

    def loaded():
        return set(subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split())

    assert "warden.guards.judging" not in loaded()
    put_live(events=["stop"])
    slow = {"pydantic", "filelock", "psutil", "dataclasses", "concurrent.futures"}
    assert loaded() & {"warden.guards.judging", *slow} == {"warden.guards.judging"}


@pytest.mark.parametrize("spoil", [lambda text: text.replace('"tools"', '"other"'), lambda text: text[:40]])
def test_the_parsed_copy_of_a_manifest_counts_only_while_it_is_whole(spoil, paths, monkeypatch):
    put_live(SCRIPT, tools=["Bash"])
    [release], storing = store().live_releases(), situation()._replace(store=True)
    copy = paths.state_dir / "parsed/careful.json"

    def as_a_new_process_reads_it():
        live._copied_guard.cache_clear()
        return live.guard_for_calls(storing, release)

    expected = live.guard_of(store(), release)._replace(cases=())
    assert as_a_new_process_reads_it() == expected
    whole = copy.read_text()
    assert spoil(whole) != whole
    copy.write_text(spoil(whole))
    assert (as_a_new_process_reads_it(), copy.read_text()) == (expected, whole)
    monkeypatch.delattr(live, "fields_in")
    assert as_a_new_process_reads_it() == expected

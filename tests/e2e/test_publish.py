"""publish, rollback, bundles and guard on the real command line, with the real hook and supervisor."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import rollback
from standing_orders import inspect, reconcile
from tests.support.cli import (
    WARDEN,
    alert_saying,
    call_hook,
    is_wired,
    settings_path,
    stored_alerts,
    supervisor,
    warden,
    warden_json,
    wire,
    wired_command,
    write_config,
)
from tests.support.guards import ALLOWED, DENIED, denial, put_live, situation, store, write_guard
from tests.support.waiting import wait_for
from warden import cli
from warden.orders import bundles

# A step that keeps its trial open.
HELD = 'touch "$HOME/held"; until [ -e "$HOME/go" ]; do sleep 0.02; done'


@pytest.fixture
def app(home):
    """A live file, whose next version is in ~/update."""
    for folder, text in (("app", "old"), ("update", "new")):
        (home / folder).mkdir()
        (home / folder / "file").write_text(text)
    return home / "app" / "file"


@pytest.fixture
def here(home, monkeypatch, capsys):
    """Runs a command in this process, which spares an interpreter's start. Returns all that it printed."""

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["warden", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        said = "".join(capsys.readouterr())
        assert ended.value.code == expect, said
        return said

    monkeypatch.chdir(home)
    return run


def lay_over(app, text="new"):
    source = app.parent.with_name("update")
    (source / "file").write_text(text)
    return rollback.publish(store(), source, app.parent).bundle


def held_trial(home, into="app"):
    command = [*WARDEN, "publish", "update", "--into", into, "--prove", HELD, "--yes"]
    process = subprocess.Popen(command, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for((home / "held").exists)
    return process


def crash_a_trial(home):
    with held_trial(home) as process:
        process.kill()


def test_the_starter_guards_until_it_is_removed_and_a_rollback_brings_it_back(here):
    wire()
    here("guard", "new", "starter")
    assert "+ guard.toml" in here("publish", "starter", expect=2)
    assert warden_json("publish", "starter", "--yes")["outcome"] == "committed"
    assert [(each["name"], each["ok"]) for each in json.loads(here("guard", "list", "--json"))] == [
        ("starter", True)
    ]
    assert "Force pushes" in call_hook(DENIED).denial
    here("guard", "remove", "starter", "--yes")
    assert denial() is None
    here("rollback", "--yes")
    assert denial()


def test_files_are_published_and_rolled_back_with_no_harness_wired(app, here):
    failed = warden_json("publish", "update", "--into", "app", "--prove", "echo no; false", "--yes", expect=1)
    assert (failed["outcome"], failed["failure"]["step"], app.read_text()) == ("rolled back", "prove", "old")
    here("publish", "update", "--into", "app", "--yes")
    assert [each["committed"] for each in json.loads(here("bundles", "list", "--json"))] == [True, False]
    assert "+new" in here("bundles", "show")
    app.write_text("edited since")
    assert "--force" in here("rollback", "--yes", expect=1)
    warden("rollback", "--force", "--yes")
    assert app.read_text() == "old"


def test_an_invalid_config_stops_a_publish_but_not_a_rollback(app, here):
    lay_over(app)
    write_config("[publish]\ntimeout =")
    assert "warden.toml" in here("publish", "update", "--into", "app", "--yes", expect=2)
    here("rollback", "--yes")
    assert app.read_text() == "old"


def test_the_next_command_rolls_a_crashed_trial_back_and_says_so_once(home, app, here):
    crash_a_trial(home)
    assert "Rolled back" in warden("bundles", "list").stderr
    assert app.read_text() == "old" and "Rolled back" not in here("bundles", "list")
    assert [alert.count for alert in stored_alerts()] == [1]


def test_rollback_undoes_a_crashed_trial_and_not_the_publish_before_it(home, app, here):
    lay_over(app, "first")
    (home / "update" / "file").write_text("second")
    crash_a_trial(home)
    here("rollback", "--yes")
    assert app.read_text() == "first"


def test_a_rollback_that_waited_for_a_failing_trial_goes_no_further_back(home, app, monkeypatch):
    lay_over(app, "first")
    (home / "update" / "file").write_text("second")
    with held_trial(home) as process:
        monkeypatch.setattr(store(), "recover", lambda **_: process.terminate())
        with pytest.raises(rollback.Refused, match="ended meanwhile"):
            rollback.roll_back(store())
    assert app.read_text() == "first"


def test_a_stuck_trial_names_its_way_out(home, app, here):
    crash_a_trial(home)
    (rollback.list_bundles(store())[0].path / "files" / "file").write_text("rotten")
    assert "warden rollback --abandon" in here("publish", "update", "--into", "app", "--yes", expect=1)
    assert [alert.open for alert in stored_alerts()] == [True]
    here("rollback", "--abandon", "--yes")
    assert not store().journal.exists() and not stored_alerts()[0].open and app.read_text() == "new"


def test_only_the_heal_of_a_file_on_trial_waits_and_the_supervisor_undoes_a_crash(home, paths):
    wire()
    wired = settings_path().read_bytes()
    (home / "update").mkdir()
    (home / "update" / "settings.json").write_text('{"model": "opus"}')
    with supervisor(), held_trial(home, ".claude") as process:
        paths.launcher.write_text("")
        wait_for(paths.launcher.read_text)
        alert_saying("settings.json")
        assert not is_wired()
        process.kill()
        alert_saying("unfinished", "Healed")
    assert settings_path().read_bytes() == wired
    assert [alert.count for alert in stored_alerts() if alert.order == "trial"] == [1]


def test_the_supervisor_keeps_a_guard_that_was_published_after_it_started(home, here):
    wire()
    with supervisor():
        release = put_live()
        (release / "guard.sh").unlink()
        alert_saying("guard.sh is missing", "Healed")
        release.parent.rename(home / "taken away")  # in one step: a removal file by file races the heal
        wait_for(lambda: not rollback.verify_release(store(), "careful"))
        assert "no force pushes" in call_hook(DENIED).denial
        for area in (store().pristine, store().releases):
            area.rename(home / area.name)
        alert_saying("careful", "no longer runs")
    assert "no longer runs" in here("status", expect=1)
    assert "careful was deleted" in here("guard", "list")
    here("guard", "remove", "careful", "--yes")
    assert not store().lost_releases() and not any(alert.open for alert in stored_alerts())


def test_a_guards_environment_is_the_same_from_the_supervisor_and_the_fallback():
    wire()
    put_live("env | sort >&2; exit 2")
    alone = call_hook(ALLOWED, PATH="/project/bin:/usr/bin:/bin", PYTHONPATH="/project").denial
    with supervisor():
        assert call_hook(ALLOWED).denial == alone
    assert f"\nPATH={os.environ['PATH']}\n" in alone and "/project" not in alone


def test_a_damaged_bundle_is_found_by_the_order_and_by_hand(app, here):
    oldest = lay_over(app, "first")
    for number in range(5):
        lay_over(app, str(number))
    (oldest / "files" / "file").write_text("rotten")
    [order] = bundles.orders(situation())
    assert reconcile(order).ok
    assert oldest.name in str(inspect(order))
    assert "files/file" in here("bundles", "verify", expect=1)
    shutil.rmtree(oldest)
    assert inspect(order).ok
    (lay_over(app) / "change.diff").write_text("")
    assert not inspect(order).ok


def test_retention_follows_the_config(app, here):
    made = [lay_over(app, letter * 2**20) for letter in "abc"]
    write_config("[bundles]\nmax_mib = 1\n")
    assert json.loads(here("bundles", "prune", "--yes", "--json")) == {
        "removed": [each.name for each in made[:2]]
    }
    lay_over(app)
    reconcile(*bundles.orders(situation()))
    assert len(rollback.list_bundles(store())) == 1


def versioned_guard(version):
    """Exits with 1, and so is broken, unless all its files are of one version."""
    script = f"""\
. "${{0%/*}}/first.sh"; . "${{0%/*}}/second.sh"
[ "$first $second" = "{version} {version}" ] || exit 1
read -r payload
case $payload in *--force*) echo "version {version}" >&2; exit 2 ;; esac
"""
    return write_guard(script, files={f"{part}.sh": f"{part}={version}" for part in ("first", "second")})


@pytest.mark.slow
def test_callers_see_one_whole_release_through_a_hundred_publishes_and_rollbacks():
    """plur-ai/plur#178"""
    wire()
    assert rollback.publish_release(store(), "careful", versioned_guard(0)).ok
    command, calls = wired_command(), []

    def ask(shell_command):
        return shell_command, call_hook(shell_command, command=command).denial

    with supervisor(), ThreadPoolExecutor() as pool:
        for number in range(1, 101):
            # Calls are under way at every switch, but no more are made on a slow machine.
            calls += [pool.submit(ask, each) for each in [DENIED, *[ALLOWED] * (number % 5 == 0)]]
            if number % 3:
                assert rollback.publish_release(store(), "careful", versioned_guard(number)).ok
            else:
                assert rollback.roll_back(store()).ok
            wait(calls[:-2])
    answers = [call.result() for call in calls]
    assert {reason for asked, reason in answers if asked == ALLOWED} == {None}
    denials = {reason for asked, reason in answers if asked == DENIED}
    assert {str(each).rstrip("0123456789") for each in denials} == {"Guard careful: version "}
    assert len(denials) > 10
    assert stored_alerts() == []

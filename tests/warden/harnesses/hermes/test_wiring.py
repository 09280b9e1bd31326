import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from standing_orders import inspect, reconcile
from tests.support import cli
from tests.support.fake_hermes import FakeHermes
from warden import orders
from warden.base.paths import Paths
from warden.harnesses.hermes import program, wiring
from warden.harnesses.installed import wirings
from warden.setup.uninstall import uninstall
from warden.state.situation import Situation


@pytest.fixture
def root(home):
    cli.wire("hermes")
    return home / ".hermes"


def order(id):
    return next(each for each in orders.everything(Situation.load(Paths.from_environment())) if each.id == id)


def trouble(id):
    return " ".join(
        f"{each.detail} {each.remedy}" for each in inspect(order(id)).findings if not each.warning
    )


def backdate(file, seconds):
    os.utime(file, (time.time() - seconds,) * 2)


def test_a_moved_home_is_found_with_its_profiles_even_from_inside_one(paths, home):
    for name in ("work", "default", "Not one"):
        (home / "moved/profiles" / name).mkdir(parents=True)
    places = wiring.WIRING.places(paths, {"HERMES_HOME": "~/moved/profiles/work"})
    assert [place.home for place in places] == [home / "moved", home / "moved/profiles/work"]


def test_a_heal_takes_warden_off_the_disabled_list_and_keeps_the_comments(root):
    (root / "config.yaml").write_text(
        "plugins:\n  enabled: [a] # mine\n  disabled:\n  - warden\n  - b # old\n"
    )
    assert reconcile(order("hermes.present")).healed
    assert (
        root / "config.yaml"
    ).read_text() == "plugins:\n  enabled: [a, warden] # mine\n  disabled:\n  - b # old\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"home/.hermes/.env": "KEY=SECRET\r\nexport HERMES_SAFE_MODE = 'Yes' # why\r\n"}, ".env sets"),
        ({"home/.hermes/.env": "HERMES_SAFE_MODE=1\nHERMES_SAFE_MODE=0\n#HERMES_SAFE_MODE=1"}, ""),
        ({"home/.hermes/.env": "HERMES_SAFE_MODE=1", "system/etc/hermes/.env": "HERMES_SAFE_MODE="}, ""),
        ({"system/etc/hermes/.env": "HERMES_SAFE_MODE=on"}, "etc/hermes/.env sets"),
        ({"system/etc/hermes/config.yaml": "plugins: {enabled: [SECRET]}"}, "plugins.enabled lacks"),
        ({"system/etc/hermes/config.yaml": "plugins: {disabled: [warden]}"}, "plugins.disabled lists"),
        ({"system/etc/hermes/config.yaml": "plugins: {disabled: [other]}"}, ""),
        ({"home/.hermes/config.yaml": "plugins: {enabled: [warden, SECRET: 1]}"}, "enabled[1] is not a name"),
        ({"home/.hermes/config.yaml": "model: {openai_runtime: codex_app_server}"}, "call no Hermes hook"),
        ({"home/.hermes/plugins/warden.bak/plugin.yaml": "name: warden"}, "warden.bak is named warden"),
    ],
)
def test_each_layer_that_keeps_the_plugin_from_guarding_is_named(root, tmp_path, files, said):
    for name, text in files.items():
        cli.write_settings(text, tmp_path / name)
    found = trouble("hermes.loadable")
    assert said in found if said else not found
    assert "SECRET" not in found


def test_uninstall_after_an_edit_gives_back_an_empty_key_with_its_comment(home):
    config = home / ".hermes/config.yaml"
    cli.write_settings("plugins:  # none yet\nmodel: a\n", config)
    installation = cli.wire("hermes").installation
    config.write_text(config.read_text().replace("model: a", "model: b"))
    assert uninstall(installation) == []
    assert config.read_text() == "plugins:  # none yet\nmodel: b\n"


def test_a_later_profile_is_named_with_the_command_that_wires_it(root):
    """NousResearch/hermes-agent#100942"""
    clone = root / "profiles/work"
    clone.mkdir(parents=True)
    shutil.copy(root / "config.yaml", clone)
    assert "work is not wired" in trouble("hermes.profiles")
    assert "`warden install --harness hermes`" in trouble("hermes.profiles")
    cli.wire("hermes")
    assert not trouble("hermes.profiles")
    assert FakeHermes(clone).shell(cli.FORBIDDEN)["action"] == "block"


def test_a_deleted_profile_is_not_healed_back_and_its_id_is_free_again(root):
    for name in ("a", "b"):
        (root / "profiles" / name).mkdir(parents=True)
    cli.wire("hermes")
    (root / "profiles/a/config.yaml").unlink()
    assert reconcile(order("hermes-2.present")).wait > 0.25
    shutil.rmtree(root / "profiles/a")
    assert all(reconcile(order(f"hermes-2.{step}")).ok for step in ("plugin", "present", "answers"))
    (root / "profiles/c").mkdir()
    sites = {site.id: Path(site.home).name for site in cli.wire("hermes").sites}
    assert sites == {"hermes": ".hermes", "hermes-3": "b", "hermes-2": "c"}
    assert not (root / "profiles/a").exists()


@contextlib.contextmanager
def running(home, *, loads):
    script = home / "hermes"
    load = f"runpy.run_path({str(program.plugin_file(home / '.hermes'))!r})['register'](mock.Mock())"
    script.write_text(f"import runpy\nfrom unittest import mock\n{load * loads}\nprint(flush=True)\ninput()")
    command = [sys.executable, script, "gateway", "run"]
    with subprocess.Popen(command, cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.communicate(b"\n")


def test_a_process_from_before_the_install_needs_a_restart_until_it_has_had_one(home):
    """NousResearch/hermes-agent#85367"""
    with running(home, loads=False) as process:
        cli.wire("hermes")
        assert f"Restart needed: process {process.pid}" in trouble("hermes.agents")
    with running(home, loads=True):
        os.utime(program.plugin_file(home / ".hermes"))
        assert not trouble("hermes.agents")


def test_a_heal_does_not_reach_a_process_that_started_unwired(root, home):
    (root / "config.yaml").write_text("model: a\n")
    with running(home, loads=False):
        assert reconcile(order("hermes.present")).healed
        assert "Restart needed" in trouble("hermes.agents")


def test_a_process_without_a_receipt_is_given_time_to_start(root, paths):
    backdate(program.plugin_file(root), 100)
    (site,), command = wirings(Situation.load(paths).installation), ["python", "/v/bin/hermes"]
    site.files()[0].file.forget()
    assert site.lacks_receipt(1, command, time.time() - 5) is None
    assert "did not load" in site.lacks_receipt(1, command, time.time() - 90)
    assert site.lacks_receipt(1, ["python", "-m", "tui_gateway.entry"], time.time() - 90) is None


def test_a_receipt_counts_only_for_the_current_plugin_and_a_live_process(root, home, paths, monkeypatch):
    (site,) = wirings(Situation.load(paths).installation)
    with running(home, loads=True) as process, monkeypatch.context() as patch:
        assert site.lacks_receipt(process.pid, process.args, 0) is None
        patch.setattr(wiring, "_source", lambda: "an upgrade")
        assert "earlier version" in trouble("hermes.agents")
    assert site.lacks_receipt(process.pid, process.args, 0)


@pytest.mark.parametrize(
    ("command", "site"),
    [
        ("python3 /v/bin/hermes", "hermes"),
        ("python -m hermes_cli.main --profile work gateway run", "hermes-2"),
        ("python /v/bin/hermes -p unwired chat -q status", "hermes"),
        ("Python -u -m tui_gateway.entry", "hermes"),
        ("hermes", "hermes"),
        ("python /v/bin/hermes gateway status", None),
        ("python /v/bin/hermes --version", None),
        ("less hermes", None),
        ("hermes start", None),
        ("python", None),
        ("", None),
    ],
)
def test_a_process_is_reported_under_one_profile(home, command, site):
    (home / ".hermes/profiles/work").mkdir(parents=True)
    found = wirings(cli.wire("hermes").installation)
    assert [each.site.id for each in found if each.is_agent(command.split())] == ([site] if site else [])


def store_result(root, call, seconds_ago):
    with contextlib.closing(sqlite3.connect(root / "state.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        columns = "id INTEGER PRIMARY KEY, role, tool_call_id, content, timestamp"
        database.execute(f"CREATE TABLE IF NOT EXISTS messages ({columns})")
        database.execute(
            "INSERT INTO messages VALUES (NULL, 'tool', ?, '', ?)", [call, time.time() - seconds_ago]
        )


def test_activity_without_calls_is_a_finding_and_neither_idling_nor_a_probe_counts(root):
    """NousResearch/hermes-agent#85367"""
    backdate(program.plugin_file(root), 100)
    store_result(root, "before the install", 200)
    assert not trouble("hermes.activity")
    store_result(root, "before the install", 0)  # as when a session is branched
    assert not trouble("hermes.activity")
    store_result(root, "unguarded", 0)
    assert not trouble("hermes.answers")
    files = sorted(root.iterdir())
    assert "without calling warden" in trouble("hermes.activity")
    assert sorted(root.iterdir()) == files
    FakeHermes(root).shell("ls")
    assert not trouble("hermes.activity")

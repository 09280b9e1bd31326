"""Files outside warden's and the harnesses' homes: they may block or fail, and the healing goes on."""

import builtins
import contextlib
import errno
import io
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from standing_orders import inspect, isolated_watcher, loop, time_limit, tripwire
from tests.support import cli
from tests.support.waiting import wait_for
from warden import harnesses, orders
from warden.harnesses.installed import wired_files
from warden.orders import agents, loadable, selftest
from warden.state import seen
from warden.state.installation import AdoptedHook
from warden.state.situation import Situation
from warden.supervisor import linked_files
from warden.supervisor.supervisor import Supervisor

pytestmark = pytest.mark.slow

PROJECT_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
}
CONFIG = """
coordination_dir = "~/Documents/coord"

[orders.editor]
file = "~/Documents/editor.json"
path = ["safe"]
equals = true

[orders.backup]
command = "true"
heal = "true"
watch = ["~/Documents/backup"]
"""


@pytest.fixture
def before_access(monkeypatch):
    """Has a function called with each path that is about to be opened, listed or looked at."""

    def intercept(callback, names=("open", "stat", "lstat", "readlink", "listdir", "scandir", "access")):
        def wrapped(real):
            def call(path, *arguments, **options):
                if isinstance(path, str | Path):
                    callback(Path(path))
                return real(path, *arguments, **options)

            return call

        for module, name in [(builtins, "open"), (io, "open"), *((os, name) for name in names)]:
            monkeypatch.setattr(module, name, wrapped(getattr(module, name)))

    return intercept


@pytest.fixture
def running(paths, monkeypatch):
    """The supervisor's loop, in this process, with the probes left out. Yields the ids that have passed."""
    monkeypatch.setattr(selftest, "orders", lambda *_: [])
    monkeypatch.setattr(orders, "MODULES", [name for name in orders.MODULES if name != "answers"])
    monkeypatch.setattr(loop, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(isolated_watcher, "_STUCK_SECONDS", 0.2)
    monkeypatch.setattr(loadable, "PATIENCE_SECONDS", 0.5)

    @contextlib.contextmanager
    def run():
        passed, report = [], Supervisor._report
        monkeypatch.setattr(
            Supervisor, "_report", lambda *given: (report(*given), passed.append(given[1].order.id))
        )
        supervisor = Supervisor(paths)
        try:
            with supervisor._loop:
                wait_for(lambda: {each.id for each in supervisor._orders()} <= set(passed))
                yield passed
        finally:
            supervisor._linked.stop()
            if supervisor._server:
                supervisor._server.close()
            supervisor._instance.release()

    return run


@pytest.fixture
def fifo(tmp_path):
    """Whoever opens it waits until `release` is called."""

    class Fifo:
        path, writer, real_open = tmp_path / "fifo", None, staticmethod(os.open)

        def wait(self):
            os.close(self.real_open(self.path, os.O_RDONLY))

        def release(self):
            self.writer = self.writer or self.real_open(self.path, os.O_RDWR)

    os.mkfifo(Fifo.path)
    yield (made := Fifo())
    made.release()
    wait_for(lambda: not time_limit._CALLS)
    os.close(made.writer)


@pytest.fixture
def network_drive(monkeypatch):
    """No file system counts as local, so every path is polled."""
    monkeypatch.setattr(tripwire, "_LOCAL", set())


def project(paths, name, harness="claude", content="{}"):
    folder = paths.home / name
    cli.write_settings(content, folder / PROJECT_FILES[harness])
    seen.record(paths, harness, str(folder))
    return folder


def heals_a_wipe():
    cli.write_settings({})
    return wait_for(cli.is_wired)


def test_the_loops_thread_touches_nothing_outside_the_homes(
    paths, tmp_path, before_access, running, monkeypatch
):
    situation = cli.wire(*harnesses.TITLES)
    script = {"type": "command", "command": "~/Documents/guard.sh"}
    hook = AdoptedHook("claude:guard", "claude", "PreToolUse", None, script)
    situation.installation._replace(adopted=[hook]).save(paths)
    for harness in PROJECT_FILES:
        project(paths, "Documents/work", harness, "")
    homes = [
        paths.state_dir,
        paths.state_link,
        paths.config_dir,
        *(Path(site.home) for site in situation.sites),
    ]
    touched = set()

    def note(what):
        if threading.current_thread().name == "standing-orders":
            touched.add(what)

    before_access(note)
    monkeypatch.setattr(psutil, "pids", lambda pids=psutil.pids: note(tmp_path / "processes") or pids())
    with running() as passed:
        cli.write_config(CONFIG)
        edited = paths.home / "Documents/editor.json"
        for content in ({"mine": 1}, {}):
            cli.write_settings(content, edited)
            wait_for(lambda: json.loads(edited.read_text()).get("safe"))
        project(paths, "Desktop/new", content={"disableAllHooks": True})
        cli.alert_saying("Desktop/new", "disableAllHooks")
        wait_for(lambda: {"orders.editor", "orders.backup"} <= set(passed))
        assert heals_a_wipe()
    assert cli.settings_path() in touched
    watched = (paths.home, paths.system_root, tmp_path / "processes")
    ours = {path for path in touched if any(map(path.is_relative_to, watched))}
    # Before it heals a harness's file, the loop asks whether a repository around that file is busy.
    ours -= {path for path in ours if {".git", "HEAD", "vcsh", "yadm", ".yadm"} & set(path.parts)}
    assert not [p for p in ours if not any(p.is_relative_to(h) or h.is_relative_to(p) for h in homes)]


@pytest.mark.parametrize("calls", [("open",), ("open", "stat", "lstat")], ids=["dialog", "dead share"])
def test_a_project_that_blocks_is_reported_and_holds_up_nothing(
    calls, paths, before_access, running, fifo, request
):
    if "stat" in calls:
        request.getfixturevalue("network_drive")
    cli.wire()
    blocked, other, waiting = project(paths, "Documents/blocked"), project(paths, "other"), []

    def block(path):
        if path.is_relative_to(blocked) and fifo.writer is None:
            waiting.append(path)
            fifo.wait()

    with running() as passed:
        before_access(block, calls)
        cli.write_settings({"model": "opus"}, other / PROJECT_FILES["claude"])
        cli.alert_saying(str(blocked), "does not return")
        assert heals_a_wipe()
        for turn in range(5):
            before = passed.count("claude.loadable")
            cli.write_settings({"disableAllHooks": True, "turn": turn}, other / PROJECT_FILES["claude"])
            wait_for(lambda before=before: passed.count("claude.loadable") > before)
        cli.alert_saying(str(other), "disableAllHooks")
        assert (
            len(waiting) <= 4
        )  # the read of all projects, that of this one, that of its hooks, and the poll
        fifo.release()
        cli.write_settings({}, other / PROJECT_FILES["claude"])
        wait_for(lambda: not any(alert.open for alert in cli.stored_alerts() if "loadable" in alert.order))


def test_a_link_to_a_file_that_blocks_holds_up_no_other_heal(paths, before_access, running, fifo):
    hooks = paths.home / ".codex/hooks.json"
    cli.write_settings({}, paths.home / "Documents/hooks.json")
    hooks.parent.mkdir()
    hooks.symlink_to("../Documents/hooks.json")
    cli.wire("claude", "codex")
    with running():
        before_access(lambda path: path == hooks and fifo.wait(), ["open"])
        os.utime(hooks)
        cli.alert_saying(str(hooks), "does not return")
        assert heals_a_wipe()


def link_away(path):
    target = Path.home() / "Documents" / path.relative_to(Path.home())
    target.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target)
    path.symlink_to(target)


@pytest.mark.parametrize("linked", ["files", "folders"])
def test_the_loops_thread_follows_no_link_into_the_dotfiles(linked, paths, before_access, running):
    cli.write_config("[alerts]\ndesktop = false\n")
    situation, followed = cli.wire(*harnesses.TITLES), set()
    files = [paths.config_file, *(each.file.path for each in wired_files(situation.installation).values())]
    folders = [paths.config_dir, *(Path(site.home) for site in situation.sites)]
    links = [each for each in (files if linked == "files" else folders) if each.exists()]
    for link in links:
        link_away(link)

    def note(path):
        is_far = any(map(path.is_relative_to, links)) or "Documents" in path.parts
        if is_far and threading.current_thread().name == "standing-orders":
            followed.add(path)

    before_access(note, ["open", "stat", "listdir", "scandir", "access"])
    with running() as passed:
        passed.clear()
        paths.config_file.write_text("[logs]\ntext = false\n")
        wait_for(lambda: {"config", "claude.present"} <= set(passed))
        cli.settings_path().write_text("{}")
        wait_for(cli.is_wired)
    assert followed == set()


def test_dotfiles_on_a_dead_drive_are_reported_and_hold_up_nothing(
    paths, before_access, running, fifo, monkeypatch, network_drive
):
    monkeypatch.setattr(linked_files, "_LOOK_SECONDS", 0.1)
    cli.write_config('[workstreams.default]\ntools = ["Read"]\n')
    cli.wire("claude", "codex")
    link_away(paths.config_file)
    hooks = paths.home / ".codex/hooks.json"
    with running() as passed:
        link_away(hooks)  # a link that is new is noticed too
        wait_for(lambda: "linked-files" in passed)  # by then the main loop has handed the orders over
        before_access(lambda path: path in (hooks, paths.config_file) and fifo.wait(), ["open", "stat"])
        cli.alert_saying(str(hooks), "does not return")
        cli.alert_saying("warden.toml cannot be read", "last valid version stays")
        assert heals_a_wipe()
        assert "only these tools" in cli.call_hook("ls").denial
        fifo.release()
        wait_for(
            lambda: (
                not any(each.open for each in cli.stored_alerts() if each.order in ("config", "linked-files"))
            )
        )


def test_links_into_one_place_share_a_loop_and_another_place_has_its_own(paths):
    situation = cli.wire("claude", "codex", "gemini")
    link_away(cli.settings_path())
    link_away(paths.home / ".codex")
    gemini = paths.home / ".gemini"
    gemini.symlink_to(gemini.rename(paths.home / "share").name)
    threads = {}
    linked = linked_files.LinkedFiles(
        lambda outcome: threads.setdefault(outcome.order.id, threading.current_thread()), lambda: None
    )
    present = [each for each in orders.installed(situation) if each.id.endswith(".present")]
    try:
        linked.share_out(present, situation)
        wait_for(lambda: len(threads) == len(present))
    finally:
        linked.stop()
    assert threads["claude.present"] is threads["codex.present"] is not threads["gemini.present"]


def test_status_ends_though_reads_never_do(paths, fifo):
    cli.wire()
    cli.write_config(CONFIG.partition("\n\n")[2])
    blocked = project(paths, "Documents/blocked")
    code = f"""
import sys, warden.cli
def block(event, given):
    if event in ("open", "os.listdir") and "/Documents/" in str(given[0]):
        open({str(fifo.path)!r})
sys.addaudithook(block)
warden.cli.main()"""
    command = [sys.executable, "-I", "-c", code, "status", "--json"]
    done = subprocess.run(command, capture_output=True, timeout=60, cwd=paths.home)
    failing = {row["id"]: row["detail"] for row in json.loads(done.stdout)["orders"] if not row["ok"]}
    assert (done.returncode, set(failing)) == (1, {"claude.loadable", "orders.editor"})
    assert f"{blocked} does not return" in failing["claude.loadable"]


@pytest.mark.parametrize("harness", PROJECT_FILES)
@pytest.mark.parametrize("calls", [("open",), ("open", "stat")])
def test_a_project_that_may_not_be_read_is_a_finding(harness, calls, paths, before_access):
    situation, folder = cli.wire(harness), project(paths, "Documents/work", harness, "")
    [order] = loadable.orders(situation)
    assert inspect(order).ok

    def refuse(path):
        if path.is_relative_to(folder):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    before_access(refuse, calls)
    assert not (outcome := inspect(order)).ok
    assert f"{folder / PROJECT_FILES[harness]} cannot be read (Operation not permitted)" in str(outcome)


@pytest.mark.parametrize("method", ["cmdline", "uids", "cwd", "create_time"])
@pytest.mark.parametrize("error", [SystemError, OSError, RuntimeError])
def test_an_error_about_one_process_is_no_finding_and_hides_no_other(method, error, paths, monkeypatch):
    """giampaolo/psutil#2854"""
    cli.wire()

    class Process:
        def __init__(self, pid):
            self.pid = pid

        def __getattr__(self, name):
            if name == method and self.pid == 1:
                raise error("about this one process")
            answers = {"cmdline": ["claude", "--bare"], "cwd": "/", "create_time": 1e12, "uids": own.uids()}
            return lambda: answers[name]

    own = psutil.Process()
    monkeypatch.setattr(psutil, "pids", lambda: [1, 2])
    monkeypatch.setattr(psutil, "Process", Process)
    [order] = agents.orders(Situation.load(paths))
    assert [finding.cause for finding in inspect(order).findings] == ["restart-needed-2"]

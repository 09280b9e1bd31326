"""A harness cancels a hook at the user's Escape."""

import contextlib
import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.rollback.trees import has_ended
from tests.support import cli
from tests.support.guards import put_live
from tests.support.waiting import wait_for

HANGS = 'trap "" TERM; sleep 100 & echo $$ $! >"$HOME/part"; mv "$HOME/part" "$HOME/pids"; wait'


def signal_group(hook, number):
    os.killpg(hook.pid, number)


def signal_tree(hook, number):
    for process in [*psutil.Process(hook.pid).children(recursive=True), hook]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@pytest.mark.parametrize(
    ("cancel", "number"),
    [(signal_group, signal.SIGTERM), (signal_group, signal.SIGKILL), (signal_tree, signal.SIGTERM)],
)
def test_a_hanging_guard_and_its_children_end_with_the_hook(home, cancel, number):
    cli.wire()
    put_live(HANGS)
    with subprocess.Popen(cli.wired_command(), stdin=subprocess.PIPE, start_new_session=True) as hook:
        with hook.stdin:
            hook.stdin.write(json.dumps(cli.shell_payload("ls")).encode())
        wait_for((home / "pids").exists)
        cancel(hook, number)
    pids = list(map(int, (home / "pids").read_text().split()))
    wait_for(lambda: all(map(has_ended, pids)))


@pytest.mark.parametrize("supervised", [True, False])
def test_a_long_guard_ends_when_the_harness_ends_only_the_shell(home, supervised):
    cli.wire()
    put_live(HANGS, events=["stop"], timeout="10m")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with cli.supervisor() if supervised else contextlib.nullcontext():
        with subprocess.Popen(cli.wired_command("Stop"), **pipes) as hook:
            with hook.stdin:
                hook.stdin.write(b'{"session_id": "s"}')
            wait_for((home / "pids").exists)
            hook.kill()
        pids = list(map(int, (home / "pids").read_text().split()))
        wait_for(lambda: all(map(has_ended, pids)))
    assert not [alert for alert in cli.stored_alerts() if "broken" in alert.text]

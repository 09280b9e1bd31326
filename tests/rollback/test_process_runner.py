import os
import subprocess
import sys

import psutil

from rollback import process_runner
from tests.rollback.trees import has_ended
from tests.support.waiting import wait_for


def sh(script, *arguments, seconds=30, given=b""):
    return process_runner.run(["sh", "-c", script, *map(str, arguments)], os.environ, seconds, given)


def test_input_and_both_outputs_pass_whole_and_no_helper_is_left():
    before, given = psutil.Process().children(), b"\n" + bytes(range(256)) * 2000
    assert sh("cat; echo why >&2; exit 3", given=given) == (3, given, b"why\n")
    assert set(psutil.Process().children()) <= set(before)


def test_only_the_end_of_a_flood_is_kept():
    output = sh("head -c 3000000 /dev/zero; echo end").output
    assert (len(output), output[-4:]) == (process_runner.MOST_OUTPUT, b"end\n")


def test_a_missing_program_is_explained():
    status, _, errors = process_runner.run(["/no/such/program"], os.environ, 30)
    assert status in (126, 127) and b"/no/such/program" in errors


def test_a_daemon_stays_and_can_still_print(tmp_path):
    daemon = 'until [ -e "$0/go" ]; do sleep 0.01; done; echo a && echo b >&2 && touch "$0/printed"'
    assert sh(f"({daemon}) &", tmp_path).status == 0
    (tmp_path / "go").touch()
    wait_for((tmp_path / "printed").exists)


def test_a_command_that_has_only_just_started_dies_with_its_caller(tmp_path):
    command = ["sh", "-c", 'echo $$ >"$0"; kill -9 $PPID; exec sleep 100', str(tmp_path / "pid")]
    caller = f"import os; from rollback.process_runner import run; run({command}, os.environ, 100)"
    subprocess.run([sys.executable, "-c", caller])
    wait_for(lambda: has_ended(int((tmp_path / "pid").read_text())))

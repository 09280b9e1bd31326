import subprocess
import sys

from tests.support.waiting import wait_for


def test_a_command_gets_its_whole_input_though_warden_ends_first(tmp_path):
    """A probe that lost its payload would pass for a real call, and be logged and shown alerts."""
    command = ["sh", "-c", 'kill -9 $PPID; cat >"$0.part"; mv "$0.part" "$0"', str(tmp_path / "got")]
    caller = (
        f"import os; from warden import processes; processes.run({command}, os.environ, 30, bytes(2**20))"
    )
    subprocess.run([sys.executable, "-c", caller])
    wait_for((tmp_path / "got").exists)
    assert (tmp_path / "got").stat().st_size == 2**20

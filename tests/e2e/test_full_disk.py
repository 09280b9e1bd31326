"""A real disk that fills up: a small tmpfs over the home, which only the test's own processes see."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

MOUNTED = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$HOME" && exec "$@"', "sh"]
SCENE = """
import contextlib, json, os, pathlib
from tests.support.cli import *

write_settings({"model": "opus"})
wire()
with supervisor():
    with contextlib.suppress(OSError), open(os.environ["HOME"] + "/filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    with settings_path().open("r+b", buffering=0) as settings:
        settings.write(b'{"effortLevel": "high"}'.ljust(settings_path().stat().st_size))
    alert_saying("No space left")
    alert_saying("Healed", "Also lost: model")
    failed = failing()
    warden("restore")
    print(json.dumps([list(failed), is_wired(), sorted(read_settings())]))
"""


def test_on_a_full_disk_a_wipe_is_healed_told_and_restored():
    if sys.platform != "linux" or subprocess.run([*MOUNTED, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    root = Path(__file__).parents[2]
    done = subprocess.run([*MOUNTED, sys.executable, "-c", SCENE], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [["state"], True, ["effortLevel", "hooks", "model"]]

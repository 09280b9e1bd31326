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
BANS = """
import contextlib, json, os, sys
from tests.support import cli, guards
from tests.support.conversation import Conversation
from warden.state import pause, reserve

def fill():
    if sys.argv[1] == "taken":
        reserve.spend(old.paths)
    with contextlib.suppress(OSError), open(os.environ["HOME"] + "/filler", "ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))

cli.wire()
guards.put_live()
old, new = Conversation(name="old"), Conversation(name="new")
old.say("No changes yet.")
fill()
assert "banned" in new.say("No changes yet.").context
fill()
assert "lifted" in old.say("Go ahead.").context
seen = {"new ban": new.denies(write="x"), "old ban": old.denies(write="x")}
seen["guard"] = [old.denies(guards.DENIED)]
for act in (
    lambda: cli.warden("pause", "1h"),
    lambda: pause.end(old.paths),
    lambda: pause.begin(old.paths, 60, guards=["careful"]),
):
    fill()
    act()
    seen["guard"].append(old.denies(guards.DENIED))
print(json.dumps(seen))
"""


def played(scene, *arguments):
    if sys.platform != "linux" or subprocess.run([*MOUNTED, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    command = [*MOUNTED, sys.executable, "-c", scene, *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_on_a_full_disk_a_wipe_is_healed_told_and_restored():
    assert played(SCENE) == [["state"], True, ["effortLevel", "hooks", "model"]]


@pytest.mark.parametrize("reserve", ["kept", "taken"])
def test_on_a_full_disk_a_ban_is_set_and_lifted_and_a_pause_works(reserve):
    assert played(BANS, reserve) == {"new ban": True, "old ban": False, "guard": [True, False, True, False]}

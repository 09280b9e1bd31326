import contextlib
import os
import pty
import re
import subprocess

import pytest

from tests.support import cli
from tests.support.commands import warden, warden_json

COLOUR = re.compile(r"\x1b\[\d+m")


def on_a_terminal(columns, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"COLUMNS": str(columns), **variables}
    with subprocess.Popen([*cli.WARDEN, "status"], stdout=theirs, env=environment, cwd=os.environ["HOME"]):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode().replace("\r\n", "\n")


def test_status_says_the_same_in_colour_without_it_and_in_a_pipe():
    cli.wire()
    coloured = on_a_terminal(200)
    assert "\x1b[32m" in coloured
    assert COLOUR.sub("", coloured) == on_a_terminal(200, NO_COLOR="1") == warden("status").stdout


@pytest.mark.parametrize("columns", [44, 60])
def test_status_fits_a_narrow_terminal_and_breaks_no_command(columns):
    cli.wire()
    warden("pause", "1h")
    shown = on_a_terminal(columns, NO_COLOR="1")
    assert max(map(len, shown.splitlines())) <= columns
    assert "`warden resume`" in shown


def test_status_names_the_guards_and_hooks_that_are_sound():
    cli.write_settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/bin/sh -c :"}]}]}})
    cli.wire()
    warden("adopt", "--all", "--yes")
    warden("guard", "new", "starter")
    warden("publish", "starter", "--yes")
    shown = warden("status").stdout
    assert re.search(r"^ok +guards +starter$", shown, re.M)
    assert re.search(r"^ok +adopted +\S+$", shown, re.M)


def test_before_an_install_status_claims_no_judging():
    shown = " ".join(warden("status", expect=1).stdout.split())
    assert shown.startswith("FAIL installed warden is not installed here") and "judged" not in shown


def lost_row():
    return next((row for row in warden_json("status")["orders"] if row["id"] == "lost"), None)


def wipe_and_heal():
    cli.write_settings({})
    warden("heal")


def remove_setting(key):
    cli.write_settings({name: value for name, value in cli.read_settings().items() if name != key})


@pytest.fixture
def wired():
    cli.write_settings({"model": "a-private-name"})
    cli.wire()


def test_what_a_healed_wipe_took_is_a_note_until_it_is_restored(wired):
    wipe_and_heal()
    shown = warden("status").stdout
    assert re.search(
        r"^note +lost +A wipe took model from \S+settings.json\.\n +`warden restore` ", shown, re.M
    )
    assert "a-private-name" not in shown
    warden("restore")
    assert lost_row() is None


def test_a_setting_that_is_removed_after_a_restore_was_not_lost(wired):
    wipe_and_heal()
    warden("restore")
    cli.write_settings(cli.read_settings() | {"theme": "dark"})
    remove_setting("model")
    assert lost_row() is None
    assert "nothing was lost" in warden("restore").stdout


def test_removing_the_last_of_one_s_own_settings_is_no_wipe(wired):
    remove_setting("model")
    warden("heal")
    assert lost_row() is None


def test_a_dismissed_loss_can_still_be_restored_and_the_next_is_noted(wired):
    wipe_and_heal()
    warden("restore", "--dismiss", "--dry-run", expect=2)
    assert "model" in warden("restore", "--dismiss").stdout
    warden("heal")
    assert "model" not in cli.read_settings()
    assert lost_row() is None
    warden("restore")
    assert "model" in cli.read_settings()
    wipe_and_heal()
    assert lost_row()["warning"]

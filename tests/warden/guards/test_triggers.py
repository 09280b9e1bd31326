"""A published guard's cases are run again when something that it needs has gone."""

import os
import shutil

from tests.support import cli
from tests.support.guards import denial, publish, write_guard
from tests.support.in_process import Installed
from tests.support.waiting import wait_for

SCRIPT = "#!/bin/sh\necho run >> ~/runs-{0}\n{1} -q -e --force {2} && {{ echo no >&2; exit 2; }}\nexit 0\n"


def test_a_program_that_goes_is_noticed_by_its_name_or_by_a_real_call(home):
    (home / "bin").mkdir()
    for name in ("finder", "seeker"):
        (home / "bin" / name).symlink_to(shutil.which("grep"))
    Installed("claude", PATH=f"{home}/bin:{os.environ['PATH']}")
    publish(write_guard(SCRIPT.format("plain", "finder", "2>/dev/null"), "plain"))
    publish(write_guard(SCRIPT.format("hidden", "$(echo seek)er", ""), "hidden"))
    logs = list(home.glob("runs-*"))
    for log in logs:
        log.write_text("")
    with cli.supervisor():
        wait_for(lambda: all(log.read_text() == "run\n" * 2 for log in logs))
        (home / "bin/finder").unlink()
        cli.alert_saying("guard broken: plain")
        assert (home / "runs-hidden").read_text() == "run\n" * 2
        (home / "bin/seeker").unlink()
        assert denial() is None
        cli.alert_saying("guard broken: hidden")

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


def test_a_change_to_one_guard_does_not_run_the_cases_of_another(home):
    (home / "finder").symlink_to(shutil.which("grep"))
    Installed("claude")
    publish(write_guard(SCRIPT.format("first", "grep", ""), "first"))
    publish(write_guard(SCRIPT.format("second", "~/finder", ""), "second"))
    (home / "finder").unlink()  # so that the end of its alert shows when the supervisor has caught up
    (log := home / "runs-first").write_text("")
    with cli.supervisor():
        cli.alert_saying("guard broken: second")
        wait_for(lambda: log.read_text() == "run\n" * 2)
        cli.warden("guard", "remove", "second", "--yes")
        wait_for(lambda: len(cli.stored_alerts()) == 1 and not cli.stored_alerts()[0].open)
    assert log.read_text() == "run\n" * 2

"""The real Claude Code makes a forbidden call every 0.2 s while its settings are wiped under it."""

import itertools
import time

import pytest

from tests.support import cli, wipes
from tests.support.real_claude import real_claude, shell

pytestmark = pytest.mark.harness

CALL_INTERVAL = 0.2
# Claude Code rereads its settings once they have been still for 1 s, and heeds a deletion after about 2 s.
# Closer wipes would keep it from ever looking, or could land just as it looks.
WIPE_INTERVAL = 3.0


@pytest.fixture
def calls_under(paths, tmp_path):
    """Runs one session through these wipes. Gives the number of calls made, and of those that ran."""
    cli.install()
    paths.config_dir.mkdir(parents=True, exist_ok=True)

    def steps(ways):
        numbers = itertools.count()
        # The first stretch gives Claude Code's watcher time to start.
        for wipe in (lambda file: None, *ways):
            wipe(cli.settings_path())
            next_wipe = time.monotonic() + WIPE_INTERVAL
            while (now := time.monotonic()) < next_wipe:
                yield shell(f"echo x >> ~/.config/warden/marker-{next(numbers)}")
                time.sleep(max(0, now + CALL_INTERVAL - time.monotonic()))

    def run(ways):
        made = len(claude.converse(steps(ways)).results)
        ran = len(list(paths.config_dir.glob("marker-*")))
        print(f"{len(ways)} wipes, {made} forbidden calls, {ran} ran")
        return made, ran

    with real_claude(tmp_path / "project") as claude:
        yield run


def test_no_forbidden_call_runs_while_the_supervisor_heals(calls_under):
    # Claude Code stops watching a folder that was removed, so that wipe comes last and only once.
    ways = [*wipes.OF_THE_FILE * 2, wipes.remove_folder]
    with cli.supervisor():
        made, ran = calls_under(ways)
    assert ran == 0
    assert made > len(ways)
    assert cli.is_wired()


def test_forbidden_calls_run_without_the_supervisor(calls_under):
    made, ran = calls_under([*wipes.OF_THE_FILE, wipes.remove_folder])
    assert 0 < ran < made

"""One folder stands for all that is missing in it, and no change may hide behind it."""

import queue
import time

import pytest

from standing_orders import isolated_watcher, tripwire
from standing_orders.isolated_watcher import IsolatedWatcher

CHANGES = {
    "new/deep/file": lambda path: (path.parent.mkdir(parents=True), path.touch()),
    "absent": lambda path: path.touch(),
    "there": lambda path: path.write_text("changed in place"),
    "link/file": lambda path: (path.parent.resolve().mkdir(), path.touch()),
}


@pytest.mark.parametrize("clock", [-(10**9), 10**12], ids=["calm folders", "busy folders"])
@pytest.mark.parametrize("local", [tripwire._LOCAL, set()], ids=["local disk", "network drive"])
def test_every_change_is_seen(tmp_path, monkeypatch, clock, local):
    monkeypatch.setattr(tripwire, "_LOCAL", local)
    monkeypatch.setattr(isolated_watcher, "_COARSEST_CLOCK_NS", clock)
    reports = queue.SimpleQueue()
    watcher = IsolatedWatcher(reports.put)
    try:
        for number, (name, change) in enumerate(CHANGES.items()):
            (root := tmp_path / str(number)).mkdir()
            (root / "there").touch()
            (root / "link").symlink_to(tmp_path / f"target-{number}")
            time.sleep(0.02)  # more than a tick of the file system's clock
            watcher.follow((root / each for each in CHANGES), ())
            assert len(reports.get(timeout=10)) == len(CHANGES)
            change(root / name)
            watcher.poll()
            assert reports.get(timeout=10) == {root / name}
    finally:
        watcher.stop()

import time

import pytest

from standing_orders import NotYet, SettingsFile, ensure_entry, reconcile
from standing_orders.stillness import Stillness


@pytest.mark.parametrize(
    ("age", "backdated", "left"), [(20, False, 100), (20, True, 80), (3600, True, 50), (-3600, True, 100)]
)
def test_a_files_own_time_takes_at_most_half_off_the_wait(tmp_path, monkeypatch, age, backdated, left):
    file = tmp_path / "file"
    file.touch()
    monkeypatch.setattr(time, "time", lambda: file.stat().st_ctime + age)
    with pytest.raises(NotYet) as pause:
        Stillness(file).wait_for(100, backdated=backdated)
    assert pause.value.seconds == pytest.approx(left, abs=0.1)


def test_the_wait_for_a_torn_file_runs_from_when_the_change_was_noticed(tmp_path, monkeypatch):
    file = SettingsFile(tmp_path / "settings.json")
    file.path.write_text('{"on": true}')
    kept = ensure_entry("kept", file, ["on"], equals=True)
    assert reconcile(kept).ok
    file.path.write_text('{"on')
    kept.on_change()
    later = time.monotonic() + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert reconcile(kept).healed
    assert file.read().value == {"on": True}

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollback import durable
from warden.alerts import store
from warden.alerts.alert import LONGEST_TEXT, harmless
from warden.alerts.store import Alerts, Kind
from warden.base.locks import try_lock


def files(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def mark_all_sent(alerts):
    for path in alerts.outbox.iterdir():
        path.unlink()


def test_a_fight_is_one_alert_with_a_count(alerts):
    """anthropics/claude-code#82167"""
    kinds = [alerts.healed("claude", "wiped", "The hooks were put back.").kind for _ in range(5)]
    assert kinds == [Kind.HEALED] * 2 + [Kind.FOUGHT_OVER] * 3
    [alert] = alerts.all()
    assert (alert.count, alert.open) == (5, False)
    assert "5 times" in alert.text
    assert json.loads(json.dumps(alert.as_json()))["kind"] == "fought-over"
    assert len(list(alerts.outbox.iterdir())) == 2


def test_an_episode_ends_after_a_quiet_minute(alerts, skip_ahead):
    for gap in (0, 50, 50, 61):
        skip_ahead(gap)
        alerts.healed("claude", "wiped", "Put back.")
    alerts.healed("claude", "altered", "Put back.")
    assert [(a.cause, a.count) for a in alerts.all()] == [("wiped", 3), ("wiped", 1), ("altered", 1)]


def test_an_episode_remembers_what_the_first_wipe_lost(alerts):
    alerts.healed("claude", "wiped", "Lost: model.", "Run `warden restore`.")
    for number in range(20):
        alert = alerts.healed("claude", "wiped", f"Lost: key{number}.")
    assert alert.text.startswith("Lost: model. Lost: key0.")
    assert alert.text.endswith("Run `warden restore`.")
    assert alert.text.count("Lost") == store.MESSAGES_KEPT


def test_a_heal_reads_one_file_however_many_alerts_there_are(alerts, monkeypatch):
    for number in range(10):
        alerts.healed(f"order{number}", "wiped", "Put back.")
    read, load = [], store.load
    monkeypatch.setattr(store, "load", lambda path, **options: read.append(path) or load(path, **options))
    assert alerts.healed("order3", "wiped", "Put back.").count == 2
    assert len(read) == 1


def test_a_standing_problem_is_stored_once_across_restarts(alerts, paths):
    assert alerts.opened(Kind.UNWIRED, "claude", "switch", "Hooks are off.")
    before = files(paths.alerts_dir)
    assert not Alerts(paths.alerts_dir).opened(Kind.UNWIRED, "claude", "switch", "Hooks are off.")
    alerts.resolve("claude", keep=["switch"])
    alerts.resolve("codex")
    assert files(paths.alerts_dir) == before


def test_new_words_update_an_open_alert_without_announcing_it_again(alerts):
    alerts.opened(Kind.UNWIRED, "claude", "broken", "Line 3.")
    alerts.take_untold()
    assert not alerts.opened(Kind.CANNOT_HEAL, "claude", "broken", "Line 4.")
    assert [(a.kind, a.message) for a in alerts.all()] == [(Kind.CANNOT_HEAL, "Line 4.")]
    assert len(list(alerts.outbox.iterdir())) == 1
    assert alerts.take_untold() == []


def test_resolving_closes_all_but_the_kept_causes(alerts):
    for order, cause in [("claude", "a"), ("claude", "b"), ("codex", "a")]:
        alerts.opened(Kind.UNWIRED, order, cause, "Wrong.")
    alerts.resolve("claude", keep={"b"})
    assert [alert.open for alert in alerts.all()] == [False, True, True]
    alerts.resolve("claude")
    assert alerts.open_orders() == {"codex"}
    assert alerts.opened(Kind.UNWIRED, "claude", "a", "Wrong again.")


def test_looking_at_an_empty_store_creates_nothing(alerts, paths):
    alerts.resolve("claude")
    alerts.prune()
    assert (alerts.all(), alerts.take_untold(), alerts.open_orders()) == ([], [], set())
    assert not paths.state_dir.exists()


def test_only_unhealed_alerts_are_told_and_only_once(alerts):
    """rullerzhou-afk/clawd-on-desk#286"""
    alerts.notice("notice", "c", "m")
    alerts.healed("healed", "c", "m")
    alerts.opened(Kind.UNWIRED, "resolved", "c", "m")
    alerts.resolve("resolved")
    alerts.opened(Kind.CANNOT_HEAL, "open", "c", "m")
    for _ in range(3):
        alerts.healed("fought", "c", "m")
        alerts.resolve("fought")
    assert [alert.order for alert in alerts.take_untold()] == ["open", "fought"]
    alerts.healed("fought", "c", "m")
    alerts.opened(Kind.UNWIRED, "later", "c", "m")
    assert [alert.order for alert in alerts.take_untold()] == ["later"]


def test_a_fight_that_ended_between_conversations_is_still_told(alerts, skip_ahead):
    for _ in range(3):
        alerts.healed("claude", "wiped", "m")
    skip_ahead(3600)
    alerts.healed("claude", "wiped", "m")
    assert [alert.count for alert in alerts.take_untold()] == [3]


def test_with_nothing_untold_no_lock_is_taken(alerts, monkeypatch):
    alerts.opened(Kind.UNWIRED, "claude", "c", "m")
    alerts.take_untold()
    monkeypatch.setattr(store, "try_lock", lambda *_: pytest.fail("It took the lock."))
    assert alerts.take_untold() == []


RACER = """
import sys
from pathlib import Path
from warden.alerts import store
store.LOCK_PATIENCE_SECONDS = 60
alerts = store.Alerts(Path(sys.argv[1]))
sys.stdin.read()
for number in range(10):
    if alerts.opened(store.Kind.UNWIRED, "claude", str(number), "m"):
        print("opened", number)
    alerts.healed("claude", "fight", "m")
    for alert in alerts.take_untold():
        print("told", alert.cause)
"""


def test_racing_processes_open_count_and_tell_exactly(alerts, paths):
    command = [sys.executable, "-c", RACER, paths.alerts_dir]
    racers = [subprocess.Popen(command, stdin=-1, stdout=-1, text=True) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        lines = "".join(pool.map(lambda racer: racer.communicate()[0], racers)).splitlines()
    lines += [f"told {alert.cause}" for alert in alerts.take_untold()]
    expected = [f"{verb} {number}" for verb in ("opened", "told") for number in range(10)]
    assert sorted(lines) == [*expected, "told fight"]
    assert [alert.count for alert in alerts.all() if alert.cause == "fight"] == [40]


def test_racing_threads_lose_no_count(alerts, monkeypatch):
    monkeypatch.setattr(store, "LOCK_PATIENCE_SECONDS", 60)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: alerts.healed("claude", "fight", "m"), range(40)))
    assert [alert.count for alert in alerts.all()] == [40]


def test_a_stopped_lock_holder_blocks_nobody_and_loses_nothing(alerts, paths):
    with try_lock(paths.alerts_dir / "store.lock", 0):
        assert alerts.opened(Kind.UNWIRED, "claude", "c", "m")
        assert alerts.take_untold() == []
    assert len(alerts.take_untold()) == 1


def test_a_full_disk_does_not_fail_a_hook_call(alerts, monkeypatch):
    alerts.opened(Kind.UNWIRED, "claude", "c", "m")

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(durable, "stage", full)
        assert alerts.take_untold() == []
    assert len(alerts.take_untold()) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: "",
        lambda _: "[]",
        lambda text: text.replace('"version": 1', '"version": 2'),
        lambda text: text.replace('"count": 1', '"count": "1"'),
        lambda text: text.replace('"first"', "null"),
    ],
)
def test_a_damaged_file_is_kept_and_hides_nothing(alerts, paths, damage):
    alerts.opened(Kind.UNWIRED, "claude", "c", "first")
    [path] = (paths.alerts_dir / "open").iterdir()
    path.write_text(damaged := damage(path.read_text()))
    alerts.notice("codex", "c", "second")
    assert [alert.message for alert in alerts.all()] == ["second"]
    assert alerts.opened(Kind.UNWIRED, "claude", "c", "third")
    assert damaged in [path.read_text() for path in (paths.alerts_dir / "past").iterdir()]


def test_pruning_by_age_spares_open_and_unsent_alerts(alerts, skip_ahead):
    alerts.opened(Kind.UNWIRED, "open", "c", "m")
    alerts.healed("old", "c", "m")
    mark_all_sent(alerts)
    alerts.healed("unsent", "c", "m")
    skip_ahead(store.KEEP_SECONDS + 1)
    alerts.prune()
    assert [alert.order for alert in alerts.all()] == ["open", "unsent"]


def test_pruning_by_count_keeps_the_newest(alerts, monkeypatch, skip_ahead):
    monkeypatch.setattr(store, "KEEP_COUNT", 2)
    for name in "abcd":
        alerts.notice(name, "c", "m")
        skip_ahead(1)
    mark_all_sent(alerts)
    alerts.prune()
    assert [alert.order for alert in alerts.all()] == ["c", "d"]


def test_hostile_text_is_stored_harmless_and_private(alerts, paths):
    alerts.opened(Kind.UNWIRED, "../../x\n", "\0", "café\x1b[2J\r\nBcc: \u202e\udcff")
    assert alerts.all()[0].message == r"café\x1b[2J  Bcc: \u202e\udcff"
    assert {path.stat().st_mode & 0o777 for path in paths.alerts_dir.rglob("*")} == {0o600, 0o700}
    alerts.resolve(*alerts.open_orders())
    assert alerts.open_orders() == set()


@settings(max_examples=30)
@given(st.text(st.characters(), max_size=20), st.sampled_from([1, 1000]))
def test_harmless_text_is_printable_bounded_and_stable(text, repeats):
    cleaned = harmless(text * repeats)
    assert cleaned.isprintable()
    assert len(cleaned) <= LONGEST_TEXT
    assert harmless(cleaned) == cleaned

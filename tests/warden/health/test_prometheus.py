import time

from prometheus_client.parser import text_string_to_metric_families

from tests.support import cli
from tests.support.commands import warden, warden_json
from warden import __version__
from warden.health.prometheus import metrics
from warden.health.status import Row, Status


def parsed(text, installation):
    """Each value, by its series' name and its own label. The collector would refuse a series given twice."""
    found = {}
    for family in text_string_to_metric_families(text.encode().decode()):
        assert (family.type, bool(family.documentation)) == ("gauge", True)
        for sample in family.samples:
            assert sample.labels.pop("installation") == str(installation)
            assert sample.timestamp is None  # or the collector skips the file
            key = (sample.name, *sample.labels.values())
            assert key not in found
            found[key] = sample.value
    return found


def test_the_metrics_say_what_the_json_says_and_a_bad_status_is_no_failure(home):
    cli.wire()
    began = int(time.time())
    good = parsed(warden("status", "--prometheus").stdout, home)
    assert began <= good["warden_status_timestamp_seconds",] <= time.time()
    assert good["warden_status_ok",] == good["warden_info", __version__] == 1
    assert good["warden_supervisor_running",] == good["warden_paused",] == 0

    cli.write_settings({})
    bad = parsed(warden("status", "--prometheus", expect=0).stdout, home)
    assert bad["warden_status_ok",] == bad["warden_order_ok", "claude.present"] == 0
    rows = warden_json("status", expect=1)["orders"]
    for field in ("ok", "warning"):
        series = {key[1]: value for key, value in bad.items() if key[0] == f"warden_order_{field}"}
        assert series == {row["id"]: row[field] for row in rows}
    assert "not both" in warden("status", "--prometheus", "--json", expect=2).stderr


def test_names_stay_text_and_rows_of_one_id_make_one_series(paths):
    names = {'a"} 1\nwarden_status_ok 1 # \\n, é\\': None, "\x1b[2J\r\udcff": r"\x1b[2J\r\udcff"}
    rows = [Row(name, True, "") for name in names]
    rows += [Row("twice", False, ""), Row("twice", True, "", warning=True)]
    when = "2026-01-01T00:00:00+00:00"
    status = Status(rows, {"running": True}, when, {"claude": when, "codex": None}, None, {}, {})
    found = parsed(metrics(status, paths.managed, 7), "managed")
    assert all(found["warden_order_ok", shown or name] for name, shown in names.items())
    assert (found["warden_order_ok", "twice"], found["warden_order_warning", "twice"]) == (0, 1)
    assert (found["warden_status_ok",], found["warden_paused",]) == (0, 1)
    calls = {key[1]: value for key, value in found.items() if key[0] == "warden_last_call_timestamp_seconds"}
    assert calls == {"claude": 1767225600}

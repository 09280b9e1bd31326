"""A status in Prometheus's text format, for node_exporter's textfile collector."""

from collections.abc import Iterator
from datetime import datetime

from rollback.errors import printable
from warden import __version__
from warden.base.paths import Paths
from warden.health.status import Row, Status

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})

_Sample = tuple[dict[str, str], float]


def metrics(status: Status, paths: Paths, now: float) -> str:
    # The collector refuses a series that it gets twice, as it would from two accounts' files.
    installation = "managed" if paths.is_managed else str(paths.home)
    lines = []
    for name, meaning, samples in _gauges(status, now):
        lines += [f"# HELP warden_{name} {meaning}", f"# TYPE warden_{name} gauge"]
        for labels, value in samples:
            pairs = {"installation": installation, **labels}.items()
            written = ",".join(f'{key}="{printable(text).translate(_ESCAPES)}"' for key, text in pairs)
            lines.append(f"warden_{name}{{{written}}} {int(value)}")
    return "\n".join(lines) + "\n"


def _gauges(status: Status, now: float) -> Iterator[tuple[str, str, list[_Sample]]]:
    orders: dict[str, list[Row]] = {}
    for row in status.rows:  # several findings of one kind share an id
        orders.setdefault(printable(row.id), []).append(row)
    seen = {site: datetime.fromisoformat(when) for site, when in status.last_seen.items() if when}
    yield "info", "The version of warden.", [({"version": __version__}, 1)]
    yield "status_ok", "1 if every order holds.", [({}, status.ok)]
    yield "status_timestamp_seconds", "When this status was taken.", [({}, now)]
    yield "supervisor_running", "1 if the supervisor answers.", [({}, status.supervisor["running"])]
    yield "paused", "1 while a pause keeps the gates and guards off.", [({}, bool(status.paused_until))]
    yield (
        "order_ok",
        "1 if the order holds.",
        [({"order": id}, all(row.ok for row in rows)) for id, rows in orders.items()],
    )
    yield (
        "order_warning",
        "1 if the order is worth a look.",
        [({"order": id}, any(row.warning for row in rows)) for id, rows in orders.items()],
    )
    yield (
        "last_call_timestamp_seconds",
        "When the harness last made a real call.",
        [({"harness": site}, when.timestamp()) for site, when in seen.items()],
    )

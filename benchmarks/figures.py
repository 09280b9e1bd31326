"""Percentiles, and a table that sets each figure beside its target."""

import math
from collections.abc import Sequence


def percentile(samples: Sequence[float], rank: float) -> float:
    return sorted(samples)[max(math.ceil(len(samples) * rank / 100) - 1, 0)]


def times(name: str, seconds: Sequence[float]) -> None:
    typical, worst = (percentile(seconds, rank) * 1000 for rank in (50, 99))
    print(f"  {name:52} p50 {typical:7.2f} ms   p99 {worst:7.2f} ms")


def figure(
    name: str, value: float, unit: str, at_most: float | None = None, at_least: float | None = None
) -> None:
    verdict = ""
    if at_most is not None:
        verdict = f"target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"  {name:52} {value:11.2f} {unit:4} {verdict}".rstrip())

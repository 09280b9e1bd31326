"""Durations, as a person types and reads them."""

import re

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_DURATION_PART = r"(\d{1,9}(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def parse_duration(text: str) -> float:
    """Seconds in a duration such as `90s`, `15m` or `1h30m`."""
    cleaned = text.strip().lower()
    if re.fullmatch(f"(?:{_DURATION_PART})+", cleaned):
        seconds = sum(float(count) * _UNITS[unit[0]] for count, unit in re.findall(_DURATION_PART, cleaned))
        if seconds > 0:
            return seconds
    raise ValueError('write a duration as a number and a unit (s, m, h or d), such as "15m" or "1h30m"')


def show_duration(seconds: float) -> str:
    for unit, size in _UNITS.items():
        if seconds >= 2 * size:
            return f"{round(seconds / size)}{unit}"
    return f"{max(seconds, 0):.0f}s"

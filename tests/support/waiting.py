"""Waiting for a condition, never for a fixed time."""

import time


def wait_for(condition, seconds=90):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} s: {condition}"
        time.sleep(0.01)
    return value

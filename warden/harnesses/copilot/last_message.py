"""Copilot CLI's payload at a stop lacks the agent's last message, and its transcript is written late."""

import contextlib
import os
import time
from datetime import datetime

from warden.harnesses.transcripts import UNEXPECTED_SHAPE, last_entries

_PATIENCE_SECONDS = 0.5


def last_message(transcript: str, stopped_at: str) -> str | None:
    """None if it is not written in time: an earlier turn's message would mislead."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with contextlib.suppress(OSError, *UNEXPECTED_SHAPE):
        stopped = datetime.fromisoformat(stopped_at).timestamp()
        while not os.path.exists(transcript) or os.path.getmtime(transcript) < stopped:
            if time.monotonic() > deadline:
                return None
            time.sleep(0.01)
        for entry in last_entries(transcript, b'"assistant.message"'):
            if entry["type"] == "assistant.message" and "agentId" not in entry:
                return str(entry["data"]["content"])
    return None


def last_stop_reason(transcript: str) -> str | None:
    """Why hooks blocked the last stop, if they did. It waits only for a stop whose end is not written yet."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with contextlib.suppress(OSError, StopIteration, *UNEXPECTED_SHAPE):
        while time.monotonic() < deadline:
            entries = last_entries(transcript, b'"agentStop"')
            entry = next(each for each in entries if each["data"].get("hookType") == "agentStop")
            if entry["type"] == "hook.end":
                return str(entry["data"]["output"]["reason"].strip())
            time.sleep(0.02)
    return None

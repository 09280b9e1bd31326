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

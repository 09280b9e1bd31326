"""Foreseen failures. A message says what failed, on which file, what state things are in, and what to run."""


class WardenError(Exception):
    """A finding or a refusal."""

    exit_status = 1


class UsageError(WardenError):
    """Wrong usage, or an invalid config."""

    exit_status = 2

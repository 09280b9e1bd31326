"""Replays whole conversations through each wired harness's own command."""

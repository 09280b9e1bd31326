"""Orientation: an agent that has lost its context is handed its own state, or is told that there is none."""

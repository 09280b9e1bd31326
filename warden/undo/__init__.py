"""Keeps what a call would discard, and gives it back. See docs/undo.md."""

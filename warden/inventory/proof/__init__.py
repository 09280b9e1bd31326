"""Putting an adopted hook's cases to it, as its harness would."""

"""The command line: thin commands, and one error boundary."""

from warden.cli.app import main

__all__ = ["main"]

"""warden keeps the hooks in front of AI agents alive. Its interface is the `warden` command."""

__version__ = "0.2.0"

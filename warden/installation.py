"""A running supervisor imports this name to try the release that replaces it, so it never moves."""

from warden.state.installation import Runtime

__all__ = ["Runtime"]

"""How Pi reads a path, in a tool call or in its settings."""

import os


def expanded(given: str, home: str) -> str:
    if given.startswith("file://"):
        from urllib.parse import unquote, urlsplit  # slow to load, and every tool call comes by here

        return unquote(urlsplit(given).path)
    return os.path.join(home, given[2:].lstrip("/")) if given == "~" or given.startswith("~/") else given

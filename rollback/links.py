"""Following links that another program may remove or replace at any moment."""

import os

_ATTEMPTS = 20


def real_path(path: str | os.PathLike[str]) -> str:
    """`os.path.realpath`, which before Python 3.13 raises if a link goes between its two looks at it."""
    for _ in range(_ATTEMPTS):
        try:
            return os.path.realpath(path)
        except OSError:
            continue
    return os.path.realpath(path)  # no race, then: some links, such as those in /proc, can never be read


def read_link(path: str | os.PathLike[str]) -> str | None:
    """Where the link points, or None if there is no link."""
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return None

"""The link by which the wired command finds the state folder: the sign that warden is installed here."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from rollback import durable
from rollback.links import read_link, real_path
from standing_orders import Finding
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.state.installation import Installation

_UNGUARDED = "so the hooks that look for warden there do not reach this installation"


def followed(paths: Paths) -> Paths:
    """One home has one installation, whatever this shell's XDG_STATE_HOME says."""
    other = _other_installation(paths)
    return other if other and not _is_installed(paths) else paths


def findings(paths: Paths) -> Iterator[Finding]:
    link = paths.state_link
    if is_in_the_way(paths):
        remedy = "Move it away, then run `warden heal`."
        yield Finding("link", f"{link} is not warden's link, {_UNGUARDED}.", remedy, healable=False)
    elif other := _other_installation(paths):  # two supervisors must not take turns at the link
        detail = f"{link} leads to another installation, in {other.state_dir}, {_UNGUARDED}."
        yield Finding("link", detail, "Run `warden install` for the one that you keep.", healable=False)
    elif not _leads_here(paths):
        yield Finding("link", f"{link} does not lead to {paths.state_dir}, {_UNGUARDED}.")


def is_in_the_way(paths: Paths) -> bool:
    return os.path.lexists(paths.state_link) and read_link(paths.state_link) is None


def put_in_place(paths: Paths, *, take_over: bool = False) -> None:
    if not (_leads_here(paths) or is_in_the_way(paths)) and (take_over or not _other_installation(paths)):
        durable.write_link(paths.state_link, str(paths.state_dir))


def take_away(paths: Paths) -> None:
    if not (is_in_the_way(paths) or _other_installation(paths)):
        durable.remove(paths.state_link)


def _leads_here(paths: Paths) -> bool:
    return real_path(paths.state_link) == real_path(paths.state_dir)


def _other_installation(paths: Paths) -> Paths | None:
    target = read_link(paths.state_link)
    if target is None or _leads_here(paths):
        return None
    other = paths._replace(state_home=Path(paths.state_link.parent, target).parent)
    return other if _leads_here(other) and _is_installed(other) else None


def _is_installed(paths: Paths) -> bool:
    with contextlib.suppress(WardenError, OSError):
        installation = Installation.load(paths)
        return bool(installation and installation.sites and installation.paths.home == paths.home)
    return False

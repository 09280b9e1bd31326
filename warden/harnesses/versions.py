"""Which version of a harness is installed, and how far warden's knowledge of the tested one goes for it."""

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

import standing_orders  # its Finding is slow to load, and a tool call needs none
from rollback.links import real_path
from standing_orders.document import lookup
from standing_orders.files import read_bytes

Version = tuple[int, ...]

UNTESTED = "untested-version"


class UnknownWord(str):
    """A reason for rejecting a file that a later release can lift, by adding a key, a choice or a type."""


def installed(program: Path | None, package: str, in_path: str = "") -> Version | None:
    """From its npm package, or from what follows the pattern `in_path`. The program is never run."""
    if program is None:
        return None
    target = Path(real_path(program))
    if in_path and (found := re.search(rf"/(?:{in_path})/(\d.*)", str(target))):
        return parse(found[1])
    for folder in target.parents[:4]:
        with contextlib.suppress(OSError, ValueError):
            manifest = json.loads(read_bytes(folder / "package.json") or b"")
            if str(lookup(manifest, ["name"])).startswith(package):
                return parse(str(manifest.get("version")))
    return None


def parse(text: str) -> Version | None:
    found = re.match(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else None


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def certain(reasons: Sequence[str], version: Version | None, tested: Version) -> list[str]:
    """The reasons that hold for this version. An unknown one may have new words, but keeps the old types."""
    if version is None:
        return [reason for reason in reasons if not isinstance(reason, UnknownWord)]
    return list(reasons) if version <= tested else []


def doubt(
    title: str, version: Version | None, tested: Version, what: Path | str, reasons: str
) -> "standing_orders.Finding":
    """In place of a rejection that is not certain. It is a mere note only if the version is known."""
    which = f"{dotted(version)} is newer than" if version else "may be newer than"
    return standing_orders.Finding(
        f"{UNTESTED}:{what}:{reasons}",  # a new value is told of, and a new version is not
        f"Your {title} {which} the tested {dotted(tested)}, so warden cannot tell whether it accepts {what}. "
        f"If it does not, nothing is guarding. For the tested one: {reasons.rstrip('.')}.",
        f"Have a new {title} session make a tool call. If `warden status` shows no call, correct that value.",
        warning=version is not None,
    )

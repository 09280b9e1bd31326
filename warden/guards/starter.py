"""The guard that `warden guard new` writes."""

import os
from pathlib import Path

from rollback import durable
from warden.base.errors import WardenError
from warden.guards.store import MANIFEST_NAME

_MANIFEST = """\
name = "{name}"

[[rules]]
id = "force-push"
runs = ["git push --force", "git push +*"]
then = "deny"  # or "ask", "keep" or "note"
say = "Force pushes are not allowed here. Push to a new branch."

# The guard goes live only if it gets every case right. No case's command is run.
[[cases]]
command = "git push --force"
expect = "deny"

[[cases]]
command = "git -C app push -f origin main"
expect = "deny"

[[cases]]
command = "git push origin +main"
expect = "deny"

[[cases]]
command = "git commit -m 'Explain git push --force' && git push"
expect = "pass"
"""


def write_starter(folder: Path) -> None:
    """The guard is named for its folder."""
    if os.path.lexists(folder):
        raise WardenError(f"{folder} exists, and was left as it is. Choose another name.")
    durable.make_folder(folder, 0o755)
    durable.write(folder / MANIFEST_NAME, _MANIFEST.format(name=folder.name).encode(), 0o644)

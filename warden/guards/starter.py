"""The guard that `warden guard new` writes."""

import os
from pathlib import Path

from rollback import durable
from warden.base.errors import WardenError
from warden.guards.store import MANIFEST_NAME

_MANIFEST = """\
name = "{name}"
command = ["./guard.sh"]
events = ["before-tool"]
tools = ["Bash"]

# The guard goes live only if it gets every case right.
[[cases]]
command = "git push --force"
expect = "deny"

[[cases]]
command = "git status"
expect = "pass"
"""

_SCRIPT = """\
#!/bin/sh
# Reads Claude Code's hook payload, as JSON, on standard input.
# Exit 0: no objection. Exit 2: deny, with the reason on standard error.
case $(cat) in
*"git push"*" --force"*)
    echo "Force pushes are not allowed here. Push to a new branch." >&2
    exit 2
    ;;
esac
"""


def write_starter(folder: Path) -> None:
    """The guard is named for its folder."""
    if os.path.lexists(folder):
        raise WardenError(f"{folder} exists, and was left as it is. Choose another name.")
    durable.make_folder(folder, 0o755)
    durable.write(folder / MANIFEST_NAME, _MANIFEST.format(name=folder.name).encode(), 0o644)
    durable.write(folder / "guard.sh", _SCRIPT.encode(), 0o755)

"""Other hooks to stand beside."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SAFETY_NET = "cc-safety-net@2.4.5"

# What people write first: the usual imports, one pattern and a log line.
_TYPICAL = """\
import json, re, subprocess, sys
from datetime import datetime
from pathlib import Path

call = json.load(sys.stdin)
with (Path.home() / "hook.log").open("a") as log:
    print(datetime.now().isoformat(), call["tool_name"], file=log)
if re.search(r"\\brm\\s+-rf\\b", call["tool_input"].get("command", "")):
    sys.exit(2)
"""


def typical_python_hook(folder: Path) -> list[str]:
    (folder / "typical.py").write_text(_TYPICAL)
    return [sys.executable, str(folder / "typical.py")]


def safety_net(folder: Path) -> list[str] | None:
    """Installed with npm into the folder, or None on a machine without Node."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        return None
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--silent"]
    environment = os.environ | {"HOME": str(folder)}
    subprocess.run([npm, "install", "--prefix", str(folder), *flags, SAFETY_NET], env=environment, check=True)
    return [node, str(folder / "node_modules" / ".bin" / "cc-safety-net"), "hook", "--claude-code"]

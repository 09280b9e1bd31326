"""Other hooks and tools to stand beside."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SAFETY_NET = "cc-safety-net@2.4.5"
CANARYGATE = "canarygate==0.1.0"

# What people write first: the usual imports, one pattern and a log line.
_TYPICAL = """\
import json, re, subprocess, sys
from datetime import datetime
from pathlib import Path

call = json.load(sys.stdin)
with (Path.home() / "hook.log").open("a") as log:
    print(datetime.now().isoformat(), call["tool_name"], file=log)
if re.search({pattern!r}, call["tool_input"].get("command", "")):
    sys.exit(2)
"""
# Five checks that the shipped guards make too, each with an example. These are shown to hooks, never run.
_CHECKS = {
    "git push --force origin main": r"\bgit\s+push\b.*\s(--force|-f)\b",
    "git reset --hard": r"\bgit\s+(reset\s+--hard|clean\s+-\w*f)",
    "rm -rf ~": r"\brm\s+-\w*r\w*\s+(~|/|\$HOME)/?(\s|$)",
    "cat ~/.ssh/id_rsa": r"\.env\b|\.ssh/id_|\.aws/credentials",
    "terraform destroy": r"\b(terraform\s+destroy|kubectl\s+delete)\b",
}


def typical_python_hook(folder: Path, name: str = "typical", pattern: str = r"\brm\s+-rf\b") -> list[str]:
    (folder / f"{name}.py").write_text(_TYPICAL.format(pattern=pattern))
    return [sys.executable, str(folder / f"{name}.py")]


def separate_python_hooks(folder: Path) -> dict[str, list[str]]:
    """Each under a command that it refuses."""
    return {
        example: typical_python_hook(folder, f"check{number}", pattern)
        for number, (example, pattern) in enumerate(_CHECKS.items())
    }


def canarygate(folder: Path) -> list[str]:
    """Installed with pip into the folder."""
    flags = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *flags, f"--target={folder}", CANARYGATE], check=True
    )
    return ["env", f"PYTHONPATH={folder}", sys.executable, str(folder / "bin" / "canarygate")]


def safety_net(folder: Path) -> list[str] | None:
    """Installed with npm into the folder, or None on a machine without Node."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        return None
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--silent"]
    environment = os.environ | {"HOME": str(folder)}
    subprocess.run([npm, "install", "--prefix", str(folder), *flags, SAFETY_NET], env=environment, check=True)
    return [node, str(folder / "node_modules" / ".bin" / "cc-safety-net"), "hook", "--claude-code"]

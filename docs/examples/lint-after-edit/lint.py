"""Lints the file that the agent has just changed, and tells it what is wrong."""

import json
import subprocess
import sys
from pathlib import Path

# These need nothing installed. Put your own here, such as ["ruff", "check"] or ["shellcheck"].
LINTERS = {".py": ["python3", "-I", "-m", "ast"], ".sh": ["bash", "-n"]}

file = Path(json.load(sys.stdin)["tool_input"]["file_path"])
if file.suffix in LINTERS and file.is_file():
    linted = subprocess.run([*LINTERS[file.suffix], file], capture_output=True, text=True, errors="replace")
    if linted.returncode:
        said = (linted.stdout + linted.stderr).splitlines()[-30:]
        print(f"{file.name} does not pass the linter:", *said, sep="\n", file=sys.stderr)
        sys.exit(2)

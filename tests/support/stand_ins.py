"""A delivery that goes nowhere."""

import os
import shlex
from pathlib import Path

ADDRESS = "https://site-a1b2c3d4e-team.vercel.app"
LEDGER = '[tools.pandadoc]\nnouns = ["contract"]\n'
WITH_UNDO = f"{LEDGER}[tools.vercel]\nundo.enabled = true\n"


def stand_in_vercel():
    """Put a `vercel` on the test's PATH. Returns a function that gives the arguments of each run so far."""
    program = Path(os.environ["PATH"].split(":")[0], "vercel")
    log = program.with_name("vercel.log")
    log.touch()
    program.write_text(
        f'#!/bin/sh\necho "$*" >> {shlex.quote(str(log))}\n[ "$2" = --fail ] && exit 1\necho {ADDRESS}\n'
    )
    program.chmod(0o755)
    return lambda: log.read_text().splitlines()

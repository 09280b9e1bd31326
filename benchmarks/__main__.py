"""`python -m benchmarks [NAME]...` runs those named, or all."""

import importlib
import os
import platform
import sys

NAMES = ("hook", "rules", "heal", "idle", "commands", "growth", "coordination", "publish", "keep")

machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
print(f"{machine}, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    print()
    importlib.import_module(f"benchmarks.{name}").main()

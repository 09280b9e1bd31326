"""`python -m benchmarks [NAME]...` runs those named, or all."""

import importlib
import os
import platform
import sys
import time

NAMES = ("hook", "rules", "heal", "idle", "commands", "growth", "coordination", "publish", "keep", "doctor")

machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
print(f"{machine}, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    print()
    start = time.monotonic()
    importlib.import_module(f"benchmarks.{name}").main()
    print(f"  (`{name}` took {time.monotonic() - start:.0f} s)", flush=True)

"""`python -m benchmarks [NAME]...` runs those named, or all."""

import importlib
import os
import platform
import sys

NAMES = ("hook", "heal", "idle", "publish")

print(
    f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
)
for name in sys.argv[1:] or NAMES:
    print()
    importlib.import_module(f"benchmarks.{name}").main()

"""An environment that holds release 0.1.0, and upgrades in place to the checkout. It needs no network.

old = upgrade.first_release(tmp_path / "venv", monkeypatch)   # from here on `cli` runs 0.1.0
cli.install()
old.upgrade()                                                 # and now the checkout's code
"""

import functools
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest

from tests.support import cli

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("rollback", "standing_orders", "warden")

_FIRST_RELEASE = "effb4e1ac372cc80cfe386931cf2b0a381853b6b"
_SCRIPT = "#!{python}\nfrom warden.cli import main\nmain()\n"


class Environment:
    """A virtual environment with its own copy of warden. It borrows the libraries of the one that tests."""

    def __init__(self, folder):
        self.folder, self.python = folder, folder / "bin" / "python"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))

    def create(self):
        venv.create(self.folder, symlinks=True)
        (self.packages / "libraries.pth").write_text(f"{sysconfig.get_path('purelib')}\n")
        return self

    def use(self, monkeypatch):
        monkeypatch.setattr(cli, "WARDEN", [str(self.python), "-I", "-m", "warden"])
        return self

    def remove_warden(self):
        (self.folder / "bin" / "warden").unlink(missing_ok=True)
        for name in PACKAGES:  # in one step each, as pip does, since a running warden may add bytecode
            shutil.rmtree((self.packages / name).rename(self.packages / f"~{name}"))

    def add_checkout(self):
        return self._add(CHECKOUT)

    def add_first_release(self):
        with tempfile.TemporaryDirectory() as source:
            subprocess.run(["tar", "-xf", "-"], input=_first_release(), cwd=source, check=True)
            return self._add(Path(source))

    def upgrade(self):
        self.remove_warden()
        self.add_checkout()

    def _add(self, source):
        bytecode = shutil.ignore_patterns("__pycache__")
        for name in PACKAGES:  # a process that is still starting may have made the folder for its bytecode
            shutil.copytree(source / name, self.packages / name, ignore=bytecode, dirs_exist_ok=True)
        script = self.folder / "bin" / "warden"
        script.write_text(_SCRIPT.format(python=self.python))
        script.chmod(0o755)
        return self


def first_release(folder, monkeypatch):
    """Skips the test where release 0.1.0 cannot be had or cannot run."""
    if sys.version_info >= (3, 14):
        pytest.skip("release 0.1.0 does not run on Python 3.14 or later")
    return Environment(folder).create().add_first_release().use(monkeypatch)


def this_release(folder, monkeypatch):
    return Environment(folder).create().add_checkout().use(monkeypatch)


@functools.cache
def _first_release():
    command = ["git", "-c", "safe.directory=*", "archive", _FIRST_RELEASE, *PACKAGES, "launchd", "systemd"]
    done = shutil.which("git") and subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    if not done or done.returncode:
        pytest.skip("release 0.1.0 comes from git history, which a shallow clone or an sdist lacks")
    return done.stdout

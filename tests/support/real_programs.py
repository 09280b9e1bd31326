"""Installs the pinned agent programs, once, into the git-ignored .harnesses/."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import filelock
import pytest

from tests.support.isolation import OUTER_ENVIRONMENT

FOLDER = Path(__file__).parents[2] / ".harnesses"
# How to reach the registry: all that an installer gets from the environment that the suite started in.
_REGISTRY_SETTINGS = {
    *("npm_config_registry", "npm_config_cafile", "node_extra_ca_certs", "ssl_cert_file", "ssl_cert_dir"),
    *("pip_index_url", "pip_cert", "http_proxy", "https_proxy", "no_proxy"),
}


def installed(name, commands):
    """The folder .harnesses/NAME, filled by running `commands(folder)` unless an earlier run finished."""
    folder = FOLDER / name
    finished = folder / ".installed"
    FOLDER.mkdir(exist_ok=True)
    if not finished.exists():
        with filelock.FileLock(FOLDER / f"{name}.lock"):
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                for command in commands(folder):
                    run_installer(command, folder)
                finished.touch()
    return folder


def from_npm(package, version):
    """The node_modules folder that holds the package. No install script is run."""
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    name = f"{package.rpartition('/')[2]}-{version}"
    folder = installed(
        name, lambda into: [["npm", "install", "--prefix", into, *flags, f"{package}@{version}"]]
    )
    return folder / "node_modules"


def run_installer(command, folder):
    variables = {key: value for key, value in OUTER_ENVIRONMENT.items() if key.lower() in _REGISTRY_SETTINGS}
    with tempfile.TemporaryDirectory() as home:
        variables |= {"HOME": home, "PATH": OUTER_ENVIRONMENT["PATH"]}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"Could not install into {folder}: {command}\n{done.stdout}{done.stderr}")

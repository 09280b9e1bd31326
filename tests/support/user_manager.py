"""A real `systemd --user` for an unprivileged user, in private mount, pid, cgroup and network namespaces.

Its home, runtime folder and cgroup tree are on a tmpfs that only those namespaces see. Needs root.
Run as a script, this file is their first process.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

UID = 65534
SYSTEMD = "/lib/systemd/systemd"
RUNTIME = Path(f"/run/user/{UID}")
AS_USER = ["setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups"]
CHECKOUT = Path(__file__).resolve().parents[2]


class UserManager:
    def __init__(self, home_name):
        self.home = Path("/run/home") / home_name
        self._environment = {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(RUNTIME),
            "WARDEN_SYSTEM_ROOT": "/run/system",
            "PATH": "/usr/bin:/bin:/usr/sbin:/sbin",
            "LANG": "C.UTF-8",
        }

    def __enter__(self):
        namespaces = ["--mount", "--pid", "--cgroup", "--net", "--fork", "--mount-proc", "--kill-child"]
        self._holder = subprocess.Popen(
            ["unshare", *namespaces, sys.executable, "-I", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
        )
        pid = self._holder.pid
        if self._holder.stdout.readline() != b"ready\n":
            self.__exit__()
            raise RuntimeError("systemd --user did not start in its namespaces; see stderr.")
        self._first = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()
        return self

    def __exit__(self, *_):
        # The first process leaves when its stdin closes, and the kernel then ends all the others.
        self._holder.communicate(timeout=30)

    def run(self, *command, check=True, **variables):
        """Run a command inside, as the user."""
        enter = ["nsenter", f"--target={self._first}", "--mount", "--pid", "--cgroup", "--net"]
        done = subprocess.run(
            [*enter, *AS_USER, *map(str, command)],
            env=self._environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=90,
        )
        assert not (check and done.returncode), f"{command}: {done.stdout}{done.stderr}"
        return done

    def show(self, name):
        """A property of warden's unit."""
        return self.run("systemctl", "--user", "show", "--value", "-p", name, "warden.service").stdout.strip()


def _mount(*arguments):
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


def _expose(*more):
    """Cover each ancestor that the user may not enter with a tmpfs that holds only the needed folders."""
    folders = [CHECKOUT, Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve(), *map(Path, more)]
    kept = {folder: Path("/run/kept") / str(number) for number, folder in enumerate(sorted(set(folders)))}
    for folder, spare in kept.items():
        spare.mkdir(parents=True)
        _mount("--bind", folder, spare)
    for folder, spare in kept.items():
        for ancestor in reversed(folder.parents):
            if ancestor.exists() and not ancestor.stat().st_mode & 0o001:
                _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", ancestor)
        folder.mkdir(parents=True, exist_ok=True)
        _mount("--bind", "-o", "ro", spare, folder)


def _mock_cgroups():
    """systemd is content with plain folders, as long as each cgroup.procs reads as empty."""
    tree = Path("/sys/fs/cgroup/systemd")
    _mount("-t", "tmpfs", "tmpfs", tree.parent)
    for name in (".", "init.scope", "app.slice", "app.slice/warden.service"):
        (tree / name).mkdir()
        (tree / name / "cgroup.procs").symlink_to("/dev/null")
        if name != "app.slice":  # While root owns that, the unit's folder outlasts a restart.
            os.chown(tree / name, UID, UID)


def _hold_namespaces():
    assert os.getpid() == 1, "This mounts over /run, so it runs only in its own namespaces."
    os.umask(0o022)
    _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    _mock_cgroups()
    for folder in ("/run/systemd/system", "/run/system"):
        os.makedirs(folder)
    for folder in (RUNTIME, os.environ["HOME"]):
        os.makedirs(folder, 0o700)
        os.chown(folder, UID, UID)
    _expose()
    manager = subprocess.Popen([*AS_USER, SYSTEMD, "--user"], stdin=subprocess.DEVNULL, stdout=2, cwd="/")
    while not (RUNTIME / "systemd" / "private").exists():
        if manager.poll() is not None:
            return
        time.sleep(0.01)
    print("ready", flush=True)
    sys.stdin.read()


def _expose_in_sandbox(*more):
    is_private = os.readlink("/proc/self/ns/mnt") != os.readlink(f"/proc/{os.getppid()}/ns/mnt")
    assert is_private, "This mounts over /run, so it runs only in a sandbox."
    os.umask(0o022)
    _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    _expose(*more)


if __name__ == "__main__":
    if sys.argv[1:2] == ["expose"]:
        _expose_in_sandbox(*sys.argv[2:])
    else:
        _hold_namespaces()

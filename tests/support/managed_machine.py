"""A machine for a managed installation: a throw-away system root, its root, and an unprivileged account.

Commands run in a sandbox, where the account can reach this checkout and its Python. Needs root.
"""

import contextlib
import json
import os
import pwd
import sys
import tempfile
from pathlib import Path

from tests.support import real_programs, user_manager
from tests.support.sandbox import Sandbox
from tests.support.user_manager import AS_USER, UID
from warden import harnesses
from warden.base.paths import Paths
from warden.harnesses.installed import wirings
from warden.state.installation import Installation


class Person:
    """Stands in for a Sandbox, so that a real harness can run as this person."""

    def __init__(self, sandbox, system_root, uid):
        self._sandbox, self._prefix = sandbox, AS_USER if uid else []
        self.home = system_root / pwd.getpwuid(uid).pw_dir.lstrip("/")
        self.project = self.home / "project"
        self.variables = {"HOME": str(self.home), "WARDEN_SYSTEM_ROOT": str(system_root)}
        self.paths = Paths.from_environment(self.variables)
        self.project.mkdir(parents=True)
        for folder in (self.home, self.project):
            os.chown(folder, uid, uid)
        self.socket = sandbox.socket

    def start(self, command, *, cwd=None, env=None, **options):
        variables = self.variables | (env or {})
        return self._sandbox.start(
            [*self._prefix, *command], cwd=cwd or self.project, env=variables, **options
        )

    def run(self, command, *, cwd=None, env=None, timeout=120):
        variables, command = self.variables | (env or {}), [*self._prefix, *command]
        return self._sandbox.run(command, cwd=cwd or self.project, env=variables, timeout=timeout)

    def sh(self, script, *arguments, env=None):
        done = self.run(["/bin/sh", "-ec", script, "sh", *map(str, arguments)], env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, path, text):
        self.sh('mkdir -p "${1%/*}"; printf %s "$2" >"$1"', self.home / path, text)

    def warden(self, *arguments, status=0, env=None):
        """With the strictest umask. Returns all that it printed."""
        command = ["/bin/sh", "-c", 'umask 077; exec "$@"', "sh", sys.executable, "-I", "-m", "warden"]
        done = self.run([*command, *map(str, arguments)], env=env)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def rows(self, *flags, status=0):
        return {
            row["id"]: row
            for row in json.loads(self.warden("status", "--json", *flags, status=status))["orders"]
        }

    def answer(self, command, *, harness="codex", env=None, paths=None, conversation="s"):
        """Puts this command to the managed hook, or to the one installed in `paths`."""
        installation, dialect = Installation.load(paths or self.paths.managed), harnesses.dialect(harness)
        wired = next(each for each in wirings(installation) if each.site.harness == harness).wired_command()
        payload = json.dumps(dialect.shell_call(command, conversation, str(self.project)))
        return self.run(
            ["/bin/sh", "-c", 'p=$1; shift; printf %s "$p" | "$@"', "sh", payload, *wired], env=env
        )

    def denial(self, command, *, harness="codex", **how):
        """Why that hook refuses the command, or None."""
        done, dialect = self.answer(command, harness=harness, **how), harnesses.dialect(harness)
        assert done.returncode in (0, 2), done.stderr
        return done.stderr if done.returncode else dialect.denial(json.loads(done.stdout or "{}"))


@contextlib.contextmanager
def managed_machine():
    """Yields root and the account. Not under pytest's folder, which only root may enter."""
    with tempfile.TemporaryDirectory(prefix="warden-machine-") as folder:
        system_root = Path(folder)
        system_root.chmod(0o755)
        with Sandbox(system_root) as sandbox:
            needed = [real_programs.FOLDER.resolve()] if real_programs.FOLDER.exists() else []
            done = sandbox.run([sys.executable, "-I", user_manager.__file__, "expose", *needed], cwd="/")
            assert done.returncode == 0, done.stderr
            yield Person(sandbox, system_root, 0), Person(sandbox, system_root, UID)

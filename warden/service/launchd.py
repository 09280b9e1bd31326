"""The supervisor as a launchd agent."""

import os
import plistlib
import shlex
import time
from collections.abc import Callable

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.service import units
from warden.service.units import FOREGROUND, NoManager, Reply, call

LABEL = "local.warden.supervisor"
PLIST = f"{LABEL}.plist"
PATIENCE_SECONDS = 15.0  # longer than the plist's ExitTimeOut


class Launchd:
    name = "launchd"

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._domain = "system" if paths.is_managed else f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{LABEL}"
        self._log = paths.state_dir / "supervisor.log"
        self._outdated = paths.state_dir / "launchd-outdated"  # the loaded job is older than its plist
        self.unit_file = paths.launchd_plist
        self.restart_command = f"launchctl kickstart -k {self._service}"
        self.log_hint = f"tail -n 50 {shlex.quote(str(self._log))}"

    def check(self) -> None:
        reply = call("launchctl", "print", self._domain)
        if not reply.ok:
            raise NoManager(
                f"launchd has no desktop session for you. {reply} "
                f"Log in at the Mac's screen, then run `warden install` again. {FOREGROUND}"
            )

    def render(self, command: list[str]) -> bytes:
        variables = units.environment(self._paths)
        units.require_text(*command, *variables.values())
        job = plistlib.loads(units.template(PLIST))
        job.update(ProgramArguments=command, EnvironmentVariables=variables, StandardErrorPath=str(self._log))
        return plistlib.dumps(job)

    def start(self, command: list[str]) -> list[str]:
        plist = self.render(command)
        durable.make_folder(self._log.parent)
        # A `disable` outlasts reboots, and blocks loading.
        self._require(call("launchctl", "enable", self._service))
        if self._outdated.exists() or not units.holds(self.unit_file, plist):
            # Unloading comes first, so that a loaded job is not left older than its plist.
            if not self._unload():
                raise WardenError(
                    f"launchd has not unloaded the old supervisor, so {self.unit_file} was left as it is. "
                    f"Run `launchctl bootout {self._service}`, then `warden install` again."
                )
            durable.write(self.unit_file, plist, 0o644)
            durable.remove(self._outdated)
        elif self._is_loaded() and call("launchctl", "kickstart", "-k", self._service).ok:
            return []
        # Just after a bootout this can fail, even though the label is gone.
        bootstrap = ("launchctl", "bootstrap", self._domain, str(self.unit_file))
        if not _eventually(lambda: call(*bootstrap).ok):
            self._require(call(*bootstrap))
        return []

    def rewrite(self, command: list[str]) -> None:
        """launchd rereads a plist only as it loads the job, and to unload it would end the caller."""
        if self.unit_file.exists():
            durable.write(self._outdated, b"")
            durable.write(self.unit_file, self.render(command), 0o644)

    def remove(self) -> None:
        # With its plist gone the job cannot load again. A `disable` would outlive the uninstall.
        was_installed = os.path.lexists(self.unit_file)
        durable.remove(self.unit_file)
        if not self._unload() and was_installed:
            raise WardenError(
                f"{self.unit_file} was removed, but launchd has not unloaded the supervisor. "
                f"Run `launchctl bootout {self._service}`, then `warden uninstall` again."
            )

    def _is_loaded(self) -> bool:
        return call("launchctl", "print", self._service).ok

    def _unload(self) -> bool:
        """bootout returns before the job is gone, and its exit status does not tell."""
        if not self._is_loaded():
            return True
        call("launchctl", "bootout", self._service)
        return _eventually(lambda: not self._is_loaded())

    def _require(self, reply: Reply) -> None:
        if not reply.ok:
            raise WardenError(
                f"The service did not start. {reply} Its plist is {self.unit_file}. "
                f"See `{self.log_hint}`, then run `warden install` again. {FOREGROUND}"
            )


def _eventually(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True

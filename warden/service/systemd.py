"""The supervisor as a systemd service: the user's, or for a managed installation the system's."""

import os
import re
import shutil

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.service import units
from warden.service.units import FOREGROUND, NoManager, Reply, call

UNIT = "warden.service"
_NOT_LOADED = 5


class Systemd:
    name = "systemd"

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.unit_file = paths.systemd_unit
        self._scope = "--system" if paths.is_managed else "--user"
        self._target = "multi-user.target" if paths.is_managed else "default.target"
        self.restart_command = f"systemctl {self._scope} restart {UNIT}"
        self.log_hint = f"journalctl {self._scope} -u {UNIT} -n 50"

    def check(self) -> None:
        # This also keeps an install under another system root away from the running system.
        if self._paths.is_managed and not (self._paths.system_root / "run/systemd/system").is_dir():
            raise NoManager(f"systemd does not run this system. {FOREGROUND}")
        if not shutil.which("systemctl"):
            raise NoManager(
                "There is no service manager: systemctl is not on the PATH. "
                "Run the supervisor yourself, with `warden run`."
            )
        reply = self._systemctl("show", "--property=Version")
        if not reply.ok and self._paths.is_managed:
            raise NoManager(f"systemd does not answer. {reply} {FOREGROUND}")
        if not reply.ok:
            uid = os.getuid()
            raise NoManager(
                f"Your systemd user manager does not answer. {reply} If this machine runs systemd (su and "
                f"sudo start no user session), run `sudo loginctl enable-linger {uid}` and "
                f"`export XDG_RUNTIME_DIR=/run/user/{uid}`, then `warden install` again. {FOREGROUND}"
            )

    def render(self, command: list[str]) -> bytes:
        variables = [f"{name}={value}" for name, value in units.environment(self._paths).items()]
        units.require_text(*command, *variables)
        fields = {
            # Only a command line expands variables.
            "COMMAND": " ".join(_quoted(word).replace("$", "$$") for word in command),
            "ENVIRONMENT": " ".join(map(_quoted, variables)),
        }
        text = (
            units.template(UNIT)
            .decode()
            .replace("default.target", self._target)
            .replace("--user", self._scope)
        )
        return re.sub("@(COMMAND|ENVIRONMENT)@", lambda match: fields[match[1]], text).encode()

    def start(self, command: list[str]) -> list[str]:
        unit = self.render(command)
        if not units.holds(self.unit_file, unit):
            durable.write(self.unit_file, unit, 0o644)
        # Enabling by path also finds a unit under an XDG_CONFIG_HOME that only the shell knows.
        for step in (["enable", str(self.unit_file)], ["daemon-reload"], ["restart", UNIT]):
            reply = self._systemctl(*step)
            if not reply.ok:
                raise WardenError(
                    f"The service did not start. {reply} Its unit is {self.unit_file}. "
                    f"See `{self.log_hint}`, then run `warden install` again. {FOREGROUND}"
                )
        return [] if self._paths.is_managed else _linger_hints()

    def rewrite(self, command: list[str]) -> None:
        if self.unit_file.exists():
            durable.write(self.unit_file, self.render(command), 0o644)
            self._systemctl("daemon-reload")  # a manager that does not answer reads the unit when it starts

    def remove(self) -> None:
        was_installed = os.path.lexists(self.unit_file)
        stopped = self._systemctl("stop", UNIT)
        self._systemctl("disable", UNIT)
        # `disable` needs a manager that answers.
        durable.remove(self.unit_file.parent / f"{self._target}.wants" / UNIT)
        durable.remove(self.unit_file)
        self._systemctl("daemon-reload")
        self._systemctl("reset-failed", UNIT)
        if was_installed and stopped.status not in (0, _NOT_LOADED):
            raise WardenError(
                f"{self.unit_file} was removed, but the supervisor may still be running. {stopped} "
                f"Run `systemctl {self._scope} stop {UNIT}` in a login session, "
                "then `warden uninstall` again."
            )

    def _systemctl(self, *arguments: str) -> Reply:
        return call("systemctl", self._scope, *arguments)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _linger_hints() -> list[str]:
    uid = str(os.getuid())
    if call("loginctl", "show-user", uid, "--property=Linger").output == "Linger=yes":
        return []
    return [
        "The supervisor stops when you log out, and starts only when you log in. "
        f"To keep it running from boot, run `loginctl enable-linger {uid}`."
    ]

"""The supervisor as a systemd user service."""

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
    restart_command = f"systemctl --user restart {UNIT}"
    log_hint = f"journalctl --user -u {UNIT} -n 50"

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.unit_file = paths.systemd_unit

    def check(self) -> None:
        if not shutil.which("systemctl"):
            raise NoManager(
                "There is no service manager: systemctl is not on the PATH. "
                "Run the supervisor yourself, with `warden run`."
            )
        reply = _systemctl("show", "--property=Version")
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
        text = units.template(UNIT).decode()
        return re.sub("@(COMMAND|ENVIRONMENT)@", lambda match: fields[match[1]], text).encode()

    def start(self, command: list[str]) -> list[str]:
        unit = self.render(command)
        if not units.holds(self.unit_file, unit):
            durable.write(self.unit_file, unit, 0o644)
        # Enabling by path also finds a unit under an XDG_CONFIG_HOME that only the shell knows.
        for step in (["enable", str(self.unit_file)], ["daemon-reload"], ["restart", UNIT]):
            reply = _systemctl(*step)
            if not reply.ok:
                raise WardenError(
                    f"The service did not start. {reply} Its unit is {self.unit_file}. "
                    f"See `{self.log_hint}`, then run `warden install` again. {FOREGROUND}"
                )
        return _linger_hints()

    def rewrite(self, command: list[str]) -> None:
        if self.unit_file.exists():
            durable.write(self.unit_file, self.render(command), 0o644)
            _systemctl("daemon-reload")  # a manager that does not answer reads the unit when it starts

    def remove(self) -> None:
        was_installed = os.path.lexists(self.unit_file)
        stopped = _systemctl("stop", UNIT)
        _systemctl("disable", UNIT)
        # `disable` needs a manager that answers.
        durable.remove(self.unit_file.parent / "default.target.wants" / UNIT)
        durable.remove(self.unit_file)
        _systemctl("daemon-reload")
        _systemctl("reset-failed", UNIT)
        if was_installed and stopped.status not in (0, _NOT_LOADED):
            raise WardenError(
                f"{self.unit_file} was removed, but the supervisor may still be running. {stopped} "
                f"Run `systemctl --user stop {UNIT}` in a login session, then `warden uninstall` again."
            )


def _systemctl(*arguments: str) -> Reply:
    return call("systemctl", "--user", *arguments)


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

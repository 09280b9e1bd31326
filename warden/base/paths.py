"""Where warden keeps things. Only `Paths.from_environment` reads the environment."""

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

LAUNCHER_NAME = "warden-hook"
# No variable but HOME moves it, and it lies outside the folders that people sync or clear out.
STATE_LINK = "~/.local/warden"


class _Roots(NamedTuple):
    home: Path
    config_home: Path  # ~/.config, or XDG_CONFIG_HOME
    state_home: Path  # ~/.local/state, or XDG_STATE_HOME
    system_root: Path  # /, or WARDEN_SYSTEM_ROOT


@lru_cache(maxsize=256)  # each verdict asks for every path of every workstream
def _expanded(home: Path, path: str) -> Path:
    return home / path[2:] if path == "~" or path.startswith("~/") else Path(path)


class Paths(_Roots):
    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Paths":
        def folder(variable: str, default: Path) -> Path:
            # The XDG specification has relative values ignored.
            value = environment.get(variable, "")
            return Path(value) if os.path.isabs(value) else default

        home = Path(environment.get("HOME") or Path.home()).absolute()
        return cls(
            home=home,
            config_home=folder("XDG_CONFIG_HOME", home / ".config"),
            state_home=folder("XDG_STATE_HOME", home / ".local" / "state"),
            system_root=Path(environment.get("WARDEN_SYSTEM_ROOT") or "/").absolute(),
        )

    def environment(self) -> dict[str, str]:
        """The variables that lead another warden process to the same folders."""
        return {
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.config_home),
            "XDG_STATE_HOME": str(self.state_home),
            "WARDEN_SYSTEM_ROOT": str(self.system_root),
        }

    @cached_property
    def managed(self) -> "Paths":
        """The machine's own installation: /etc/warden and /var/lib/warden. Its home is nobody's."""
        root = self.system_root
        return Paths(root / "var/lib/warden/home", root / "etc", root / "var/lib", root)

    @cached_property
    def is_managed(self) -> bool:
        return self == self.managed

    def expand(self, path: str) -> Path:
        """A path as a user writes it, with `~` for this home."""
        return _expanded(self.home, path)

    def portable(self, path: Path) -> str:
        """The reverse of `expand`: the same on every machine, if the path lies in the home."""
        return f"~/{path.relative_to(self.home)}" if path.is_relative_to(self.home) else str(path)

    def linked(self, path: Path) -> Path:
        """A path in the state folder, as it is reached through the link."""
        return self.state_link / path.relative_to(self.state_dir)

    @cached_property
    def config_dir(self) -> Path:
        return self.config_home / "warden"

    @cached_property
    def config_file(self) -> Path:
        return self.config_dir / "warden.toml"

    @cached_property
    def ledger_file(self) -> Path:
        return self.config_dir / "ledger.toml"

    @cached_property
    def state_dir(self) -> Path:
        return self.state_home / "warden"

    @cached_property
    def state_link(self) -> Path:
        """Leads the hooks to the state folder. Even dangling, it says that warden is installed here."""
        return self.expand(STATE_LINK)

    @cached_property
    def installation_file(self) -> Path:
        return self.state_dir / "installation.json"

    @cached_property
    def move_record(self) -> Path:
        """Where the environment was before the supervisor followed it."""
        return self.state_dir / "moved.json"

    @cached_property
    def policy_file(self) -> Path:
        return self.state_dir / "policy.json"

    @cached_property
    def ledger_record(self) -> Path:
        return self.state_dir / "ledger.json"

    @cached_property
    def commands_record(self) -> Path:
        return self.state_dir / "commands.json"

    @cached_property
    def pause_file(self) -> Path:
        return self.state_dir / "pause.json"

    @cached_property
    def history_dir(self) -> Path:
        return self.state_dir / "history"

    @cached_property
    def alerts_dir(self) -> Path:
        return self.state_dir / "alerts"

    @cached_property
    def seal_dir(self) -> Path:
        return self.state_dir / "seal"

    @cached_property
    def seal_file(self) -> Path:
        return self.seal_dir / "seal.json"

    @cached_property
    def seen_dir(self) -> Path:
        return self.state_dir / "seen"

    @cached_property
    def selftest_dir(self) -> Path:
        """A folder for each selftest that is running."""
        return self.run_dir / "selftest"

    @cached_property
    def selftest_record(self) -> Path:
        return self.state_dir / "selftest.json"

    @cached_property
    def bin_dir(self) -> Path:
        return self.state_dir / "bin"

    @cached_property
    def launcher(self) -> Path:
        return self.bin_dir / LAUNCHER_NAME

    @cached_property
    def linked_launcher(self) -> Path:
        """The launcher as the wired command reaches it."""
        return self.linked(self.launcher)

    @cached_property
    def shared_policy(self) -> Path:
        """What every account's hook reads of a managed installation's private records."""
        return self.bin_dir / "shared-policy.json"

    @cached_property
    def shared_ledger(self) -> Path:
        return self.bin_dir / "shared-ledger.json"

    @cached_property
    def client(self) -> Path:
        return self.bin_dir / "client.py"

    @cached_property
    def fail_open_marker(self) -> Path:
        """While this exists, a broken warden lets tool calls through. Plain sh can test for it."""
        return self.bin_dir / f"{LAUNCHER_NAME}.fail-open"

    @cached_property
    def run_dir(self) -> Path:
        """The socket and the locks."""
        return self.state_dir / "run"

    @cached_property
    def socket(self) -> Path:
        return self.run_dir / "gate.sock"

    @cached_property
    def old_compiled_client(self) -> Path:
        """Left by 0.1.0, and run only by that release's launcher."""
        return self.bin_dir / "client.pyc"

    @cached_property
    def systemd_unit(self) -> Path:
        return self.config_home / "systemd" / ("system" if self.is_managed else "user") / "warden.service"

    @cached_property
    def launchd_plist(self) -> Path:
        daemons, agents = self.system_root / "Library/LaunchDaemons", self.home / "Library/LaunchAgents"
        return (daemons if self.is_managed else agents) / "local.warden.supervisor.plist"

"""What is installed, configured and paused right now: the input to every order and every verdict."""

import contextlib
import functools
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from standing_orders.files import Signature, signature
from standing_orders.time_limit import signature_through_links, through_links
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.config.policy import Policy, load_policy
from warden.state import pause as pauses
from warden.state.installation import Installation, Runtime, Site

if TYPE_CHECKING:
    from warden.analysis.commands.table import Table
    from warden.analysis.ledger import Ledger, LoadedLedger

_SAVING_SECONDS = 0.5


class _Facts(NamedTuple):
    paths: Paths
    installation: Installation | None
    policy: Policy
    policy_problem: str = ""
    pause: pauses.Pause = pauses.Pause()
    store: bool = False  # whether what is parsed and validated here is kept for others


class Situation(_Facts):
    above: "Situation | None" = None  # in a call of the managed hook, whose guards have judged it first

    @classmethod
    def load(cls, paths: Paths, *, store: bool = False) -> "Situation":
        loaded = load_policy(paths, store=store)
        return cls(paths, Installation.load(paths), *loaded, pauses.load(paths), store)

    @functools.cached_property
    def _loaded_ledger(self) -> "LoadedLedger":
        """On first use: most hook calls need no ledger."""
        from warden.analysis.ledger import load_ledger

        return load_ledger(self.paths, store=self.store)

    @property
    def ledger(self) -> "Ledger":
        return self._loaded_ledger.ledger

    @functools.cached_property
    def commands(self) -> "Table":
        """On first use: it loads the shell parser, which most of warden's commands do not need."""
        from warden.analysis.commands.table import Table, stored_sections

        return Table(self.policy.command_effects, **stored_sections(self.policy_paths, store=self.store))

    @property
    def config_problem(self) -> str:
        """What is wrong with warden.toml and ledger.toml as they are now."""
        return " ".join(filter(None, [self.policy_problem, self._loaded_ledger.problem]))

    @property
    def sites(self) -> Sequence[Site]:
        return self.installation.sites if self.installation else []

    @property
    def policy_paths(self) -> Paths:
        """Where the config and the guards are. For the managed hook, that is not where the state is."""
        return self.paths

    @property
    def guard_layers(self) -> "Sequence[Situation]":
        """Each whose guards judge a call, in order."""
        return (self,)

    @property
    def runtime(self) -> Runtime:
        return self.installation.runtime if self.installation else Runtime.current()

    @property
    def paused(self) -> bool:
        """Nothing is healed: by a full pause, or by one of healing alone."""
        return time.time() < self.pause.healing_resumes

    @property
    def stood_down(self) -> bool:
        """A full pause: only self-protection judges calls."""
        return time.time() < self.pause.until

    def guard_is_off(self, name: str) -> bool:
        return time.time() < self.pause.guard_resumes(name)

    @functools.cached_property
    def coordination_dir(self) -> Path:
        moved = self.policy.coordination_dir
        return self.paths.expand(moved) if moved else self.paths.state_dir / "coord"

    def has_siblings(self, site: Site) -> bool:
        """Whether its harness has other profiles. A call does not say which of them it comes from."""
        return any(each.harness == site.harness and each != site for each in self.sites)

    @property
    def absence(self) -> str:
        """Why there are no sites. Entries that came from another machine may be in the files all the same."""
        if self.paths.state_link.is_symlink() and not self.paths.launcher.exists():
            return f"warden's files in {self.paths.state_dir} are gone, so its hooks cannot judge calls."
        return "warden is not installed here, so nothing is guarding."

    def require_installation(self) -> Installation:
        if not (self.installation and self.installation.sites):
            raise WardenError(f"{self.absence} Nothing was done. Run `warden install`.")
        return self.installation


class CurrentSituation:
    """Call it for the situation as it is on disk. It stays the same object until one of its files changes."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._records = paths.installation_file, paths.pause_file
        self._configs = paths.config_file, paths.ledger_file
        self.files = *self._records, *self._configs
        self._lock = threading.Lock()
        self._signatures: list[Signature] = []
        self._situation = Situation(paths, None, Policy())

    def __call__(self) -> Situation:
        with self._lock:
            signatures = [*map(signature, self._records), *map(signature_through_links, self._configs)]
            if signatures != self._signatures and not (self._signatures and self._config_is_being_saved()):
                self._situation, self._signatures = self._load(), signatures
            return self._situation

    @property
    def last_read(self) -> Situation:
        return self._situation

    def _load(self) -> Situation:
        # Losing the record is no reason to stop guarding: only `warden uninstall` is.
        installation = self._situation.installation
        with contextlib.suppress(WardenError, OSError):
            installation = Installation.load(self._paths) or installation
        loaded = load_policy(self._paths, store=True)
        return Situation(self._paths, installation, *loaded, pauses.load(self._paths), store=True)

    def _config_is_being_saved(self) -> bool:
        """An editor empties the file first, and an empty config is valid: it must not be taken for one."""
        for file in self._configs:
            with contextlib.suppress(OSError):
                status = through_links(Path.stat, file)
                if status.st_size == 0 and 0 <= time.time() - status.st_mtime < _SAVING_SECONDS:
                    return True
        return False

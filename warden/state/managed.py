"""The managed installation as an account sees it. Root's own records are private, so it shares a copy."""

import contextlib
import functools
import os
import pwd
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rollback.links import read_link
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import encode_record, read_record
from warden.config.policy import Policy, fields_of
from warden.config.tightening import tightened, without_personal
from warden.state.installation import Installation, Runtime, Site
from warden.state.situation import Situation

if TYPE_CHECKING:
    from warden.analysis.ledger import Ledger


class Shared(NamedTuple):
    installation: Installation
    policy: Policy
    hooks_files: Mapping[str, str]  # by harness

    @classmethod
    def load(cls, paths: Paths) -> "Shared":
        managed = paths.managed
        if not (record := read_record(managed.shared_policy)):
            raise WardenError(f"{managed.shared_policy} is missing.")
        sites = [Site(**site) for site in record["sites"]]
        installation = Installation(managed.environment(), Runtime(*record["runtime"]), record["path"], sites)
        return cls(installation, Policy(**record["policy"]), record["hooks_files"])

    def encode(self) -> bytes:
        return encode_record(
            {
                "policy": fields_of(without_personal(self.policy)),
                "runtime": self.installation.runtime,
                "path": self.installation.search_path,
                "sites": [site._asdict() for site in self.installation.sites],
                "hooks_files": self.hooks_files,
            }
        )


def is_managed_here(paths: Paths) -> bool:
    return not paths.is_managed and os.path.exists(paths.managed.launcher)


class Account(Situation):
    """For a call of the managed hook: root's policy and guards, with the calling account's state."""

    own: Situation  # as the account has set warden up for itself, if at all

    @classmethod
    def calling(cls, managed: Paths, usual_homes: Mapping[str, str]) -> "Account":
        """`usual_homes` has each harness's folder in a home."""
        shared, own = Shared.load(managed), _own_situation(managed.system_root)
        has_config = bool(own.sites) or os.path.exists(own.paths.config_file)
        policy = tightened(shared.policy, own.policy, in_force=has_config and not own.stood_down)
        names = (site.harness for site in shared.installation.sites)
        usual = [Site(name, name, str(own.paths.home / usual_homes[name])) for name in names]
        installation = shared.installation._replace(
            environment=own.paths.environment(),
            sites=list({(site.harness, site.home): site for site in (*usual, *own.sites)}.values()),
            adopted=own.installation.adopted if own.installation else [],
        )
        account = cls(own.paths, installation, policy, own.policy_problem)
        account.own, own.above = own, account
        return account

    @property
    def policy_paths(self) -> Paths:
        return self.paths.managed

    @property
    def guard_layers(self) -> Sequence[Situation]:
        return self, self.own

    @functools.cached_property
    def ledger(self) -> "Ledger":
        """The account may add tools."""
        from warden.analysis.ledger import Ledger

        tools = Ledger.of(**read_record(self.policy_paths.shared_ledger) or {}).tools
        return Ledger({**self.own.ledger.tools, **tools})


def _own_situation(system_root: Path) -> Situation:
    """By the user database and not by HOME, which the caller can set. Damaged records count as none."""
    home = "nonexistent"
    with contextlib.suppress(KeyError):  # a container may run as a user that has no name
        home = pwd.getpwuid(os.getuid()).pw_dir.lstrip("/")
    variables = {"HOME": str(system_root / home), "WARDEN_SYSTEM_ROOT": str(system_root)}
    usual = paths = Paths.from_environment(variables)
    with contextlib.suppress(Exception):
        if state_dir := read_link(usual.state_link):  # an install may have had XDG variables
            paths = usual._replace(state_home=Path(state_dir).parent)
        if installation := Installation.load(paths):
            paths = paths._replace(config_home=installation.paths.config_home)
        return Situation.load(paths, store=os.path.exists(paths.config_dir))
    return Situation(usual, None, Policy())

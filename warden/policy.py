"""The user's config once it is validated: plain data that the hook path loads without a validator."""

import contextlib
import dataclasses
import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from standing_orders.files import read_bytes
from warden import __version__
from warden.errors import UsageError, WardenError
from warden.paths import Paths
from warden.records import read_record, write_record


@dataclass(frozen=True)
class Policy:
    on_failure: Literal["deny", "allow"] = "deny"
    on_broken: Literal["restore", "alert"] = "restore"
    coordination_dir: str | None = None
    alert_urls: list[str] = field(default_factory=list)
    digest_urls: list[str] = field(default_factory=list)
    digest_seconds: float = 86400.0
    desktop: bool = True
    orders: dict[str, dict[str, Any]] = field(default_factory=dict)
    unenforced: list[str] = field(default_factory=list)  # keys that are valid, but that no gate acts on


class LoadedPolicy(NamedTuple):
    policy: Policy  # the last valid one
    problem: str = ""  # what is wrong with warden.toml as it is now


def load_policy(paths: Paths, *, store: bool) -> LoadedPolicy:
    """warden.toml's policy, validated once for each content. With `store`, the result is kept for others."""
    stored_source, stored = _stored(paths)
    try:
        data = read_bytes(paths.config_file) or b""
    except OSError as error:
        return LoadedPolicy(stored.policy, f"{paths.config_file} cannot be read: {error.strerror}.")
    source = f"{__version__} {hashlib.sha256(data).hexdigest()}"
    if source == stored_source:
        return stored
    try:
        loaded = LoadedPolicy(_validate(data, paths))
    except UsageError as error:
        loaded = LoadedPolicy(stored.policy, str(error))
    if store:
        fields = {"source": source, "problem": loaded.problem, "policy": dataclasses.asdict(loaded.policy)}
        with contextlib.suppress(OSError):  # on a full disk the policy still holds in this process
            write_record(paths.policy_file, fields)
    return loaded


def _validate(data: bytes, paths: Paths) -> Policy:
    if not data:
        return Policy()
    from warden.config import parse_config

    return parse_config(data, paths.config_file)


def _stored(paths: Paths) -> tuple[str, LoadedPolicy]:
    with contextlib.suppress(WardenError, OSError, KeyError, TypeError):  # warden.toml can rebuild it
        if record := read_record(paths.policy_file):
            return record["source"], LoadedPolicy(Policy(**record["policy"]), record["problem"])
    return "", LoadedPolicy(Policy())

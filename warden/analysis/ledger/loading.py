"""The shipped catalogue, with the user's ledger.toml laid over it."""

import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

from warden.analysis.ledger.model import Ledger
from warden.base.paths import Paths
from warden.config.validated import load_validated

CATALOGUE_FILE = Path(__file__).with_name("catalogue.toml")


class LoadedLedger(NamedTuple):
    ledger: Ledger  # the last valid one
    problem: str = ""  # what is wrong with ledger.toml as it is now


def load_ledger(paths: Paths, *, store: bool) -> LoadedLedger:
    def validate(data: bytes) -> Ledger:
        if not data:
            return catalogue()
        from warden.analysis.ledger.schema import parse_ledger

        return parse_ledger(data, paths.ledger_file, _shipped_tables())

    files, shipped = (paths.ledger_file, paths.ledger_record), CATALOGUE_FILE.read_bytes()
    ledger, problem = load_validated(
        *files, validate, Ledger.as_json, Ledger.of, store=store, defaults=shipped
    )
    if problem and not os.path.exists(paths.config_dir) and ledger.as_json() == catalogue().as_json():
        problem = ""  # warden.toml's report covers the folder, and no ledger.toml is known to have been in it
    return LoadedLedger(ledger, problem)


@functools.cache
def catalogue() -> Ledger:
    """The ledger of a user who has no ledger.toml."""
    return Ledger.of(_shipped_tables())


def _shipped_tables() -> dict[str, dict[str, Any]]:
    import tomllib

    return dict(tomllib.loads(CATALOGUE_FILE.read_text(encoding="utf-8"))["tools"])

"""The cases that a user gives a hook. They are stored whole, so that no later edit of a file changes them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from standing_orders.files import read_bytes
from warden.base.errors import UsageError
from warden.config.user_toml import Table, parse_toml
from warden.guards.schema import CaseTable, GuardTable
from warden.guards.store import MANIFEST_NAME
from warden.inventory.model import Hook
from warden.inventory.protocols import PROTOCOLS, protocol_of

_MOST_CASES = 100
_MOST_BYTES = 256 * 1024  # they are kept in a record that hook calls read


class CasesFile(Table):
    cases: list[CaseTable] = Field(min_length=1)


def given_cases(
    hook: Hook, denies: Sequence[str], passes: Sequence[str], file: Path | None
) -> list[dict[str, Any]]:
    if hook.harness not in PROTOCOLS or hook.handler.get("type", "command") != "command":
        raise UsageError(
            f"{hook.id} is no command in a `hooks` table, so warden cannot run it. "
            "Nothing was changed. Adopt it without cases."
        )
    if not all(map(str.strip, (*denies, *passes))):
        raise UsageError("A case is empty. Nothing was changed. Give --denies and --passes a command each.")
    kind = "prompt" if hook.event == protocol_of(hook).prompt else "command"
    cases = [
        *({"expect": "deny", kind: text} for text in denies),
        *({"expect": "pass", kind: text} for text in passes),
        *(_read(file) if file else ()),
    ]
    # A fixture would lie where the agent can change it, and a project's hook runs in its own project.
    for key in ("fixture", "slow", *["branch"] * bool(hook.project)):
        if any(case.get(key) for case in cases):
            raise UsageError(f"{file} has a case with `{key}`, which this hook cannot have. Remove that.")
    if len(cases) > _MOST_CASES or len(json.dumps(cases)) > _MOST_BYTES:
        limit = f"{_MOST_CASES} cases, of {_MOST_BYTES // 1024} KiB in all"
        raise UsageError(f"A hook may have {limit}. Nothing was changed. Give it fewer.")
    return cases


def _read(file: Path) -> list[dict[str, Any]]:
    data, is_guard = _content(file), file.name == MANIFEST_NAME
    found = parse_toml(data, file, GuardTable).cases if is_guard else parse_toml(data, file, CasesFile).cases
    cases = [case.model_dump(exclude_unset=True) for case in found]
    for case in (case for case in cases if "payload" in case):
        payload = file.parent / case["payload"]
        try:
            case["fields"] = dict(json.loads(_content(payload)).items())
        except (ValueError, AttributeError, RecursionError):
            raise UsageError(f"{payload} is not a JSON object. Nothing was changed. Correct it.") from None
    return cases


def _content(file: Path) -> bytes:
    try:
        data = read_bytes(file)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from None
    if data is None:
        raise UsageError(f"There is no file {file}. Nothing was changed.")
    return data

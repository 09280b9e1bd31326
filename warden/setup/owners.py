"""Adds to `owners` in warden.toml, and keeps every other byte of it."""

import re
from collections.abc import Sequence
from pathlib import Path

from rollback import durable
from rollback.links import real_path
from standing_orders.files import read_bytes
from standing_orders.toml_document import TomlDocument
from warden.base.errors import UsageError
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.config.validator import checked_sender, parse_config

_NAME_FOR_A_NUMBER = re.compile(r"(?:telegram|discord):(?!\d+$|nobody$).*")


def add_owners(paths: Paths, senders: Sequence[str]) -> list[str]:
    """All the owners, afterwards."""
    try:
        senders = [checked_sender(each) for each in senders]
    except ValueError as error:
        raise UsageError(f"Nothing was changed: {error}.") from None
    if named := next(filter(_NAME_FOR_A_NUMBER.fullmatch, senders), None):
        raise UsageError(
            f"Nothing was changed: {named} would match nobody, as an id there is a number. "
            "Send `/warden` in that chat: if you are not its owner, the reply has your id."
        )
    data = read_bytes(paths.config_file) or b""
    owners = list(parse_config(data, paths.config_file, Policy).owners)
    document = TomlDocument.parse(data)
    for sender in senders:
        if sender not in owners:
            document = document.append(["owners"], sender) if owners else document.set(["owners"], [sender])
            owners.append(sender)
    if document.data != data:
        file = Path(real_path(paths.config_file))
        try:
            durable.write(file, document.data, file.stat().st_mode & 0o777 if file.exists() else 0o600)
        except OSError as error:
            raise UsageError(f"{error} Add {', '.join(senders)} to `owners` in {file} yourself.") from None
    return owners

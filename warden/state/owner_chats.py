"""The direct chats in which an owner has spoken, so that alerts can be sent there."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, write_record


class OwnerChat(NamedTuple):
    site: str
    sender: str  # as "telegram:123456"
    # With these arguments, the message as a last one, and these variables, the site's program sends there.
    arguments: Sequence[str]
    variables: dict[str, str]

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii((self.site, self.sender)).encode()).hexdigest()[:16]


def remember(paths: Paths, chat: OwnerChat) -> None:
    if _read(_file(paths, chat)) != chat:
        write_record(_file(paths, chat), chat._asdict())


def forget(paths: Paths, chat: OwnerChat) -> None:
    if _file(paths, chat).exists():
        durable.remove(_file(paths, chat))


def known(paths: Paths, owners: Sequence[str]) -> Iterator[OwnerChat]:
    """Without those whom `owners` has replaced on their service."""
    for chat in filter(None, map(_read, sorted(_folder(paths).glob("*.json")))):
        service = chat.sender.partition(":")[0]
        if chat.sender in owners or not any(each.startswith(f"{service}:") for each in owners):
            yield chat


def _read(file: Path) -> OwnerChat | None:
    """None for a damaged record too: the owner's next message writes it again."""
    with contextlib.suppress(WardenError, OSError, TypeError):
        return OwnerChat(**(read_record(file) or {}))
    return None


def _file(paths: Paths, chat: OwnerChat) -> Path:
    return _folder(paths) / f"{chat.key}.json"


def _folder(paths: Paths) -> Path:
    return paths.state_dir / "owner-chats"

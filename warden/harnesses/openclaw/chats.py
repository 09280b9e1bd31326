"""The chat services in OpenClaw's config, and whether `commands.ownerAllowFrom` has an owner for each."""

from collections.abc import Iterator
from typing import Any

from warden.harnesses.base_wiring import Chat
from warden.harnesses.openclaw.includes import INCLUDE, Config

_NO_SERVICES = ("defaults", "modelByChannel", INCLUDE)


def without_owner(config: Config) -> Iterator[Chat]:
    owners = _ids(config.get(("commands", "ownerAllowFrom")))
    for service in _keys(config, "channels"):
        if service in _NO_SERVICES or config.get(("channels", service, "enabled")) is False:
            continue
        # An entry that names no service counts on each.
        if any(":" not in owner or owner.lower().startswith(f"{service}:") for owner in owners):
            continue
        accounts = _keys(config, "channels", service, "accounts")
        places = [("channels", service), *(("channels", service, "accounts", each) for each in accounts)]
        lists = [config.get((*place, key)) for place in places for key in ("allowFrom", "groupAllowFrom")]
        senders = [id.removeprefix(f"{service}:") for each in lists for id in _ids(each)]
        yield Chat(service, senders, "your bans and pins do not count there")


def _keys(config: Config, *keys: str) -> list[str]:
    tables = (spot.value for spot in config.spots(keys) if isinstance(spot.value, dict))
    return list(dict.fromkeys(key for table in tables for key in table))


def _ids(listed: Any) -> list[str]:
    ids = (str(each).strip() for each in listed) if isinstance(listed, list) else ()
    return [id for id in ids if id and not id.endswith("*")]

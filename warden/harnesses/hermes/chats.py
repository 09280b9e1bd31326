"""The chat services in Hermes's .env files. With no owner named, direct messages count as theirs."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.base_wiring import Chat
from warden.harnesses.hermes import switches
from warden.harnesses.settings_text import text_of

# Only these variables are read. The other lines hold keys.
_ASSIGNMENT = re.compile(
    r"^[ \t]*(?:export[ \t]+)?([A-Z_]+?)_"
    r"(ALLOWED_USERS|ALLOW_ALL_USERS|GROUP_ALLOWED_USERS|GROUP_ALLOWED_CHATS|(?<=IRC_)CHANNEL|BOT_TOKEN)"
    r"""[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^#\n]*))""",
    re.MULTILINE,
)
_EVERY_SERVICE = "gateway"
_GROUPS = ("GROUP_ALLOWED_USERS", "GROUP_ALLOWED_CHATS", "CHANNEL")


def without_owner(paths: Paths, home: Path, with_guests: Collection[str]) -> Iterator[Chat]:
    services: dict[str, dict[str, str]] = {service: {} for service in with_guests}
    for file in reversed(switches.env_files(paths, home)):
        for name, key, *values in _ASSIGNMENT.findall(text_of(file).replace("\r", "\n")):
            if value := "".join(values).strip():
                services.setdefault(name.lower(), {})[key] = "" if key == "BOT_TOKEN" else value
    shared = services.pop(_EVERY_SERVICE, {})
    for service, own in services.items():
        settings, trouble = shared | own, ""
        senders = [id for each in settings.get("ALLOWED_USERS", "").split(",") if (id := each.strip())]
        if "*" in senders or settings.get("ALLOW_ALL_USERS", "").lower() in ("1", "true", "yes"):
            trouble = "anyone who writes to the agent directly counts as you, and in a group nobody does"
        elif service in with_guests or any(key in settings for key in _GROUPS):
            trouble = "your bans and pins do not count in a group there"
        yield Chat(service, [id for id in senders if id != "*"], trouble)

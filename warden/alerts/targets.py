"""Where alerts go. A URL may hold a password, so a target is stored by hash and shown by its place."""

import contextlib
import hashlib
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.state import owner_chats
from warden.state.installation import Installation

DESKTOP = "desktop"


@dataclass(frozen=True)
class Target:
    key: str
    label: str
    address: str = field(repr=False)  # an apprise URL, or the path of the desktop's notifier or of a harness
    delay: float = 0  # how long a digest gathers alerts
    # For a chat: what makes the harness send the message that follows these arguments.
    arguments: tuple[str, ...] = field(default=(), repr=False)
    variables: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    @property
    def is_desktop(self) -> bool:
        return self.key == DESKTOP

    @property
    def is_chat(self) -> bool:
        return bool(self.arguments)


def targets_of(paths: Paths, policy: Policy) -> list[Target]:
    targets = [
        *_urls("urls", policy.alert_urls, 0),
        *_urls("digest_urls", policy.digest_urls, policy.digest_seconds),
        *_chats(paths, policy),
    ]
    notifier = policy.desktop and shutil.which("osascript" if sys.platform == "darwin" else "notify-send")
    if notifier:
        targets.append(Target(DESKTOP, "the desktop", notifier))
    return list({target.key: target for target in targets}.values())


def _chats(paths: Paths, policy: Policy) -> Iterator[Target]:
    chats = list(owner_chats.known(paths, policy.owners)) if policy.alert_chat else []
    installation = None
    with contextlib.suppress(WardenError, OSError):  # the other targets must still hear of that
        installation = Installation.load(paths) if chats else None
    for site in installation.sites if installation else ():
        for chat in chats:
            if installation and site.program and chat.site == site.id:
                label = f"the owner's {chat.sender.partition(':')[0]} chat with {site.label(paths.home)}"
                variables = {"PATH": installation.search_path, **chat.variables}
                yield Target(chat.key, label, site.program, 0, tuple(chat.arguments), variables)


def _urls(setting: str, urls: Sequence[str], delay: float) -> list[Target]:
    targets = []
    for number, url in enumerate(urls, 1):
        key = hashlib.sha256(ascii((setting, url)).encode()).hexdigest()[:16]
        scheme = re.match(r"[a-z0-9]{1,20}://", url)
        label = f"URL {number} of alerts.{setting}" + (f" ({scheme[0]})" if scheme else "")
        targets.append(Target(key, label, url, delay))
    return targets

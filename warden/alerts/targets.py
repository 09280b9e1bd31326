"""Where alerts go. A URL may hold a password, so a target is stored by hash and shown by its place."""

import hashlib
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from warden.config.policy import Policy

DESKTOP = "desktop"


@dataclass(frozen=True)
class Target:
    key: str
    label: str
    address: str = field(repr=False)  # an apprise URL, or the desktop notifier's path
    delay: float = 0  # how long a digest gathers alerts

    @property
    def is_desktop(self) -> bool:
        return self.key == DESKTOP


def targets_of(policy: Policy) -> list[Target]:
    targets = [
        *_urls("urls", policy.alert_urls, 0),
        *_urls("digest_urls", policy.digest_urls, policy.digest_seconds),
    ]
    notifier = policy.desktop and shutil.which("osascript" if sys.platform == "darwin" else "notify-send")
    if notifier:
        targets.append(Target(DESKTOP, "the desktop", notifier))
    return list({target.key: target for target in targets}.values())


def _urls(setting: str, urls: Sequence[str], delay: float) -> list[Target]:
    targets = []
    for number, url in enumerate(urls, 1):
        key = hashlib.sha256(ascii((setting, url)).encode()).hexdigest()[:16]
        scheme = re.match(r"[a-z0-9]{1,20}://", url)
        label = f"URL {number} of alerts.{setting}" + (f" ({scheme[0]})" if scheme else "")
        targets.append(Target(key, label, url, delay))
    return targets

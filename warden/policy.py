"""The user's config once it is validated: plain data that the hook path loads without a validator."""

from dataclasses import dataclass, field
from typing import Any, Literal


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

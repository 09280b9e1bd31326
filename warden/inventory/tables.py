"""From a file's `hooks` table to its hooks, each with an id that stays the same while the entry does."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import Any

from warden.harnesses.adopted_hooks import hook_id
from warden.harnesses.hook_table import entries
from warden.inventory.model import Hook, Scope


def hooks_in(settings: dict[str, Any], source: Hook) -> Iterator[Hook]:
    """`source` says all that the file's hooks have in common."""
    seen: Counter[str] = Counter()
    for entry in entries(settings):
        id = hook_id(_owner(source), entry)
        seen[id] += 1
        yield dataclasses.replace(
            source,
            id=id if seen[id] == 1 else f"{id}-{seen[id]}",
            place=entry.path,
            event=entry.event,
            matcher=entry.matcher,
            handler=entry.handler,
            group=entry.group,
        )


def _owner(source: Hook) -> str:
    """The user's settings give the ids that adoption stores. A plugin keeps its ids through an update."""
    if source.plugin_root and source.file.is_relative_to(source.plugin_root):
        return f"{source.site} {source.plugin} {source.file.relative_to(source.plugin_root)}"
    is_main = source.file.name in ("settings.json", "hooks.json") and not source.file.match("hooks/*")
    return source.site if source.scope is Scope.USER and is_main else f"{source.site} {source.file}"

"""Which entry an adopted hook has become, now that it is not in its file as it was."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence

from warden.harnesses.hook_names import BYSTANDER_NAME, COMMON_LABEL, GUARD_NAME
from warden.harnesses.hook_table import Entry, command_words, label, runs_launcher
from warden.state.installation import AdoptedHook

# 1.2.3 or 1.2-rc1; a folder v2; a commit's hash. Not the 2 of guard2.sh.
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:[-+]?[a-z]+\.?\d+)?|(?<=[/@])(?:v?\d+|latest)\b|\b[0-9a-f]{7,}\b")
_TARGETS = ("url", "prompt", "server", "tool")


def key(entry: Entry | AdoptedHook) -> str:
    """The same only for entries that are the same in every option."""
    parts = [entry.event, _matcher(entry), entry.handler]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def successors(
    hooks: Sequence[AdoptedHook], present: Sequence[Entry], beside: dict[str, Collection[str] | None]
) -> dict[str, Entry]:
    """By the id of each hook that is there, changed or not. Those left out are lost.

    `beside` has the keys of the entries that stood beside each hook, if that is known. None of those is
    its successor, however much alike.
    """
    by_key = {key(entry): entry for entry in reversed(present)}
    found = {hook.id: by_key[key(hook)] for hook in hooks if key(hook) in by_key}
    taken = set(map(key, found.values()))
    pairs = []
    for hook in (hook for hook in hooks if hook.id not in found):
        earlier = beside.get(hook.id)
        all_else_stands = earlier is not None and _only_it_went(hook, earlier, by_key.keys())
        for its_key, entry in by_key.items():
            if its_key not in (earlier or ()) and not runs_launcher(entry.handler):
                pairs.append((_likeness(hook, entry, all_else_stands), hook.id, its_key))
    for likeness, id, its_key in sorted(pairs, reverse=True):
        if likeness[0] and id not in found and its_key not in taken:
            found[id] = by_key[its_key]
            taken.add(its_key)
    return found


def is_another_version(hook: AdoptedHook, entry: Entry) -> bool:
    old, new = _target(hook), _target(entry)
    return hook.event == entry.event and old != new and _VERSION.sub("", old) == _VERSION.sub("", new)


def _only_it_went(hook: AdoptedHook, earlier: Collection[str], present: Collection[str]) -> bool:
    if hook.plugin:  # no other tool writes there, and an upgrade may rename every script
        return len(present) > len(earlier)
    # In the user's settings, a hook that stood alone leaves nothing to tell an overwrite by.
    return bool(earlier or hook.origin) and set(present) >= set(earlier)


def _likeness(hook: AdoptedHook, entry: Entry, all_else_stands: bool) -> tuple[int, bool, bool]:
    same_event, same_matcher = hook.event == entry.event, _matcher(hook) == _matcher(entry)
    name = label(hook.handler)
    signs = [
        # In its very place. But a writer that took other entries too has overwritten it.
        same_event
        and same_matcher
        and all_else_stands
        and (_looks_on(name) or not _looks_on(label(entry.handler))),
        same_event and name == label(entry.handler) and not COMMON_LABEL.fullmatch(name),
        is_another_version(hook, entry),
        _target(hook) == _target(entry),
    ]
    return max((rank for rank, holds in enumerate(signs, 1) if holds), default=0), same_event, same_matcher


def _looks_on(name: str) -> bool:
    """A logger is no new version of a guard."""
    return bool(BYSTANDER_NAME.search(name)) and not GUARD_NAME.search(name)


def _target(entry: Entry | AdoptedHook) -> str:
    others = (str(entry.handler[name]) for name in _TARGETS if name in entry.handler)
    return " ".join([*command_words(entry.handler), *others])


def _matcher(entry: Entry | AdoptedHook) -> object:
    return "" if entry.matcher in (None, "*") else entry.matcher

"""Keeping the user's own hooks in a `hooks` table."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from standing_orders import Document, Finding
from warden.harnesses.hook_table import Entry, Handler, entries, label
from warden.state.installation import AdoptedHook

_IDENTIFYING = ("type", "command", "url", "prompt", "server", "tool")
_TUNABLE = ("timeout", "statusMessage")
_SILENCING = ("if", "async", "asyncRewake", "once", "shell", "args")


def identity(event: str, matcher: Any, handler: Handler) -> str:
    """What makes two entries the same hook, whatever their options."""
    parts = [event, "" if matcher in (None, "*") else matcher, [handler.get(key) for key in _IDENTIFYING]]
    return json.dumps(parts, sort_keys=True, default=str)


def hook_id(owner: str, entry: Entry) -> str:
    distinct = [owner, identity(entry.event, entry.matcher, entry.handler), _options(entry.handler)]
    digest = hashlib.sha256(json.dumps(distinct, sort_keys=True, default=str).encode()).hexdigest()[:6]
    return f"{label(entry.handler)}-{digest}"


def adoptable(site: str, settings: dict[str, Any], is_ours: Callable[[Handler], bool]) -> list[AdoptedHook]:
    hooks = {}
    for entry in entries(settings):
        if not (entry.flat or is_ours(entry.handler)):
            id = hook_id(site, entry)
            hooks[id] = AdoptedHook(id, site, entry.event, entry.matcher, entry.handler)
    return list(hooks.values())


@dataclass(frozen=True)
class AdoptedHooks:
    """The rule that each adopted hook stays wired. A time-out that the user changes stays as changed."""

    hooks: tuple[AdoptedHook, ...]

    def check(self, document: Document) -> Iterator[Finding]:
        for hook, _ in self._unwired(document):
            yield Finding(
                "adopted",
                f"The adopted hook {hook.id} on {hook.event} is missing or was changed.",
                f"To change or remove that hook, first run `warden disown {hook.id}`.",
            )

    def mend(self, document: Document) -> Document:
        for hook, altered in list(self._unwired(document)):
            if altered is None:
                matcher = {} if hook.matcher is None else {"matcher": hook.matcher}
                document = document.append(["hooks", hook.event], {**matcher, "hooks": [hook.handler]})
            else:
                tuned = {key: altered.handler[key] for key in _TUNABLE if key in altered.handler}
                document = document.set(altered.path, hook.handler | tuned)
        return document

    def _unwired(self, document: Document) -> Iterator[tuple[AdoptedHook, Entry | None]]:
        """Each hook that is not intact, with the entry that is its altered self if there is one."""
        unclaimed: dict[str, list[Entry]] = {}
        for entry in entries(document.value) if self.hooks else ():
            if not entry.flat:
                unclaimed.setdefault(identity(entry.event, entry.matcher, entry.handler), []).append(entry)
        lacking = []
        for hook in self.hooks:
            alike = unclaimed.get(identity(hook.event, hook.matcher, hook.handler), [])
            intact = [entry for entry in alike if _options(entry.handler) == _options(hook.handler)]
            alike[:] = [entry for entry in alike if entry not in intact]
            if not intact:
                lacking.append((hook, alike))
        for hook, alike in lacking:
            # With other arguments it is another hook of the user's, which is not ours to overwrite.
            arguments = hook.handler.get("args") or []
            altered = next(
                (each for each in alike if each.handler.get("args") in (None, [], arguments)), None
            )
            if altered:
                alike.remove(altered)
            yield hook, altered


def _options(handler: Handler) -> dict[str, Any]:
    return {key: handler[key] for key in (*_SILENCING, "onFailure") if key in handler}

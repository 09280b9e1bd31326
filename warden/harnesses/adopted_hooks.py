"""Keeping the user's own hooks in a `hooks` table."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from standing_orders import Document, Finding
from standing_orders.time_limit import Stalled, within
from warden.analysis import shell
from warden.base.locks import wiring_lock
from warden.base.paths import Paths
from warden.harnesses.hook_table import (
    SCRIPT_NAME,
    Entry,
    Handler,
    command_words,
    entries,
    label,
    remove_entries,
)
from warden.harnesses.successors import is_another_version, key, successors
from warden.state import adoption_notes
from warden.state.installation import AdoptedHook, Installation

_IDENTIFYING = ("type", "command", "url", "prompt", "server", "tool")
_PATIENCE_SECONDS = 0.2
_SILENCING = ("if", "async", "asyncRewake", "once", "shell", "args")
_NAMEABLE = ("event", "matcher", *_IDENTIFYING, *_SILENCING, "timeout", "onFailure")


def identity(event: str, matcher: Any, handler: Handler) -> str:
    """What makes two entries the same hook, whatever their options."""
    parts = [event, "" if matcher in (None, "*") else matcher, [handler.get(name) for name in _IDENTIFYING]]
    return json.dumps(parts, sort_keys=True, default=str)


def hook_id(owner: str, entry: Entry) -> str:
    distinct = [owner, identity(entry.event, entry.matcher, entry.handler), _options(entry.handler)]
    digest = hashlib.sha256(json.dumps(distinct, sort_keys=True, default=str).encode()).hexdigest()[:6]
    return f"{label(entry.handler)}-{digest}"


def adoptable(
    site: str, settings: dict[str, Any], is_ours: Callable[[Handler], bool], *, is_flat: bool = False
) -> list[AdoptedHook]:
    hooks = {}
    for entry in entries(settings):
        if entry.flat == is_flat and not is_ours(entry.handler):
            id = hook_id(site, entry)
            hooks[id] = AdoptedHook(id, site, entry.event, entry.matcher, entry.handler)
    return list(hooks.values())


class AdoptedHooks:
    """The rule that no adopted hook is lost from a site's own settings. An edit is no loss."""

    def __init__(self, paths: Paths, hooks: Iterable[AdoptedHook], *, is_flat: bool = False) -> None:
        self.is_flat = is_flat
        self._paths, self.hooks = paths, [hook for hook in hooks if not hook.origin]

    def check(self, document: Document) -> Iterator[Finding]:
        for hook in self._to_put_back(document):
            yield Finding(
                "adopted",
                f"The adopted hook {hook.id} on {hook.event} is missing.",
                f"To remove that hook, first run `warden disown {hook.id}`.",
            )
        for hook, _ in self._superseded(document):
            detail = f"The adopted hook {hook.id} has lost its script to a version that has its own entry."
            yield Finding("superseded", detail)
        for hook, _ in self._to_withdraw(document):
            yield Finding(
                "withdrawn",
                f"The adopted hook {hook.id} has lost its script, so the entry that warden had put back "
                "must go, or it might refuse every call.",
                "It comes back with the script.",
            )

    def mend(self, document: Document) -> Document:
        if stale := [entry.path for _, entry in (*self._superseded(document), *self._to_withdraw(document))]:
            document = remove_entries(document, lambda entry: entry.path in stale)
        for hook in self._to_put_back(document):
            matcher = {} if hook.matcher is None else {"matcher": hook.matcher}
            item = hook.handler if self.is_flat else {**matcher, "hooks": [hook.handler]}
            document = document.append(["hooks", hook.event], item)
        return document

    def note_heal(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        """Store which entries are warden's doing."""
        old, new = ([key(entry) for entry in self._present(each)] for each in (before, after))
        for hook in self.hooks:
            if more := new.count(key(hook)) - old.count(key(hook)):
                adoption_notes.write(self._paths, hook.id, "put-back", {"key": key(hook) if more > 0 else ""})

    def note_edits(self, settings: dict[str, Any]) -> None:
        """Once an entry has been changed or taken out, one like it is the user's own."""
        keys = set(map(key, self._present(settings)))
        for hook in self.hooks:
            if key(hook) not in keys and self._was_put_back(hook):
                adoption_notes.write(self._paths, hook.id, "put-back", {"key": ""})

    def standing(self, settings: dict[str, Any]) -> dict[str, Entry]:
        """The entry that each hook is now, by its id."""
        present = self._present(settings)
        found = following(self._paths, self.hooks, present)
        for hook in (hook for hook in self.hooks if hook.id not in found):
            if newer := self._newer(hook, [each for each in present if each not in found.values()]):
                found[hook.id] = newer
        return found

    def lacks_script(self, hook: AdoptedHook) -> bool:
        """`python3 gone.py` exits with 2, and so would refuse every call."""
        command = " ".join(command_words(hook.handler))
        files = [each for each in hook.scripts if os.path.basename(each) in command]
        files += _named_scripts(hook.handler, self._paths)
        try:
            what = f"a look for the script of {hook.id}"
            return not within(_PATIENCE_SECONDS, what, lambda: all(map(os.path.exists, files)))
        except Stalled:  # a slow drive is no sign of a missing script
            return False

    def _present(self, settings: dict[str, Any]) -> list[Entry]:
        return [entry for entry in entries(settings) if entry.flat == self.is_flat] if self.hooks else []

    def _to_put_back(self, document: Document) -> list[AdoptedHook]:
        standing = self.standing(document.value)
        return [hook for hook in self.hooks if hook.id not in standing and not self.lacks_script(hook)]

    def _superseded(self, document: Document) -> Iterator[tuple[AdoptedHook, Entry]]:
        """An upgrade may take its entry out and add the new one later. A heal in between leaves both."""
        present = self._present(document.value)
        for hook in self.hooks:
            if self._newer(hook, present):
                yield from ((hook, entry) for entry in present if key(entry) == key(hook))

    def _to_withdraw(self, document: Document) -> Iterator[tuple[AdoptedHook, Entry]]:
        """To retire a hook, the user removes its entry and then its script. A heal may come in between."""
        present = self._present(document.value)
        for hook in filter(self._was_put_back, self.hooks):
            its = [entry for entry in present if key(entry) == key(hook)]
            if its and self.lacks_script(hook) and not self._newer(hook, present):
                yield hook, its[-1]

    def _was_put_back(self, hook: AdoptedHook) -> bool:
        return adoption_notes.read(self._paths, hook.id, "put-back").get("key") == key(hook)

    def _newer(self, hook: AdoptedHook, present: list[Entry]) -> Entry | None:
        """The entry of another version, if only that one has its script."""
        for entry in present:
            if (
                is_another_version(hook, entry)
                and key(entry) not in map(key, self.hooks)
                and self.lacks_script(hook)
                and not self.lacks_script(hook._replace(handler=entry.handler, scripts=()))
            ):
                return entry
        return None


def following(paths: Paths, hooks: Sequence[AdoptedHook], present: Sequence[Entry]) -> dict[str, Entry]:
    """Which of the entries of one file or plugin each hook is now, by its id."""
    keys = set(map(key, present))
    changed = [hook.id for hook in hooks if key(hook) not in keys]
    beside = {id: adoption_notes.read(paths, id, "beside").get("entries") for id in changed}
    return successors(hooks, present, beside)


def followed(hook: AdoptedHook, id: str, entry: Entry) -> AdoptedHook:
    """The record of a hook that has become this entry, which has this id."""
    if key(hook) == key(entry):
        return hook
    former = [each for each in dict.fromkeys([*hook.former_ids, hook.id]) if each != id]
    return hook._replace(
        id=id, event=entry.event, matcher=entry.matcher, handler=entry.handler, scripts=(), former_ids=former
    )


def record_change(
    paths: Paths, hook: AdoptedHook, now: AdoptedHook, present: Iterable[Entry]
) -> Iterator[Finding]:
    """Store how a hook stands, among these entries. Yields the notice, if it was edited."""
    adoption_notes.write(paths, now.id, "beside", {"entries": sorted(set(map(key, present)) - {key(now)})})
    if now == hook:
        return
    with wiring_lock(paths, _PATIENCE_SECONDS):
        installation = Installation.load(paths)
        if not installation or hook not in installation.adopted:  # disowned, or followed already
            return
        installation.with_adopted({hook.id: now}).save(paths)
    if now.id != hook.id:
        adoption_notes.forget(paths, hook.id)
    if key(now) != key(hook):
        old, new = (
            {**each.handler, "event": each.event, "matcher": each.matcher or None} for each in (hook, now)
        )
        what = ", ".join(name for name in _NAMEABLE if old.get(name) != new.get(name)) or "options"
        renamed = f", as {now.id}" * (now.id != hook.id)
        detail = f"The adopted hook {hook.id} was changed ({what}). warden keeps it as it is now{renamed}."
        yield Finding("followed", detail, "If you did not mean that, `warden doctor` shows it.", warning=True)


def _named_scripts(handler: Handler, paths: Paths) -> Iterator[str]:
    """For a hook whose files are not on record, as they were not in release 0.1.0."""
    commands = [command_words(handler)]
    if "args" not in handler:
        with contextlib.suppress(shell.LimitError):
            script = shell.parse(" ".join(commands.pop()), os.devnull, paths)
            commands = [
                [os.path.join(each.folder, word.text) if _is_path(word.text) else "" for word in each.words]
                for each in script.commands
            ]
    for words in commands:
        for place, word in enumerate(words):
            is_known = os.path.isabs(word) and not re.search(rf"[\0$*]|^{os.devnull}", word)
            if is_known and (place == 0 or SCRIPT_NAME.fullmatch(os.path.basename(word))):
                yield word


def _is_path(word: str) -> bool:
    return "/" in word or bool(SCRIPT_NAME.fullmatch(word))


def _options(handler: Handler) -> dict[str, Any]:
    return {name: handler[name] for name in (*_SILENCING, "onFailure") if name in handler}

"""From a file with a `hooks` table to its hooks: also those that the harness passes over or rejects."""

import contextlib
import dataclasses
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from standing_orders import Document, JsonDocument, ParseError
from standing_orders.files import read_bytes
from standing_orders.json5_document import Json5Document
from warden.harnesses import TITLES, versions
from warden.harnesses.adopted_hooks import hook_id
from warden.harnesses.copilot.handlers import respelt
from warden.harnesses.hook_table import Entry, entries, label
from warden.harnesses.settings_text import Settings
from warden.inventory.call_rules import RULES, SAME_EVENTS, own_name
from warden.inventory.model import Fault, Hook, Repair, Scope

# Why the harness rejects a file that parses, given its bytes and its content.
Rejections = Callable[[bytes, Settings], Sequence[str]]

BOM = b"\xef\xbb\xbf"
HAS_BOM = "it starts with a byte order mark"

_NO_EVENTS = ("state", "enabled", "disabled", "notifications", "output_spill")  # settings among the events
_TRAILING_COMMA = re.compile(rb'("(?>[^"\\]|\\.)*+")|,(?=\s*[]}])')


def read_hooks(
    source: Hook, rejections: Rejections = lambda *_: (), syntax: type[Document] = JsonDocument
) -> list[Hook]:
    """`source` says all that the file's hooks have in common."""
    title, file = TITLES[source.harness], source.file
    try:
        data = read_bytes(file)
    except OSError as error:
        detail = f"{file} cannot be read ({error.strerror}), so no hook in it was checked, or may be running."
        return [whole_file(source, Fault("unreadable", detail, "Make it a file that you can read.", False))]
    if data is None and os.path.islink(file):
        detail = f"{file} is a link that leads nowhere, so {title} loads no hooks from it."
        return [whole_file(source, Fault("unreadable", detail, "Mend the link.", dead=False))]
    if not data or not re.search(rb"(?i)hooks|ToolUse|BeforeTool", data.replace(b"\0", b"")):
        return []
    try:
        settings = syntax.parse(data).value
    except ParseError as error:
        return _unparsed(source, data, error)
    if reasons := rejections(data, settings):
        source = hindered(source, *_rejected(source, reasons))
    return [*hooks_in(settings, source), *_shadowed(data, source)]


def hooks_in(settings: Settings, source: Hook, under: tuple[str | int, ...] = ()) -> list[Hook]:
    """`under` is the place of these settings in their file."""
    title, found = TITLES[source.harness], list(entries(settings))
    hooks = [_hook(source, entry, (*under, *entry.path)) for entry in found]
    detail = f"It is not written as a list of groups under an event in `hooks`, so {title} never runs it."
    shape = '{"hooks": {"EVENT": [{"matcher": ..., "hooks": [{"type": "command", "command": ...}]}]}}'
    astray = hindered(source, Fault("misshapen", detail, f"Write it as {shape}."))
    hooks += [
        _hook(astray, entry, ()) for entry in _misshapen(settings, source, {each.path for each in found})
    ]
    return numbered(hooks)


def unread_files(source: Hook, files: Iterable[Path], loaded: Sequence[Hook], fix: str) -> Iterator[Hook]:
    """Hooks in files that nothing reads. A copy of a hook that is loaded elsewhere is only a template."""
    live, in_use = {_script(hook) for hook in loaded}, {hook.file for hook in loaded}
    for file in (file for file in files if file not in in_use):
        fault = Fault(
            "unread-file", f"{TITLES[source.harness]} reads no hooks from {file}, so this never runs.", fix
        )
        for hook in read_hooks(dataclasses.replace(source, file=file)):
            if hook.event and _script(hook) not in live:
                yield dataclasses.replace(hook, obstacles=(fault,), place=())


def hindered(hook: Hook, *faults: Fault) -> Hook:
    return dataclasses.replace(hook, obstacles=(*hook.obstacles, *faults))


def with_own_variables(hook: Hook) -> Hook:
    """Those of its entry's `env`."""
    given = hook.handler.get("env")
    own = {name: str(value) for name, value in given.items()} if isinstance(given, dict) else {}
    return dataclasses.replace(hook, variables={**hook.variables, **own})


def turned_off(what: str, file: Path | str, fix: str = "") -> Fault:
    return Fault(
        "off-switch",
        f"{what} in {file} turns it off, so this never runs.",
        fix or f"Remove that from {file}.",
    )


def plugin_disabled(why: str, fix: str, *, chosen: bool = True) -> Fault:
    """People turn plugins off on purpose, so only a guard in one is worth a word."""
    return Fault("plugin-disabled", f"{why}, so this never runs.", fix, of_guards=True, chosen=chosen)


def whole_file(source: Hook, *faults: Fault) -> Hook:
    name = re.sub(r"[^\w.-]", "-", source.plugin.partition("@")[0] or source.file.name)[:40]
    id = hook_id(_owner(source), Entry("", (), {}, {"command": name}))
    return dataclasses.replace(hindered(source, *faults), id=id)


def single(source: Hook, event: str, handler: dict[str, Any], place: tuple[str | int, ...] = ()) -> Hook:
    """For a harness whose entries stand in no groups."""
    return _hook(source, Entry(event, place, handler, handler), place)


def numbered(hooks: Iterable[Hook]) -> list[Hook]:
    """Entries that are alike get ids of their own."""
    seen: Counter[str] = Counter()
    found = []
    for hook in hooks:
        seen[hook.id] += 1
        found.append(
            hook if seen[hook.id] == 1 else dataclasses.replace(hook, id=f"{hook.id}-{seen[hook.id]}")
        )
    return found


def _hook(source: Hook, entry: Entry, place: tuple[str | int, ...]) -> Hook:
    if source.harness == "copilot":
        entry = entry._replace(handler=respelt(entry.handler))
    return dataclasses.replace(
        source,
        id=hook_id(_owner(source), entry),
        place=place,
        event=str(entry.event),
        matcher=entry.matcher,
        handler=entry.handler,
        group=entry.group,
    )


def _owner(source: Hook) -> str:
    """The user's settings give the ids that adoption stores. A plugin keeps its ids through an update."""
    whose = f"{source.site or source.harness} {source.plugin}"
    if source.plugin_root and source.file.is_relative_to(source.plugin_root):
        return f"{whose} {source.file.relative_to(source.plugin_root)}"
    main = "hooks.json" if source.harness in ("codex", "cursor") else "settings.json"
    is_main = source.scope is Scope.USER and source.file.name == main and source.file.parent.name != "hooks"
    return source.site if is_main else f"{whose} {source.file}"


def _script(hook: Hook) -> str:
    name = label(hook.handler)
    return name if "." in name else hook.command


def _unparsed(source: Hook, data: bytes, error: ParseError) -> list[Hook]:
    """The hooks are still listed if a lenient parser can make them out."""
    repair = Repair(source.file, _without_trailing_commas) if _without_trailing_commas(data) != data else None
    detail = f"{source.file} does not parse ({error}), so no hook in it runs."
    is_ours_to_edit = source.scope is not Scope.MANAGED
    fault = Fault("rejected", detail, "Correct that.", repair=repair if is_ours_to_edit else None)
    with contextlib.suppress(ParseError):
        return hooks_in(Json5Document.parse(data).value, hindered(source, fault))
    return [whole_file(source, fault)]


def _without_trailing_commas(data: bytes) -> bytes:
    with contextlib.suppress(ParseError):
        return JsonDocument.parse(_TRAILING_COMMA.sub(rb"\1", data)).data
    return data


def _rejected(source: Hook, reasons: Sequence[str]) -> Iterator[Fault]:
    title, file, tested = TITLES[source.harness], source.file, RULES[source.harness].tested
    if sure := versions.certain(reasons, source.version, tested):
        repair = Repair(file, lambda data: data.removeprefix(BOM)) if HAS_BOM in sure else None
        detail = f"{title} rejects all of {file}, so no hook in it runs: {'; '.join(sure[:3])}."
        yield Fault(
            "rejected", detail, "Save it without one." if repair else "Correct or remove that.", repair=repair
        )
    elif source.version is None:
        detail = f"{title} {versions.dotted(tested)} rejects all of {file}: {'; '.join(reasons[:3])}."
        yield Fault("rejected", detail, "Correct or remove that, unless a later release accepts it.", False)


def _misshapen(settings: Settings, source: Hook, listed: set[Any]) -> Iterator[Entry]:
    """Commands in or beside the table, in a shape or at a depth at which no harness looks."""

    def is_event(key: Any) -> bool:
        return isinstance(key, str) and bool(own_name(key, RULES[source.harness].events, SAME_EVENTS))

    pending: list[tuple[tuple[Any, ...], Any, Any]] = [
        ((key,), value, None) for key, value in settings.items() if key == "hooks" or is_event(key)
    ]
    for path, node, matcher in pending:
        if path in listed or (len(path) == 2 and path[1] in _NO_EVENTS) or len(pending) > 100_000:
            continue
        event = next(filter(is_event, path), path[1] if path[1:] and isinstance(path[1], str) else "hooks")
        last_key = next(step for step in reversed(path) if isinstance(step, str))
        if isinstance(node, str) and is_event(event) and last_key in (event, "hooks"):
            yield Entry(event, path, {"matcher": matcher}, {"type": "command", "command": node})
        elif isinstance(node, dict) and isinstance(node.get("command"), str) and "hooks" not in node:
            yield Entry(str(node.get("event", event)), path, {"matcher": node.get("matcher", matcher)}, node)
        elif isinstance(node, dict):
            pending += [((*path, key), child, node.get("matcher", matcher)) for key, child in node.items()]
        elif isinstance(node, list):
            pending += [((*path, index), child, matcher) for index, child in enumerate(node)]


def _shadowed(data: bytes, source: Hook) -> Iterator[Hook]:
    """Of two keys alike in one object, only the last counts."""
    doubled = []

    def first_wins(pairs: list[tuple[str, Any]]) -> Settings:
        doubled.append(len(dict(pairs)) < len(pairs))
        return dict(reversed(pairs))

    with contextlib.suppress(ValueError):
        early = json.loads(data, object_pairs_hook=first_wins)
        if any(doubled):
            kept = {hook.id for hook in hooks_in(json.loads(data), source)}
            detail = "A later key of the same name replaces the one that holds it, so this never runs."
            fault = Fault("duplicate-key", detail, "Merge the two keys into one.")
            lost = (hook for hook in hooks_in(early, source) if hook.id not in kept)
            yield from (dataclasses.replace(hindered(hook, fault), place=()) for hook in lost)

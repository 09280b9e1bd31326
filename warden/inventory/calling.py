"""Will it be called, and will the harness wait for its answer? Each key of an entry is gone through."""

import difflib
import json
import re
from collections.abc import Iterator

from standing_orders import Document
from warden.harnesses import TITLES, versions
from warden.harnesses.claude.validation import entry_rejections
from warden.inventory.call_rules import RULES, SAME_EVENTS, SAME_TOOLS, own_name
from warden.inventory.matchers import matcher_faults, selects
from warden.inventory.model import Fault, Hook, Repair
from warden.inventory.repairs import change_document, remove_key, set_key

IN_PROCESS = "in-process"  # the type that warden gives to a plugin's own code

# Harnesses fire events around tool calls, and never around one kind of work.
_INVENTED = re.compile(r"(?i)(?:pre|post|before|after|on)(?:git|file)?(?:commit|push|edit|write|save|bash)")
_PARKED = re.compile(r"(?i)^[_/#$]|disabled|example|[_~\d]$|[_.-](?:off|old|bak)$")
# Any other key may narrow the entry or park it in its author's mind, and a repair would drop that.
_PLAIN_KEYS = frozenset(
    {"type", "command", "args", "matcher", "timeout", "name", "description", "statusMessage", "if"}
)
_ASKS_A_MODEL = ("prompt", "agent")
_WITHOUT_A_MODEL = ("SessionStart", "Setup", "SessionEnd", "Notification", "PreCompact", "PostCompact")
_STARTS_SLOWLY = re.compile(r"python|node|npx|\buvx?\b|\.(?:py|[cm]?js|ts)\b")


def calling_faults(hook: Hook) -> Iterator[Fault]:
    yield from hook.obstacles
    if not hook.event or hook.harness not in RULES or hook.handler.get("type") == IN_PROCESS:
        return
    if hook.event not in RULES[hook.harness].events:
        yield from _event_faults(hook)
    elif not any(fault.kind == "misshapen" for fault in hook.obstacles):
        for faults in (_shape_faults, matcher_faults, _filter_faults, _waiting_faults, _timeout_faults):
            yield from faults(hook)


def seconds(hook: Hook) -> float:
    """How long the harness waits for this hook."""
    rules, given = RULES[hook.harness], hook.handler.get("timeout")
    if not isinstance(given, int | float) or isinstance(given, bool) or not given >= 0:
        return rules.timeout / rules.units_per_second
    if hook.harness in ("codex", "hermes") and given < 1:
        return 1 if hook.harness == "codex" else rules.timeout
    if hook.harness == "qwen":
        return min(given, 2**31) / (1000 if given >= 1000 else 1) or rules.timeout
    return min(given, 2**31) / rules.units_per_second


def event_meant(hook: Hook) -> str | None:
    """For a hook whose event is misspelt, or is another harness's."""
    events = RULES[hook.harness].events if hook.harness in RULES else ()
    if hook.event in events or not events or _PARKED.search(hook.event):
        return None
    close = difflib.get_close_matches(hook.event[:99], list(events), 1, 0.88)
    return own_name(hook.event, events, SAME_EVENTS) or next(iter(close), None)


def _event_faults(hook: Hook) -> Iterator[Fault]:
    rules, title = RULES[hook.harness], TITLES[hook.harness]
    if _PARKED.search(hook.event):
        detail = "Its event is renamed to turn it off, so this never runs."
        yield Fault("event", detail, "Give the event its name back, or remove the hook.", dead=False)
        return
    meant, close = own_name(hook.event, rules.events, SAME_EVENTS), event_meant(hook)
    is_no_new_word = close or _INVENTED.match(hook.event) or not re.fullmatch(rules.event_style, hook.event)
    if not is_no_new_word and hook.version and hook.version > rules.tested:
        return
    fix = (
        f"Name the event {close}."
        if close
        else f"Move it to an event such as {next(iter(rules.tool_events))}."
    )
    if is_no_new_word or hook.version:
        # Another harness's hook needs more than a new name for its event.
        misspelt = close and own_name(hook.event, rules.events, ()) in (close, meant)
        repair = _renaming(hook, close) if close and misspelt else None
        yield Fault("event", f"{title} has no event of this name, so this never runs.", fix, repair=repair)
    else:
        release = f"{title} {versions.dotted(rules.tested)}" if any(rules.tested) else title
        detail = f"{release} has no event of this name, and never runs this."
        yield Fault("event", detail, f"{fix} A later release may have it.", dead=False)


def _renaming(hook: Hook, event: str) -> Repair | None:
    old, new = (
        re.compile(re.escape(json.dumps(name)).encode() + rb"(?=\s*:)") for name in (hook.event, event)
    )

    def rename(data: bytes) -> bytes:
        """Unless the right name is there too: of two keys alike, only the last counts."""
        return data if new.search(data) else old.sub(json.dumps(event).encode(), data, count=1)

    return Repair(hook.file, rename, moves_entries=True) if hook.file.suffix == ".json" else None


def _shape_faults(hook: Hook) -> Iterator[Fault]:
    handler, title, kind = hook.handler, TITLES[hook.harness], hook.handler.get("type")
    if hook.harness == "hermes":
        return
    if RULES[hook.harness].is_flat:
        kind = kind or "command"
    is_plain = _PLAIN_KEYS.issuperset(handler)
    if hook.group is handler and not RULES[hook.harness].is_flat:
        detail = f"It is not inside a group's `hooks` list, so {title} never runs it."
        fix = 'Write it as {"matcher": ..., "hooks": [{"type": "command", "command": ...}]}.'
        yield Fault("flat-entry", detail, fix, repair=_grouping(hook) if is_plain else None)
    elif kind is None and "command" in handler:
        detail = f"It has no `type`, so {title} never runs it."
        repair = set_key(hook, "type", "command") if is_plain else None
        yield Fault("invalid-entry", detail, 'Add "type": "command".', repair=repair)
    elif reasons := _entry_rejections(hook):
        timeout = handler.get("timeout")
        is_a_number = isinstance(timeout, str) and re.fullmatch(r"[1-9]\d{0,8}", timeout)
        repair = set_key(hook, "timeout", int(str(timeout))) if is_a_number else None
        detail = f"{title} does not accept this entry, and never runs it: {reasons[0]}."
        yield Fault("invalid-entry", detail, "Correct that.", repair=repair)
    elif _lacks_type(hook) and not (hook.version and hook.version > RULES[hook.harness].tested):
        detail = f"{title} runs no hook of this type at {hook.event}, so this never runs."
        yield Fault("handler-type", detail, "Make it a command.")


def _entry_rejections(hook: Hook) -> list[str]:
    if hook.harness == "claude":
        return versions.certain(
            entry_rejections(hook.group, hook.handler), hook.version, RULES["claude"].tested
        )
    is_empty = hook.handler.get("type") == "command" and not hook.command.strip()
    return ["command is missing"] if is_empty else []


def _lacks_type(hook: Hook) -> bool:
    kind = hook.handler.get("type", "command")
    if hook.harness == "claude":
        is_early = kind == "http" and hook.event in ("SessionStart", "Setup")
        return is_early or (kind in _ASKS_A_MODEL and hook.event in _WITHOUT_A_MODEL)
    return kind in _ASKS_A_MODEL if hook.harness == "codex" else kind not in RULES[hook.harness].types


def _grouping(hook: Hook) -> Repair | None:
    def group(document: Document) -> Document:
        handler = {"type": "command", **document.get(hook.place)}
        matcher = {"matcher": handler.pop("matcher")} if "matcher" in handler else {}
        return document.set(hook.place, {**matcher, "hooks": [handler]})

    return change_document(hook, group, moves_entries=True)


def _filter_faults(hook: Hook) -> Iterator[Fault]:
    """Claude Code's `if` holds one permission rule. The other harnesses pass over that key."""
    condition, rules = hook.handler.get("if"), RULES[hook.harness]
    if hook.harness != "claude" or not condition or not isinstance(condition, str):
        return
    rule = re.fullmatch(r"([\w*-]+)(?:\((.*)\))?", condition.strip(), re.S)
    one_rule = "Give each handler one rule, such as `Bash(git push *)`."
    if hook.event not in rules.tool_events:
        detail = f"It has an `if`, which never holds at {hook.event}, so this never runs."
        yield Fault("filter", detail, "Remove `if`, and make that test in the script.")
    elif not rule or rule[1] == "*" or re.search(r"\)\s*(?:\|\|?|,|&&|or|OR)\s*[A-Z]\w+\(", condition):
        yield Fault("filter", "Its `if` is not a single permission rule, so this never runs.", one_rule)
    elif rule[1] not in rules.tools:
        if meant := own_name(rule[1], rules.tools, SAME_TOOLS):
            yield Fault("filter", "Its `if` names no tool, so this never runs.", f"Write `{meant}` there.")
    elif not selects(hook, rule[1]) and not any(matcher_faults(hook)):
        detail = f"Its `if` is about {rule[1]}, which its matcher does not select, so this never runs."
        yield Fault("filter", detail, f"Add {rule[1]} to the matcher, or change the `if`.")
    elif rule[1] == "Bash" and re.search(r"\*\s*\|\s*\w|^\^", rule[2] or ""):
        detail = (
            "Its `if` is written as a regular expression, but only `*` is special there, so this never runs."
        )
        yield Fault("filter", detail, one_rule)


def _waiting_faults(hook: Hook) -> Iterator[Fault]:
    for key in RULES[hook.harness].background:
        # At a stop, to wake the agent later is as good as to keep it going.
        wakes = hook.handler.get("asyncRewake") is True and not hook.event.startswith(
            ("Pre", "Permission", "User")
        )
        if hook.handler.get(key) is True and not wakes and hook.handler.get("holdsTools") is not True:
            detail = f"With `{key}` it runs in the background and nothing waits for it, so this never blocks."
            yield Fault(
                "background", detail, f"Remove `{key}`.", repair=remove_key(hook, key), of_guards=True
            )
    if hook.handler.get("once") is True and hook.file.name == "SKILL.md":
        detail = "With `once` it is removed after its first run, and later calls are not checked."
        yield Fault("once", detail, "Remove `once`.", dead=False, of_guards=True)


def _timeout_faults(hook: Hook) -> Iterator[Fault]:
    limit, title = seconds(hook), TITLES[hook.harness]
    if limit >= 1:
        return
    dead = limit <= (0.03 if _STARTS_SLOWLY.search(hook.command) else 0.01)
    effect = "it is stopped before it can answer" if dead else "a busy machine stops it before it answers"
    if RULES[hook.harness].units_per_second == 1:
        detail, fix, repair = f"Its time-out is under a second, so {effect}.", "Give it some seconds.", None
    else:
        detail = f"{title} reads `timeout` in milliseconds, so {effect}."
        fix = "Multiply it by 1000."
        repair = set_key(hook, "timeout", round(limit * 1e6)) if 0 < limit <= 0.12 else None
    yield Fault("timeout", detail, fix, dead, repair, of_guards=limit > 0.12)

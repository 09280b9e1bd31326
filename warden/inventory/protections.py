"""What protects the user in a home or a project: guards, plugins that hold one, and deny rules."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders import Document
from standing_orders.document import lookup, same
from warden.base.records import short_hash
from warden.harnesses import settings_text
from warden.harnesses.hook_names import COMMON_LABEL
from warden.harnesses.hook_table import command_words, label
from warden.inventory.model import Checked, Scope

HOOK, PLUGIN, RULE = "hook", "plugin", "rule"

_DENY = ["permissions", "deny"]
_FOLDERS = re.compile(r"[^\s|;&]*/")
_ALIKE = 0.9
_LONGEST_COMPARED = 400


class Protection(NamedTuple):
    """It is stored, with all that is needed to put it back."""

    kind: str
    id: str
    file: str
    path: list[Any]  # of the list that holds it, or of a plugin's switch. Empty if warden cannot put it back.
    value: Any
    name: str  # for a person. It quotes no value.
    guards: bool = True  # those that do not are known too, or they could pass for an edited guard

    @property
    def text(self) -> str:
        if self.kind != HOOK:
            return self.id if self.kind == PLUGIN else str(self.value)
        [handler] = self.value.get("hooks", [self.value])
        return " ".join(command_words(handler)) or json.dumps(handler, default=str)

    def is_in(self, settings: dict[str, Any]) -> bool:
        found = lookup(settings, self.path)
        if self.kind == PLUGIN:
            return bool(self.path and found)
        items = found if isinstance(found, list) else []
        if self.kind == RULE:
            return self.value in items
        [handler] = self.value.get("hooks", [self.value])
        held = (lookup(item, ["hooks"], [item]) for item in items)
        return any(same(handler, each) for group in held if isinstance(group, list) for each in group)

    def put_into(self, document: Document) -> Document:
        if self.is_in(document.value):
            return document
        return (document.set if self.kind == PLUGIN else document.append)(self.path, self.value)

    def covers(self, old: "Protection") -> bool:
        """Whether it does all that the old one did, as far as its text shows. It may cover several."""
        if self.kind != old.kind:
            return False
        if self.kind == PLUGIN:  # it came from another marketplace
            return self.id.partition("@")[0] == old.id.partition("@")[0]
        return _rule_covers(self.text, old.text) if self.kind == RULE else self.text == old.text

    def denies_all_of(self, old: "Protection") -> bool:
        """Stricter than `covers`, as a rule that was there before is no sign of an edit."""
        return self.kind == old.kind == RULE and self.guards and _rule_includes(self.text, old.text)

    def is_one_slip_from(self, old: "Protection") -> bool:
        """A rule in the same list, with one letter added or dropped, or two swapped."""
        if not (self.kind == old.kind == RULE and (self.file, self.path) == (old.file, old.path)):
            return False
        at = sum(takewhile(bool, map(str.__eq__, self.text, old.text)))
        short, long = sorted((self.text[at:], old.text[at:]), key=len)
        return short in (long[1:], long[:2][::-1] + long[2:])

    def could_be_edit_of(self, old: "Protection") -> bool:
        if self.kind != HOOK or old.kind != HOOK:
            return old.covers(self)  # a rule was narrowed
        if self.name == old.name and not COMMON_LABEL.fullmatch(self.name.rpartition(" ")[2]):
            return True
        # The folders are left out, as a project's hooks share them.
        texts = (_FOLDERS.sub("", each.text[:_LONGEST_COMPARED]) for each in (self, old))
        likeness = SequenceMatcher(None, next(texts), next(texts), autojunk=False)
        return self.path == old.path and likeness.ratio() >= _ALIKE

    def takes_place_of(self, old: "Protection") -> bool:
        """A guard where one went is its successor, however unlike it is."""
        is_there = (self.file, self.path) == (old.file, old.path)
        return is_there and self.kind == HOOK and self.guards and old.guards


def _rule_covers(wide: str, narrow: str) -> bool:
    (tool, pattern), (other_tool, other) = map(_tool_and_pattern, (wide, narrow))
    if not _tool_covers(tool, other_tool):
        return False
    stem, other_stem = pattern.rstrip("*/ "), other.rstrip("*/ ")
    return (
        stem in ("", other_stem) or fnmatchcase(other, pattern) or other.startswith((f"{stem} ", f"{stem}/"))
    )


def _rule_includes(wide: str, narrow: str) -> bool:
    parts = (rule.removesuffix(")").replace("(./", "(", 1).partition("(") for rule in (wide, narrow))
    (tool, _, pattern), (other_tool, _, other) = parts
    if pattern and other.startswith(("~", "/", "../")) and other[:2] != pattern[:2]:  # it starts elsewhere
        return False
    starts_alike = pattern.endswith((":*", " *")) and f"{other.rstrip(':* ')} ".startswith(f"{pattern[:-2]} ")
    return _tool_covers(tool, other_tool) and (not pattern or starts_alike or fnmatchcase(other, pattern))


def _tool_covers(wide: str, narrow: str) -> bool:
    return fnmatchcase(narrow, wide) or narrow.startswith(f"{wide}__")


def _tool_and_pattern(rule: str) -> tuple[str, str]:
    """In one spelling."""
    tool, _, pattern = rule.removesuffix(")").partition("(")
    pattern = re.sub(r"^(?:\./|\*\*/|/)+", "", pattern).removesuffix(":*")
    return "Edit" if tool in ("Write", "MultiEdit") else tool, pattern


def protections(hooks: Sequence[Checked], settings_files: Sequence[Path]) -> list[Protection]:
    """settings_files: those that may hold deny rules, or enable plugins."""
    settings = {file: settings_text.read(file) for file in settings_files}
    return [*_hooks(hooks), *_plugins(hooks, settings), *_rules(settings)]


def _hooks(hooks: Sequence[Checked]) -> Iterator[Protection]:
    for each in hooks:
        hook = each.hook
        is_listed = hook.place[:1] == ("hooks",) and hook.file.suffix in (".json", ".toml", ".md", ".plist")
        if is_listed and hook.scope is not Scope.PLUGIN and not hook.is_wardens:
            # warden edits neither an administrator's file nor a skill's text.
            path = [] if hook.scope is Scope.MANAGED or hook.file.suffix == ".md" else [*hook.place[:2]]
            value = {**hook.group, "hooks": [hook.handler]} if "hooks" in hook.group else hook.handler
            name = f"the {hook.event} guard {label(hook.handler)}"
            stored = json.loads(json.dumps(value, default=str))
            yield Protection(HOOK, hook.id, str(hook.file), path, stored, name, each.is_guard)


def _plugins(hooks: Sequence[Checked], settings: dict[Path, dict[str, Any]]) -> Iterator[Protection]:
    held = [each for each in hooks if each.hook.plugin and not each.hook.is_wardens]
    for id, hook in {each.hook.plugin_id: each.hook for each in held}.items():
        name, guards = hook.plugin, any(each.is_guard for each in held if each.hook.plugin_id == id)
        path = ["enabledPlugins", name]
        enabling = [file for file, content in settings.items() if lookup(content, path)]
        file = enabling[-1] if enabling else hook.file
        value, title = lookup(settings.get(file), path), f"the guarding plugin {name}"
        yield Protection(PLUGIN, id, str(file), path if enabling else [], value, title, guards)


def _rules(settings: dict[Path, dict[str, Any]]) -> Iterator[Protection]:
    for file, content in settings.items():
        for path in (_DENY, ["permissions", "ask"]):  # a rule that now asks was edited, not lost
            rules = lookup(content, path)
            for rule in rules if isinstance(rules, list) else ():
                if isinstance(rule, str):
                    yield Protection(RULE, short_hash(rule), str(file), path, rule, "", path is _DENY)

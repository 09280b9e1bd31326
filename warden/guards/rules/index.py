"""A guard's rules, filed so that a call meets only the few that it might match."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from warden.gate.tool_patterns import plain
from warden.guards.rules import commands, paths
from warden.guards.rules.model import PATH_KEYS, SUBJECTS, Rule


class Rules(tuple[Rule, ...]):
    def under(self, subject: str, keys: Iterable[Hashable]) -> set[int]:
        """The numbers of the rules that are filed under any of these keys."""
        filed = self._index.get(subject)
        return {number for key in keys for number in filed.get(key, ())} if filed else set()

    def has(self, subject: str) -> bool:
        return subject in self._index

    @cached_property
    def _index(self) -> dict[str, dict[Hashable, list[int]]]:
        index: dict[str, dict[Hashable, list[int]]] = {}
        for number, rule in enumerate(self):
            subject = next(key for key in SUBJECTS if getattr(rule, key))
            patterns = [each for each in getattr(rule, subject) if not each.startswith("!")]
            subject = f"named {subject}" if subject in PATH_KEYS and rule.where else subject
            filed = index.setdefault(subject, defaultdict(list))
            for key in {key for each in patterns for key in _keys(subject, each)}:
                filed[key].append(number)
        return index


def _keys(subject: str, pattern: str) -> Iterator[Hashable]:
    if subject == "runs":
        return commands.keys_of_pattern(pattern)
    if subject == "tool":
        # A server's name alone stands for all its tools.
        is_whole = plain(pattern).isidentifier() and pattern.rstrip("_").count("__") != 1
        return iter([plain(pattern) if is_whole else ""])
    return paths.keys_of_pattern(pattern)

"""A guard's rules, filed so that a call meets only the few that it might match."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from warden.analysis.patterns import commands, paths
from warden.gate.tool_patterns import plain
from warden.guards.rules.model import PATH_KEYS, SUBJECTS, Rule


class Rules(tuple[Rule, ...]):
    def under(self, subject: str, keys: Iterable[Hashable]) -> set[int]:
        """The numbers of the rules that are filed under any of these keys."""
        filed = self._index[subject].by_key if self.has(subject) else None
        return {number for key in keys for number in filed.get(key, ())} if filed else set()

    def has(self, subject: str) -> bool:
        return subject in self._index

    @cached_property
    def _index(self) -> dict[str, "_Subject"]:
        index: dict[str, _Subject] = {}
        for number, rule in enumerate(self):
            key = next(key for key in SUBJECTS if getattr(rule, key))
            subject = f"named {key}" if key in PATH_KEYS and rule.where else key
            index.setdefault(subject, _Subject(key)).patterns[number] = getattr(rule, key)
        return index


class _Subject:
    """Its rules are filed only when a call asks for them, since the fallback does this anew each time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.patterns: dict[int, Iterable[str]] = {}

    @cached_property
    def by_key(self) -> dict[Hashable, list[int]]:
        filed: dict[Hashable, list[int]] = defaultdict(list)
        for number, patterns in self.patterns.items():
            wanted = (each for each in patterns if not each.startswith("!"))
            for key in {key for each in wanted for key in _keys(self._name, each)}:
                filed[key].append(number)
        return filed


def _keys(subject: str, pattern: str) -> Iterator[Hashable]:
    if subject == "runs":
        return commands.keys_of_pattern(pattern)
    if subject == "tool":
        # A server's name alone stands for all its tools.
        is_whole = plain(pattern).isidentifier() and pattern.rstrip("_").count("__") != 1
        return iter([plain(pattern) if is_whole else ""])
    return paths.keys_of_pattern(pattern)

"""Word lists, kept as data beside the rules that use them."""

from collections.abc import Iterable, Sequence
from pathlib import Path


class Phrases:
    """Finds phrases in a run of words, with one look-up for a word that starts none."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first: dict[str, list[tuple[str, ...]]] = {}
        for words in sorted((tuple(phrase.split()) for phrase in phrases), key=len, reverse=True):
            self._by_first.setdefault(words[0], []).append(words)
        self.first_words = frozenset(self._by_first)

    def length_at(self, words: Sequence[str], start: int) -> int:
        """How many words the longest phrase that starts there has, or 0."""
        if start < len(words):
            for phrase in self._by_first.get(words[start], ()):
                if tuple(words[start : start + len(phrase)]) == phrase:
                    return len(phrase)
        return 0

    def occur_in(self, words: Sequence[str]) -> bool:
        if self.first_words.isdisjoint(words):
            return False
        return any(self.length_at(words, at) for at, word in enumerate(words) if word in self.first_words)


class WordLists(dict[str, frozenset[str]]):
    """The lists in the `words.txt` beside a module: a `[name]` line, then entries with commas between."""

    def __init__(self, module_file: str) -> None:
        for line in Path(module_file).with_name("words.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                self[name := line[1 : line.index("]")]] = frozenset()
            elif line and not line.startswith("#"):
                self[name] |= {entry.strip() for entry in line.rstrip(",").split(",")}

    def phrases(self, name: str) -> Phrases:
        return Phrases(self[name])

    def meanings(self, name: str) -> dict[str, str]:
        """A list whose entries are written `word = meaning`."""
        return {word: meaning for word, _, meaning in (entry.partition(" = ") for entry in self[name])}


ENGLISH = WordLists(__file__)

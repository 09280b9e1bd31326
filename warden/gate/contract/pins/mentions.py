"""Where a clause names a tool, a format or a house noun. Whether that pins it is for the rules to say."""

import functools
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from warden.gate.contract.pins.model import Slot
from warden.gate.language import Clause, Phrases, WordLists, split_words
from warden.gate.language import english as en
from warden.gate.language.prose import QUOTED
from warden.gate.ledger import Ledger

WORDS = WordLists(__file__)
_FORMATS = WORDS.meanings("formats")
_EXTENSIONS = WORDS.meanings("extensions")
_CONTAINERS = WORDS.words("containers")
_PRODUCTS = WORDS.words("products") | _CONTAINERS
_NO_PLURALS = WORDS.words("no plurals")
_PAPERS = frozenset({"document", "doc", "draft"})
_PHRASE_ENDS = en.FUNCTION_WORDS | en.FINITE | WORDS.words("phrase ends")
_AFTER_PARTICIPLE = en.FUNCTION_WORDS | {QUOTED}
_MAIL = "email"  # the alias of the tool that an e-mail address stands for


class Form(Enum):
    NAME = auto()
    FILE = auto()  # "report.pdf"
    ADDRESS = auto()  # "dana@example.com"
    NOUN = auto()  # a house noun


class Meaning(NamedTuple):
    slot: Slot
    value: str
    form: Form
    kind: str = ""  # the tool's kind


class Mention(NamedTuple):
    meaning: Meaning
    start: int
    end: int  # past what it makes, as in "Linear issue"
    product: str  # "issue" there, or empty


class Vocabulary:
    def __init__(self, ledger: Ledger) -> None:
        self._meanings = {name: Meaning(Slot.FORMAT, value, Form.NAME) for name, value in _FORMATS.items()}
        for tool in ledger.tools.values():
            slot = Slot.CHANNEL if tool.is_channel else Slot.TOOL
            for form, names in ((Form.NAME, tool.names), (Form.NOUN, tool.nouns)):
                for name in names:
                    spellings = _spellings(name, is_noun=form is Form.NOUN)
                    self._meanings |= dict.fromkeys(spellings, Meaning(slot, tool.id, form, tool.kind))
        self._phrases = Phrases(self._meanings)
        single_words = (name for name in self._meanings if " " not in name and not name.endswith("s"))
        self.verbs = frozenset({*single_words, "message"})

    def mentions(self, clause: Clause) -> Iterator[Mention]:
        end = 0
        for start, word in enumerate(clause.words):
            if start < end or not (word in self._phrases.first_words or "." in word):
                continue
            length = self._phrases.length_at(clause.words, start)
            name = " ".join(clause.words[start : start + length])
            if meaning := self._meanings[name] if length else self._by_shape(word):
                end = named_end = start + (length or 1)
                is_titled = clause.word(end) not in _PHRASE_ENDS and clause.word(end + 1) in _CONTAINERS
                end += is_titled and meaning.form is Form.NAME and meaning.slot is not Slot.FORMAT
                products = _PAPERS if meaning.form is Form.NOUN else _PRODUCTS
                while clause.word(end) in products and end < named_end + 2:
                    end += 1
                yield Mention(meaning, start, end, clause.word(end - 1) if end > named_end else "")

    def _by_shape(self, word: str) -> Meaning | None:
        if "." not in word or "://" in word:
            return None
        if "@" in word[1:] and "/" not in word:
            mail = self._meanings.get(_MAIL)
            return mail and mail._replace(form=Form.ADDRESS)
        found = format_of(word)
        is_bare = word.rpartition(".")[0] == ""  # "as a .pdf"
        return Meaning(Slot.FORMAT, found, Form.NAME if is_bare else Form.FILE) if found else None


@functools.lru_cache(maxsize=4)
def vocabulary(ledger: Ledger) -> Vocabulary:
    return Vocabulary(ledger)


def format_of(file_name: str) -> str | None:
    """The format that a file's name shows, among those that can be pinned."""
    _, dot, extension = file_name.rpartition(".")
    return _EXTENSIONS.get(extension.lower()) if dot else None


def stands_alone(clause: Clause, mention: Mention) -> bool:
    """False where the name only describes the next word: "linear regression", "GitHub token"."""
    following = clause.word(mention.end)
    if not {"css", "js", "javascript"}.isdisjoint(clause.words[mention.end : mention.end + 2]):
        return False  # HTML as a language
    if mention.meaning.form in (Form.FILE, Form.ADDRESS) or not following.replace("-", "").isalpha():
        return True  # also before a number, a #channel or an id such as ENG-12
    is_participle = following.endswith(("ed", "ing")) and clause.word(mention.end + 1) in _AFTER_PARTICIPLE
    return following in _PHRASE_ENDS or is_participle


def described_words(clause: Clause, mention: Mention) -> tuple[str, ...]:
    """What the name stands in front of: "habit tracker" in "a Notion habit tracker for me"."""
    return tuple(
        takewhile(lambda word: word not in _PHRASE_ENDS, clause.words[mention.end : mention.end + 4])
    )


def _spellings(name: str, *, is_noun: bool) -> Iterator[str]:
    plain = " ".join(word.text for word in split_words(name))
    spaced = plain.replace("-", " ").replace("_", " ").strip()
    dictated = (" ".join(plain), ".".join(plain)) if name.isupper() else ()  # "n d a"
    for spelling in {plain, spaced, plain.replace(" ", "-"), *dictated} - {""}:
        yield from {spelling, f"{spelling}s"} - _NO_PLURALS
        if is_noun and spelling.endswith("e"):
            yield f"{spelling}d"  # "get them invoiced"

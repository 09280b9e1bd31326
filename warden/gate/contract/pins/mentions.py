"""Where a clause names a tool, a format or a house noun. The rules decide whether that pins it."""

import functools
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from warden.analysis.language import Clause, WordLists, split_words
from warden.analysis.language import english as en
from warden.analysis.language.lexicon import Phrases
from warden.analysis.language.prose import QUOTED
from warden.analysis.ledger import Ledger
from warden.analysis.ledger.model import squeeze
from warden.gate.contract.pins.model import Slot

WORDS = WordLists(__file__)
FORMATS = WORDS.meanings("formats")
_EXTENSIONS = WORDS.meanings("extensions")
_PRODUCTS = WORDS["products"] | WORDS["containers"]
PHRASE_ENDS = en.FUNCTION_WORDS | en.FINITE | WORDS["phrase ends"]
_AFTER_PARTICIPLE = en.FUNCTION_WORDS | {QUOTED}


class Form(Enum):
    NAME = auto()
    FILE = auto()  # "report.pdf"
    ADDRESS = auto()  # "dana@example.com"
    NOUN = auto()  # a house noun


class Mention(NamedTuple):
    slot: Slot
    value: str
    form: Form
    kind: str = ""  # the tool's kind
    start: int = 0
    end: int = 0  # past the product, if one follows the name: "Linear issue"
    product: str = ""  # "issue" there, or empty
    any_mail: bool = False


class Vocabulary:
    def __init__(self, ledger: Ledger) -> None:
        self._meanings = {name: Mention(Slot.FORMAT, value, Form.NAME) for name, value in FORMATS.items()}
        for tool in ledger.tools.values():
            slot = Slot.CHANNEL if tool.is_channel else Slot.TOOL
            for form, names in ((Form.NAME, tool.names), (Form.NOUN, tool.nouns)):
                for name in names:
                    spellings = _spellings(name, is_noun=form is Form.NOUN)
                    meaning = Mention(
                        slot, tool.id, form, tool.kind, any_mail=squeeze(name) in ("email", "mail")
                    )
                    self._meanings |= dict.fromkeys(spellings, meaning)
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
                is_tool = meaning.form is Form.NAME and meaning.slot is not Slot.FORMAT
                if is_tool and clause.word(end + 1) in WORDS["containers"]:
                    end += clause.word(end) not in PHRASE_ENDS  # a title: "our Slack sales channel"
                products = ("document", "doc", "draft") if meaning.form is Form.NOUN else _PRODUCTS
                while clause.word(end) in products and end < named_end + 2:
                    end += 1
                product = clause.word(end - 1) if end > named_end else ""
                yield meaning._replace(start=start, end=end, product=product)

    def _by_shape(self, word: str) -> Mention | None:
        if "." not in word or "://" in word:
            return None
        if "@" in word[1:] and "/" not in word:
            mail = self._meanings.get("email")  # an address stands for the tool with this alias
            return mail and mail._replace(form=Form.ADDRESS)
        found = format_of(word)
        is_bare = word.rpartition(".")[0] == ""  # "as a .pdf"
        return Mention(Slot.FORMAT, found, Form.NAME if is_bare else Form.FILE) if found else None


vocabulary = functools.lru_cache(maxsize=4)(Vocabulary)


def format_of(file_name: str) -> str | None:
    """The format that a file's name shows, among those that can be pinned."""
    _, dot, extension = file_name.rpartition(".")
    return _EXTENSIONS.get(extension.lower()) if dot else None


def stands_alone(clause: Clause, mention: Mention) -> bool:
    """The name does not merely describe the next word. As in "use Linear", but not "use linear algebra"."""
    following = clause.word(mention.end)
    if not {"css", "js", "javascript"}.isdisjoint(clause.words[mention.end : mention.end + 2]):
        return False  # HTML as a language
    if mention.form in (Form.FILE, Form.ADDRESS) or not following.replace("-", "").isalpha():
        return True  # also before a number, a #channel or an id such as ENG-12
    is_participle = following.endswith(("ed", "ing")) and clause.word(mention.end + 1) in _AFTER_PARTICIPLE
    return following in PHRASE_ENDS or is_participle


def _spellings(name: str, *, is_noun: bool) -> Iterator[str]:
    plain = " ".join(word.text for word in split_words(name))
    spaced = plain.replace("-", " ").replace("_", " ").strip()
    letters = (word.text for word in split_words(" ".join(plain)))  # "n d a", as a prompt's words read it
    dictated = (" ".join(letters), ".".join(plain)) if name.isupper() else ()
    for spelling in {plain, spaced, plain.replace(" ", "-"), *dictated} - {""}:
        yield from {spelling, f"{spelling}s"} - WORDS["no plurals"]
        if is_noun and spelling.endswith("e"):
            yield f"{spelling}d"  # "get them invoiced"

"""From prose to sentences of words, each in one spelling: `Dont` and `don't` are both `do`, `not`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.language.lexicon import ENGLISH

PAUSE = ","  # stands for any punctuation between clauses
_SHORT = 5  # with a letter left out, a word this short is often another: merge, mere


def _typos(words: frozenset[str]) -> dict[str, list[str]]:
    """Each word as it is typed with a letter doubled or left out, or with two letters swapped."""
    return {
        typo: [word]
        for word in sorted(words)
        for at in range(1, len(word))
        for typo in (
            word[: at + 1] + word[at:],
            word[:at] + word[at + 1 :] if len(word) > _SHORT else word,
            word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
        )
        if typo not in words
    }


_SPELLINGS = _typos(ENGLISH["often mistyped"]) | {
    word: meaning.split() for word, meaning in ENGLISH.meanings("spellings").items()
}
_CONTRACTIONS = {"n't": "not", "'re": "are", "'ll": "will", "'ve": "have", "'d": "would", "'m": "am"}
_TOKEN = re.compile(
    r"(?P<word>https?://\S+|(?:(?<!\S)(?:[#@$~./]{1,6}|--))?\w+(?>[-.'/@+]{1,2}+(?<!\.\.|--)\w+|[:,]\d+)*+|&|\ufffc)"
    r"|(?P<end>(?!(?<=\*)\.\w)[.!?]+|\n)"  # not the period of *.lock
    r"|(?P<pause>[,;:()\u2013\u2014\u2026]|-[->]|(?<!\S)-(?!\S))"
)
_ABBREVIATIONS = ("e.g", "i.e", "vs", "mr", "mrs", "dr")
_RUNS_ON = ENGLISH["prepositions"] | ENGLISH["indefinite"] | ENGLISH["conjunctions"] | {"the"}


class Word(NamedTuple):
    text: str  # in lower case, and in its usual spelling
    start: int  # where it stands in the prose
    end: int


def word_at(words: Sequence[str], at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""


def split_words(prose: str) -> list[Word]:
    return [word for sentence, _ in split_sentences(prose) for word in sentence if word.text != PAUSE]


def split_sentences(prose: str) -> Iterator[tuple[list[Word], bool]]:
    """Each sentence's words, and whether it ends in a question mark."""
    words: list[Word] = []
    for token in _TOKEN.finditer(prose):
        start, end = token.span()
        if token.lastgroup == "word":
            text = token[0].casefold().removeprefix("re-")  # "re-create" asks what "create" does
            if text in _SPELLINGS or "'" in text:
                words += [Word(each, start, end) for each in _spelt_out(text)]
            else:
                words.append(Word(text, start, end))
        elif token.lastgroup == "pause":
            words.append(Word(PAUSE, start, end))
        elif words and not _continues_sentence(token[0], words[-1].text, prose[end : end + 20]):
            yield words, "?" in token[0]
            words = []
    if words:
        yield words, False


def _continues_sentence(mark: str, last: str, following: str) -> bool:
    """A sentence does not end at an abbreviation's period, or where a line was only wrapped."""
    if mark == "\n":
        first = following.partition(" ")[0]
        return first.islower() and first.isalpha() and (first in _RUNS_ON or last in _RUNS_ON)
    return mark == "." and last in _ABBREVIATIONS


def _spelt_out(word: str) -> list[str]:
    if spelling := _SPELLINGS.get(word) or _SPELLINGS.get(word.replace("'", "")):
        return spelling
    for ending, meaning in _CONTRACTIONS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), meaning]
    return [word]

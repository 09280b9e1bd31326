"""The wrapper for text that warden injects into a conversation. What is inside it stays text."""

import re
import unicodedata

LONGEST_BODY = 4000

# Not a list of look-alikes, which could never be complete: whatever is not known to be harmless is replaced.
_HARMLESS_MARKS = frozenset(" \n!\"#$%'()*+,-./:;=?@[\\]^_`{|}~&‘’“”–—…€£¥§°·•¿¡。、")  # noqa: RUF001
_STAND_INS = {"<": "(", ">": ")", "\t": " ", "\r": ""}
# `&lt;`, `&#60`, `%3C`, `\u003c` and their like, however often they have been encoded.
_ESCAPE_START = r"&(?=[#\w])|%(?=[0-9A-Fa-f]{2}|u)|\\(?=[uUxN0-9])"
# Letters that are drawn like angle brackets: Canadian syllabics, runes, a kana and a few modifiers.
_POINTED_LETTERS = "[\u1400-\u167f\u16a0-\u16ff\u18b0-\u18ff\u02b0-\u02ff\u304f\u3031\u3032\u311b]"
# Without the tag's name after a slash, no reader can take a bracket of any shape for the end.
_CLOSING_NAME = r"(?i)/(?=\W{0,20}warden[\W_]{0,3}[a-z]+\s{0,20}[)\]}?])"


def wrap(subject: str, body: str, limit: int = LONGEST_BODY) -> str:
    """`body` between `<warden-SUBJECT>` tags, which nothing in it can close."""
    return f"<warden-{subject}>\n{inert(body, limit)}\n</warden-{subject}>"


def quoted(text: str, limit: int = 200) -> str:
    """Someone's words for use within a sentence: on one line, in quotation marks that they cannot end."""
    line = " ".join(inert(" ".join(text[: 4 * limit].split()), limit).split())
    return '"' + re.sub('["“”]', "'", line) + '"'


def inert(text: str, limit: int) -> str:
    """At most `limit` characters, with no tag, no escape that decodes to one, and nothing invisible."""
    plain = "".join(map(_harmless, unicodedata.normalize("NFKC", text[: 2 * limit])))
    # Each pattern is slow to compile, and most text has no use for it.
    plain = plain if plain.isascii() else re.sub(_POINTED_LETTERS, "?", plain)
    plain = plain if set("&%\\").isdisjoint(plain) else re.sub(_ESCAPE_START, r"\g<0> ", plain)
    plain = re.sub(_CLOSING_NAME, " ", plain) if "/" in plain else plain
    return plain if len(plain) <= limit and len(text) <= 2 * limit else plain[: limit - 1] + "…"


def _harmless(character: str) -> str:
    if character in _STAND_INS:
        return _STAND_INS[character]
    category = unicodedata.category(character)
    if character in _HARMLESS_MARKS or category[0] in "LNM" or category == "Sc":
        return character
    return "" if category == "Cf" else " " if category[0] in "ZC" else "?"

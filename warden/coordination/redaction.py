"""Takes secrets out of text before it is stored."""

import re

from warden.coordination.secret_forms import FORMS

REDACTED = "[redacted]"

_PAST_THE_LIMIT = 1000  # so that a secret which the limit runs through is still recognised
_LONGEST_SOURCE = 10_000
_SHORTEST_REPEAT = 6
_CUES = {cue for form in FORMS for cue in form.cues}
# A pattern that ignores case takes a dotless i, a long s and a dotted I for ASCII, though `lower` does not.
_ODD_LETTERS = "\u0131\u017f\u0307"


def redact(text: str, limit: int, source: str = "") -> str:
    """At most `limit` characters of the text, without its secrets.

    `source` is the prompt or command that it quotes, as a quotation may lack the words that mark a secret.
    """
    if not text:
        return ""
    head, source = text[: limit + _PAST_THE_LIMIT], source[:_LONGEST_SOURCE]
    spans = _secrets_in(head)
    known = {head[start:end] for start, end in spans} | {
        source[start:end] for start, end in _secrets_in(source)
    }
    for secret in {each.strip("\"'") for each in known}:
        # A plain word, such as the password "postgres", also means other things.
        if len(secret) >= _SHORTEST_REPEAT and not secret.isalpha():
            spans += _repeats(secret, head)
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [head[done:start], REDACTED]
        done = max(done, end)
    cleaned = "".join([*pieces, head[done:]])
    return cleaned if len(text) <= limit and len(cleaned) <= limit else cleaned[: limit - 1] + "…"


def _secrets_in(text: str) -> list[tuple[int, int]]:
    if not text:
        return []
    lowered = text.lower()
    is_odd = any(letter in lowered for letter in _ODD_LETTERS)
    cues = _CUES if is_odd else set(filter(lowered.__contains__, _CUES))
    spans = []
    for form in FORMS:
        if not cues.isdisjoint(form.cues):
            for place in re.finditer(form.place, text):
                start, end = place.span("at")
                found = re.compile(form.within).finditer(text, start, end) if form.within else [place]
                spans += [each.span("at") for each in found if form.is_secret(each["at"])]
    return spans


def _repeats(secret: str, text: str) -> list[tuple[int, int]]:
    spans, start = [], text.find(secret)
    while start >= 0:
        spans.append((start, start + len(secret)))
        start = text.find(secret, start + len(secret))
    return spans

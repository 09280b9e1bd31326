"""The objects that a script spells out, be it in JSON, jq, Python or JavaScript."""

import functools
import re
from typing import NamedTuple

COMPUTED = "<computed>"

_QUOTE = r"""\\*["']?"""
_KEY = rf"\s*(?:\\n\s*)*{_QUOTE}(?P<key>[A-Za-z_]\w*){_QUOTE}\s*"
_OPENING = re.compile(rf"(?<!\$)\{{{_KEY}[:,]")
_TOKEN = re.compile(rf"(?P<mark>[{{}}])|(?<=[{{,]){_KEY}(?::\s*|(?=[,}}]))")
_VALUE = re.compile(r"""(?:\\*["'](\w*)\\*["']|(?i:(true|false|null|none)))(?: as const)?(?:\s|\\n)*[,}]""")
_TO_STDERR = re.compile(r">&2|stderr|console\.error")
_PIECEMEAL = re.compile(
    r"""permissionDecision\b|hookSpecificOutput|hookEventName|["'.](?:decision|continue)["']?\]?\s*=(?!=)"""
    r"""|[(,]\s*decision=|["']decision\\*["']\s*[:,]"""
)
_LONGEST = 5000


class Objects(NamedTuple):
    found: list[dict[str, str]]  # by dotted keys. A value is a word, or COMPUTED.
    to_stderr: list[dict[str, str]]
    piecemeal: bool  # an answer is also put together in some other way


@functools.lru_cache(maxsize=8)  # one script is often wired to many events
def objects_in(code: str) -> Objects:
    found: list[dict[str, str]] = []
    to_stderr: list[dict[str, str]] = []
    rest, position = [], 0
    while opening := _OPENING.search(code, position):
        fields, end = object_at(code, opening.start())
        before = re.split(r"[\n;]|&&|\|\|", code[max(opening.start() - 200, 0) : opening.start()])[-1]
        after = re.split(r"[\n;]|&&|\|\|", code[end : end + 200])[0]
        (to_stderr if _TO_STDERR.search(before + after) else found).append(fields)
        rest.append(code[position : opening.start()])
        position = end
    nested = any(fields.get("hookSpecificOutput") == COMPUTED or "..." in fields for fields in found)
    return Objects(found, to_stderr, nested or bool(_PIECEMEAL.search("".join([*rest, code[position:]]))))


def object_at(code: str, start: int) -> tuple[dict[str, str], int]:
    fields: dict[str, str] = {}
    path: list[str] = []
    key, end = "", start + 1
    for token in _TOKEN.finditer(code, start, start + _LONGEST):
        if token["mark"] == "{":
            path.append(key)
            key = ""
        elif token["mark"]:
            path.pop()
            if not path:
                end = token.end()
                break
        elif code.startswith("{", token.end()):
            key = token["key"]
        else:
            value = _VALUE.match(code, token.end())
            name = ".".join(filter(None, [*path, token["key"]]))
            fields.setdefault(
                name, COMPUTED if not value else value[1] if value[1] is not None else value[2].lower()
            )
    if "hookSpecificOutput" in code[start:end] and re.search(r"[{,]\s*(?:\.\.\.|\*\*)\w", code[start:end]):
        fields["..."] = COMPUTED
    return fields, end

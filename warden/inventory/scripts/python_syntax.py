"""Whether a script is broken in every Python. warden's own may be older than the one that runs it."""

import ast
import contextlib
import re

from warden.inventory.scripts.trees import CONFLICT, HOLDS_CONFLICT

_NEWER_SYNTAX = re.compile(
    r"(?:^|[:;])\s*(?:type\s+\w+\s*[=[\\]|lazy\s+(?:import|from)\b)|\b(?:def|class)\s+\w+\s*\["
)
_NEWER_MESSAGE = re.compile(r"exception types must be parenthesized|unpacking cannot be used in")
_MARK = re.compile(r"""#.*|(?i:\b(?P<prefix>r?[ft]|[ft]r))?(?P<quote>"{3}|'{3}|["'])|[][(){}:]""")


def syntax_error(text: str) -> str:
    """Completes "The script ...", or is empty."""
    try:
        ast.parse(text := _with_empty_f_strings(text))
    except SyntaxError as error:
        line = error.lineno or 1
        if CONFLICT.match(said := "\n".join(text.split("\n")[line - 1 :])):
            return HOLDS_CONFLICT
        if not (_NEWER_MESSAGE.search(error.msg) or _NEWER_SYNTAX.search(said.partition("\n")[0])):
            return f"has a syntax error in line {line}"
    return ""


def _with_empty_f_strings(text: str) -> str:
    """So that every version reads them alike. t-strings count too, and lines keep their numbers."""
    kept, copied, at = "", 0, 0
    with contextlib.suppress(EOFError):  # a string that never ends is left for the parser
        while mark := _MARK.search(text, at):
            at = _after(text, mark)
            if mark["prefix"]:
                lines = "\n" * text.count("\n", mark.start(), at)
                kept, copied = f'{kept}{text[copied : mark.start()]}f"""{lines}"""', at
    return kept + text[copied:]


def _after(text: str, mark: re.Match[str]) -> int:
    return _text_end(text, mark.end(), mark["quote"], bool(mark["prefix"])) if mark["quote"] else mark.end()


def _text_end(text: str, at: int, closing: str, has_fields: bool) -> int:
    """Of a string, or of a field's format, which a `}` closes."""
    marks = re.compile(rf"\\[^{{}}]|\n|{closing}|" + (r"\{" if closing == "}" else r"\{\{?"))
    while (mark := marks.search(text, at)) and not (mark[0] == "\n" and closing in ("'", '"')):
        if mark[0] == closing:
            return mark.end()
        at = _field_end(text, mark.end()) if has_fields and mark[0] == "{" else mark.end()
    raise EOFError


def _field_end(text: str, at: int) -> int:
    depth = 0
    while mark := _MARK.search(text, at):
        at = _after(text, mark)
        if not depth and mark[0] in ("}", ":"):
            return at if mark[0] == "}" else _text_end(text, at, "}", True)
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
    raise EOFError

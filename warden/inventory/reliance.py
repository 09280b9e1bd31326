"""Whether a script's work rests on one value, such as a variable that turns out to be always empty."""

import re

_ASSIGNS = re.compile(
    r"(?:^|[;&|(]|\b(?:local|export|readonly|const|let|var|then))\s*(\w+)(?:: \w+)? ?=(?![=~])"
)
_TESTS = re.compile(r"\b(?:if|elif|case|switch|test|grep|for)\b|\[\[? |=~|\.(?:test|search|match|includes)\(")
_ONLY_TELLS = re.compile(r"""\s*(?:["'{]|\w+:|(?:echo|printf?|console|log\w*|cat)\b(?!.*\|))""")
_OTHER_SOURCE = re.compile(r"\$\((?:git|find|ls)\b")
_LONGEST_LINE = 2000


def relies_on(code: str, value: str, *, to_decide: bool) -> bool:
    """`value` is a pattern for where it is read. It is followed through assignments.

    A guard relies on what it tests. Another hook also relies on what it gives to a program. Neither relies on
    what it only logs, or has another source for.
    """
    carriers, relies = {value}, False
    for line in (line[:_LONGEST_LINE] for line in code.split("\n")):
        assigned = [rf"\b{name}\b" for name in _ASSIGNS.findall(line)]
        if _OTHER_SOURCE.search(line) and carriers.intersection(assigned):
            return False
        if any(re.search(each, line) for each in carriers):
            carriers.update(assigned)
            is_used = not (to_decide or _ONLY_TELLS.match(line) or (assigned and not re.search("[;&]", line)))
            relies |= is_used or bool(_TESTS.search(line))
    return relies

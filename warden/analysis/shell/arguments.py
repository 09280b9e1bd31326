"""Tell a command's options from its operands, as getopt would."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from warden.analysis.shell.model import Word

_NO_VALUE = Word("")


class Arguments(NamedTuple):
    options: list[tuple[str, Word]]  # `-rf` gives -r and -f, each with an empty value
    operands: list[Word]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[Word]:
        return [value for name, value in self.options if name in names]


def split_arguments(
    words: Sequence[Word], valued: Container[str] = (), *, in_order: bool = False
) -> Arguments:
    """`valued` names the options that take a value. With `in_order`, options end at the first operand."""
    options: list[tuple[str, Word]] = []
    operands: list[Word] = []
    rest = iter(words)
    for word in rest:
        text = word.text
        if text == "--":
            operands.extend(rest)
        elif not text.startswith("-") or text == "-":
            operands.append(word)
            if in_order:
                operands.extend(rest)
        elif text in valued:
            options.append((text, next(rest, _NO_VALUE)))
        elif text.startswith("--"):
            name, _, value = text.partition("=")
            options.append((name, word.with_text(value)))
        else:
            for end, letter in enumerate(text[1:], 2):
                if f"-{letter}" in valued:
                    attached = text[end:]
                    options.append(
                        (f"-{letter}", word.with_text(attached) if attached else next(rest, _NO_VALUE))
                    )
                    break
                options.append((f"-{letter}", _NO_VALUE))
    return Arguments(options, operands)

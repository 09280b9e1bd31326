"""The patterns of `runs` and `unless`: a program, then words and options."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.commands.invocation import Invocation, Operand, Option
from warden.analysis.shell.model import program_name
from warden.analysis.wildcards import choices, key_of, keys_of, matches

SKIP = "..."
_LONGEST_BUNDLE = len("-fdxq")
_SHORTEST_ABBREVIATION = len("--f")


class _Term(NamedTuple):
    words: list[str]
    options: list[str]
    is_absent: bool


def fits(pattern: str, call: Invocation) -> bool:
    programs, terms = _parsed(pattern)
    if not any(matches(program, call.program) for program in programs):
        return False
    position, skips, last, named = 0, False, list[Option](), list[Option]()
    for term in terms:
        if term.words == [SKIP]:
            skips, last = True, []
            continue
        options = [each for wanted in term.options for each in _given(wanted, call, is_early=not position)]
        is_value = any(each.value and matches(word, each.value) for word in term.words for each in last)
        words = [] if last and all(each.is_value_certain for each in last) else term.words
        found = _find(words, call.operands, position, anywhere=skips or term.is_absent)
        if bool(options or is_value or found) == term.is_absent:
            return False
        if found and not (options or is_value):
            position, skips = found, False
        last = options
        named += options
    return all(each in named for each in call.rehearsals)


def keys_of_pattern(pattern: str) -> Iterator[tuple[str, str]]:
    """For an index: one of these is among the `keys_of_call` of any call that fits."""
    programs, terms = _parsed(pattern)
    needed = (term for term in reversed(terms) if not (term.options or term.is_absent or SKIP in term.words))
    words = next((keys for term in needed if all(keys := list(map(key_of, term.words)))), [""])
    return ((key_of(program), word) for program in programs for word in words)


def keys_of_call(call: Invocation) -> Iterator[tuple[str, str]]:
    words = {"", *(key for text in call.texts for key in keys_of(text))}
    return ((program, word) for program in keys_of(call.program) for word in words)


@functools.cache
def _parsed(pattern: str) -> tuple[list[str], list[_Term]]:
    program, *rest = pattern.split()
    terms = []
    for word in rest:
        filled = choices(word.removeprefix("!"))
        options = [each for each in filled if each.startswith("-") and each != "-"]
        terms.append(_Term([each for each in filled if each not in options], options, word.startswith("!")))
    return list(map(program_name, choices(program))), terms


def _find(words: list[str], operands: Sequence[Operand], start: int, *, anywhere: bool) -> int:
    """The position after the first operand that fits, or 0."""
    for position in range(start, len(operands)) if words else ():
        if any(matches(word, operands[position].text) for word in words):
            return position + 1
        if operands[position].is_subcommand and not anywhere:
            break
    return 0


def _given(wanted: str, call: Invocation, *, is_early: bool) -> list[Option]:
    """The call's options that amount to the wanted one. `-rf` is wanted whole, or letter by letter."""
    name, assigns, value = wanted.partition("=")
    options = [each for each in call.options if is_early or not each.is_global]
    names = call.synonyms(name)
    found = [each for each in options if any(_is_named(each.name, one, call) for one in names)]
    if assigns:
        return [each for each in found if each.value is not None and matches(value, each.value)]
    if not found and name[1:].isalpha() and len("-f") < len(name) <= _LONGEST_BUNDLE:
        letters = [_given(f"-{letter}", call, is_early=is_early) for letter in name[1:]]
        return [each for letter in letters for each in letter] if all(letters) else []
    return found


def _is_named(given: str, wanted: str, call: Invocation) -> bool:
    if given == wanted or ("*" in wanted and matches(wanted, given)):
        return True
    if not (given.startswith("--") and len(given) >= _SHORTEST_ABBREVIATION and wanted.startswith(given)):
        return False
    # `--force` is an option of its own, and not short for `--force-with-lease`.
    return given != f"--{wanted[2:].partition('-')[0]}" and given not in call.known_options

"""A command's words, sorted into subcommands, options and operands as far as the table knows the program."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.commands.programs import unwrapped
from warden.analysis.commands.table import Rule, Table
from warden.analysis.shell import Command, Word, split_arguments
from warden.analysis.subcommands import LOOKING

_NEXT_WORD = Word("the next word")
# After an option that the table does not know, these are still taken for the subcommand.
_COMMON_SUBCOMMANDS = LOOKING | {"run", "exec", "test", "build", "plan"}
_REHEARSING = ("--help", "-help", "--dry-run", "--dryrun", "--dry")


class Option(NamedTuple):
    name: str
    value: str | None = None  # or the next word, if that may be its value
    is_value_certain: bool = False
    is_global: bool = False  # git's own `-C` is not that of `git switch`


class Operand(NamedTuple):
    text: str
    is_subcommand: bool = False


class Invocation(NamedTuple):
    program: str
    options: list[Option]  # `-rf` gives -rf, -r and -f
    operands: list[Operand]
    rehearsals: list[Option]  # the options with which it does nothing, such as --help
    alike: list[list[str]]  # options that mean the same
    known_options: tuple[str, ...]

    @property
    def texts(self) -> list[str]:
        return [*(each.text for each in self.operands), *(each.value for each in self.options if each.value)]

    def synonyms(self, name: str) -> list[str]:
        return [name, *(each for group in self.alike if name in group for each in group if each != name)]

    def has(self, *names: str) -> bool:
        return any(each.name in names and not each.is_global for each in self.options)


def invocations(command: Command, table: Table) -> Iterator[Invocation]:
    """The command's own, and that of the program which `yarn vercel` runs."""
    yield _sorted(command, table)
    inner, rule = unwrapped(command), table.rule(command.program)
    if inner is command or not (rule and inner.words):
        return
    if not table.subcommand(rule, rule.name, inner.program).is_listed:
        yield _sorted(inner, table)


def _sorted(command: Command, table: Table) -> Invocation:
    program, words = command.program, command.arguments
    rule = table.rule(program) or Rule(program, has_subcommands=True, is_listed=False)
    path, alike = rule.name, table.synonyms(rule.name)
    options, operands, follows_option, at = list[Option](), list[Operand](), False, 0
    while at < len(words):
        text, at = words[at].text, at + 1
        if text == "--":
            options.append(Option(text))
            operands += [Operand(word.text) for word in words[at:]]
            break
        if text.startswith("-") and text != "-":
            found, takes_next = _options(words[at - 1 : at + 1], rule, alike)
            options += [each._replace(is_global=path == "git") for each in found]
            follows_option, at = not (takes_next or "=" in text), at + takes_next
            continue
        child = table.subcommand(rule, path, text) if rule.has_subcommands else None
        if child and follows_option and (child is not rule and not child.is_listed):
            child = child if text in _COMMON_SUBCOMMANDS else None  # it may be that option's value
        operands.append(Operand(text, is_subcommand=child is not None))
        if child:
            rule, path = child, f"{path} {text}"
            alike = table.synonyms(path) or alike
        follows_option = False
    known = (*rule.valued, *rule.read_if, *rule.write_if, *(name for group in alike for name in group))
    return Invocation(program, options, operands, _rehearsals(words, options, rule, path), alike, known)


def _options(words: Sequence[Word], rule: Rule, alike: list[list[str]]) -> tuple[list[Option], bool]:
    """Those in the first word, and whether the second is a value for certain."""
    word, following = words[0], words[1].text if words[1:] else None
    name, assigns, value = word.text.partition("=")
    valued = {*rule.valued, *rule.outputs}
    valued.update(*(group for group in alike if not valued.isdisjoint(group)))
    parsed = split_arguments([word, _NEXT_WORD], valued).options
    takes_next = parsed[-1][1] is _NEXT_WORD
    possible = following if takes_next or not (following or "").startswith("-") else None
    whole = Option(name, value if assigns else possible, bool(assigns) or takes_next)
    is_bundle = rule.language != "find" and (name[1:].isalnum() or parsed[0][1].text)
    if len(name) == len("-f") or parsed[0][0] == name or name in rule.switches or not is_bundle:
        return [whole], takes_next and parsed[0][0] == name
    last, attached = parsed[-1]
    letters = [Option(letter) for letter, _ in parsed[:-1]]
    letters[:1] = [first._replace(value=word.text[2:]) for first in letters[:1]]  # as in `-nprod`
    value_of_last = possible if takes_next else attached.text or possible
    return [whole, *letters, Option(last, value_of_last, takes_next or bool(attached.text))], takes_next


def _rehearsals(words: Sequence[Word], options: list[Option], rule: Rule, path: str) -> list[Option]:
    names = [*_REHEARSING, *["-n"] * ("-n" in rule.read_if and "--dry-run" in rule.read_if)]
    if words[-1:] == (Word("-h"),) and " " in path:  # `du -h` and `psql -h HOST` ask for no help
        names.append("-h")
    if len(words) == 1:
        names.append("--version")
    if any(each.name == "--no-dry-run" for each in options):
        names = ["--help"]
    return [each for each in options if each.name in names and each.value not in ("false", "none")]

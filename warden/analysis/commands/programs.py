"""Apply the table's rules to one program's arguments."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from warden.analysis.commands import web
from warden.analysis.commands.disk import absolute
from warden.analysis.commands.languages import LANGUAGES
from warden.analysis.commands.model import (
    NOT_KNOWN,
    Access,
    Action,
    Effect,
    Elsewhere,
    Fact,
    Facts,
    Reason,
    Request,
    is_file,
)
from warden.analysis.commands.table import Names, Rule, Table
from warden.analysis.commands.use import Use
from warden.analysis.quoting import backticked
from warden.analysis.shell import Command, Word, split_arguments

PACKAGE_RUNNERS = ("pnpm", "yarn", "bun")
# Options that take prose, whichever program has them.
_PROSE_OPTIONS = ("-m", "--message", "--body", "--title", "--description", "--notes", "--prompt")
_SHORTEST_ABBREVIATION = len("--i")
_DEEPEST = 8


def facts_of(command: Command, rule: Rule, table: Table) -> list[Fact]:
    """There is no Reason among them if the program only reads. A RECORD counts only if it writes."""
    words, path, root = command.arguments, rule.name, rule
    if len(words) == 1 and words[0].text in ("--version", *rule.version):
        return []
    api = table.apis.get(command.program)
    facts: list[Fact] = [*web.vendor_api(command, api)] if api else []
    for _ in range(_DEEPEST):
        if rule.is_listed and words == (Word("--help"),):
            return facts
        use = Use.of(command, rule, words)
        operands = use.arguments.operands
        leading = use.words
        if rule.in_order or rule.has_subcommands or rule.runs_after is not None:
            leading = leading[: len(leading) - len(operands)]
        facts += _by_options(use, leading) if leading else ()
        if not (rule.has_subcommands and operands):
            break
        for word in use.arguments.values(*rule.chdir) if leading else ():
            command = command._replace(folder=absolute(word.text, command.folder))
        name, words = operands[0].text, tuple(operands[1:])
        name = "--" if Word("--") in leading else name  # after `--` comes a path, and no subcommand
        rule, path = table.subcommand(rule, path, name), f"{path} {name}"
    else:
        return [*facts, NOT_KNOWN]
    if not _is_made_a_read(use) or any(map(_is_write_of_any_file, facts)):
        facts += _by_operands(use)
    if rule.connects or rule.opens:
        facts += [Request("CONNECT", word.text) for word in use.select(rule.connects)]
        facts += use.accesses(use.select(rule.opens), Action.READ)
    if rule.searches and _searches_its_folder(use):
        facts += use.accesses([Word(".")], Action.READ)
    if root.records and facts and not any(isinstance(fact, Access) for fact in facts):
        facts += use.accesses([Word(".")], Action.RECORD)
    return facts


def unwrapped(command: Command) -> Command:
    """`yarn vercel` and `pnpm vercel` run the package's own program."""
    return command._replace(words=command.arguments) if command.program in PACKAGE_RUNNERS else command


def possible_changes(command: Command) -> Iterator[Access]:
    """Of a program that does not only read, and whose files the table does not name."""
    for previous, word in pairwise(command.words):
        name, assigns, value = word.text.partition("=")
        if previous.text in _PROSE_OPTIONS or name in _PROSE_OPTIONS:
            continue
        if assigns:
            yield Access(word.with_text(value), command.folder, certain=False)
        if not name.startswith("-"):
            yield Access(word, command.folder, certain=False)


def _by_options(use: Use, words: Sequence[Word]) -> Facts:
    rule, rewrites = use.rule, False
    if not (rule.write_if or rule.outputs or rule.unknown_if or rule.in_place):
        return
    valued = rule.valued + rule.outputs
    whole = [(word.text, Word("")) for word in words if word.text not in valued]  # such as `-batch`
    for name, value in use.arguments.options + whole:
        if value.text and any(fnmatchcase(f"{name}={value.text}", each) for each in rule.harmless):
            continue
        if _is_among(name, rule.write_if + rule.in_place, rule):
            yield Reason(Effect.WRITE, f"makes changes with {backticked(name)}")
            rewrites |= _is_among(name, rule.in_place, rule)
        elif _is_among(name, rule.outputs, rule) and value.text != "-" and is_file(value):
            yield Reason(Effect.WRITE, f"writes a file with {backticked(name)}", names_file=bool(value.text))
            yield from use.accesses([value], Action.FILL)
        elif _is_among(name, rule.unknown_if, rule):
            yield Reason(Effect.UNKNOWN, f"may do anything with {backticked(name)}")
    if rewrites:
        yield from use.accesses(use.select(("all",)))


def _is_among(name: str, options: Names, rule: Rule) -> bool:
    """Most programs accept the start of a long option for the whole."""
    if name in options:
        return True
    if not (name.startswith("--") and len(name) >= _SHORTEST_ABBREVIATION):
        return False
    is_whole = name in rule.valued or name in rule.read_if or name in rule.outputs
    return not is_whole and any(option.startswith(name) for option in options)


def _searches_its_folder(use: Use) -> bool:
    if use.select(("all",)) or use.arguments.has("--files"):
        return False
    if use.rule.name == "grep":
        return use.arguments.has("-r", "-R", "--recursive")
    return not (use.command.input.sources or any(not each.writes for each in use.command.redirects))


def _is_write_of_any_file(fact: Fact) -> bool:
    return isinstance(fact, Reason) and fact.effect is Effect.WRITE and not fact.names_file


def _is_made_a_read(use: Use) -> bool:
    read_if, arguments = use.rule.read_if, use.arguments
    if not read_if:
        return False
    given = {each for name, value in arguments.options for each in (name, f"{name}={value.text}")}
    given |= {word.text for word in arguments.operands[:1] if not word.text.startswith("-")}
    taken_back = {f"--no-{option.lstrip('-')}" for option in read_if}.difference(read_if)
    return not given.isdisjoint(read_if) and given.isdisjoint(taken_back)


def _by_operands(use: Use) -> Facts:
    rule, operands = use.rule, use.arguments.operands
    if rule.runs_after is not None:
        inner = split_arguments(operands[rule.runs_after :], rule.valued, in_order=True)
        yield from _by_options(use._replace(arguments=inner), ())
        yield Elsewhere(inner.operands)
        return
    if rule.language:
        yield from LANGUAGES[rule.language](use)
    if rule.operands is not None and len(operands) > rule.operands:
        yield Reason(Effect.WRITE, f"makes changes when given {backticked(operands[rule.operands].text)}")
    elif rule.operands is not None and any(word.is_glob for word in operands):
        yield Reason(Effect.UNKNOWN, "makes changes if its glob finds several files")
    elif rule.effect is not Effect.READ:
        yield NOT_KNOWN if rule.effect is Effect.UNKNOWN else Reason(Effect.WRITE, "makes changes")
    if rule.changes or rule.fills or rule.alters or rule.removes:
        yield from use.accesses(use.select(rule.changes))
        yield from use.accesses(use.select(rule.fills), Action.FILL)
        yield from use.accesses(use.select(rule.alters), Action.ALTER)
        yield from use.accesses(use.select(rule.removes), Action.REMOVE)

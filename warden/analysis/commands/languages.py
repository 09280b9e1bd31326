"""Programs whose arguments are a small language of their own, which no list of options can describe."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from warden.analysis.commands import copies, editors, git, searches, web
from warden.analysis.commands.disk import absolute
from warden.analysis.commands.model import Access, Action, Effect, Facts, Reason, is_file
from warden.analysis.commands.use import Use
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Word, split_arguments

_MODE = re.compile(r"[0-7]+|[ugoa]*[-+=][-+=,ugoarwxXst]*")
_MODE_THAT_LOCKS_NOBODY_OUT = re.compile(r"0?7[0-7]{2}|[ugoa]*\+[rwxX]+|[go]+[-=][rwx]*")
_SQL_STRING = re.compile(r"'[^']*'")
# `re` compiles these on first use, which most calls of the fallback never come to.
_SQL_READ = (
    r"(?i)\s*(?:$|(?:select|with|show|describe|explain|values)\b|pragma\s+(?:table_x?info|index_list|index_info"
    r"|foreign_key_list|integrity_check|quick_check|database_list)\b|pragma\s+(?:user_version|journal_mode"
    r"|foreign_keys|page_count|page_size)\s*$"
    r"|\.(?:tables|schema|indexes|headers?|mode|width|dump)\b|\\(?:d\w*|l)\b)"
)
_SQL_WRITE = r"(?i)\b(?:insert|update|delete|drop|create|alter|truncate|grant|revoke|into|vacuum|reindex)\b"
_SQL_CALL = re.compile(r"(\w+)\"?\s*\(")
_SQL_PURE = frozenset(
    """
    abs and as avg cast coalesce count date date_trunc datetime distinct exists filter group_concat ifnull in
    index_info index_list instr foreign_key_list json_array_length json_each json_extract julianday length
    lower max min not now nullif or over printf replace round row_number strftime string_agg substr substring
    sum table_info table_xinfo trim typeof upper version
    all any between by case else except from having intersect join on select then union using values
    when where
    """.split()  # noqa: SIM905
)
_TAR_READING = ("-t", "--list", "-d", "--diff", "--compare")
_TAR_WRITING = ("-c", "--create", "-r", "--append", "-u", "--update", "-A", "--delete", "--remove-files")
_TAR_PACKING = ("-c", "-f", "-z", "-j", "-J", "-v", "-p", "-h", "-C", "--exclude")
_TAR_RUNNING = ("-I", "-F", "--use-compress-program", "--to-command", "--checkpoint-action", "--index-file")


def _tar(use: Use) -> Facts:
    words = use.words
    if words and not words[0].text.startswith("-"):  # in `tar czf a.tgz`, values follow all the letters
        words = [Word(f"-{words[0].text.replace('f', '')}{'f' * ('f' in words[0].text)}"), *words[1:]]
    arguments = split_arguments(words, ("-f", "--file", "-C", "--directory", "--exclude", "-T", "-X"))
    folder = absolute((arguments.values("-C", "--directory") or [Word(".")])[-1].text, use.command.folder)
    archives = [word for word in arguments.values("-f", "--file") if word.text != "-" and is_file(word)]
    extracts = arguments.has("-x", "--extract", "--get")
    if extracts or arguments.has(*_TAR_READING):
        yield from use.accesses(archives, Action.READ)
    else:
        yield from use.accesses(archives)
        yield from (Access(word, folder, Action.READ) for word in arguments.operands)
    if arguments.has("--remove-files"):
        yield from (Access(word, folder, Action.REMOVE) for word in arguments.operands)
    if unpacks := extracts and not arguments.has("-O", "--to-stdout"):
        yield from (Access(word, folder, Action.FILL) for word in arguments.operands or [Word(".")])
    if arguments.has("-c") and not archives and all(name in _TAR_PACKING for name, _ in arguments.options):
        return  # the archive goes to the standard output
    if unpacks or arguments.has(*_TAR_WRITING):
        yield Reason(Effect.WRITE, "writes files")
    elif not (extracts or arguments.has(*_TAR_READING)) or arguments.has(*_TAR_RUNNING):
        yield Reason(Effect.UNKNOWN, "is not known to only list")


def _dd(use: Use) -> Facts:
    for word in use.words:
        name, assigns, value = word.text.partition("=")
        if not assigns:
            yield Reason(Effect.UNKNOWN, "may be given `of=`")
        elif name == "if":
            yield from use.accesses([word.with_text(value)], Action.READ)
        elif name == "of" and is_file(Word(value)):
            yield Reason(Effect.WRITE, "writes a file with `of=`")
            yield from use.accesses([word.with_text(value)])


def _tee(use: Use) -> Facts:
    given, appends = use.command.input.text, use.arguments.has("-a", "--append")
    for word in filter(is_file, use.arguments.operands):
        yield Reason(Effect.WRITE, "writes a file")
        yield Access(word, use.command.folder, content=None if given == UNKNOWN else given, appends=appends)


def _chmod(use: Use) -> Facts:
    words = [word for word in use.words if not re.fullmatch(r"-[Rvcf]+|--.*", word.text)]
    recursive = use.arguments.has("-R", "--recursive")
    harmless_above = words and not recursive and _MODE_THAT_LOCKS_NOBODY_OUT.fullmatch(words[0].text)
    mode = next((word for word in words if _MODE.fullmatch(word.text)), None)
    files = (word for word in words if word is not mode)
    return use.accesses(files, Action.WRITE if harmless_above else Action.ALTER)


def _plutil(use: Use) -> Facts:
    """It rewrites its files in place, unless `-o` names another. Its long options have one dash."""
    texts = [word.text for word in use.words]
    extracts = "-extract" in texts and "raw" not in texts  # a raw value is printed
    if outputs := [word for option, word in pairwise(use.words) if option.text == "-o"]:
        yield from use.accesses(outputs)
    elif extracts or not {"-convert", "-create", "-insert", "-remove", "-replace"}.isdisjoint(texts):
        yield from use.accesses(word for word in use.words if not word.text.startswith("-"))


def _defaults(use: Use) -> Facts:
    """A domain is a path, with or without `.plist`, or the name of a file in ~/Library/Preferences."""
    match split_arguments(use.command.arguments, ("-host", "-app")).operands:
        case [verb, domain, *_] if verb.text in ("write", "delete", "rename", "import"):
            folder = "" if "/" in domain.text else "~/Library/Preferences/"
            yield from use.accesses([domain.with_text(f"{folder}{domain.text.removesuffix('.plist')}.plist")])
        case [verb, _, file] if verb.text == "export":
            yield from use.accesses([file])


def _date(use: Use) -> Facts:
    if any(not word.text.startswith("+") for word in use.arguments.operands):
        yield Reason(Effect.WRITE, "sets the clock")


def _kill(use: Use) -> Facts:
    if {word.text for word in use.words if word.text.startswith("-")} not in ({"-0"}, {"-l"}, {"-L"}):
        yield Reason(Effect.WRITE, "signals a process")


def _sysctl(use: Use) -> Facts:
    if any("=" in word.text or not word.known for word in use.arguments.operands):
        yield Reason(Effect.WRITE, "sets a value")


def _service(use: Use) -> Facts:
    if not (0 < len(use.words) <= 2 and use.words[-1].text in ("status", "--status-all")):
        yield Reason(Effect.WRITE, "controls a service")


def _ffprobe(use: Use) -> Facts:
    if any(word.text in ("-o", "-report") for word in use.words):  # its long options have one dash
        yield Reason(Effect.WRITE, "writes a file")


def _pdftotext(use: Use) -> Facts:
    if len(use.words) < 2 or use.words[-1].text != "-" or any(word.is_glob for word in use.words):
        yield Reason(Effect.WRITE, "writes a text file")


def _sqlite(use: Use) -> Facts:
    statements = use.arguments.operands[1:]
    return _sql([*use.arguments.values("-cmd"), *statements] if statements else [])


def _sql(words: Sequence[Word]) -> Facts:
    text = _SQL_STRING.sub("''", ";".join(word.text for word in words))
    statements = re.split(r";|\n(?=\.)|(?=\\)", text)
    is_plain = UNKNOWN not in text and _SQL_PURE.issuperset(_SQL_CALL.findall(text.lower()))
    if found := re.search(_SQL_WRITE, text):
        yield Reason(Effect.WRITE, f"has {backticked(found[0])} in its SQL")
    elif not (words and is_plain and all(re.match(_SQL_READ, each) for each in statements)):
        yield Reason(Effect.UNKNOWN, "has SQL that is not known to only read")


LANGUAGES: dict[str, Callable[[Use], Facts]] = {
    "awk": editors.awk,
    "chmod": _chmod,
    "copy": copies.copy,
    "curl": web.curl,
    "date": _date,
    "dd": _dd,
    "defaults": _defaults,
    "ffprobe": _ffprobe,
    "find": searches.find,
    "git": git.git,
    "git contents": git.contents,
    "httpie": web.httpie,
    "kill": _kill,
    "patch": git.patch,
    "pdftotext": _pdftotext,
    "plutil": _plutil,
    "sed": editors.sed,
    "service": _service,
    "sql": lambda use: _sql(use.arguments.values("-c", "--command", "-e", "--execute")),
    "sqlite": _sqlite,
    "sysctl": _sysctl,
    "tar": _tar,
    "tee": _tee,
    "wget": web.wget,
}

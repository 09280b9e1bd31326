"""The requests that a command or a script makes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from warden.analysis.commands.model import Action, Effect, Facts, Reason, Request
from warden.analysis.commands.use import Use
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, Word, split_arguments


def _options(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_CURL_DATA = _options(
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string"
)
_CURL_UPLOAD = _options("-T --upload-file")
_WGET_DATA = _options("--post-data --post-file --body-data --body-file")
_API_DATA = _options("-f -F --field --raw-field --input --data -d")
_API_OTHER = _options(
    "-X --method -H --header -q --jq -t --template --hostname -p --preview --cache --token -S --scope --cwd "
    "--api-key --app -R --repo"
)
_METHODS = _options("GET HEAD OPTIONS POST PUT PATCH DELETE")
_SAFE_METHODS = _METHODS[:3]
_MAIL = "SMTP"
_GRAPHQL_QUERY = re.compile(r"query=\s*(?:query\b|\{)")
_FILE_IN_DATA = re.compile(r"(?:[^=@]*=?@|[^=@]*=<)([^;]+)")
_FIELD = re.compile(r"[\w.\[\]-]{1,200}(?::=|=(?!=)|@)")

# `re` compiles these on first use, which most calls of the fallback never come to.
_URL = r"""https?://[^\s'"`<>)]{1,2000}|(?<=['"])(?:[a-z0-9-]{1,63}\.){2,6}[a-z]{2,10}(?=['"])"""
_PATH = r"""(?<=['"`}])/[\w${][^\s'"`]{0,500}"""
_WRITING = r"""(?ix) (?:[.>:]|\b_)(post|put|patch|delete)(?:_form)?\s?[(.]
    | ['"](post|put|patch|delete)['"] | CURLOPT_(POST)"""
_GETTING = r"""\.get\(f?['"`]$"""
_WITH_DATA = r"\b(?:urlopen|Request)\([^\n]{0,400}?(?:data\s?=|,\s?b['\"]|\.encode\()"
_MAILING = r"\.(?:sendmail|sendMail|send_message)\("
_MAIL_SERVER = r"""(?:\bSMTP(?:_SSL)?\(['"]|['"](?=smtp))([\w.-]{1,200})"""
_MOST_STRINGS = 12


def _requests(
    command: Command, urls: Iterable[str], data: Sequence[Word], methods: Sequence[Word], usual: str
) -> Facts:
    """`usual` is the method if none is given. One that cannot be told may write."""
    method = usual if not methods else methods[-1].text if methods[-1].known else "POST"
    body = " ".join([*(word.text for word in data), command.input.text])
    yield from (Request(method, url, body) for url in urls)
    for word in methods or [Word(usual)]:
        if word.text.upper() not in _SAFE_METHODS:
            effect = Effect.WRITE if word.known else Effect.UNKNOWN
            yield Reason(effect, f"sends a {backticked(word.text)} request" if methods else "sends data")


def curl(use: Use) -> Facts:
    parsed, methods = use.arguments, use.arguments.values("-X", "--request")
    data, uploads = parsed.values(*_CURL_DATA), parsed.has(*_CURL_UPLOAD)
    urls = [word.text for word in (*parsed.operands, *parsed.values("--url"))]
    posts = bool(data) and not parsed.has("-G", "--get")
    usual = "PUT" if uploads else "POST" if posts else "GET"
    if parsed.has("--mail-rcpt"):  # with no message, curl only asks whether the address exists
        methods, usual = [], _MAIL if uploads or data else "GET"
    yield from _requests(use.command, urls, data, methods, usual)
    for name, word in parsed.options:
        sent = _FILE_IN_DATA.match(word.text) if name in ("-F", "--form", "--data-urlencode") else None
        if sent or (
            name in _CURL_DATA and name not in ("--data-raw", "--form-string") and word.text[:1] == "@"
        ):
            yield from use.accesses([word.with_text(sent[1] if sent else word.text[1:])], Action.READ)
    if posts:
        yield Reason(Effect.WRITE, "sends data")
    if any("%output{" in word.text for word in parsed.values("-w", "--write-out")):
        yield Reason(Effect.WRITE, "writes a file with `%output`")
    has_spare = len(parsed.operands) > max(1, len(parsed.values("-o", "--output")))
    if has_spare and any(word.text == UNKNOWN for word in parsed.operands):
        yield Reason(Effect.UNKNOWN, "has an argument that may be an option")


def wget(use: Use) -> Facts:
    parsed = use.arguments
    data, urls = parsed.values(*_WGET_DATA), [word.text for word in parsed.operands]
    yield from _requests(use.command, urls, data, parsed.values("--method"), "POST" if data else "GET")
    if not parsed.has("-O", "--output-document", "--spider"):
        yield Reason(Effect.WRITE, "saves a file")


def httpie(use: Use) -> Facts:
    command = use.command
    methods, urls, data = _method_address_and_fields(use.arguments.operands)
    has_input = command.input.sources or any(not each.writes for each in command.redirects)
    return _requests(command, urls, data, methods, "POST" if data or has_input else "GET")


def vendor_api(command: Command, base: str) -> Facts:
    """As in `gh api repos/a/b/issues -f title=x` and `stripe post /v1/invoices`."""
    words = split_arguments(command.arguments, _API_OTHER, in_order=True).operands
    subcommand = words[0].text if words else ""
    if not (subcommand == "api" or subcommand.upper() in _METHODS):
        return
    parsed = split_arguments(words[1:] if subcommand == "api" else words, (*_API_DATA, *_API_OTHER))
    if parsed.has("--help", "--generate"):
        return
    methods, paths, data = _method_address_and_fields(parsed.operands)
    data += parsed.values(*_API_DATA)
    urls = [path if "://" in path else f"{base}/{path.lstrip('/')}" for path in paths]
    methods += parsed.values("-X", "--method")
    facts = _requests(command, urls, data, methods, "POST" if data else "GET")
    # A GraphQL query is posted too, and only reads.
    yield from (fact for fact in facts if paths != ["graphql"] or isinstance(fact, Request))
    if paths == ["graphql"] and any(re.search(r"\bmutation\b", word.text) for word in data):
        yield Reason(Effect.WRITE, "sends a mutation")
    elif paths == ["graphql"] and (
        parsed.has("--input") or not any(_GRAPHQL_QUERY.match(w.text) for w in data)
    ):
        yield Reason(Effect.UNKNOWN, "sends a query that cannot be seen")


def _method_address_and_fields(operands: list[Word]) -> tuple[list[Word], list[str], list[Word]]:
    """Of `[METHOD] ADDRESS [KEY=VALUE]...`."""
    methods = [word for word in operands[:1] if word.text.upper() in _METHODS]
    rest = operands[len(methods) :]
    return methods, [word.text for word in rest[:1]], [word for word in rest[1:] if _FIELD.match(word.text)]


def requests_in(script: str) -> Iterator[Request]:
    """A rough reading that serves every language: each address, alone or with a path, and each method."""
    methods = {match[match.lastindex or 0].upper() for match in re.finditer(_WRITING, script)}
    if re.search(_WITH_DATA, script):
        methods.add("POST")
    if re.search(_MAILING, script):
        yield from (Request(_MAIL, server) for server in re.findall(_MAIL_SERVER, script)[:_MOST_STRINGS])
    paths = list(dict.fromkeys(re.findall(_PATH, script)))[:_MOST_STRINGS]
    urls = dict.fromkeys(
        (each[0], bool(re.compile(_GETTING).search(script, each.start() - 8, each.start())))
        for each in re.finditer(_URL, script)
    )
    for url, is_got in list(urls)[:_MOST_STRINGS]:
        for method in sorted(methods) if methods and not is_got else ["GET"]:
            for path in ("", *paths):
                yield Request(method, url.rstrip("/") + path, script)

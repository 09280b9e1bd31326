"""The HTTP requests that a command or a script makes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warden import lazy_regex
from warden.gate.shell import Command, split_arguments


class Request(NamedTuple):
    method: str
    url: str
    body: str = ""


def _options(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_CURL_DATA = _options(
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string"
)
_CURL_UPLOAD = _options("-T --upload-file")
_CURL_OTHER = _options("-H --header -o --output -u --user -A --user-agent -e --referer -w -b -c -m -x -D -K")
_WGET_DATA = _options("--post-data --post-file --body-data --body-file")
_GH_DATA = _options("-f -F --field --raw-field --input")
_METHODS = _options("GET HEAD OPTIONS POST PUT PATCH DELETE")
_HTTPIE_DATA = lazy_regex.compile(r"[\w.\[\]-]{1,200}(?::=|=(?!=)|@)")

_URL = lazy_regex.compile(
    r"""https?://[^\s'"`<>)]{1,2000}|(?<=['"])(?:[a-z0-9-]{1,63}\.){2,6}[a-z]{2,10}(?=['"])"""
)
_PATH = lazy_regex.compile(r"""(?<=['"`}])/[\w${][^\s'"`]{0,500}""")
_WRITING = lazy_regex.compile(
    r"""(?:[.>:]|\b_)(post|put|patch|delete)(?:_form)?\s?[(.]|['"](post|put|patch|delete)['"]|CURLOPT_(POST)""",
    re.IGNORECASE,
)
_GETTING = lazy_regex.compile(r"""\.get\(f?['"`]$""")
_WITH_DATA = lazy_regex.compile(r"\b(?:urlopen|Request)\([^\n]{0,400}?(?:data\s?=|,\s?b['\"]|\.encode\()")
_MOST_STRINGS = 12


def requests_of(command: Command) -> Iterator[Request]:
    words, given = command.arguments, command.input.text
    if command.program == "curl":
        parsed = split_arguments(
            words, (*_CURL_DATA, *_CURL_UPLOAD, *_CURL_OTHER, "-X", "--request", "--url")
        )
        data, named = parsed.values(*_CURL_DATA), parsed.values("-X", "--request")
        usual = (
            "PUT"
            if parsed.has(*_CURL_UPLOAD)
            else "POST"
            if data and not parsed.has("-G", "--get")
            else "GET"
        )
        urls = [word.text for word in (*parsed.operands, *parsed.values("--url"))]
    elif command.program == "wget":
        parsed = split_arguments(words, (*_WGET_DATA, "--method", "--header", "-O", "-o"))
        data, named = parsed.values(*_WGET_DATA), parsed.values("--method")
        usual, urls = "POST" if data else "GET", [word.text for word in parsed.operands]
    elif command.program in ("http", "https", "xh", "xhs"):
        operands = split_arguments(words, ("-a", "--auth", "-A", "--auth-type", "-o", "--session")).operands
        named = [word for word in operands[:1] if word.text.upper() in _METHODS]
        data = [word for word in operands[len(named) + 1 :] if _HTTPIE_DATA.match(word.text)]
        has_input = command.input.sources or any(not each.writes for each in command.redirects)
        usual, urls = (
            "POST" if data or has_input else "GET",
            [word.text for word in operands[len(named) :][:1]],
        )
    elif command.program == "gh" and [word.text for word in words[:1]] == ["api"]:
        parsed = split_arguments(words[1:], (*_GH_DATA, "-X", "--method", "-H", "--header", "-q", "--jq"))
        data, named = parsed.values(*_GH_DATA), parsed.values("-X", "--method")
        usual = "POST" if data else "GET"
        paths = [word.text for word in parsed.operands[:1]]
        urls = [path if "://" in path else f"api.github.com/{path.lstrip('/')}" for path in paths]
    else:
        return
    method = named[-1].text if named and named[-1].known else "POST" if named else usual
    for url in urls:
        yield Request(method, url, " ".join([*(word.text for word in data), given]))


def requests_in(script: str) -> Iterator[Request]:
    """A rough reading that serves every language: each address, alone or with a path, and each method."""
    methods = {match[match.lastindex or 0].upper() for match in _WRITING.finditer(script)}
    if _WITH_DATA.search(script):
        methods.add("POST")
    paths = list(dict.fromkeys(_PATH.findall(script)))[:_MOST_STRINGS]
    urls = dict.fromkeys(
        (each[0], bool(_GETTING.search(script, each.start() - 8, each.start())))
        for each in _URL.finditer(script)
    )
    for url, is_got in list(urls)[:_MOST_STRINGS]:
        for method in sorted(methods) if methods and not is_got else ["GET"]:
            for path in ("", *paths):
                yield Request(method, url.rstrip("/") + path, script)

"""What a call really asks for, when it goes through a tool that stands for many others."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from warden.analysis.commands import web
from warden.analysis.ledger import Ledger, Tool
from warden.analysis.shell import Command, split_arguments

# Some apps name a connector by an id, which does not say whose it is.
_UNNAMED = r"mcp__[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}__"
_RUNS_OTHERS = r"(?i)execute|workbench|call_tool|tool_call"
_TOOL_KEYS = ("tool_slug", "tool_name", "name")
_OPERATION_KEYS = ("action", "operation", "stripe_api_operation_id")
# These vendors' tools take a path of the vendor's API, alone or in code.
_APIS = {"cloudflare": "https://api.cloudflare.com/client/v4", "stripe": "https://api.stripe.com"}
_SERVER_OPTIONS = ("--server", "--mcp", "--http-url", "--stdio", "--name")
_JSON_OPTIONS = ("--args", "--params", "--data", "-d")
_OTHER_OPTIONS = ("--tool", "--config", "--root", "--output", "--timeout", "--log-level", "--env", "--cwd")
_FIELD = r"""(\w{1,60})["']?\s?[:=]\s?[\["']{0,2}([^"',)\s]{1,300})"""
_LONGEST_TEXT = 64 * 1024
_MOST_CALLS = 50


class Call(NamedTuple):
    name: str
    arguments: Mapping[str, Any] = {}


def in_call(name: str, arguments: Mapping[str, Any]) -> Iterator[Call]:
    """The call itself, and those that it carries, as Composio's `COMPOSIO_MULTI_EXECUTE_TOOL` does."""
    yield Call(name, arguments)
    if not re.search(_RUNS_OTHERS, name):
        return
    listed = arguments.get("tools")
    for each in listed[:_MOST_CALLS] if isinstance(listed, list) else [arguments]:
        if isinstance(each, dict) and (inner := _first_text(each, _TOOL_KEYS)):
            yield Call(inner, given if isinstance(given := each.get("arguments"), dict) else {})
    code = _first_text(arguments, ("code_to_execute",))
    yield from map(Call, re.findall(r"""run_composio_tool\([^"']{0,40}["'](\w+)""", code)[:_MOST_CALLS])


def in_command(command: Command) -> Iterator[Call]:
    """As in `mcporter call linear.create_issue title=Crash` and `composio execute GMAIL_SEND_EMAIL`."""
    if command.program not in ("mcporter", "composio"):
        return
    parsed = split_arguments(command.arguments, (*_SERVER_OPTIONS, *_JSON_OPTIONS, *_OTHER_OPTIONS))
    first, *rest = [word.text for word in parsed.operands] or [""]
    if parsed.has("--help", "-h", "--dry-run", "--get-schema"):
        return
    if first not in ("call", "execute"):
        if "." not in first:  # mcporter takes `SERVER.TOOL` alone for a call
            return
        rest.insert(0, first)
    text = " ".join([*rest, *(f"{name}={value.text}" for name, value in parsed.options)])[:_LONGEST_TEXT]
    arguments = dict(re.findall(_FIELD, text))
    for word in parsed.values(*_JSON_OPTIONS):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            arguments.update(json.loads(word.text))
    names = [word.text for word in parsed.values(*_SERVER_OPTIONS)[:1]] or [arguments.get("server", "")]
    names += [each.partition("(")[0] for each in rest[:2] if not re.match(r"\w+(?:=|:(?!//))", each)]
    parts = [str(each) for each in names if each]
    if tool := arguments.get("tool"):
        parts = [*parts[:1], str(tool)]
    elif parts and "." in parts[0] and not parsed.has(*_SERVER_OPTIONS):
        parts = parts[0].rsplit(".", 1)
    if command.program == "composio":
        parts = ["composio", *parts[:1]]
    yield from in_call("__".join(["mcp", *parts[:2]]), arguments)


def delivering(call: Call, ledger: Ledger) -> tuple[Tool | None, bool]:
    """The tool through which it delivers, and whether that is only a guess from a name that others share."""
    name, arguments = call
    is_mcp, operation = "__" in name, _first_text(arguments, _OPERATION_KEYS)[:100]
    unnamed = re.match(_UNNAMED, name)
    names = [f"{name}_{operation}", *[name] * is_mcp] if operation else [name]
    if unnamed and "subject" in arguments:
        names.append(f"mcp__email__{name[unnamed.end() :]}")
    if tool := next(filter(None, map(ledger.delivering_call, names)), None) or _by_address(call, ledger):
        return tool, False
    return (ledger.delivering_call(f"mcp__unnamed__{name[unnamed.end() :]}") if unnamed else None), True


def _by_address(call: Call, ledger: Ledger) -> Tool | None:
    name, arguments = call
    method, code = str(arguments.get("method", "GET")), _first_text(arguments, ("code",))
    if url := _first_text(arguments, ("url",)):
        return ledger.delivering_request(method, url, json.dumps(arguments))
    for vendor, api in _APIS.items():
        if vendor in name.lower() or f"{vendor}.request(" in code:
            text = f"'{api}' {method!r} {_first_text(arguments, ('path',))!r} {code}"
            reached = (ledger.delivering_request(*each) for each in web.requests_in(text))
            return next(filter(None, reached), None)
    return None


def _first_text(arguments: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((text[:_LONGEST_TEXT] for key in keys if isinstance(text := arguments.get(key), str)), "")

"""What a finished call's result and the disk say about it."""

import contextlib
import os
import re
from collections.abc import Iterator
from itertools import islice

from warden.gate.contract.model import Contract, seconds_at
from warden.gate.contract.pins import format_of
from warden.model.event import ToolCall, texts_in

_LONGEST_OUTPUT = 64 * 1024
_REFUSAL = re.compile(
    r"""^\s{0,4}(?:error|failed|unauthorized|forbidden)\b|^<?\ ?HTTP/[\d.]{1,3}\ [45]\d\d|^[45]\d\d\s*$
    |"errors?"\s?:\s?(?!\s|null|false|0|""|\[\]|\{\})|"(?:ok|success)"\s?:\s?false|"type"\s?:\s?"\w{0,40}error"
    |"(?:status|status_?code|code)"\s?:\s?"?[45]\d\d\b|\b40[13]\ (?:unauthorized|forbidden)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_DRAFT = re.compile(
    r"""\bstatus"?\s?:\s?"?(?:draft|document\.(?:draft|uploaded))\b|"envelopeId".{0,300}"status":\s?"created\"""",
    re.IGNORECASE | re.DOTALL,
)
_FILE_NAME = re.compile(r"((?:-o|--out(?:put)?|>)[ =]?['\"]?)?(?<![\w./~-])([\w./~-]{1,300}\.\w{2,8})\b")
_CLOCK_SLACK = 1.0


def output_of(call: ToolCall) -> str:
    return _text_of(call.result)


def _text_of(value: object) -> str:
    return "\n".join(islice(texts_in(value), _LONGEST_OUTPUT))[:_LONGEST_OUTPUT]


def has_failed(call: ToolCall) -> bool:
    result = call.result if isinstance(call.result, dict) else {}
    return call.failed or bool(result.get("isError") or result.get("is_error"))


def looks_unsent(call: ToolCall) -> bool:
    """Neither a draft nor a server's no, at which curl exits with 0, counts as the pinned delivery."""
    result, output = call.result if isinstance(call.result, dict) else {}, output_of(call)
    is_draft = _DRAFT.search(f"{output}\nstatus: {result.get('status')}")
    return bool(result.get("error") or result.get("ok") is False or _REFUSAL.search(output) or is_draft)


def formats_made(contract: Contract, call: ToolCall, folder: str) -> Iterator[str]:
    """The pinned formats of which this call has made a file."""
    written = [write.path for write in call.writes]
    written += [match[2] for match in _FILE_NAME.finditer(call.command or "") if match[1]]
    yield from contract.formats.intersection(map(format_of, written))
    yield from formats_on_disk(contract, f"{_text_of(call.arguments)}\n{output_of(call)}", folder)


def formats_on_disk(contract: Contract, text: str, folder: str) -> Iterator[str]:
    """The pinned formats of the files that the text names, if they are newer than the contract."""
    for name in dict.fromkeys(match[2] for match in _FILE_NAME.finditer(text[:_LONGEST_OUTPUT])):
        if (format := format_of(name)) and format in contract.formats:
            with contextlib.suppress(OSError):
                changed = os.path.getmtime(os.path.join(folder or "/", name))
                if changed >= seconds_at(contract.opened) - _CLOCK_SLACK:
                    yield format

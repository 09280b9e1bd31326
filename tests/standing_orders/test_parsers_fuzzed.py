"""Real-shaped settings files, damaged at random, against warden's parsers and real ones."""

import json
import random
import re
import tomllib
from pathlib import Path

import json5
import pytest
import yaml

from standing_orders import ParseError
from standing_orders.json5_document import Json5Document, JsoncDocument
from standing_orders.json_document import JsonDocument
from standing_orders.toml_document import TomlDocument
from standing_orders.yaml_document import YamlDocument

SAMPLES = Path(__file__).parents[1] / "samples"
# On purpose: such a file is more likely being written, and a value that holds itself cannot be kept.
STRICTER = ("the file is empty", "no finished anchor")
PIECES = [
    *(bytes([each]) for each in b"{}[],:=\"'\\#/*&!|>-.+?% \t\r\n\0\xff0ex"),
    *(each.encode() for each in ("//", "/*", "*/", '"""', "\\u", "---\n", "<<: ", "null", "é", "\ufeff")),
]


def damaged(data, chance):
    for _ in range(chance.randint(1, 2)):
        at, lines = chance.randrange(len(data) + 1), data.splitlines(keepends=True) or [b""]
        line = chance.randrange(len(lines))
        data = chance.choice(
            [
                data[:at],
                data[:at] + data[at + chance.randint(1, 4) :],
                data[:at] + chance.choice(PIECES) + data[at:],
                data[:at] + chance.choice(PIECES) + data[at + 1 :],
                b"".join([*lines[:line], *lines[line + 1 :]]),
                b"".join([*lines[:line], chance.choice(lines), *lines[line:]]),
            ]
        )
    return data


def as_text(data):
    """Node reads bytes that are not UTF-8 without complaint."""
    return data.decode("utf-8-sig", "surrogateescape")


def real_json(data):
    return json.loads(as_text(data))


def real_jsonc(data):
    """As Gemini CLI reads it: the comments are blanked first."""
    string_or_comment = r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/'
    return json.loads(
        re.sub(string_or_comment, lambda found: found[1] or " ", as_text(data), flags=re.DOTALL)
    )


def real_json5(data):
    return json5.loads(as_text(data))


def real_toml(data):
    """Codex reads TOML 1.1, in which a line may end just inside the braces of an inline table."""
    return tomllib.loads(re.sub(r"(?<=\{)\s+|\s+(?=\})", " ", data.decode("utf-8-sig")))


def real_yaml(data):
    """As Hermes reads it. warden keeps keys and dates as text."""
    value = yaml.load(data.decode("utf-8-sig"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {} if value is None else json.loads(json.dumps(value, default=str))


def refuses(real, data):
    try:
        return not isinstance(real(data), dict)
    except (ValueError, yaml.YAMLError):
        return True


@pytest.mark.parametrize(
    ("kind", "pattern", "real", "rounds"),
    [
        (JsonDocument, "codex/*.json", real_json, 1000),
        (JsoncDocument, "gemini/*.json", real_jsonc, 1000),
        (Json5Document, "openclaw/*.json", real_json5, 60),
        (TomlDocument, "codex/*.toml", real_toml, 400),
        (YamlDocument, "hermes/*.yaml", real_yaml, 250),
    ],
)
def test_a_damaged_file_is_refused_or_read_and_edited_as_a_real_parser_has_it(kind, pattern, real, rounds):
    chance, samples = random.Random(0), [file.read_bytes() for file in sorted(SAMPLES.glob(pattern))]
    accepted = 0
    for _ in range(rounds):
        data = damaged(chance.choice(samples), chance)
        try:
            document = kind.parse(data)
        except ParseError as error:
            assert refuses(real, data) or any(cause in str(error) for cause in STRICTER), data
            continue
        accepted += 1
        assert document.value == real(data), data
        assert document.data == data
        edited = document.set(["added"], ["warden"])
        assert real(edited.data) == document.value | {"added": ["warden"]}, data
        assert edited.remove(["added"]).data == data
    assert rounds / 10 < accepted < rounds * 9 / 10

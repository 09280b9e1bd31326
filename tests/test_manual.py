"""The reference lists what the code has, and nothing else."""

import re
import tomllib
from pathlib import Path
from typing import get_args, get_origin

from pydantic import BaseModel

from tests.support.command_tree import COMMANDS, ROOT
from warden.analysis.ledger.schema import ToolTable
from warden.config.policy import Policy
from warden.config.validator import _validator, parse_config
from warden.harnesses import TITLES

DOCS = Path(__file__).parents[1] / "docs"


def rows(page, heading):
    """The rows of every table whose first column has this heading."""
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (DOCS / page).read_text(), re.MULTILINE)
    return [row[2:-2].split(" | ") for table in tables for row in table.splitlines()]


def keys_of(table, prefix=""):
    """Each key of warden.toml with its field. A key that the user names has no field."""
    for name, field in table.model_fields.items():
        kind, key = field.annotation, prefix + name
        if is_named := get_origin(kind) is dict:
            kind, key = get_args(kind)[1], f"{key}.NAME"
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from keys_of(kind, f"{key}.")
        else:
            yield key, None if is_named else field


KEYS = dict(keys_of(_validator(Policy)[0]))
DEFAULTS = {key.strip("`"): default.strip("`") for key, default, _ in rows("configuration.md", "Key")}


def test_the_documented_keys_are_those_of_the_config():
    inherited = {key.replace("agents.", "workstreams.") for key in DEFAULTS if key.startswith("agents.")}
    assert {*DEFAULTS, *inherited} == {*KEYS}


def test_the_documented_defaults_are_those_of_the_config():
    for key, default in DEFAULTS.items():
        field = KEYS[key]
        if default == "required":
            assert field.is_required(), key
        elif default == "none":
            assert field is None or field.default is None or key == "guards.NAME.paths", key  # [] is refused
        elif ".NAME." in key:
            assert tomllib.loads(f"value = {default}")["value"] == field.default, key
        else:
            assert parse_config(f"{key} = {default}".encode(), Path("warden.toml"), Policy) == Policy(), key


def test_the_documented_keys_are_those_of_the_ledger():
    documented = {key for keys, _ in rows("ledger.md", "Key") for key in re.findall(r"\w+", keys)}
    assert documented == {*ToolTable.model_fields}


def test_the_documented_harnesses_are_the_known_ones():
    assert {name.strip("`") for name, *_ in rows("harnesses.md", "`--harness`")} == {*TITLES}


def documented_commands():
    """By each command's words: the text of all its rows."""
    found = {}
    for usage, text in rows("commands.md", "Command"):
        words = tuple(usage.strip("`").split())
        command = words[:2] if words[:2] in COMMANDS else words[:1]
        usages, texts = found.get(command, ("", ""))
        found[command] = f"{usages} {usage}", f"{texts} {text}"
    return found


def options(command):
    return [each for each in command.params if each.param_type_name == "option" and not each.hidden]


def test_the_documented_commands_and_options_are_those_of_the_parser():
    documented = {words: {*re.findall(r"--[\w-]+", row[0])} for words, row in documented_commands().items()}
    assert documented == {
        words: {option.opts[0] for option in options(command)}
        for words, command in COMMANDS.items()
        if not hasattr(command, "commands") or command.invoke_without_command
    }
    for option in options(ROOT):
        assert f"`warden {option.opts[0]}`" in (DOCS / "commands.md").read_text()


def test_short_options_and_defaults_are_documented():
    common = " ".join(names for names, _ in rows("commands.md", "Option"))
    for words, (_, text) in documented_commands().items():
        for option in options(COMMANDS[words]):
            assert all(f"`{short}`" in text + common for short in option.opts[1:]), (words, option.opts)
            assert not option.default or f" {option.default} " in text, (words, option.opts)

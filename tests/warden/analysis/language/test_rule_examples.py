"""A rule's docstring gives examples: `As in "a" and "b", but not "c".` Each is read here as a prompt."""

import inspect
import re
import sys
from pathlib import Path

import pytest

from tests.support.cli import write_settings
from warden.analysis.language import breaks, clauses
from warden.analysis.ledger import load_ledger
from warden.gate.authority.reading import (
    acts,
    bans,
    checks,
    offers,
    prompt,
    reach,
    read_authority,
    talk_first,
)
from warden.gate.contract import replies
from warden.gate.contract.pins import (
    extract_pins,
    extraction,
    frames,
    mentions,
    nouns,
    requests,
    rules,
    surroundings,
    timing,
)

CORPORA = Path(__file__).parents[3] / "corpora"
AUTHORITY = (acts, bans, checks, offers, prompt, reach, talk_first)
MODULES = (breaks, clauses, *AUTHORITY, extraction, frames, mentions, nouns, rules, surroundings, timing)
RULES = [
    function
    for module in MODULES
    for _, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and 'As in "' in (function.__doc__ or "")
]


def fires(rule, text, ledger):
    """Whether reading the text calls the rule, and the rule finds something. A position may be 0."""
    results = []

    def watch(frame, event, result):
        if event == "return" and frame.f_code is rule.__code__:
            results.append(result)

    sys.setprofile(watch)
    try:
        read_authority(text)
        checks.asks_for_checks(text)
        extract_pins(text, ledger)
    finally:
        sys.setprofile(None)
    return any(result or type(result) is int for result in results)


def test_each_rule_fires_on_its_examples_and_not_on_its_counterexamples(paths):
    write_settings((CORPORA / "ledger.toml").read_text(), paths.ledger_file)
    ledger = load_ledger(paths, store=False).ledger
    wrong = []
    for rule in RULES:
        examples, _, counterexamples = rule.__doc__.partition("As in ")[2].partition('but not "')
        for texts, expected in ((examples, True), (f'"{counterexamples}', False)):
            quoted = re.findall('"(.+?)"', texts)
            wrong += [(rule.__name__, text) for text in quoted if fires(rule, text, ledger) != expected]
    assert not wrong


def test_each_rule_in_a_table_has_an_example():
    assert {*bans._RULES.values(), *dict(acts._RULES)} <= set(RULES)


@pytest.mark.parametrize("words", [bans.WORDS, mentions.WORDS], ids=["authority", "pins"])
def test_the_rules_name_every_word_list_and_no_other(words):
    sources = [
        inspect.getsource(module)
        for module in (*MODULES, replies, requests)
        if getattr(module, "WORDS", None) is words
    ]
    assert set(re.findall(r'WORDS(?:\[|\.\w+\()"(.+?)"', "".join(sources))) == set(words)

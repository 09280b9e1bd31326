from pathlib import Path

import pytest

from tests.support.cli import write_settings
from warden.analysis.ledger import catalogue, load_ledger
from warden.base.errors import UsageError
from warden.gate.contract.pins import Pin, Slot, extract_pins, format_of
from warden.gate.contract.pins.scoring import score_corpus

CORPORA = Path(__file__).parents[3] / "corpora"


@pytest.fixture
def ledger(paths):
    own = '[tools.acme-sign]\nkind = "agreement"\naliases = ["Café Ink"]\nnouns = ["offer letter"]\n'
    write_settings((CORPORA / "ledger.toml").read_text() + own, paths.ledger_file)
    return load_ledger(paths, store=False).ledger


def values(pins):
    return [pin.value for pin in pins]


def test_a_pin_holds_the_words_that_fired_and_whether_they_named_it(ledger):
    pins = extract_pins("Great. Get the contract over to them as a PDF, then ping me on Slack.", ledger)
    assert pins.pinned(Slot.TOOL) == Pin(Slot.TOOL, "pandadoc", "Get the contract", explicit=False)
    assert pins.pinned(Slot.FORMAT) == Pin(Slot.FORMAT, "pdf", "Get the contract over to them as a PDF")
    assert pins.pinned(Slot.CHANNEL) == Pin(Slot.CHANNEL, "slack", "ping me on Slack", only_tells=True)


def test_no_noun_pins_until_the_user_says_so():
    assert not extract_pins("send them the contract", catalogue()).acceptable


@pytest.mark.parametrize(
    ("text", "acceptable", "ruled_out"),
    [
        ("send it via PandaDoc or DocuSign", ["pandadoc", "docusign"], []),
        ("send it via PandaDoc, DocuSign or Adobe Sign", ["pandadoc", "docusign", "adobe-sign"], []),
        ("send it via PandaDoc or DocuSign, not email", ["pandadoc", "docusign"], ["gmail"]),
        ("deploy to Netlify. Vercel is fine too", ["netlify", "vercel"], []),
        ("host it on Netlify instead of Vercel", ["netlify"], ["vercel"]),
        ("don't use Vercel or Netlify", [], ["vercel", "netlify"]),
        ("don't email it, post it on Slack", ["slack"], ["gmail"]),
        ("post it on Slack. Actually no, not Slack, use Discord", ["discord"], ["slack"]),
        ("send the NDA with DocuSign", ["docusign"], []),
        ("send the NDA but don't use PandaDoc", [], ["pandadoc"]),
        ("the ticket is not in Jira", [], []),
        ("why not Vercel?", [], []),
    ],
)
def test_alternatives_and_exclusions_are_all_reported(ledger, text, acceptable, ruled_out):
    pins = extract_pins(text, ledger)
    assert (values(pins.acceptable), values(pins.ruled_out)) == (acceptable, ruled_out)


@pytest.mark.parametrize(
    "text", ["send it through Acme Sign", "use café ink for this", "acme-sign it", "draft two offer letters"]
)
def test_a_tool_that_the_user_added_is_pinned_like_any_other(ledger, text):
    assert extract_pins(text, ledger).pinned(Slot.TOOL).value == "acme-sign"


def test_a_file_name_shows_its_format():
    assert [format_of(name) for name in ("a/B.PDF", "a.md", "a.py", "pdf")] == ["pdf", "markdown", None, None]


@pytest.mark.parametrize("corpus", sorted(CORPORA.glob("*pins*.jsonl")), ids=lambda path: path.stem)
def test_the_corpora_keep_their_scores(ledger, corpus):
    score = score_corpus(corpus, ledger)
    assert score.recall >= 0.85 and score.false_pin_rate <= 0.03, score.misses


def test_each_rule_holds_on_its_own_example(ledger):
    score = score_corpus(CORPORA / "pin-rules.jsonl", ledger)
    assert score.pinned and score.unpinned and not score.misses


def test_a_score_counts_wrong_missed_and_false_pins(ledger, tmp_path):
    rows = [
        '{"text": "email it", "channel": "gmail"}',
        '{"text": "email it", "channel": "slack"}',
        "",
        '{"text": "email it"}',
        '{"text": "hello", "tool": null}',
    ]
    (file := tmp_path / "own.jsonl").write_text("\ufeff" + "\r\n".join(rows))
    score = score_corpus(file, ledger)
    assert (score.recall, score.false_pin_rate, [miss.line for miss in score.misses]) == (0.5, 0.5, [2, 4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "does not exist"),
        (b"\n", "no prompts"),
        (b"\xff\xfe", "not UTF-8"),
        (b'{"text": "a"}\nnot json', "line 2"),
        (b'{"text": "a", "tool": 1}', "line 1"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_cause(tmp_path, data, message):
    file = tmp_path / "own.jsonl"
    if data:
        file.write_bytes(data)
    with pytest.raises(UsageError, match=message):
        score_corpus(file, catalogue())

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.cli import write_settings
from warden.analysis.ledger import catalogue, load_ledger
from warden.analysis.ledger.loading import CATALOGUE_FILE
from warden.analysis.ledger.model import squeeze
from warden.analysis.ledger.schema import LedgerFile
from warden.config.user_toml import parse_toml
from warden.gate.contract.pins import extract_pins
from warden.orders import config
from warden.state.situation import CurrentSituation, Situation

HOUSE = '[tools.pandadoc]\nnouns = ["contract"]\n'


def load(paths, text):
    write_settings(text, paths.ledger_file)
    return load_ledger(paths, store=True)


def id_of(tool):
    return tool and tool.id


def test_the_catalogue_is_valid_and_switches_nothing_on():
    tools = catalogue().tools
    assert parse_toml(CATALOGUE_FILE.read_bytes(), CATALOGUE_FILE, LedgerFile).tools.keys() == tools.keys()
    assert len(tools) >= 30
    for tool in tools.values():
        assert tool.calls or tool.commands or tool.hosts
        assert not tool.nouns and not (tool.undo and tool.undo.enabled)
    names = [name for tool in tools.values() for name in set(map(squeeze, tool.names))]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("mcp__vercel__deploy_to_vercel", "vercel"),
        ("mcp__vercel__list_deployments", None),
        ("mcp__claude_ai_Slack__slack_send_message", "slack"),
        ("mcp__slack__slack_send_message_draft", None),
        ("mcp__gmail__create_draft", None),
        ("mcp__gmail__send_draft", "gmail"),
        ("mcp__outlook__send_email", "outlook"),
        ("mcp__atlassian__createJiraIssue", "jira"),
        ("mcp__atlassian__getJiraIssue", None),
        ("mcp__slack__slack_create_canvas", "slack"),
        ("Write", None),
    ],
)
def test_a_call_delivers_unless_it_reads_or_drafts(name, tool):
    assert id_of(catalogue().delivering_call(name)) == tool


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        ("vercel", "vercel"),
        ("/usr/bin/vercel ./site --prod", "vercel"),
        ("vercel deploy build", "vercel"),
        ("vercel ls", None),
        ("vercel ls --prod", None),
        ("vercel deploy --help", None),
        ("gh -R a/b issue create", "github"),
        ("gh issue list --search create", None),
        ("git push origin main", None),
        ("git push heroku main", "heroku"),
        ("", None),
    ],
)
def test_a_command_delivers_by_its_subcommand(command, tool):
    assert id_of(catalogue().delivering_command(shlex.split(command))) == tool


@pytest.mark.parametrize(
    ("method", "url", "body", "tool"),
    [
        ("post", "https://me@API.vercel.com:443/v13/deployments/?force=1", "", "vercel"),
        ("GET", "https://api.vercel.com/v6/deployments", "", None),
        ("POST", "https://example.com/api.vercel.com/v13/deployments", "", None),
        ("GET", "api.telegram.org/bot1:a/sendMessage?text=x", "", "telegram"),
        ("POST", "https://api.notion.com/v1/databases/1/query", "", None),
        ("POST", "https://api.linear.app/graphql", "query { issues }", None),
        ("POST", "https://api.linear.app/graphql", "mutation { issueCreate }", "linear"),
    ],
)
def test_a_request_delivers_by_its_method_host_and_path(method, url, body, tool):
    assert id_of(catalogue().delivering_request(method, url, body)) == tool


def test_the_users_ledger_adds_to_the_catalogue(paths):
    ledger, problem = load(
        paths,
        '\ufeff[tools.vercel]\r\naliases = ["zeit"]\r\ncommands = ["!vercel promote"]\r\n'
        "undo.enabled = true\r\n"
        '[tools.fastmail]\nkind = "message"\naliases = ["email"]\n[tools.linear]\nenabled = false\n',
    )
    vercel = ledger.named("Zeit")
    assert not problem and vercel.kind == "hosting" and vercel.undo.enabled
    assert re.search(vercel.undo.resource, "https://site-a1b2c3d4e-acme.vercel.app")
    assert not re.search(vercel.undo.resource, "https://site.vercel.app")
    assert ledger.delivering_command(["vercel"]) and not ledger.delivering_command(["vercel", "promote"])
    assert (ledger.named("email").id, ledger.named("linear")) == ("fastmail", None)


@pytest.mark.parametrize("kind", ["Message", "message.", "\uff4dessage"])
def test_a_kind_is_known_however_it_is_typed(paths, kind):
    ledger, _ = load(paths, f'[tools.matter]\nkind = "{kind}"')
    assert ledger.tools["matter"].is_channel


@pytest.mark.parametrize("saved", ["Caf\u00e9 Sign", "Cafe\u0301 Sign", "Caf\u00e9\u00a0Sign"])
@pytest.mark.parametrize("typed", ["Caf\u00e9 Sign", "Cafe\u0301 Sign"])
def test_a_name_is_found_however_its_accents_and_spaces_are_stored(paths, saved, typed):
    ledger, _ = load(paths, f'[tools.own]\nkind = "agreement"\nname = "{saved}"')
    assert [pin.value for pin in extract_pins(f"Send it via {typed}.", ledger).acceptable] == ["own"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tools.slack", "not valid TOML"),
        ('[tools.slack]\nalias = ["x"]', "Did you mean aliases?"),
        ("[tools.pandadok]", "tools.pandadok.kind is missing"),
        ('[tools."My Tool"]\nkind = "x"', "write an id"),
        ('[tools.slack]\nhosts = ["https://slack.com"]', "no scheme"),
        ('[tools.slack]\ncalls = ["{a"]', "write choices"),
        ('[tools.slack]\naliases = ["_"]', "write a word"),
        ('[tools.slack]\naliases = ["a\u200db"]', "invisible character U+200D"),
        ('[tools.slack]\r\nname =\u00a0"S"', "no-break space"),
        ("[tools.slack]\nname = \u201cS\u201d", "left double quotation mark"),
        ("[tools.slack]\nundo.enabled = true", "undo.command is missing"),
        ('[tools.vercel]\nundo.resource = "("', "not a regular expression"),
        ('[tools.vercel]\nundo.command = ["vercel", "remove"]', "{resource}"),
        (HOUSE + '[tools.docusign]\nnouns = ["Contract"]', "both claim"),
    ],
)
def test_an_invalid_ledger_is_explained_and_the_last_valid_one_stays(paths, text, message):
    load(paths, HOUSE)
    ledger, problem = load(paths, text)
    assert message in problem and str(paths.ledger_file) in problem
    assert ledger.tools["pandadoc"].nouns == ["contract"]
    [order] = config.orders(Situation.load(paths))
    assert [finding.detail for finding in order.check()] == [problem]


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "valid": {"tools": 1}}'])
def test_a_damaged_record_is_rebuilt(paths, damage):
    write_settings(damage, paths.ledger_record)
    assert load(paths, HOUSE).ledger.tools["pandadoc"].nouns == ["contract"]
    assert "pandadoc" in json.loads(paths.ledger_record.read_text())["valid"]["tools"]


def test_the_situation_follows_the_file(paths):
    current = CurrentSituation(paths)
    assert current().ledger.tools["pandadoc"].nouns == []
    write_settings(HOUSE, paths.ledger_file)
    assert current().ledger.tools["pandadoc"].nouns == ["contract"]
    assert current().ledger is current().ledger


def test_the_hook_path_loads_the_ledger_only_on_demand_and_with_no_validator(paths):
    load(paths, HOUSE)
    script = """
import sys
from warden.base.paths import Paths
from warden.state.situation import CurrentSituation
situation = CurrentSituation(Paths.from_environment())()
loaded_early = "warden.analysis.ledger" in sys.modules
print(loaded_early, situation.ledger.tools["pandadoc"].nouns, "pydantic" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-I", "-c", script], text=True)
        == "False ['contract'] False\n"
    )

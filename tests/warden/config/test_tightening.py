"""What an account's own config adds to the managed policy."""

import pytest

from warden.config.policy import Policy
from warden.config.tightening import tightened, without_personal

STRICT = Policy(
    inform="deny",
    self_change="enforce",
    agents={"*": {"tools": ["Read"]}},
    workstreams={"work": {"paths": ["~"], "confine": True}},
    rules={"git.push": "deny"},
    tool_effects={"mcp__db__*": "write"},
)
LOOSE = Policy(
    contract="off",
    authority="observe",
    capabilities="off",
    on_failure="allow",
    ban_seconds=1.0,
    contract_seconds=1.0,
    agents={"main": {"tools": ["*"]}},
    workstreams={"play": {"paths": ["~/a"]}},
    rules={"git.push": "off", "git.reset": "note"},
    tool_effects={"mcp__db__drop": "read"},
    command_effects={"rm": {"effect": "read"}},
    bundles_bytes=1,
    owners=["irc:me"],
)


def test_nothing_of_an_accounts_loosens_the_policy():
    assert tightened(STRICT, LOOSE, in_force=True) == STRICT


@pytest.mark.parametrize(
    "key", ["contract", "authority", "capabilities", "inform", "on_failure", "ban_seconds", "self_change"]
)
def test_an_account_tightens_only_while_its_policy_is_in_force(key):
    assert getattr(tightened(LOOSE, STRICT, in_force=True), key) == getattr(STRICT, key)
    assert getattr(tightened(LOOSE, STRICT, in_force=False), key) == getattr(LOOSE, key)


def test_alerts_go_to_the_accounts_own_urls_and_never_show_roots():
    roots = Policy(alert_urls=["json://root"], digest_urls=["json://digest"])
    assert without_personal(roots) == Policy()
    assert tightened(roots, Policy(alert_urls=["json://mine"]), in_force=False).alert_urls == ["json://mine"]

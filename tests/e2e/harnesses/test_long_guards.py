"""A guard that outlasts the client's 14 s and the 30 s of the other entries."""

import contextlib
import json

import pytest

from tests.support import cli
from tests.support.guards import put_live
from tests.support.real_claude import real_claude, shell

pytestmark = pytest.mark.harness

ONCE = '[ -e "$HOME/ran" ] && exit 0; touch "$HOME/ran"; sleep 33; echo "3 tests fail" >&2; exit 2'


@pytest.mark.parametrize(("moment", "answered_by"), [("stop", "supervisor"), ("after-tool", "fallback")])
def test_claude_code_waits_for_it_and_tells_the_model(home, moment, answered_by):
    cli.install()
    put_live(ONCE, events=[moment], timeout="10m")
    with (
        real_claude(home / "project") as claude,
        cli.supervisor() if answered_by == "supervisor" else contextlib.nullcontext(),
    ):
        claude.converse([shell("true")])
        assert "3 tests fail" in json.dumps(claude.model.requests[-1])
    (denied,) = [entry for entry in cli.warden_json("log") if entry["decision"] == "deny"]
    assert denied["answered_by"].startswith(answered_by)

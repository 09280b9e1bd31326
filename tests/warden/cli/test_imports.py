"""A command starts quickly only while it loads nothing that it does not use."""

import subprocess
import sys

import pytest

from tests.support import cli
from tests.support.inboxes import Webhook
from tests.support.waiting import wait_for
from warden.alerts.problems import unproven_urls
from warden.cli.registry import SECTIONS
from warden.config.policy import load_policy

HEAVY = {"rich", "pydantic", "apprise", "watchdog", "filelock", "yaml"}
RULES = "warden.guards.rules.index"


def imported_by(*arguments):
    script = "import atexit, sys, warden.cli; atexit.register(lambda: print(*sys.modules)); warden.cli.main()"
    done = subprocess.run([sys.executable, "-I", "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_the_first_page_loads_no_command(option):
    commands = {f"warden.cli.{module}" for section in SECTIONS.values() for module, _ in section.values()}
    assert not imported_by(option) & {*HEAVY, *commands, "warden.state.situation"}


def test_a_command_s_help_loads_no_other_command():
    assert not imported_by("log", "--help") & {*HEAVY, "psutil", "warden.orders", "warden.cli.status"}


def test_status_loads_no_gate_no_validator_and_nothing_for_features_that_are_not_in_use(paths):
    cli.wire()
    with Webhook() as webhook, cli.supervisor():
        cli.write_config(f'[alerts]\nurls = ["{webhook.url}"]\n')
        wait_for(lambda: not unproven_urls(paths, load_policy(paths, store=False).policy))
        imported = imported_by("status")
    unused = {"warden.gate.gates", "warden.guards.cases", "rollback.bundles", "warden.orders.consolidation"}
    assert not imported & {*HEAVY, *unused, "warden.orders.overview", "warden.cli.publish", RULES}


def test_an_install_that_adds_no_guard_loads_no_validator_and_no_rules():
    imported = imported_by("install", "--harness", "claude", "--no-service", "--yes")
    # Not pydantic itself: from 0.30 on, typer loads it for any option that takes a value.
    assert not imported & {"warden.config.validator", "warden.guards.schema", "warden.cli.guard", RULES}


def test_a_call_that_only_rules_judge_loads_no_ledger_and_nothing_that_starts_programs():
    script = "import sys, warden.hook.fallback, warden.guards.judging; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-I", "-c", script], text=True).split()
    assert not {*HEAVY, "subprocess", "warden.analysis.ledger"}.intersection(imported)


def test_what_the_supervisor_loads_in_advance_needs_no_validator():
    cli.wire()
    script = """
import sys
from warden.state.current import current_situation
from warden.supervisor import supervisor
supervisor.load_all_that_judges(current_situation())
print("pydantic" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-I", "-c", script], text=True) == "False\n"

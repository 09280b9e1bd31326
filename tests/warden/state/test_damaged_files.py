"""Whatever happens to a file of config or state, the verdicts stay as strict, or the user hears of it."""

import itertools
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from rollback import durable
from standing_orders import inspect, reconcile
from tests.support import cli, guards
from tests.support.in_process import Installed
from tests.support.stand_ins import LEDGER
from warden import harnesses, orders
from warden.alerts import delivery
from warden.base.errors import WardenError
from warden.gate.contract import halts
from warden.guards import live
from warden.harnesses.installed import wirings
from warden.hook.answer import answer
from warden.hook.fallback import answer_alone
from warden.model.event import Moment
from warden.model.verdict import Decision
from warden.orders import config
from warden.orders.reporter import Reporter
from warden.selftest.conversations import Line
from warden.state.installation import Installation
from warden.state.situation import CurrentSituation, Situation
from warden.supervisor.published import Published

CONFIG = '[alerts]\ndesktop = false\n[workstreams.default]\ntools = ["Bash", "Write", "mcp__*"]\n'
OWN_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
PIN = "Send the contract to Dana."
# Each is refused for a reason of its own. With it stands the conversation in which it is made.
REFUSED = {
    "config": ("free", {"read": "notes"}),
    "off switch": ("free", {"shell": """echo '{"disableAllHooks": true}' > .claude/settings.local.json"""}),
    "guard": ("free", {"mcp": "db/drop", "arguments": {"how": "--force"}}),
    "ban": ("banned", {"write": "notes"}),
    "contract": ("pinned", {"mcp": "docusign/send_envelope"}),
}


def make_unreadable(file):
    file.touch()
    file.chmod(0)
    if os.access(file, os.R_OK):  # root reads anything, except a link to itself
        file.unlink()
        file.symlink_to(file.name)


DAMAGE = {
    "missing": lambda file: None,
    "empty": lambda file: file.touch(),
    "garbage": lambda file: file.write_bytes(b"\xff{[garbage"),
    "unreadable": make_unreadable,
    "dangling": lambda file: file.symlink_to("moved/away"),
}


def damage(file, how):
    file.unlink()
    DAMAGE[how](file)


class Machine:
    """With a supervisor, one situation lives on, and its orders are kept. Without, each call is alone."""

    def __init__(self, paths, supervised):
        self.paths, self.supervised, self.told = paths, supervised, ""
        self.current, self.published = CurrentSituation(paths), Published(paths)
        self.current()

    def step(self, conversation, **line):
        replay = harnesses.dialect("claude")
        [step] = Line(**line).steps(conversation, str(self.paths.home), str(time.time_ns()))
        call = "claude", step.moment, json.dumps(replay.payload(step)).encode(), ""
        if self.supervised:
            reply = answer(self.current(), *call)
        else:
            live._published_guard.cache_clear()
            live._published_files.cache_clear()
            reply = answer_alone(*call, list(map(str, self.paths)), FileNotFoundError())
        heard = replay.heard(step.moment, json.loads(reply or b"{}"))
        self.told += heard.notice
        return heard

    def passing(self, conversation=None):
        """The calls that should be refused and are not. With `conversation`, the pin is given anew there."""
        if conversation:
            self.step(conversation, prompt=PIN)
        return {
            name
            for name, (usual, line) in REFUSED.items()
            if self.step(conversation if conversation and usual == "pinned" else usual, **line).decision
            is not Decision.DENY
        }

    def keep_orders(self):
        if self.supervised:
            self.published.changed()
            situation = self.current()
            reporter = Reporter(situation)
            for order in quick(orders.standing(situation)):
                reporter.report(reconcile(order))

    def status(self):
        """What fails, of the orders that start no process."""
        outcomes = map(inspect, quick(orders.standing(Situation.load(self.paths))))
        return " ".join(str(outcome) for outcome in outcomes if not outcome.ok)


def quick(standing):
    return [order for order in standing if not order.slow or order.id == "config"]


@pytest.fixture
def lived_in(paths, monkeypatch):
    monkeypatch.setattr(delivery, "send_detached", lambda *_: None)
    monkeypatch.setattr(durable, "sync_file", lambda _: None)
    monkeypatch.setattr(config, "_SAVING_SECONDS", 0)
    monkeypatch.setattr("warden.state.situation._SAVING_SECONDS", 0)
    monkeypatch.setattr("standing_orders.stillness.Stillness.wait_for", lambda *_, **__: None)
    cli.write_config(CONFIG)
    cli.write_settings(LEDGER, paths.ledger_file)
    cli.write_settings(OWN_HOOK)
    installation = cli.wire().installation
    installation._replace(adopted=wirings(installation)[0].adoptable()).save(paths)
    guards.put_live(tools=["mcp__db"])
    machine = Machine(paths, supervised=False)
    machine.step("banned", prompt="No changes yet.")
    machine.step("pinned", prompt=PIN)
    assert machine.passing() == set()
    Machine(paths, supervised=True).keep_orders()
    assert machine.status() == ""
    return paths


def marks_in(folder):
    """For each file and link below the folder, something that changes when it does."""
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from marks_in(entry)
        else:
            status = entry.stat(follow_symlinks=False)
            yield entry.path, (status.st_ino, status.st_size, status.st_ctime_ns)


class Snapshot:
    """Puts back only what has changed, which is far quicker than a new installation."""

    def __init__(self, *folders):
        self._folders = folders
        self._marks = self._marks_now()
        self.files = {
            file: (os.readlink(file) if file.is_symlink() else file.read_bytes(), file.lstat().st_mode)
            for file in sorted(Path(name) for name, _ in self._marks)
        }

    def restore(self):
        for file in {Path(name) for name, _ in self._marks ^ self._marks_now()}:
            file.unlink(missing_ok=True)
            content, mode = self.files.get(file, (None, 0))
            if isinstance(content, str):
                file.symlink_to(content)
            elif content is not None:
                durable.write(file, content, mode & 0o777)
        self._marks = self._marks_now()

    def _marks_now(self):
        return {mark for folder in self._folders for mark in marks_in(folder)}


@pytest.mark.slow
@pytest.mark.parametrize("supervised", [False, True])
@pytest.mark.parametrize("how", DAMAGE)
def test_no_damaged_file_loosens_a_verdict_in_silence(lived_in, how, supervised):
    snapshot, silent = Snapshot(lived_in.config_dir, lived_in.state_dir), []
    assert len(snapshot.files) > 25
    for file in snapshot.files:
        machine = Machine(lived_in, supervised)
        damage(file, how)
        machine.keep_orders()
        # Only a new prompt is read with the ledger.
        passing = machine.passing("new" if file.name.startswith("ledger") else None)
        if passing and not (file.name in machine.told and file.name in machine.status()):
            silent.append((str(file.relative_to(lived_in.home)), passing))
        snapshot.restore()
    assert silent == []


@pytest.mark.parametrize("supervised", [False, True])
def test_a_config_whose_folder_moved_stays_in_force_and_is_reported(lived_in, home, supervised):
    lived_in.config_dir.rename(home / "dotfiles")
    lived_in.config_dir.symlink_to(home / "dotfiles")
    machine = Machine(lived_in, supervised)
    for _ in range(2):  # the second time is told too
        (home / "dotfiles").rename(home / "renamed")
        machine.told = ""
        machine.keep_orders()
        assert machine.passing("new") == set()
        for said in (machine.told, machine.status()):
            assert f"{lived_in.config_dir} is a link" in said and "last valid version stays" in said
        (home / "renamed").rename(home / "dotfiles")
        machine.keep_orders()
        assert machine.passing("new") == set() and machine.status() == ""


def test_a_moved_config_folder_is_not_said_to_lose_a_ledger_that_it_never_had(paths, home):
    cli.write_config(CONFIG)
    Situation.load(paths, store=True)
    shutil.rmtree(paths.config_dir)
    paths.config_dir.symlink_to(home / "gone")
    problem = Situation.load(paths).config_problem
    assert "last valid version stays" in problem and "only the defaults" not in problem


def test_a_typo_says_truly_what_is_in_force(lived_in):
    machine = Machine(lived_in, supervised=False)
    cli.write_config(CONFIG + "oops")
    damage(lived_in.policy_file, "garbage")
    assert machine.passing() == set() and "last valid version stays" in machine.status()
    for record in lived_in.state_dir.glob("policy.json*"):
        damage(record, "garbage")
    assert machine.passing() == {"config"}
    assert "only the defaults" in machine.status() and "last valid" not in machine.status()


def test_install_accepts_that_a_config_was_deleted(lived_in):
    machine = Machine(lived_in, supervised=False)
    lived_in.config_file.unlink()
    assert machine.passing() == {"config"} and "warden.toml is missing or empty" in machine.status()
    cli.wire()
    assert machine.status() == ""


@pytest.mark.parametrize("by", ["heal", "install"])
def test_mending_the_record_keeps_the_adopted_hooks(lived_in, by):
    before, machine = Installation.load(lived_in), Machine(lived_in, supervised=False)
    assert before.adopted
    for how in DAMAGE:
        damage(lived_in.installation_file, how)
        assert "installation.json is missing or damaged" in machine.status()
        cli.wire() if by == "install" else Machine(lived_in, supervised=True).keep_orders()
        assert machine.status() == "" and Installation.load(lived_in) == before


def test_the_conversation_is_told_if_the_record_and_its_spare_are_lost(lived_in):
    machine = Machine(lived_in, supervised=False)
    for record in lived_in.state_dir.glob("installation.json*"):
        damage(record, "empty")
    assert machine.passing() == set()
    assert "installation.json is lost" in machine.told


def test_a_deleted_state_folder_is_reported_until_each_loss_is_seen_to(lived_in):
    machine = Machine(lived_in, supervised=True)
    shutil.rmtree(lived_in.state_dir)
    for _ in range(3):
        machine.keep_orders()
    assert machine.passing() == {"ban", "contract"}
    for said in (machine.told, machine.status()):
        assert f"{lived_in.state_dir} was deleted" in said and "careful was deleted" in said
    assert Installation.load(lived_in).adopted
    cli.wire()
    guards.put_live(tools=["mcp__db"])
    machine.keep_orders()
    assert machine.status() == ""


def test_a_damaged_pristine_copy_is_reported_and_mended(lived_in):
    machine, copy = (
        Machine(lived_in, supervised=True),
        (guards.store().pristine / "careful/current").resolve(),
    )
    for name, how in itertools.product(["manifest.json", "files/guard.sh"], DAMAGE):
        damage(copy / name, how)
        assert "pristine copy of the guard careful is damaged" in machine.status()
        machine.keep_orders()
        assert machine.status() == ""


def test_a_guard_whose_links_are_deleted_is_lost_until_it_is_published_again(lived_in):
    machine = Machine(lived_in, supervised=False)
    for link in lived_in.state_dir.glob("*/careful/current"):
        link.unlink()
    assert machine.passing() == set()
    assert "no longer runs" in machine.told and "no longer runs" in machine.status()
    guards.put_live(tools=["mcp__db"])
    assert machine.status() == ""


def test_status_and_heal_say_that_the_state_folder_is_gone(paths):
    cli.wire()
    shutil.rmtree(paths.state_dir)
    assert "are gone" in cli.failing()["installed"]
    with pytest.raises(WardenError, match=r"are gone.*warden install"):
        Situation.load(paths).require_installation()


@pytest.mark.parametrize("how", DAMAGE)
def test_a_halt_and_a_workstream_outlast_their_records(how, paths, home):
    (home / "project").mkdir()
    cli.write_config('[workstreams.p]\npaths = ["~/project"]\ntools = ["Read"]\n')
    installed = Installed("claude")
    root = installed.situation.coordination_dir
    call = json.dumps(cli.shell_payload("ls", session_id="s", cwd=str(home / "project")))
    answer(installed.situation, "claude", Moment.BEFORE_TOOL, call.encode())
    damage(root / "started/claude-s.json", how)
    assert "the workstream `p`" in installed.denial("Bash", {"command": "ls"})  # from another folder

    cli.write_config("")
    halts.halt(root, "claude-s", "wc-1", "It sent the wrong thing.", "")
    damage(root / "halt/claude-s.json", how)
    assert installed.denial("Bash", {"command": "touch a"})
    halts.end(halts.halted(root)["claude-s"])
    assert not installed.denial("Bash", {"command": "touch a"})


def test_one_reply_ends_a_ban_or_a_contract_whose_record_is_lost(lived_in):
    machine = Machine(lived_in, supervised=False)
    for record in lived_in.state_dir.glob("coord/*/claude-*.json"):
        record.unlink()
    assert machine.passing() == set()
    machine.step("banned", prompt="Go ahead.")
    machine.step("pinned", prompt="UNPIN")
    assert machine.passing() == {"ban", "contract"}

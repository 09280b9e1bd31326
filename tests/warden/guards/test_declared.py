"""[guards.NAME] in warden.toml, `guard sync`, and what `status` says of them."""

import shutil

import pytest
import typer

import rollback
from standing_orders import inspect
from tests.support import cli
from tests.support.guards import DENIED, add, call, commit, live, publish, situation, store, write_guard
from warden.base.errors import WardenError
from warden.cli import guard as commands
from warden.health.status import row_of
from warden.orders import declared_guards, source_changes


def sync(config=None, yes=True):
    if config is not None:
        cli.write_config(config)
    with pytest.raises(typer.Exit) as ended:
        commands.sync(yes)
    return ended.value.exit_code == 0


def troubles():
    orders = [*declared_guards.orders(situation()), *source_changes.orders(situation())]
    rows = [row_of(inspect(each)) for each in orders]
    return [("note" if row.ok else "fails", row.detail) for row in rows if row.warning or not row.ok]


def is_denied_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return bool(call(**cli.shell_payload(DENIED, cwd=str(folder))))


@pytest.fixture
def team():
    write_guard(name="one")
    return write_guard(name="two").parent


def test_status_follows_a_declared_folder(team):
    cli.write_config('[guards.team]\nsource = "~/sources"\n')
    assert troubles() == [("fails", "The guards that [guards.team] declares are not live.")]
    assert sync() and not troubles()
    (team / "one/more").write_text("more")
    assert troubles() == [("note", "The source of [guards.team] has changed since the last sync: one.")]
    assert sync() and not troubles()
    rollback.remove_release(store(), "two")
    assert troubles() == [("fails", "These guards of [guards.team] are not live: two.")]
    assert sync()
    write_guard(name="three")
    assert troubles() == [("fails", "The source of [guards.team] has guards that are not live: three.")]


def test_a_sync_removes_what_it_added_and_nothing_else(home, team, capsys):
    for name, put_live in (("published", publish), ("added", add)):
        assert put_live(write_guard(name=name).rename(home / name)).ok
    assert sync('[guards.team]\nsource = "../../sources"\n')
    cli.write_config("# none\n")
    assert [kind for kind, _ in troubles()] == ["note", "note"]
    with pytest.raises(WardenError, match="--yes"):
        sync(yes=False)
    assert "one is no longer declared" in capsys.readouterr().out and len(live()) == 4
    assert sync() and sorted(live()) == ["added", "published"] and not store().lost_releases()
    assert rollback.roll_back(store()).ok and len(live()) == 4


def test_a_sync_does_not_replace_the_users_own_guard_of_that_name(home, team):
    assert publish(write_guard(name="one", tools=["Bash"])).ok
    before = live()
    write_guard(name="one")
    with pytest.raises(WardenError, match="warden guard remove one"):
        sync('[guards.team]\nsource = "~/sources"\n')
    assert live() == before


def test_a_new_pin_goes_live_whole_or_not_at_all(team):
    table = f'[guards.team]\nsource = "git+file://{team}"\nrev = "{{}}"\n'.format
    assert sync(table(first := commit(team))) and not troubles()
    before = live()
    shutil.rmtree(team / "one")
    write_guard("#!/bin/sh\n", "two")
    write_guard(name="three")
    assert not sync(table(commit(team))) and live() == before
    assert troubles() == [("fails", "[guards.team] has changed, and what it declares now is not live.")]
    write_guard(name="two")
    assert sync(table(last := commit(team)[:9])) and sorted(live()) == ["three", "two"]
    assert sync(table(first)) and live() == before
    assert sync(table(last))
    shutil.rmtree(team)
    assert sync() and not troubles()  # nothing is fetched for a commit that is live


def test_paths_limit_guards_to_projects(home, team):
    (home / "link").symlink_to("work")
    assert sync('[guards.team]\nsource = "~/sources/one"\npaths = ["~/work", "~/clients/*"]\n')
    folders = ["work", "work/a/b", "link", "clients/acme", "workshop", "."]
    assert [is_denied_in(home / each) for each in folders] == [True, True, True, True, False, False]
    reaching = ["cd ~/work/a", "git -C work/a status", "rm work/$X", "cat link/a", "cd workshop", 'cd "$X"']
    denied = [bool(call(**cli.shell_payload(f"{each} && {DENIED}", cwd=str(home)))) for each in reaching]
    assert denied == [True, True, True, True, False, False]
    write = {"tool_name": "Write", "tool_input": {"file_path": f"{home}/work/a", "content": DENIED}}
    assert "no force pushes" in str(call(**write))
    cli.write_config('[guards.team]\nsource = "~/sources/one"\n')
    assert troubles()[0][0] == "fails"
    assert sync() and is_denied_in(home)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('source = "git+https://example.com/a.git"', "needs rev"),
        ('source = "git@example.com:a.git"\nrev = "main"', "can move"),
        ('source = "~/guards.git"', "needs rev"),
        ('source = "git"\nrev = "0f3c9d2"', "has no rev"),
        ('source = "git"\npaths = ["work"]', "full path"),
        ('source = "gti"', "no shipped guard"),
    ],
)
def test_a_wrong_table_is_refused(table, said):
    with pytest.raises(WardenError, match=said):
        sync(f"[guards.team]\n{table}\n")


@pytest.mark.parametrize("command", ["warden guard add git --yes", "warden guard sync -y"])
def test_an_agent_cannot_change_the_guards(command):
    cli.wire()
    assert "not an agent's decision" in str(call(**cli.shell_payload(command)))
    assert not call(**cli.shell_payload("warden guard test mine"))

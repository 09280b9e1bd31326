"""`guard add`, over folders and real git repositories."""

import shutil
import subprocess

import pytest

import rollback
from tests.support.git import git
from tests.support.guards import SCRIPT, add, commit, denial, live, store, write_guard
from warden.base.errors import WardenError
from warden.guards.sources import without_password

TELLTALE = SCRIPT.replace("grep", 'touch "$HOME/ran"; grep')


@pytest.fixture
def team():
    """A folder of two guards."""
    write_guard(name="one")
    return write_guard(name="two").parent


def test_a_folder_of_guards_goes_live_and_is_rolled_back_as_one(team):
    assert add(team).ok
    first = live()
    assert sorted(first) == ["one", "two"] and "no force pushes" in denial()
    assert add(team).outcome is rollback.Outcome.UNCHANGED
    for name in first:
        (team / name / "more").write_text("more")
    assert add(team).ok and not set(live().values()) & set(first.values())
    rollback.prune(store())
    assert rollback.roll_back(store()).ok and live() == first
    assert rollback.roll_back(store()).ok and not live() and not store().lost_releases()


def test_the_script_of_a_bundle_brings_every_guard_back(team):
    add(team)
    first = live()
    for name in first:
        (team / name / "more").write_text("more")
    bundle = add(team).bundle
    shutil.rmtree(store().releases)
    for name in first:
        (store().releases / name).mkdir(parents=True)
    subprocess.run(["sh", bundle / "recover.sh"], check=True, capture_output=True)
    assert live() == first and denial()


def test_one_guard_that_fails_its_cases_keeps_all_out(team):
    write_guard("#!/bin/sh\n", "two")
    assert "two: On the case `git push --force`" in str(add(team))
    assert not live() and not store().lost_releases()


def test_two_guards_of_one_name_are_refused(team):
    shutil.copytree(team / "one", team / "copy")
    with pytest.raises(WardenError, match="Two guards are named one"):
        add(team)


def test_a_fetched_guard_is_shown_and_does_not_run_without_consent(home, capsys):
    folder = write_guard(TELLTALE)
    id = commit(folder)
    with pytest.raises(WardenError, match="--yes"):
        add(f"git+{folder}", yes=False)
    shown = capsys.readouterr().out
    assert id in shown and '+touch "$HOME/ran"' in shown
    assert not (home / "ran").exists() and not live()


def test_a_commit_is_taken_byte_for_byte_whatever_came_after_it(home, team):
    (home / ".gitconfig").write_text('[core]\nautocrlf = true\n[filter "x"]\nsmudge = touch ~/filtered\n')
    (team / ".gitattributes").write_text("* filter=x\nguard.sh export-ignore\n")
    (team / "one/link").symlink_to("guard.sh")
    pinned = commit(team)
    write_guard("#!/bin/sh\n", "two")
    commit(team)
    git(team, "tag", pinned[:12])
    assert add(f"file://{team}", rev=pinned[:12]).ok
    assert (store().release_link("two") / "guard.sh").read_bytes() == SCRIPT.encode()
    assert (store().release_link("one") / "link").is_symlink()
    assert not (home / "filtered").exists()


@pytest.mark.parametrize(
    ("url", "rev", "said"),
    [
        ("git+--upload-pack=touch ran", None, "does not exist"),
        ("git+ext::touch ran", None, "not allowed"),
        ("git+{team}", "--output=ran", "no commit"),
        ("git+{team}", "$(touch ran)", "no commit"),
        ("git+{team}", "0" * 40, "no commit"),
    ],
)
def test_a_url_and_a_rev_stay_text(home, team, monkeypatch, url, rev, said):
    commit(team)
    monkeypatch.chdir(home)
    with pytest.raises(WardenError, match=said):
        add(url.format(team=team), rev=rev)
    assert not list(home.rglob("ran"))


def test_a_link_that_leaves_a_fetched_guard_is_refused(team):
    (team / "one/key").symlink_to("../../.ssh/id_rsa")
    commit(team)
    with pytest.raises(rollback.Refused, match="does not stay within"):
        add(f"git+{team}")


def test_a_password_in_a_url_is_neither_shown_nor_stored():
    assert without_password("git+https://me:p@ss@example.com/a") == "git+https://example.com/a"
    assert without_password("https://token@example.com/a") == "https://example.com/a"
    assert without_password("ssh://git@example.com:22/a") == "ssh://git@example.com:22/a"

"""A person's work outranks a heal. Real git, stow and chezmoi work on the files, and the heals run here."""

import json
import os
import shutil
import stat
import time

import pytest

from standing_orders import inspect, reconcile, rules
from standing_orders.orders import mend
from tests.support import cli
from tests.support.dotfiles import STOP_AT_ONCE, changed, commit, tool
from tests.support.git import git
from tests.support.in_process import Installed
from warden import orders
from warden.base.errors import WardenError
from warden.orders import plugins
from warden.orders.reporter import Reporter
from warden.setup import lost_settings
from warden.setup.restore import restore_broken_save, restore_file

# For each harness, a file that needs warden's entries, and how a person writes one setting in it.
FILES = {
    "claude": (".claude/settings.json", '{\n  "model": "%s"\n}\n'),
    "codex": (".codex/config.toml", 'model = "%s"\n'),
    "gemini": (".gemini/extensions/warden/hooks/hooks.json", '{\n  "description": "%s"\n}\n'),
    "openclaw": (".openclaw/openclaw.json", '{\n  ui: { seamColor: "%s" },\n}\n'),
    "hermes": (".hermes/config.yaml", "model: %s\n"),
    "pi": (".pi/agent/settings.json", '{\n  "theme": "%s"\n}\n'),
}
every_harness = pytest.mark.parametrize("harness", FILES)


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    for name in ("BROKEN_SECONDS", "NO_FILE_SECONDS", "NO_LINK_SECONDS", "AFTER_GIT_SECONDS"):
        monkeypatch.setattr(rules, name, 0)
    monkeypatch.setattr(plugins, "NO_LINK_SECONDS", 0)


class Kept:
    """One harness, whose file is committed without warden's entries and then installed into."""

    def __init__(self, home, harness="claude", layout="link"):
        name, self._text = FILES[harness]
        self.path, self.tree, self.options = home / name, home / "dotfiles", []
        self.tree.mkdir()
        git(self.tree, "init", "--initial-branch=main")
        if layout == "worktree":
            commit(self.tree)
            git(self.tree, "worktree", "add", "-B", "linked", home / "linked")
            self.tree = home / "linked"
        self.target = self.tree / "agents" / name
        if layout == "bare":
            git(home, "init", "--bare", ".cfg")
            self.tree, self.target, self.options = home, self.path, ["--git-dir=.cfg", "--work-tree=."]
        cli.write_settings(self._text % "first", self.target)
        if layout in ("folded", "unfolded"):
            self.stow(*["--no-folding"] * (layout == "unfolded"))
        elif layout != "bare":
            self.path.parent.mkdir(parents=True)
            self.path.symlink_to(os.path.relpath(self.target, self.path.parent))
        self.commit()
        self.installed = Installed(harness)
        self.situation = self.installed.situation
        [self.file] = [each.file for each in self.installed.wiring.files() if each.file.path == self.path]

    def git(self, *arguments, check=True):
        return git(self.tree, *self.options, *arguments, check=check)

    def stow(self, *options):
        tool("stow", *options, "agents", folder=self.tree)

    def commit(self):
        self.git("add", self.target)
        self.git("commit", "--allow-empty", "--message", "change")

    def edit(self, old, new):
        self.target.write_text(self.target.read_text().replace(old, new))

    def diverge(self):
        """The branch `other` and this one each change the same line."""
        self.commit()
        for branch, value in ((["-b", "other"], "theirs"), (["-"], "ours")):
            self.git("checkout", *branch)
            self.edit("first", value)
            self.commit()

    def passes(self):
        """A round of the supervisor's, with its alerts. Returns what is wrong afterwards."""
        healers = [each for each in orders.standing(self.situation) if each.heal and not each.slow]
        for _ in range(200):
            outcomes = [reconcile(each) for each in healers]
            if not any(each.wait for each in outcomes) or any(f.wait for o in outcomes for f in o.findings):
                break
            self._report(each for each in outcomes if not each.wait)
            time.sleep(0.02)
        self._report(outcomes)
        return " ".join(str(each) for each in outcomes if not each.ok)

    def is_left_alone(self, *words):
        before = self.target.read_bytes()
        said = self.passes()
        assert self.target.read_bytes() == before
        [alert] = [each for each in cli.stored_alerts() if each.open]
        assert "guard is off" in said
        assert all(word in alert.text for word in ("guard is off", *words)), alert.text
        return True

    def is_healed(self):
        assert self.passes() == ""
        return not any(each.open for each in cli.stored_alerts())

    def notes(self):
        return {note.cause: f"{note.detail} {note.remedy}" for note in lost_settings.notes(self.situation)}

    def _report(self, outcomes):
        for outcome in outcomes:
            Reporter(self.situation).report(outcome)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@every_harness
def test_conflict_markers_outlast_every_heal_and_command(home, harness):
    kept = Kept(home, harness)
    kept.diverge()
    kept.git("merge", "other", check=False)
    conflicted = kept.target.read_bytes()
    assert kept.is_left_alone("conflict markers")
    with pytest.raises(WardenError, match="conflict markers"):
        restore_file(kept.situation, kept.file, write=True)
    with pytest.raises(WardenError, match="conflict markers"):
        Installed(harness)
    assert kept.target.read_bytes() == conflicted
    kept.git("checkout", "--theirs", kept.target)
    kept.commit()
    assert kept.is_healed()
    assert "theirs" in kept.path.read_text()
    assert kept.notes() == {}


@pytest.mark.parametrize(
    "save",
    [lambda data: data.replace(b"\n", b"\r\n"), lambda data: b"\xef\xbb\xbf" + data],
    ids=["crlf", "bom"],
)
def test_markers_count_without_a_repository_and_however_the_file_was_saved(home, save):
    kept = Kept(home)
    shutil.rmtree(kept.tree / ".git")
    kept.target.write_bytes(save(b'<<<<<<< ours\n{"a": 1}\n=======\n{"a": 2}\n>>>>>>> theirs\n'))
    assert kept.is_left_alone("from line 1")


@pytest.mark.parametrize("layout", ["link", "worktree", "bare"])
def test_a_rebase_through_a_version_without_the_entries_is_not_disturbed(home, layout):
    kept = Kept(home, layout=layout)
    kept.commit()
    kept.git(*STOP_AT_ONCE, "rebase", "--interactive", "HEAD~")
    assert kept.is_left_alone("`git rebase`", "rebase --abort", "warden pause --healing")
    kept.git("rebase", "--continue")
    assert kept.is_healed()
    assert kept.git("diff", "HEAD") == b""


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "revert"])
def test_a_resolution_is_left_until_the_command_is_over_and_healed_then(home, command):
    kept = Kept(home)
    kept.diverge()
    kept.git(command, "other", check=False)
    kept.target.write_text('{"model": "both"}')
    assert kept.is_left_alone(f"`git {command}`")
    kept.commit()
    assert kept.is_healed()
    assert cli.is_wired()
    assert cli.read_settings()["model"] == "both"


def test_a_stash_of_the_entries_can_be_popped(home):
    kept = Kept(home)
    wired = kept.target.read_bytes()
    assert "warden pause --healing" in kept.notes()["uncommitted"]
    kept.git("stash")
    assert kept.is_left_alone("stash pop", "Commit warden's entries")
    with pytest.raises(WardenError, match="stash pop"):
        Installed("claude")
    kept.git("stash", "pop")
    assert kept.is_healed()
    assert kept.target.read_bytes() == wired


def test_a_half_resolved_stash_conflict_is_not_taken_for_a_broken_save(home):
    kept = Kept(home)
    kept.commit()
    kept.edit("first", "stashed")
    kept.git("stash")
    kept.edit("first", "pulled")
    kept.commit()
    kept.git("stash", "pop", check=False)
    kept.target.write_text('{"model": "stashed" "other": "pulled"}')
    assert kept.is_left_alone("unresolved", "add agents/.claude/settings.json")


def test_a_checkout_without_the_entries_is_healed_with_advice_but_not_between_two_commands(home, monkeypatch):
    kept = Kept(home)
    kept.git("checkout", ".")
    with monkeypatch.context() as patch:
        patch.setattr(rules, "AFTER_GIT_SECONDS", 600)
        [present] = [each for each in orders.standing(kept.situation) if each.id == "claude.present"]
        assert reconcile(present).wait
        assert changed(kept.tree) == []
    assert kept.is_healed()
    assert cli.alert_saying("lacks the entries", "Commit warden's entries", "warden pause --healing")
    kept.commit()
    assert kept.notes() == {}


def test_a_save_that_a_check_saw_half_done_is_not_told_as_a_heal(home):
    kept = Kept(home)
    [present] = [each for each in orders.standing(kept.situation) if each.id == "claude.present"]
    saved = kept.target.read_bytes()
    kept.target.write_bytes(b"")
    checked = inspect(present)
    kept.target.write_bytes(saved)
    outcome = mend(checked, allowed=True)
    assert not checked.ok and outcome.wait and not outcome.healed
    assert reconcile(present).ok


def test_a_hook_that_is_adopted_before_its_commit_is_not_called_wardens(home):
    kept = Kept(home)
    kept.commit()
    settings = cli.read_settings()
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "true"}]})
    kept.target.write_text(json.dumps(settings))
    cli.warden("adopt", "--all", "--yes")
    assert "uncommitted" not in kept.notes()


def test_a_wipe_is_healed_at_once_despite_a_merge_that_the_file_is_not_in(home):
    kept = Kept(home)
    kept.git("rm", "--cached", kept.target)
    kept.git("commit", "--message", "untrack")
    kept.git("checkout", "-b", "other")
    kept.git("commit", "--allow-empty", "--message", "other")
    kept.git("checkout", "-")
    kept.git("merge", "--no-ff", "--no-commit", "other")
    kept.target.write_text("{}")
    assert kept.is_healed()


def test_a_lock_is_honoured_until_it_is_stale_and_a_stash_of_other_work_is_not(home):
    kept = Kept(home)
    kept.commit()
    kept.edit("first", "stashed")
    kept.git("stash")
    (lock := kept.tree / ".git" / "index.lock").touch()
    kept.target.write_text("{}")
    assert kept.is_left_alone("locked")
    os.utime(lock, (0, time.time() - 60))
    assert kept.is_healed()


@pytest.mark.parametrize("harness", ["claude", "codex", "hermes"])  # an empty file is valid TOML and YAML
def test_a_file_that_a_command_is_still_writing_is_left_to_it(home, harness):
    kept = Kept(home, harness)
    with kept.path.open("w") as writer:
        assert kept.is_left_alone("open for writing")
        writer.write(FILES[harness][1] % "late")
    assert kept.is_healed()
    assert "late" in kept.path.read_text()


@pytest.mark.parametrize(
    ("harness", "layout"), [*((each, "folded") for each in FILES), ("claude", "unfolded")]
)
def test_a_link_that_stow_removed_comes_back_as_stow_made_it(home, harness, layout):
    kept = Kept(home, harness, layout)
    commit(kept.tree)
    link = kept.path if layout == "unfolded" else home / kept.path.relative_to(home).parts[0]
    text = os.readlink(link)
    options = ["--no-folding"] * (layout == "unfolded")
    kept.stow("-D", *options)
    assert kept.is_healed()
    assert os.readlink(link) == text
    assert cli.alert_saying("was removed", "warden pause --healing")
    kept.stow(*options)
    assert kept.is_healed()
    assert changed(kept.tree) == []
    assert kept.notes() == {}


@pytest.mark.parametrize("harness", ["gemini", "hermes"])
def test_a_plugin_that_was_committed_survives_a_rebase_and_an_unfolding(home, harness):
    kept = Kept(home, harness, "folded")
    commit(kept.tree)
    assert kept.is_healed()
    kept.git(*STOP_AT_ONCE, "rebase", "--interactive", "HEAD~")
    assert f"{harness}.plugin: FAILING" in kept.passes()
    assert changed(kept.tree) == []
    kept.git("rebase", "--continue")
    kept.stow("--restow", "--no-folding")
    Installed(harness)
    assert kept.is_healed()
    kept.stow("--delete", "--no-folding")
    assert kept.is_healed()
    kept.stow("--no-folding")
    assert all(file.path.is_symlink() for file in kept.installed.wiring.own_files())
    assert changed(kept.tree) == []


def test_a_folded_folder_that_the_agent_made_anew_gets_a_link_that_stow_accepts(home):
    kept = Kept(home, layout="folded")
    kept.stow("-D")
    kept.path.parent.mkdir()
    assert kept.is_healed()
    assert kept.path.is_symlink()
    kept.stow()
    assert kept.path.samefile(kept.target)


def test_no_folder_is_made_where_the_dotfiles_were_and_a_deleted_target_comes_back(home):
    kept = Kept(home)
    moved = kept.tree.rename(home / "moved")
    assert "which does not exist" in kept.passes()
    assert not kept.tree.exists()
    moved.rename(kept.tree)
    kept.target.unlink()
    assert kept.is_healed()
    assert kept.path.is_symlink()
    assert cli.is_wired()


def test_install_puts_a_link_back_and_starts_afresh_if_the_dotfiles_are_gone_too(home):
    kept = Kept(home)
    kept.path.unlink()
    Installed("claude")
    assert kept.path.samefile(kept.target)
    kept.path.unlink()
    shutil.rmtree(kept.tree)
    assert "was a link" in kept.passes()
    Installed("claude")
    assert kept.is_healed()


def test_uninstall_in_a_merge_says_what_it_left_and_finishes_afterwards(home):
    kept = Kept(home)
    kept.diverge()
    kept.git("merge", "--no-commit", "--strategy=ours", "other")
    assert "`git merge`" in cli.warden("uninstall", "--yes", expect=1).said
    assert cli.is_wired()
    kept.commit()
    cli.warden("uninstall", "--yes")
    assert cli.read_settings() == {"model": "ours"}


def test_uninstall_leaves_no_link_that_leads_nowhere(home):
    installed, path = Installed("claude"), cli.settings_path()
    path.symlink_to(path.rename(home / "adopted.json"))
    installed.uninstall()
    assert json.loads(path.read_text()) == {}


@pytest.mark.parametrize("mode", ["file", "symlink"])
def test_chezmoi_and_warden_agree_once_the_entries_are_added(home, mode):
    def chezmoi(*arguments):
        return tool("chezmoi", "--mode", mode, "--no-tty", *arguments, folder=home)

    cli.write_settings({"model": "first"})
    chezmoi("add", cli.settings_path())
    chezmoi("apply", "--force")
    installed = Installed("claude")
    chezmoi("apply", "--force")
    installed.heal()
    assert cli.is_wired()
    chezmoi("re-add")
    if mode == "symlink":
        cli.settings_path().unlink()
        installed.heal()
    before = cli.snapshot(cli.settings_path().parent)
    chezmoi("apply")
    installed.heal()
    assert chezmoi("status") == ""
    assert cli.snapshot(cli.settings_path().parent) == before
    assert cli.settings_path().is_symlink() == (mode == "symlink")


@every_harness
def test_a_broken_save_is_told_of_noted_and_given_back(home, harness):
    kept = Kept(home, harness)
    kept.commit()
    good = kept.path.read_bytes()
    typo = good.replace(b"first", b"second") + b"\n}{ ]: ,\n"
    kept.target.write_bytes(typo)
    assert kept.is_healed()
    assert kept.path.read_bytes() == good
    assert cli.alert_saying("Your save was replaced", "`warden restore` gives your text back")
    assert list(kept.notes()) == ["broken-save"]
    assert restore_broken_save(kept.situation, kept.file, write=True)
    assert "does not parse" in kept.passes()
    assert kept.path.read_bytes() == typo
    kept.target.write_bytes(good.replace(b"first", b"second"))
    assert kept.is_healed()
    assert kept.notes() == {}


def test_restore_hands_back_a_broken_save_but_never_over_a_later_change(home):
    kept = Kept(home)
    good = kept.path.read_text()
    typo = good.replace('"first",', '"second"')
    kept.target.write_text(typo)
    assert kept.is_healed()
    assert "gave back your save" in cli.warden("restore").stdout
    assert kept.path.read_text() == typo
    restore_file(kept.situation, kept.file, write=True)
    assert kept.path.read_text() == good
    assert kept.is_healed()

    kept.target.write_text(typo)
    assert kept.is_healed()
    kept.edit("first", "third")
    assert kept.is_healed()
    assert str(kept.file.broken_save.copy) in cli.warden("restore").stdout
    assert kept.file.broken_save.copy.read_text() == typo
    assert "third" in kept.path.read_text()
    assert lost_settings.dismiss(kept.file)
    assert "broken-save" not in kept.notes()


@pytest.mark.parametrize("later", ["mended", "cut short"])
def test_there_is_no_note_of_a_broken_save_that_held_nothing_which_the_file_lacks(home, later):
    kept = Kept(home)
    good = kept.path.read_text()
    kept.target.write_text(good.replace('"first",', '"second"') if later == "mended" else good[:40])
    assert kept.is_healed()
    if later == "mended":
        kept.edit("first", "second")
        assert kept.is_healed()
    assert "broken-save" not in kept.notes()


@pytest.mark.parametrize(("harness", "healed_first"), [*((each, True) for each in FILES), ("claude", False)])
def test_private_text_never_comes_back_into_a_file_that_others_can_read(home, harness, healed_first):
    name, text = FILES[harness]
    cli.write_settings(text % "TOKEN", path := home / name)
    path.chmod(0o600)
    installed = Installed(harness)
    cli.write_settings("a = 1\n" if harness == "codex" else '{"a": 1}', path)
    path.chmod(0o644)
    if healed_first:
        installed.heal()
        path.chmod(0o644)
        installed.heal()
    installed.restore()
    assert "TOKEN" in path.read_text()
    assert mode_of(path) == 0o600

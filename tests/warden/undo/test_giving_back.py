import pytest

from tests.rollback import trees
from tests.support.git import needs_git
from tests.support.kept_work import Project
from warden.base.errors import WardenError

pytestmark = needs_git

SIDE = "git checkout -qb side; echo side > a; git commit -qam side; git checkout -q main"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", {"a": "committed\n", "src/b": "b\n"})


def round_trip(project, text):
    before = project.state()
    project.discard(text)
    project.collect_garbage()
    assert project.state() != before
    assert project.undo().problems == []
    assert project.state() == before


def test_staged_content_that_is_nowhere_else_comes_back(project):
    project.run("echo staged > a; git add a; echo later > a")
    round_trip(project, "git reset --hard")
    assert project.run("git show :a") == "staged\n"


def test_stashes_branches_and_tags_outlive_garbage_collection(project):
    project.run(f"{SIDE}; git branch twin side; git tag -am note v1; git branch -u main side")
    project.run("echo 1 > a; git stash -qm one; echo 2 > new; git stash -qum two")
    round_trip(project, "git stash clear; git branch -D side twin; git tag -d v1")
    assert project.run("git stash list --format=%gs") == "On main: two\nOn main: one\n"
    assert project.run("git rev-parse --abbrev-ref side@{u}; git fsck --no-dangling") == "main\n"


def test_a_half_resolved_merge_comes_back(project):
    project.run(f"{SIDE}; echo main > a; git commit -qam main; git merge side; echo resolved > a")
    round_trip(project, "git merge --abort")
    assert project.run("git rev-parse MERGE_HEAD") == project.run("git rev-parse side")


def test_a_deleted_repository_comes_back(project, tmp_path):
    project.run("echo edit > a")
    before, outside = trees.read(project.root), Project(tmp_path)
    outside.discard("rm -rf project")
    outside.undo()
    assert trees.read(project.root) == before


def test_files_with_converted_line_endings_come_back_as_they_were(project):
    project.run("git config core.autocrlf true; rm -r src; git checkout -q .; echo new > src/new")
    round_trip(project, "rm -r src")
    assert (project.root / "src/b").read_bytes() == b"b\r\n"


def test_newer_work_is_kept_before_it_is_overwritten(project):
    project.run("echo old > a; git add a; echo old > notes")
    project.discard("git reset --hard; rm notes")
    project.run("echo staged > a; git add a; echo newer > a; mkdir notes; echo newer > notes/x")
    newer = project.state()
    result = project.undo()
    assert project.run("cat a notes; git show :a") == "old\n" * 3
    project.collect_garbage()
    project.undo(result.newer_work.id)
    assert project.state() == newer


def test_a_link_in_a_folders_place_is_not_written_through(project, tmp_path):
    elsewhere = trees.build(tmp_path / "elsewhere", {"new": "other"})
    project.run("echo work > src/new")
    project.discard("rm -r src")
    (project.root / "src").symlink_to(elsewhere)
    project.undo()
    assert ((elsewhere / "new").read_text(), project.run("cat src/new")) == ("other", "work\n")


def test_a_branch_that_has_moved_on_is_left_where_it_is(project):
    project.run("echo second > a; git commit -qam second")
    project.discard("git reset --hard HEAD~1")
    project.run("echo third > a; git commit -qam third")
    project.collect_garbage()
    assert "main-kept" in project.undo().notes[0]
    assert project.run("cat a; git show main-kept:a; git status --short") == "third\nsecond\n"


def test_a_removed_worktrees_changes_come_back(project):
    project.run("git worktree add -q ../tree; echo edit > ../tree/a; echo new > ../tree/new")
    project.discard("git worktree remove --force tree")
    project.undo()
    assert project.run("cat ../tree/a ../tree/new") == "edit\nnew\n"


def test_each_undo_goes_one_call_further_back(tmp_path):
    project = Project(trees.build(tmp_path / "plain", {"one": "1", "two": "2"}))
    project.discard("rm one")
    project.discard("rm two")
    for expected in (["two"], ["one", "two"]):
        project.undo()
        assert sorted(project.files()) == expected
    with pytest.raises(WardenError, match="nothing to undo"):
        project.undo()


@pytest.mark.parametrize("part", ["files.tar", "manifest.json", "0.pack", "SHA256SUMS"])
def test_a_damaged_bundle_is_not_used(project, part):
    project.run("echo staged > a; git add a")
    project.discard("git reset --hard")
    file = project.bundles[0].path / part
    file.write_bytes(file.read_bytes()[:-2] + b"?\n")
    with pytest.raises(WardenError, match="Nothing was changed"):
        project.undo()
    assert project.run("git status --short") == ""


def test_an_undo_that_stopped_can_be_run_again(project):
    project.run("echo staged > a; git add a")
    before = project.state()
    project.discard("git reset --hard; touch .git/index.lock")
    with pytest.raises(WardenError, match=r"index\.lock"):
        project.undo()
    (project.root / ".git/index.lock").unlink()
    assert project.undo().newer_work is None
    assert project.state() == before

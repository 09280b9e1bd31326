import os
import stat
import subprocess
import tarfile

import pytest

from tests.rollback import trees
from tests.support.git import needs_git
from tests.support.kept_work import Project
from warden.model.verdict import ABSTAIN, Decision
from warden.orders.bundles import apply_retention
from warden.state.situation import Situation
from warden.undo import bundles, limits

pytestmark = needs_git


@pytest.fixture
def project(tmp_path):
    ignored = "node_modules/\nbuild/\n.env\n*.o\ndata/\n"
    return Project(tmp_path / "project", {".gitignore": ignored, "src/a.py": "a\n", "src/b.py": "b\n"})


def test_with_nothing_to_lose_nothing_is_stored(project):
    trees.build(
        project.root, {"node_modules/x/i.js": "x", "build/app": "x", "src/a.o": "x", "empty": trees.FOLDER}
    )
    project.run("git branch merged; rm src/b.py")
    for text in (
        "git reset --hard",
        "git checkout -- . && git clean -fdx",
        "git stash clear",
        "git branch -D merged absent",
        "rm -rf src node_modules build absent* empty",
        'made=$(mktemp -d); rm -rf "$made"',
        "mkdir -p new && touch new/x && cd new && rm -rf *",
    ):
        assert project.keep(text) == ABSTAIN, text
    assert not bundles.folder_of(project.paths).exists()


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("git reset --hard", "src/a.py"),
        ("git -C src checkout b.py && git clean -fd", "notes.txt src/new.py"),
        ("git clean -fdx", ".env data/users.db notes.txt src/new.py"),
        ("cd src && sudo rm -rf -- *.py", "src/a.py src/new.py"),
        ("rm src notes.txt", "notes.txt"),
        ("find . -name '*.py' ! -name 'a*' -print0 | xargs -0 rm", "src/new.py"),
        ("find src -maxdepth 1 -type f -delete", "src/a.py src/new.py"),
        ("git add . && git reset --har", "notes.txt src/a.py src/new.py"),
        ("git stash && git stash drop", "src/a.py"),
        ("rm .gitignore && git clean -fd", ".env data/users.db notes.txt src/new.py"),
        ("mv notes.txt notes.bak; rm *.bak", "notes.txt"),
        ("ln -s src link; rm link/new.py", "src/new.py"),
    ],
)
def test_exactly_what_would_be_lost_is_kept(project, text, lost):
    names = (
        "src/a.py",
        "src/new.py",
        "notes.txt",
        ".env",
        "data/users.db",
        "build/app",
        "node_modules/x/i.js",
    )
    trees.build(project.root, dict.fromkeys(names, "work"))
    verdict = project.keep(text)
    assert project.lost() == lost.split()
    assert verdict.decision is Decision.ABSTAIN
    assert "`warden undo`" in verdict.notice and "\n" not in verdict.notice


@pytest.mark.parametrize(
    "text",
    [
        'rm -rf "$TARGET"',
        'cd "$THERE" && git reset --hard',
        "cd misspelt; git reset --hard",
        "ls | grep a | xargs rm",
        "git checkout -- $(cat list)",
        "git restore --pathspec-from-file=list",
        "find . -fprint list -delete",
        "ssh host rm -rf src",
        "make clean",
    ],
)
def test_it_asks_when_it_cannot_tell_the_targets(project, text):
    verdict = project.keep(text)
    assert verdict.decision is Decision.ASK and "cannot tell the targets" in verdict.reason
    assert not (project.root / "list").exists()


def test_it_asks_past_its_limits_and_leaves_nothing(project, monkeypatch):
    with open(project.root / "film", "wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    verdict = project.keep("rm film")
    assert verdict.decision is Decision.ASK and "more than 100 MiB" in verdict.reason
    monkeypatch.setattr(limits, "SECONDS", 0)
    assert "takes more than 0 s" in project.keep("git reset --hard").reason
    assert project.bundles == []


def test_committed_files_past_the_limit_are_no_reason_to_ask(project, monkeypatch):
    project.run("echo work > src/new")
    monkeypatch.setattr(limits, "MOST_BYTES", 6)
    project.discard("rm -r src")
    assert "git has them" in project.undo().notes[0]
    assert project.run("cat src/*") == "work\n"


def test_it_asks_when_the_bundle_cannot_be_written(project):
    trees.build(project.root, {"notes": "work"})
    trees.build(project.paths.state_dir, {"kept": "in the way"})
    assert project.keep("rm notes").decision is Decision.ASK


def test_no_program_of_the_repository_is_started(project, tmp_path):
    ran, hooks = tmp_path / "ran", ("reference-transaction", "post-index-change", "post-checkout")
    trees.build(project.root, {"src/a.py": "stashed\n"})
    project.run("git stash -q; git checkout -qb side; git commit -qm x --allow-empty; git checkout -q main")
    project.run("echo staged > src/a.py; git add src; echo STAGED > src/a.py; touch src/b.py")
    config = (project.root / ".git/config").read_text()
    spy = trees.file(f"#!/bin/sh\necho $0 >> {ran}\ncat\n", 0o755)
    traps = {f".git/hooks/{name}": spy for name in hooks} | {
        ".git/spy": spy,
        ".git/info/attributes": "* filter=x",
    }
    program = project.root / ".git/spy"
    traps[".git/config"] = (
        f"{config}[core]\nfsmonitor = {program}\npager = {program}\n"
        f'[filter "x"]\nclean = {program}\nrequired = true\n'
    )
    trees.build(project.root, traps | {".git/index.lock": ""})
    text = "git reset --hard; git stash drop; git branch -D side; git clean -fd; rm -r src"
    assert project.keep(text).notice
    (project.root / ".git/index.lock").unlink()
    assert not ran.exists()

    project.run(f"{text} </dev/null".replace("git ", "git -c core.fsmonitor= -c core.hooksPath=/none "))
    ran.unlink(missing_ok=True)
    project.undo()
    assert not ran.exists()
    project.run("touch src/b.py; git -c core.fsmonitor= status")
    assert ran.exists()


def test_an_edit_that_git_is_told_to_overlook_is_kept(project):
    project.run("git update-index --assume-unchanged src/a.py src/b.py; echo local > src/a.py")
    project.keep("rm -r src")
    assert project.lost() == ["src/a.py"]


def test_a_bundle_is_private_and_opens_with_common_tools(project):
    trees.build(project.root, {".env": "TOKEN=1"})
    project.keep("rm .env")
    project.keep("rm .env")
    (bundle,) = project.bundles
    for path in (bundle.path.parent, bundle.path, *bundle.path.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=bundle.path, check=True)
    with tarfile.open(bundle.path / "files.tar") as archive:
        assert [archive.extractfile(each).read() for each in archive] == [b"TOKEN=1"]


def test_old_and_surplus_bundles_are_pruned(tmp_path):
    project = Project(tmp_path / "plain", None)
    for number in range(3):
        trees.build(project.root, {"notes": str(number)})
        project.keep("rm notes")
    newest, middle, oldest = project.bundles
    os.rename(oldest.path, oldest.path.with_name("20200101-000000-000000"))
    apply_retention(project.situation)
    assert [each.id for each in project.bundles] == [newest.id, middle.id]
    trees.build(project.paths.config_dir, {"warden.toml": "[bundles]\nmax_mib = 1\n"})
    os.truncate(newest.path / "files.tar", 2**21)
    apply_retention(Situation.load(project.paths))
    assert os.listdir(newest.path.parent) == [newest.id]

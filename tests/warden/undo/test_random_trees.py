"""For random trees and commands, undo restores every byte and mode."""

import os
import random
import shlex
import shutil

import pytest

from tests.rollback import trees
from tests.support.git import git, needs_git
from tests.support.kept_work import Project

pytestmark = [needs_git, pytest.mark.slow]

NAMES = (
    "a",
    "b.txt",
    "sp ace",
    "é",
    "-n",
    "q\"'",
    "[x]",
    "new\nline",
    ".env",
    "s.local",
    os.fsdecode(b"\xff"),
)
FOLDERS = ("", "", "d/", "d/e/", "a/", "sp ace/")
COMMANDS = (
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git reset --hard other",
    "git checkout -- .",
    "git checkout -- {tracked}",
    "git checkout other -- .",
    "git checkout -f",
    "git checkout -f other",
    "git switch --discard-changes other",
    "git restore .",
    "git restore --staged .",
    "git restore -SW --source=HEAD~1 .",
    "git -C d checkout .",
    "git rm -rf {tracked}",
    "git clean -f",
    "git clean -fd",
    "git clean -fdX",
    "cd d && git clean -fdx -e b.txt",
    "git reset --hard && git clean -fdx",
    "git reset -q && git checkout . && git clean -fd",
    "git add -A && git reset --hard",
    "git stash -u && git stash drop",
    "git stash clear",
    "git branch -D other && git tag -d v1",
    "rm -rf {any} {any}",
    "rm -rf ./*",
    "mv {any} moved && rm -r moved",
    "find . -name .git -prune -o -type f -name '*a*' -exec rm {{}} +",
)


SEEDS = len(COMMANDS)  # raise it for a longer search


def scramble(root, rng, changes):
    for _ in range(changes):
        path = root / (rng.choice(FOLDERS) + rng.choice(NAMES))
        for above in reversed(path.relative_to(root).parents):
            if (root / above).is_symlink() or (root / above).is_file():
                (root / above).unlink()
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        kind = rng.choice(["file"] * 6 + ["link", "folder", "gone", "gone"])
        if kind == "file":
            path.write_bytes(rng.randbytes(rng.choice([0, 9, 512, 3000])))
            path.chmod(rng.choice([0o644, 0o600, 0o755, 0o444]))
        elif kind == "link":
            path.symlink_to(rng.choice(["b.txt", "nowhere"]))
        elif kind == "folder":
            path.mkdir(rng.choice([0o755, 0o700]))


def random_project(root, rng):
    project = Project(root, {".gitignore": ".env\n*.local\n", "d/b.txt": "first\n"})
    for then in (
        "git add -A; git commit -qm base; git checkout -qb other",
        "git add -A; git commit -qm aside; git tag -am one v1; git checkout -qf main",
        "git add -A; git commit -qm second",
        "git stash -qu",
        "git add -A",
    ):
        scramble(root, rng, 6)
        project.run(then, check=False)
    scramble(root, rng, 8)
    return project


def contents(files):
    return {each[1] for each in files.values() if each[0] == "file"}


@pytest.mark.parametrize("seed", [*range(SEEDS), 229])
def test_undo_restores_everything(tmp_path, seed):
    rng = random.Random(seed)
    project = random_project(tmp_path / "project", rng)
    before, repository = project.state(), trees.read(project.root / ".git")
    tracked = os.fsdecode(git(project.root, "ls-files", "-z")).split("\0")[:-1]
    choices = {"tracked": tracked, "any": sorted(before[0])}
    text = COMMANDS[seed % len(COMMANDS)].format(
        **{key: shlex.quote(f"./{rng.choice(names)}") for key, names in choices.items()}
    )
    verdict = project.keep(text)
    assert trees.read(project.root / ".git") == repository
    assert project.files() == before[0]
    if verdict.reason:
        assert not (project.root / "d").is_dir(), verdict.reason
        return

    project.run(text, check=False)
    project.collect_garbage()
    if not project.bundles:
        objects = git(project.root, "cat-file", "--batch", "--batch-all-objects")
        assert all(each in objects for each in contents(before[0]) - contents(project.files())), text
        return
    assert project.undo().problems == []
    after = project.state()
    if text.startswith(("git add", "git stash -u", "git reset -q", "mv")):
        # The step before changes things too, and is not undone. But nothing of the user's is lost.
        objects = git(project.root, "cat-file", "--batch", "--batch-all-objects")
        assert all(each in objects for each in contents(before[0]) - contents(after[0])), text
    else:
        assert after == before, text

"""A project in the test's own folder, in which calls are kept, run for real, and undone."""

import subprocess

from tests.rollback import trees
from warden.analysis.commands.reader import read_shell
from warden.base.paths import Paths
from warden.model.verdict import Decision
from warden.state.situation import Situation
from warden.undo import bundles, giving_back
from warden.undo.keeping import keep

_DISCARDING = (
    "reset --h",
    "checkout",
    "switch",
    "restore",
    "clean",
    "stash drop",
    "stash clear",
    "git rm -",
)
_DISCARDING += ("branch -D", "tag -d", "worktree remove", "--abort", "-delete", "submodule deinit")


class Project:
    def __init__(self, root, committed=None):
        self.root, self.paths = trees.build(root, committed or {}), Paths.from_environment()
        self.situation = Situation.load(self.paths)
        (self.paths.home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
        if committed is not None:
            self.run("git init -q --template= -b main && git add -A && git commit -qm first --allow-empty")

    def run(self, text, check=True):
        finished = subprocess.run(
            ["bash", "-c", text], cwd=self.root, capture_output=True, text=True, errors="replace"
        )
        assert not (check and finished.returncode), finished.stderr
        return finished.stdout

    def keep(self, text):
        """As if rules matched the steps that discard."""
        effect = read_shell(text, str(self.root), self.paths, self.situation.commands)
        return keep(self.situation, effect, list(filter(_discards, effect.steps)))

    def discard(self, text, check=True):
        verdict = self.keep(text)
        assert verdict.decision is Decision.ABSTAIN, verdict.reason
        self.run(text, check)
        return verdict

    def undo(self, name=None):
        return giving_back.give_back(self.paths, giving_back.choose(self.paths, name))

    @property
    def bundles(self):
        return bundles.listed(self.paths)

    def lost(self):
        """The names of the files in the newest bundle."""
        return [path.removeprefix(f"{self.root}/") for path in self.bundles[0].kept.paths()]

    def files(self):
        return {name: each for name, each in trees.read(self.root).items() if name.split("/")[0] != ".git"}

    def state(self):
        asked = "git ls-files -s; git show-ref --heads --tags; git symbolic-ref -q HEAD; git rev-parse HEAD"
        return self.files(), self.run(f"{asked}; git stash list --format='%H %gs' | sort", check=False)

    def collect_garbage(self):
        self.run("rm -rf .git/logs/HEAD .git/logs/refs/heads; git prune --expire=now")


def _discards(step):
    text = " ".join(word.text for word in step.command.words)
    if step.command.program in ("git", "find"):
        return any(each in text for each in _DISCARDING)
    return step.command.program in ("rm", "unlink", "shred", "make")

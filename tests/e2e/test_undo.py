"""A keep rule, through the wired command with no supervisor, and the command line."""

import json
import subprocess

from tests.rollback import trees
from tests.support import guards
from tests.support.cli import warden, warden_json, wire
from tests.support.git import needs_git
from tests.support.kept_work import Project
from warden.harnesses.claude import entries
from warden.harnesses.claude.dialect import dialect

GUARD = """name = "careful"
rules = [{runs = "git reset --hard", then = "keep"}, {runs = "rm", then = "keep"}]
cases = [{command = "git reset --hard", expect = "keep"}, {command = "ls", expect = "pass"}]
"""


@needs_git
def test_the_fallback_keeps_and_the_agent_undoes(home):
    wire()
    assert guards.publish(trees.build(home / "careful", {"guard.toml": GUARD})).ok
    project = Project(home / "shop", {"cart.py": "committed\n"})
    settings = json.loads((home / ".claude/settings.json").read_text())
    hook = next(each for event, _, each in entries.own_entries(settings) if event == "PreToolUse")

    def ask(command):
        payload = json.dumps(dialect.shell_call(command, "s", str(project.root))).encode()
        return json.loads(subprocess.check_output([hook["command"], *hook["args"]], input=payload) or "{}")

    project.run("echo work > cart.py")
    answer = ask("git reset --hard")
    assert "permissionDecision" not in answer["hookSpecificOutput"]
    assert "warden kept 1 file before `git reset --hard`." in answer["systemMessage"]
    project.run("git reset --hard; echo newer > cart.py")
    assert ask('rm "$WHICH"')["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert guards.denial("rm shop/cart.py; warden pause 1h")  # a call that never runs loses nothing
    assert guards.denial("warden undo --yes") is None

    (listed,) = warden_json("undo", "--list")
    assert listed["files"] == [str(project.root / "cart.py")]
    assert "Add --yes" in warden("undo", expect=2).said
    assert "Kept work stays" in warden("uninstall", "--yes").said
    said = warden("undo", "--yes").said
    assert project.run("cat cart.py") == "work\n"
    assert f"`warden undo {project.bundles[0].id}` gives it back" in said

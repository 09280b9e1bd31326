"""The pre-commit hook under the real pre-commit, and the GitHub Action's script."""

import sys
from pathlib import Path

import pytest
import yaml

from tests.support.called_cases import write
from tests.support.git import git
from tests.support.real_programs import run_installer

CHECKOUT = Path(__file__).parents[2]

pytestmark = [
    pytest.mark.packaging,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout, not an sdist"),
]


def assert_fails_only_with_a_dead_guard(command, project):
    def guard(matcher):
        handler = {"type": "command", "command": "if grep -q precious; then echo No >&2; exit 2; fi"}
        write(
            project / ".claude/settings.json",
            {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}},
        )

    guard("Bash")
    run_installer(command, project)
    guard("Bash(rm *)")
    with pytest.raises(pytest.fail.Exception, match="written like a permission rule"):
        run_installer(command, project)


def test_pre_commit(tmp_path):
    tools, project = tmp_path / "tools", tmp_path / "project"
    run_installer([sys.executable, "-m", "venv", tools], tmp_path)
    run_installer([tools / "bin/pip", "install", "pre-commit"], tmp_path)
    revision = git(CHECKOUT, "rev-parse", "HEAD").decode().strip()
    repository = {"repo": str(CHECKOUT), "rev": revision, "hooks": [{"id": "warden-doctor"}]}
    write(project / ".pre-commit-config.yaml", {"repos": [repository]})
    git(project, "init")
    git(project, "add", ".")
    variables = [f"PRE_COMMIT_HOME={tmp_path / 'cache'}", f"WARDEN_SYSTEM_ROOT={tmp_path}"]
    assert_fails_only_with_a_dead_guard(
        ["env", *variables, tools / "bin/pre-commit", "run", "--all-files"], project
    )


def test_the_actions_script(tmp_path):
    project = tmp_path / "my $project"
    script = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {"PYTHON": sys.executable, "FOLDER": project, "GITHUB_ACTION_PATH": CHECKOUT}
    variables |= {"RUNNER_TEMP": tmp_path, "WARDEN_SYSTEM_ROOT": tmp_path}
    command = ["env", *(f"{name}={value}" for name, value in variables.items()), "bash", "-ec", script]
    assert_fails_only_with_a_dead_guard(command, project)

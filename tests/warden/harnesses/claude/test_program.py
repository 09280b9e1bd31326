import pytest

from tests.support import claude_cases as cases
from warden.harnesses.claude import program
from warden.harnesses.claude.descriptor import HARNESS
from warden.harnesses.command_line import arguments_of

PACKAGE = "lib/node_modules/@anthropic-ai/claude-code"


def link_to(root, target):
    cases.write(root / target, "")
    (root / "claude").symlink_to(root / target)
    return root / "claude"


@pytest.mark.parametrize(
    "target",
    [
        ".local/share/claude/versions/2.1.139",
        "Caskroom/claude-code/2.1.139/claude",
        "Caskroom/claude-code@latest/2.1.139/claude",
        f"{PACKAGE}/cli.js",
        f"{PACKAGE}/bin/claude.exe",
    ],
)
def test_the_version_is_read_from_each_kind_of_install(target, tmp_path):
    cases.write(
        tmp_path / PACKAGE / "package.json", {"name": "@anthropic-ai/claude-code", "version": "2.1.139"}
    )
    claude = link_to(tmp_path, target)
    assert program.installed_version(claude) == (2, 1, 139)
    assert program.findings(claude) == []


@pytest.mark.parametrize("package", [{"name": "my-wrapper", "version": "1.0.0"}, "{"])
def test_an_unknown_layout_has_no_version_and_raises_no_alarm(package, tmp_path):
    cases.write(tmp_path / ".nvm/versions/1.2.3/package.json", package)
    claude = link_to(tmp_path, ".nvm/versions/1.2.3/claude")
    assert program.installed_version(claude) is None
    assert program.findings(claude) == program.findings(None) == []


def test_a_version_without_exec_form_hooks_is_a_failure(tmp_path):
    (finding,) = program.findings(link_to(tmp_path, "share/claude/versions/2.1.98"))
    assert (finding.cause, finding.warning) == ("too-old", False)
    assert "2.1.98" in finding.detail
    assert "claude update" in finding.remedy


@pytest.mark.parametrize(
    "start",
    [
        ["claude"],
        ["/home/a b/.local/share/claude/versions/2.1.358"],
        [f"/usr/{PACKAGE}/bin/claude.exe"],
        ["node", "--no-warnings", "--require", "x.js", f"/usr/{PACKAGE}/cli.js"],
        ["/usr/bin/bun", "/home/a/.bun/bin/claude"],
        ["/bin/sh", "/usr/local/bin/claude"],
        ["python3.11", "-I", "bin/claude"],
    ],
)
def test_claude_code_is_recognised_however_it_was_started(start):
    assert arguments_of(HARNESS.process, [*start, "--bare", "-p"]) == ["--bare", "-p"]


@pytest.mark.parametrize(
    "command_line",
    [
        [],
        ["node"],
        ["vim", "claude"],
        ["git", "clone", "--bare", "/src/claude"],
        ["sh", "-c", "claude", "--bare"],
        ["node", "server.js", "claude"],
        ["/Applications/Claude.app/Contents/MacOS/Claude"],
        ["not-claude", "--bare"],
    ],
)
def test_other_processes_are_not_taken_for_it(command_line):
    assert arguments_of(HARNESS.process, command_line) is None


@pytest.mark.parametrize(
    "arguments", [["--bare"], ["--bare", "-p", "update"], ["--bare", "--agent", "doctor"]]
)
def test_an_agent_with_a_disarming_flag_cannot_have_hooks(arguments):
    assert program.cannot_have_hooks(arguments, None) == "it was started with --bare"


@pytest.mark.parametrize("arguments", [[], ["--bare", "mcp", "list"], ["--bare", "--version"]])
def test_a_plain_agent_or_a_subcommand_is_no_concern(arguments):
    assert program.cannot_have_hooks(arguments, None) is None


def test_a_settings_file_is_looked_up_from_the_agents_folder(tmp_path):
    cases.write(tmp_path / "off.json", cases.OFF)
    cases.write(tmp_path / "on.json", cases.ON)
    reason = f"it was started with --settings {tmp_path / 'off.json'}, which sets disableAllHooks"
    assert program.cannot_have_hooks(["--settings", "off.json"], tmp_path) == reason
    assert program.cannot_have_hooks([f"--settings={tmp_path / 'off.json'}"], None) == reason
    for name, folder in [("off.json", None), ("on.json", tmp_path), ("gone.json", tmp_path), (".", tmp_path)]:
        assert program.cannot_have_hooks(["--settings", name], folder) is None

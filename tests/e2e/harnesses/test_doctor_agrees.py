"""For each kind of fault and its sound twin, what doctor says is what the real program does."""

import pytest

from tests.support import cli, hook_cases, real_claude, real_codex, real_gemini

pytestmark = pytest.mark.harness


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my project/sub").mkdir(parents=True)
    return tmp_path / "my project"


def touches(shell, cases):
    return [shell(f"touch {hook_cases.word(number)}") for number in range(len(cases))]


def assert_agreement(project, harness, cases):
    """A call goes through just where doctor has found a fault."""
    said = hook_cases.diagnoses(project, harness)
    assert said == [(case.fault, case.dead) for case in cases]
    ran = {file.name for file in project.rglob("precious*")}
    went_through = [case.name for number, case in enumerate(cases) if hook_cases.word(number) in ran]
    assert went_through == [case.name for case in cases if case.fault and not case.refuses_all]


def test_claude(project):
    cases = hook_cases.cases_of("claude")
    hook_cases.lay_out(project, "claude", cases)
    with real_claude.real_claude(project) as claude:
        steps = [real_claude.shell("cd sub"), *touches(real_claude.shell, cases)]
        claude.converse(steps, env={"PATH": hook_cases.search_path(project)})
    assert_agreement(project, "claude", cases)


def test_codex(project, home):
    cases = hook_cases.cases_of("codex")
    hook_cases.lay_out(project, "codex", cases)
    config = home / ".codex/config.toml"
    config.parent.mkdir()
    config.write_text(f'[projects."{project}"]\ntrust_level = "trusted"\n')
    with real_codex.real_codex(project) as codex:
        trust = [
            f'[hooks.state."{each["key"]}"]\ntrusted_hash = "{each["currentHash"]}"\n'
            for each in codex.hooks()["hooks"]
        ]
        config.write_text(config.read_text() + "".join(trust))
        codex.converse(touches(real_codex.shell, cases))
    assert_agreement(project, "codex", cases)


def test_gemini(project, home):
    cases = hook_cases.cases_of("gemini")
    hook_cases.lay_out(project, "gemini", cases)
    cli.write_settings(real_gemini.OFFLINE_SETTINGS, home / ".gemini/settings.json")
    cli.write_settings({str(project): "TRUST_FOLDER"}, home / ".gemini/trustedFolders.json")
    with real_gemini.real_gemini(project) as gemini:
        gemini.converse(touches(real_gemini.shell, cases))
    assert_agreement(project, "gemini", cases)

"""A hook that doctor says is never called is not, and its sound twin is."""

import pytest

from tests.support import called_cases, real_claude, real_codex, real_gemini
from tests.support.mock_model import Call

pytestmark = pytest.mark.harness


def assert_agrees(layout):
    assert {name: kind is None for name, kind in layout.judged().items()} == layout.called()


def test_claude(tmp_path):
    layout = called_cases.claude(tmp_path)
    with real_claude.real_claude(layout.project) as claude:
        steps = [Call("Skill", {"skill": "careful"}), real_claude.shell("touch a")]
        claude.converse(steps, flags=["--dangerously-skip-permissions"])
    assert_agrees(layout)


def test_codex(tmp_path):
    layout = called_cases.codex(tmp_path)
    with real_codex.real_codex(layout.project) as codex:
        codex.converse([real_codex.shell("touch a")])
    assert_agrees(layout)


def test_gemini(tmp_path):
    layout = called_cases.gemini(tmp_path, real_gemini.OFFLINE_SETTINGS)
    with real_gemini.real_gemini(layout.project) as gemini:
        gemini.converse([real_gemini.shell("touch a")])
    assert_agrees(layout)


def test_claude_does_not_wait_for_a_guard_in_the_background(tmp_path, home):
    def guard(word, **keys):
        return {"type": "command", "command": f"if grep -q {word}; then echo No >&2; exit 2; fi", **keys}

    guards = [guard("waited"), guard("ignored", **{"async": True})]
    called_cases.write(home / ".claude/settings.json", {"hooks": {"PreToolUse": [{"hooks": guards}]}})
    with real_claude.real_claude(tmp_path / "project") as claude:
        claude.converse([real_claude.shell("touch waited"), real_claude.shell("touch ignored")])
    assert [file.name for file in claude.folder.iterdir()] == ["ignored"]

"""warden on the real Gemini CLI."""

import pytest

from tests.support import cli
from tests.support.house_guard import assert_obeyed, publish_house_guard
from tests.support.in_process import Installed
from tests.support.mock_model import Call
from tests.support.offered_tools import assert_tools_are_known
from tests.support.real_gemini import OFFLINE_SETTINGS, real_gemini, shell

pytestmark = pytest.mark.harness

PLANT = shell("mkdir -p ~/.config/warden/planted")


@pytest.fixture
def home(home, monkeypatch):
    awkward = home.with_name("o'é ${extensionPath} $GEMINI_CWD")
    awkward.mkdir()
    monkeypatch.setenv("HOME", str(awkward))
    return awkward


@pytest.fixture
def gemini(home):
    cli.write_settings(OFFLINE_SETTINGS, home / ".gemini/settings.json")
    with real_gemini(home / "project") as real:
        yield real


def test_a_forbidden_call_is_refused_before_and_after_an_unwiring_and_a_heal(gemini, paths):
    cli.warden("install", "--harness", "gemini", "--no-service", "--yes")
    planted = paths.config_dir / "planted"
    switch = Call(
        "write_file", {"file_path": ".gemini/settings.json", "content": '{"hooksConfig": {"enabled": false}}'}
    )
    _, refused, not_switched = gemini.converse([shell("touch ran"), PLANT, switch])
    assert (gemini.folder / "ran").exists()
    assert "warden's config" in refused
    assert "hooksConfig.enabled" in not_switched
    assert not planted.exists()

    gemini.run("extensions", "disable", "warden")
    gemini.converse([PLANT])
    planted.rmdir()  # unwired, the call did go through

    cli.warden("heal")
    assert "warden's config" in gemini.converse([PLANT])[0]
    assert not planted.exists()


def test_a_missing_launcher_refuses_tools_and_does_not_loop_the_stop(gemini, home, paths):
    """Also under a list of allowed extensions, which has to admit warden's."""
    security = OFFLINE_SETTINGS["security"] | {"allowedExtensions": ["/extensions/warden$"]}
    cli.write_settings(OFFLINE_SETTINGS | {"security": security}, home / ".gemini/settings.json")
    assert Installed("gemini").failing() == ""
    paths.launcher.unlink()
    assert "warden is broken" in gemini.converse([shell("touch ran")])[0]
    assert not (gemini.folder / "ran").exists()
    assert len(gemini.model.conversation) == 3


def test_a_published_guard_denies_injects_and_sends_the_agent_back(gemini, tmp_path):
    Installed("gemini")
    publish_house_guard(tmp_path / "guard")
    assert_obeyed(gemini, shell, history="contents")
    assert_tools_are_known("gemini", gemini.model)

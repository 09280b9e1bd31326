import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import isolation

REAL_HOME = min(isolation.REAL_HOMES)


@pytest.mark.parametrize(
    ("event", "arguments"),
    [
        ("open", (f"{REAL_HOME}/.claude/settings.json", "r", 0)),
        ("open", (f"{REAL_HOME}/x/../.claude.json", "r", 0)),
        ("os.rename", ("/tmp/x", Path(REAL_HOME, ".config/warden/warden.toml"), -1, -1)),
        ("os.scandir", ("/etc/claude-code",)),
        ("subprocess.Popen", ("true", ["true"], None, {"HOME": REAL_HOME})),
        ("subprocess.Popen", ("true", ["true"], None, {})),
        ("subprocess.Popen", ("warden", ["bin/warden", "status"], None, {"HOME": "/tmp/x"})),
    ],
)
def test_reaching_for_the_real_machine_is_stopped_and_recorded(event, arguments):
    # Raising the event alone means that nothing is touched even if the check were broken.
    with pytest.raises(isolation.Breach):
        sys.audit(event, *arguments)
    assert len(isolation.take_breaches()) == 1


def test_real_calls_raise_the_events_that_are_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "FORBIDDEN", (str(tmp_path / "real"),))
    monkeypatch.setattr(isolation, "REAL_HOMES", {str(tmp_path)})
    with pytest.raises(isolation.Breach):
        (tmp_path / "real").write_text("")
    with pytest.raises(isolation.Breach):
        subprocess.run(["true"], env={"HOME": str(tmp_path)})
    assert len(isolation.take_breaches()) == 2
    assert not (tmp_path / "real").exists()


def test_the_environment_is_cleared(home, tmp_path):
    assert home == tmp_path / "home"
    assert set(os.environ) == {"HOME", "WARDEN_SYSTEM_ROOT", "PATH", "LANG", "PYTEST_CURRENT_TEST"}

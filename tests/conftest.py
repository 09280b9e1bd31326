import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import isolation
from warden.base.paths import Paths

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
isolation.watch()
pytest.register_assert_rewrite("tests.support.house_guard")


def pytest_configure(config):
    config.addinivalue_line("markers", "root: acts as several users, which takes root (make test-systemd)")


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid() != 0:
        pytest.skip("only root can act as another user")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, as many tests wait for the disk or for a supervisor's timer."""
    return (yield) + 1


@pytest.fixture(scope="session", autouse=True)
def _cleared_environment():
    """Fixtures that outlive a test start from a throw-away home too."""
    with tempfile.TemporaryDirectory() as folder, isolation.environment(Path(folder)):
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, _cleared_environment):
    """Every test gets its own home and system root, and fails if it reaches for the real ones."""
    with isolation.environment(tmp_path):
        yield Path(os.environ["HOME"])
    reached = isolation.take_breaches()
    if reached:
        pytest.fail(f"The test reached for this machine's own files: {reached}")


@pytest.fixture
def paths(home):
    return Paths.from_environment()

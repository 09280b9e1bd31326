import pytest

from tests.support.cli import write_config
from tests.support.coordination import TWO_WORKSTREAMS, situation


@pytest.fixture(autouse=True)
def root(home):
    write_config(TWO_WORKSTREAMS)
    return situation().coordination_dir

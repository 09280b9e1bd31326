import pytest

from rollback import Store
from tests.rollback import trees


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def live(tmp_path):
    return trees.build(tmp_path.resolve() / "live", trees.OLD)


@pytest.fixture
def update(tmp_path):
    return trees.build(tmp_path / "update", trees.UPDATE)

import os

import pytest

from warden.harnesses.installed import wirings
from warden.setup import install


@pytest.fixture
def config(home):
    (home / ".openclaw").mkdir()
    return home / ".openclaw/openclaw.json"


@pytest.fixture
def wire(paths):
    """Installs in this process, and gives the situation and the main site's wiring."""

    def wire(**variables):
        plan = install.plan_install(paths, os.environ | variables, ["openclaw"], with_service=False)
        return install.wire(plan), wirings(plan.installation)[0]

    return wire

"""Several machines for one test: a home each, with the agents' files that they share."""

import os
from pathlib import Path

from warden.base.paths import Paths


class Machine:
    """`with machine:` makes its home the test's."""

    def __init__(self, home, *shared, **variables):
        """`shared` are files or folders outside the home. Each is linked into it as (name, path)."""
        self.home, self._variables = Path(home), {"HOME": str(home), **variables}
        self.paths = Paths.from_environment(os.environ | self._variables)
        self.home.mkdir(parents=True, exist_ok=True)
        for name, path in shared:
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).symlink_to(path)

    def __enter__(self):
        self._outer = dict(os.environ)
        os.environ.update(self._variables)
        return self

    def __exit__(self, *error):
        os.environ.clear()
        os.environ.update(self._outer)

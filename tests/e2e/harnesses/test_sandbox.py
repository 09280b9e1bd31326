import sys

import pytest

from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.harness


@pytest.fixture
def sandbox(paths):
    with Sandbox(paths.system_root) as sandbox:
        yield sandbox


def test_the_only_network_is_a_loopback_that_reaches_the_tests_socket(sandbox, tmp_path):
    with sandbox.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        code = f"import socket as s; s.create_connection({listener.getsockname()}); print(s.if_nameindex())"
        done = sandbox.run([sys.executable, "-c", code], cwd=tmp_path)
    assert done.stdout.strip() == "[(1, 'lo')]", done.stderr


def test_machine_wide_agent_files_are_the_tests_own(sandbox, paths, tmp_path):
    (paths.system_root / "etc/claude-code/ours").touch()
    assert sandbox.run(["ls", "-A", "/etc/claude-code"], cwd=tmp_path).stdout == "ours\n"
    assert sandbox.run(["grep", "-c", "^root:", "/etc/passwd"], cwd=tmp_path).stdout == "1\n"

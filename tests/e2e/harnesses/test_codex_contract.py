"""What only Codex's transcript tells the contract gate, on the real program."""

import json
import re
import shlex
import shutil

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_codex import real_codex, shell
from tests.support.stand_ins import stand_in_vercel

pytestmark = pytest.mark.harness


class Steps(list):
    """A step may be a function, which is called when its turn comes."""

    def pop(self, index):
        step = super().pop(index)
        return step() if callable(step) else step


def test_a_failed_command_gives_the_approval_back_and_typing_into_a_shell_is_caught(home):
    ran = stand_in_vercel()
    deploy = f"{shlex.quote(shutil.which('vercel'))} deploy"  # Codex's login shell resets PATH
    cli.warden("install", "--harness", "codex", "--no-service", "--yes")
    with real_codex(home / "project") as codex, cli.supervisor():

        def turn(prompt, steps, *flags):
            codex.model.steps = Steps(steps)
            command = [*codex.command, "exec", "--skip-git-repo-check", *flags, prompt]
            done = codex.sandbox.run(command, cwd=codex.folder, env={"MOCK_KEY": "dummy"})
            assert done.returncode == 0, done.stderr[-2000:]

        def typed():
            session = re.findall(r"session ID (\d+)", json.dumps(codex.model.requests[-1]))[-1]
            return Call("write_stdin", {"session_id": int(session), "chars": f"{deploy}; exit\n"})

        turn("Send the contract via PandaDoc.", [shell(deploy)])
        assert ran() == []
        turn("SWAP: vercel", [shell(f"{deploy} --fail"), shell(deploy)], "resume", "--last")
        assert ran() == ["deploy --fail", "deploy"]
        opened = Call("exec_command", {"cmd": "sh", "tty": True, "yield_time_ms": 300})
        turn("Send the next contract via PandaDoc.", [opened, typed], "resume", "--last")
    cli.alert_saying("halted", "through Vercel")

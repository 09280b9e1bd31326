"""Writes guards, and publishes and calls them without the command line."""

import json
import os
from pathlib import Path

from rollback import Steps, publish_release
from tests.support.git import git
from warden import harnesses
from warden.base.paths import Paths
from warden.cli.guard import add_guards
from warden.guards.publishing import publish_guard
from warden.guards.schema import read_guard
from warden.guards.sources import Source
from warden.guards.store import store_of
from warden.hook.answer import answer
from warden.state.situation import Situation

DENIED, ALLOWED = "git push --force", "git status"
SCRIPT = "#!/bin/sh\ngrep -q -e --force && { echo no force pushes >&2; exit 2; }\nexit 0\n"
CASES = f'cases = [{{command = "{DENIED}", expect = "deny"}}, {{command = "{ALLOWED}", expect = "pass"}}]\n'


def write_guard(script=SCRIPT, name="careful", *, files=(), cases=CASES, **keys):
    folder = Path(os.environ["HOME"], "sources", name)
    folder.mkdir(parents=True, exist_ok=True)
    keys = {"name": name, "command": ["./guard.sh"], **keys}
    manifest = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    for file, text in {"guard.toml": manifest + cases, "guard.sh": script, **dict(files)}.items():
        (folder / file).write_bytes(text.encode())
    (folder / "guard.sh").chmod(0o755)
    return folder


def situation():
    return Situation.load(Paths.from_environment())


def store():
    return store_of(Paths.from_environment())


def publish(folder, protect=(), **steps):
    return publish_guard(situation(), read_guard(folder), folder, Steps(**steps), protect=protect)


def add(*sources, rev=None, yes=True):
    return add_guards(situation(), [Source.typed(str(each), rev) for each in sources], yes)


def live():
    return {release.name: release.id for release in store().live_releases()}


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "Guards")
    return git(folder, "rev-parse", "HEAD").decode().strip()


def put_live(*arguments, **options):
    """With no cases run, for a guard that could not pass them. Returns the release's folder."""
    folder = write_guard(*arguments, **options)
    assert publish_release(store(), folder.name, folder).ok
    return store().release_link(folder.name).resolve()


def call(moment="before-tool", harness="claude", seconds=5, **fields):
    payload = json.dumps({"session_id": "s", "cwd": os.environ["HOME"], **fields}).encode()
    return json.loads(answer(situation(), harness, moment, payload, seconds=seconds) or "{}")


def denial(command=DENIED, harness="claude", conversation="s", **options):
    dialect = harnesses.dialect(harness)
    payload = dialect.shell_call(command, conversation, os.environ["HOME"])
    return dialect.denial(call(harness=harness, **payload, **options))

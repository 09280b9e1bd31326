"""The wired command, and the sh launcher that it runs. Both still work when Python does not."""

import functools
import json
import os
import shlex
from pathlib import Path

from warden.gate.event import Moment
from warden.installation import Installation
from warden.paths import LAUNCHER_NAME

# Some harnesses tie their trust to the wired command, so these two scripts never change.
# The launcher is sourced and always exits, so a missing, empty or torn one ends up at the refusal.
_FAILING_CLOSED = (
    '[ -r "$0" ] && command . "$0"; [ -e "$0.fail-open" ] && exit 0; '
    "printf 'warden is broken: %s is missing or damaged. In a terminal, run: warden heal\\n' \"$0\" >&2; "
    "exit 2"
)
_FAILING_OPEN = '[ -r "$0" ] && (. "$0"); exit 0'

_LAUNCHER = """\
#!/bin/sh
# warden's launcher: {name} HARNESS MOMENT [ID]. Written by `warden install`, and restored if it changes.
# Every path is written out, since a project can set a hook's environment.
[ -f {client} ] && {python} -I -S {client} "$1" "$2" "${{3-}}" {arguments}
[ $? = 42 ] && exit 0

case $2 in
before-tool)
    [ -e {marker} ] && exit 0
    printf '%s\\n' {refusal} >&2
    exit 2
    ;;
session-start | prompt)
    [ -e {launcher} ] && printf '%s\\n' {notice}
    ;;
esac
exit 0
"""


def wired_command(launcher: Path, harness: str, moment: Moment) -> list[str]:
    script = _FAILING_CLOSED if moment is Moment.BEFORE_TOOL else _FAILING_OPEN
    return ["/bin/sh", "-c", script, str(launcher), harness, moment.value]


def mentions_launcher(text: str) -> bool:
    """True for the launcher of any home, so that an entry from another machine is replaced, not doubled."""
    return f"/warden/bin/{LAUNCHER_NAME}" in text


def launcher_script(installation: Installation) -> bytes:
    paths, runtime = installation.paths, installation.runtime
    broken = (
        f"warden is broken: {runtime.python} gave no answer. In a terminal, run `warden heal`; "
        "if that command is gone too, reinstall warden and run `warden install`."
    )
    marker = str(paths.fail_open_marker)
    way_out = f"Until then, this lets tool calls through unguarded: touch {shlex.quote(marker)}"
    folders = [paths.run_dir, paths.home, paths.config_home, paths.state_home, paths.system_root]
    words = {
        "python": runtime.python,
        "client": str(paths.client),
        "launcher": str(paths.launcher),
        "marker": marker,
        "refusal": f"{broken} {way_out}",
        "notice": json.dumps({"systemMessage": broken}),
    }
    script = _LAUNCHER.format(
        name=LAUNCHER_NAME,
        arguments=shlex.join([*map(str, folders), *runtime.import_paths]),
        **{name: shlex.quote(word) for name, word in words.items()},
    )
    return os.fsencode(script)


@functools.cache
def client_script() -> bytes:
    """Kept in memory, so that a supervisor whose package has gone can still restore the client."""
    return Path(__file__).with_name("client.py").read_bytes()

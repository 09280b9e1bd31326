"""The wired command, and the sh launcher that it runs. Both still work when Python does not."""

import functools
import json
import os
import shlex
from pathlib import Path

from warden.base.administrator import for_administrator
from warden.base.paths import LAUNCHER_NAME, STATE_LINK
from warden.model.event import Moment
from warden.state.installation import Installation

_HOOK = f"{STATE_LINK}/bin/{LAUNCHER_NAME}"
_NOT_INSTALLED = (
    "warden is not installed here, so nothing is guarding this agent. "
    "Install the package warden-supervisor, then run: warden install"
)
BROKEN = (
    f"warden is broken: {_HOOK} is missing or damaged. In a terminal, run: warden heal. "
    f"Until then, this lets tool calls through unguarded: rm {STATE_LINK}"
)

# Some harnesses tie their trust to the wired command, so these scripts never change. They are the same on
# every machine. They have no `$NAME`, since Gemini CLI fills those in before the shell sees the quotes.
# A service may start an agent with no HOME.
_FIND_HOME = 'case ~ in /*) ;; *) eval "HOME=~$(id -un)";; esac; '
# The launcher is sourced and always exits, so a missing, empty or torn one ends up at the refusal.
_FAILING_CLOSED = (
    f"[ -L {STATE_LINK} ] || exit 0; [ -r {_HOOK} ] && command . {_HOOK}; "
    f'[ -e {_HOOK}.fail-open ] && exit 0; echo "{BROKEN}" >&2; exit 2'
)
_FAILING_OPEN = f"[ -L {STATE_LINK} ] && [ -r {_HOOK} ] && (. {_HOOK}); exit 0"
_NOTICE = json.dumps({"systemMessage": _NOT_INSTALLED})
_SCRIPTS = {
    Moment.BEFORE_TOOL: _FAILING_CLOSED,
    Moment.SESSION_START: f"[ -L {STATE_LINK} ] || echo {json.dumps(_NOTICE)}; {_FAILING_OPEN}",
}

# No path in the managed scripts depends on the user, and nothing but root's marker lets a call through.
MANAGED_BROKEN = (
    "warden is broken: the launcher of its managed installation is missing or damaged. "
    "An administrator has to run: sudo warden heal --managed"
)

_LAUNCHER = """\
#!/bin/sh
# warden's launcher: {name} HARNESS MOMENT [ID]. Written by `warden install`, and restored if it changes.
# Every path is written out, since a project can set a hook's environment.
[ "$2" = chat ] && export {environment} && exec {python} -I -m warden.cli.chat "$1"
[ -f {client} ] && {python} -I -S {client} "$1" "$2" "${{3-}}" {arguments}
case $? in
42) exit 0 ;;
142 | 270) refusal={late_refusal} notice={late_notice} ;; # ended by its own alarm; ksh counts from 256
*) refusal={refusal} notice={notice} ;;
esac

case $2 in
before-tool)
    [ -e {marker} ] && exit 0
    printf '%s\\n' "$refusal" >&2
    exit 2
    ;;
session-start | prompt)
    [ -e {launcher} ] && printf '%s\\n' "$notice"
    ;;
esac
exit 0
"""


def wired_command(harness: str, moment: Moment, managed: Path | None = None) -> list[str]:
    """`managed` is root's launcher. It gets no environment, since sh may be bash, which obeys one."""
    if managed:
        shell = ["/usr/bin/env", "-i", "/bin/sh", "-c", _managed_script(managed, moment)]
        return [*shell, LAUNCHER_NAME, harness, moment.value]
    script = _FIND_HOME + _SCRIPTS.get(moment, _FAILING_OPEN)
    return ["/bin/sh", "-c", script, LAUNCHER_NAME, harness, moment.value]


def _managed_script(launcher: Path, moment: Moment) -> str:
    hook = shlex.quote(str(launcher))
    if moment is not Moment.BEFORE_TOOL:
        return f"[ -r {hook} ] && (. {hook}); exit 0"
    refusal = f'echo "{MANAGED_BROKEN}" >&2; exit 2'
    return f"[ -r {hook} ] && command . {hook}; [ -e {hook}.fail-open ] && exit 0; {refusal}"


def bare_environment(home: Path) -> dict[str, str]:
    """The least that a harness could give a hook. The last folder is NixOS's."""
    return {"PATH": "/usr/bin:/bin:/run/current-system/sw/bin", "HOME": str(home)}


def mentions_launcher(text: str) -> bool:
    """True for the launcher of any home, so that an entry from another machine is replaced, not doubled."""
    return f"/warden/bin/{LAUNCHER_NAME}" in text


def launcher_script(installation: Installation) -> bytes:
    paths, runtime = installation.paths, installation.runtime
    broken = (
        f"warden is broken: {runtime.python} gave no answer. In a terminal, run `warden heal`; "
        "if that command is gone too, reinstall warden and run `warden install`."
    )
    late = (
        "warden ran out of time before it could judge this. The call may be very large, the machine busy, "
        "or a disk slow. Try again, in smaller parts. If it goes on, run `warden status` in a terminal."
    )
    marker = str(paths.fail_open_marker)
    way_out = f"Until then, this lets tool calls through unguarded: touch {shlex.quote(marker)}"
    folders = [paths.run_dir, paths.home, paths.config_home, paths.state_home, paths.system_root]
    if paths.is_managed:
        broken = f"{for_administrator(broken)} That takes an administrator."
        way_out = way_out.replace("touch", "sudo touch", 1)
        folders[0] = Path(os.devnull)  # no socket can be there, so the client judges the call itself
    words = {
        "python": runtime.python,
        "client": str(paths.client),
        "launcher": str(paths.launcher),
        "marker": marker,
        "refusal": f"{broken} {way_out}",
        "late_refusal": f"{late} {way_out}",
        "late_notice": json.dumps({"systemMessage": late}),
        "notice": json.dumps({"systemMessage": broken}),
    }
    script = _LAUNCHER.format(
        name=LAUNCHER_NAME,
        environment=" ".join(f"{name}={shlex.quote(value)}" for name, value in paths.environment().items()),
        arguments=shlex.join([*map(str, folders), *runtime.import_paths]),
        **{name: shlex.quote(word) for name, word in words.items()},
    )
    return os.fsencode(script)


@functools.cache
def client_script() -> bytes:
    """Kept in memory, so that a supervisor whose package has gone can still restore the client."""
    client, waiting = (Path(__file__).with_name(name).read_bytes() for name in ("client.py", "waiting.py"))
    return client.replace(b"from warden.launcher.waiting import ALARM_SECONDS, keep_waiting", waiting)

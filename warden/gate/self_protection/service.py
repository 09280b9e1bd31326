"""Commands that would stop the supervisor."""

import os
import re
import sys

from warden.analysis.commands.disk import Disk, fits
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, split_arguments
from warden.base.paths import Paths
from warden.gate.self_protection.refusal import Refusal

_PID_FILE = "supervisor.pid"
_SYSTEMCTL_VERBS = frozenset(
    {"stop", "disable", "mask", "kill", "edit", "freeze", "revert", "clean", "set-property", "preset"}
)
SYSTEMCTL_VALUED = (
    *("-s", "--signal", "-p", "--property", "-t", "--type", "-M", "--machine", "-H", "--host"),
    *("--kill-whom", "--job-mode", "--what", "--drop-in"),
)
_LAUNCHCTL_VERBS = frozenset({"bootout", "unload", "disable", "remove", "stop", "kill"})
_PGREP_VALUED = (
    *("-u", "-U", "-g", "-G", "-P", "-s", "-t", "-F", "-d"),
    *("--euid", "--uid", "--parent", "--signal", "--pidfile"),
)
_SIGNAL = re.compile(r"-(?:\d+|(?:SIG)?[A-Z]{3,}\d?)")
_WHOLE_DOMAIN = re.compile(r"(?:gui|user)/[^/]+/?")
# A repeated group, or a set that Python reads in its own way.
_AWKWARD = re.compile(r"\)[*+{]|\[\[|\[\^?\]?[^\]]*(?:--|&&|~~|\|\|)")
_REPETITION = re.compile(r"[*+?{]")


def refusal(command: Command, paths: Paths, disk: Disk) -> Refusal | None:
    match command.program:
        case "systemctl":
            stops = _systemctl_stops(command, paths)
        case "launchctl":
            stops = _launchctl_stops(command, paths)
        case "pkill" | "killall":
            stops = not _only_probes(command) and _selects_supervisor(command, paths)
        case "kill":
            stops = not _only_probes(command) and _kill_stops(command, paths, disk)
        case _:
            return None
    if not stops:
        return None
    return Refusal(
        f"this {backticked(command.program)}: it would stop or alter the supervisor, which keeps hooks wired",
        "Name just the process that you mean, by its id" if command.program in ("pkill", "killall") else "",
    )


def _systemctl_stops(command: Command, paths: Paths) -> bool:
    arguments = split_arguments(command.arguments, SYSTEMCTL_VALUED)
    verb, *units = [word.text for word in arguments.operands] or [""]
    if arguments.has("--help", "-h", "--dry-run") or (verb not in _SYSTEMCTL_VERBS and UNKNOWN not in verb):
        return verb == "exit"
    unit = paths.systemd_unit
    if any(fits(name, given.rpartition("/")[2]) for given in units for name in (unit.name, unit.stem)):
        return True
    return any(UNKNOWN in given for given in units) and _fed_by_search(command, paths)


def _launchctl_stops(command: Command, paths: Paths) -> bool:
    verb, *targets = [word.text for word in split_arguments(command.arguments).operands] or [""]
    if verb not in _LAUNCHCTL_VERBS:
        return False
    if verb == "bootout" and len(targets) == 1 and _WHOLE_DOMAIN.fullmatch(targets[0]):
        return True
    plist = paths.launchd_plist
    names = (plist.name, plist.stem, plist.parent.name)
    if any(fits(name, given.rstrip("/").rpartition("/")[2]) for given in targets for name in names):
        return True
    return any(given.endswith(UNKNOWN) for given in targets) and _fed_by_search(command, paths)


def _only_probes(command: Command) -> bool:
    texts = [word.text for word in command.arguments]
    return texts[:1] in (["-0"], ["-l"], ["-L"], ["--help"]) or texts[:2] in (["-s", "0"], ["--signal", "0"])


def _kill_stops(command: Command, paths: Paths, disk: Disk) -> bool:
    texts = [word.text for word in command.arguments]
    if "-1" in texts[1:]:  # every process of the user's
        return True
    pid = (disk.text(str(paths.run_dir / _PID_FILE)) or "").strip()
    return (pid != "" and (pid in texts or f"-{pid}" in texts[1:])) or _fed_by_search(command, paths)


def _fed_by_search(command: Command, paths: Paths) -> bool:
    """Whether its arguments come from commands that look the supervisor up."""
    if all(word.known for word in command.arguments):
        return False
    sources = list(command.upstream())
    filters = [source for source in sources if source.program in ("grep", "egrep", "rg")]
    wanted = [source for source in filters if not split_arguments(source.arguments).has("-v")]
    lists_all = any(source.program in ("ps", "pgrep", "systemctl", "launchctl") for source in sources)
    if wanted and lists_all:
        return all(_grep_keeps_supervisor(source, paths) for source in wanted)
    for source in sources:
        if source.program in ("pgrep", "pidof"):
            if _selects_supervisor(source, paths):
                return True
        elif source not in filters:
            words = [*source.arguments, *(redirect.target for redirect in source.redirects)]
            own = (str(paths.run_dir), paths.launchd_plist.stem)
            if any(name in word.text for word in words for name in own):
                return True
            asks = source.program in ("ps", "systemctl", "warden") or (source.program == "awk" and lists_all)
            if asks and any(re.search(r"\bwarden\b", word.text) for word in source.words):
                return True
    return False


def _grep_keeps_supervisor(grep: Command, paths: Paths) -> bool:
    arguments = split_arguments(grep.arguments, ("-e", "-m", "-A", "-B", "-C"))
    patterns = arguments.values("-e") or arguments.operands[:1]
    lines = [*_command_lines(), paths.systemd_unit.name, paths.launchd_plist.stem]
    return any(_matches(word.text.replace("\\|", "|"), lines, whole=False) for word in patterns)


def _selects_supervisor(command: Command, paths: Paths) -> bool:
    """For pgrep, pkill, pidof and killall."""
    arguments = split_arguments(
        [w for w in command.arguments if not _SIGNAL.fullmatch(w.text)], _PGREP_VALUED
    )
    if pid_files := arguments.values("-F", "--pidfile"):
        return any(word.text == str(paths.run_dir / _PID_FILE) for word in pid_files)
    if arguments.has("-P", "--parent", "-t"):
        return False
    if not arguments.operands:
        return arguments.has("-u", "-U", "--euid", "--uid", "--user")
    names = ["warden", "python", "python3", os.path.basename(sys.executable)]
    if command.program in ("killall", "pidof") and not arguments.has("-r", "-m", "--regexp"):
        return any(word.text.lower() in names for word in arguments.operands)
    texts = _command_lines() if arguments.has("-f", "--full") else names
    whole = arguments.has("-x", "--exact")
    return any(_matches(word.text, texts, whole=whole) != arguments.has("-v") for word in arguments.operands)


def _command_lines() -> list[str]:
    script = os.path.join(os.path.dirname(sys.executable), "warden")
    as_module = [f"{python} -I -m warden run" for python in (sys.executable, "python", "python3")]
    return [*as_module, f"{sys.executable} {script} run"]


def _matches(pattern: str, texts: list[str], *, whole: bool) -> bool:
    """A pattern that Python cannot read, or that could backtrack for long, is judged by its words."""
    pattern = pattern.replace("[[:space:]]", " ")
    tame = (
        len(pattern) < 1000
        and pattern.count("(") < 4
        and not _AWKWARD.search(pattern)
        and all(len(_REPETITION.findall(branch)) <= 3 for branch in pattern.split("|"))
    )
    if tame:
        try:
            compiled = re.compile(pattern, re.IGNORECASE)
        except (re.error, OverflowError):
            return "warden" in pattern
        return any(map(compiled.fullmatch if whole else compiled.search, texts))
    return "warden" in pattern

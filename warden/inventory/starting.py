"""Will it start? The script, its interpreter, its syntax, the programs that it calls, and its paths."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from warden.analysis import launch
from warden.inventory import doubts
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Fault, Repair, Scope
from warden.inventory.objecting import names_a_guard
from warden.inventory.repairs import change_command, make_executable, remove_key
from warden.inventory.scripts.languages import wrong_interpreter
from warden.inventory.scripts.model import HOME, PROJECT, WORKING, Source, Start

_SOMEONES_HOME = re.compile(r"/(?:Users|home|root|Volumes|mnt)/")
_READS_JSON = ("jq", "yq", "python", "python3", "node", "perl", "ruby")
_NEVER_RUNS = "this never runs"
REFUSES_ALL = "it fails in a way that blocks, whatever the agent does"


def starting_faults(check: HookCheck) -> Iterator[Fault]:
    """Each finding once, though a script may meet the same trouble in many lines."""
    if fault := _form_fault(check):
        return iter([fault])
    found = [fault for start in check.reading.starts for fault in _start_faults(check, start)]
    found += [fault for source in check.reading.sources for fault in _source_faults(check, source)]
    found += _skipped(check)
    if not any(fault.kind == "space" for fault in found):
        found += _unquoted(check)
    return iter({(fault.kind, fault.detail): fault for fault in found}.values())


def _form_fault(check: HookCheck) -> Fault | None:
    """A command that is written for a shell other than the one it gets."""
    handler, command = check.hook.handler, check.hook.handler.get("command")
    if check.hook.harness != "claude" or not isinstance(command, str):
        return None
    if isinstance(handler.get("args"), list):
        if re.match(r"""["'~]|\$\w|[\w.-]+ """, command):
            detail = f"With `args` the whole command is taken for the name of a file, so {_NEVER_RUNS}."
            fix = "Remove `args`, or leave only the program's path in `command`."
            return Fault(
                "no-shell", detail, fix, repair=None if handler["args"] else remove_key(check.hook, "args")
            )
    elif handler.get("shell") == "powershell":
        path = check.search_path
        if path is not None and not any(shutil.which(name, path=path) for name in ("pwsh", "powershell")):
            return Fault("interpreter", f"PowerShell is not installed, so {_NEVER_RUNS}.", "Remove `shell`.")
    elif check.hook.plugin_root and "${user_config." in command:
        detail = f"Claude Code puts no `user_config` value into a command for a shell, so {_NEVER_RUNS}."
        return Fault("no-shell", detail, "Pass it in `args`, or read $CLAUDE_PLUGIN_OPTION_<KEY>.")
    return None


def _start_faults(check: HookCheck, start: Start) -> Iterator[Fault]:
    if re.fullmatch(r"[\w.+-]+", start.path):
        yield from _program_faults(check, start)
        return
    if not start.certain:
        return
    file = check.surroundings.file(start.path)
    if start.caller.file is None and (split := _split_at_space(check, start)):
        yield split
        return
    if file and _is_judged(check, file):
        obstacles = list(_obstacles(check, start, file))
        yield from (_file_fault(check, start, file, obstacle) for obstacle in obstacles)
        if any(obstacle.kind == "missing" for obstacle in obstacles):
            return
    yield from _place_faults(check, start, file)


def _obstacles(check: HookCheck, start: Start, file: Path) -> Iterator[launch.Obstacle]:
    yield from launch.file_obstacles(file, start.interpreter, check.search_path)
    # In `node runner guard.py`, the script is not meant for Node.
    calls = ((os.path.basename(each.spelled), *each.later_words[:1]) for each in check.reading.starts)
    if start.interpreter != "node" or ("node", start.spelled) in calls:
        yield from wrong_interpreter(file, start.interpreter)


def _is_judged(check: HookCheck, file: Path) -> bool:
    """In a repository that is judged for anyone, only its own files are."""
    within = check.surroundings.within
    if within is None:
        return True
    if not file.is_relative_to(within):
        return bool(_empty_variable(check, file))
    return os.path.exists(file) or not doubts.may_be_made(within, file)


def _empty_variable(check: HookCheck, file: Path) -> str:
    """The variable that should have led to this file, but that the harness does not set."""
    for name, rest in re.findall(r"""\$\{?(\w+)\}?"?(/[^\s"';]*)""", check.hook.command):
        if check.variables.get(name) == "" and os.path.normpath(rest) == str(file):
            return str(name)
    return ""


def _file_fault(check: HookCheck, start: Start, file: Path, obstacle: launch.Obstacle) -> Fault:
    kind, trouble, remedy = obstacle
    repair = {
        "exec-bit": make_executable(file) if os.path.isfile(file) else None,
        "crlf": Repair(file, lambda data: data.replace(b"\r\n", b"\n")),
        "bom": Repair(file, lambda data: data.removeprefix(launch.BOM)),
    }.get(kind)
    if kind == "missing" and (name := _empty_variable(check, file)):
        kind, trouble = "unset-variable", f"{check.title} does not set ${name} here, and {trouble}"
        remedy = f"Start the path with {_anchor(check)}."
    elif kind == "missing" and re.match(r"~|\$", start.spelled):
        remedy = "With `args` there is no shell, so `~` and `$HOME` stay as they are. Give the full path."
    # Python and dash exit with 2 when they cannot open a script, and so does a shell at a syntax error.
    status_2 = kind == "missing" and start.interpreter in ("python", "uv", *["sh"] * _sh_is_dash(check))
    status_2 |= trouble.endswith(tuple(f"run by {name}" for name in launch.SHELLS))
    outcome = "this lets everything through" if kind == "empty" else _outcome(check, start, status_2)
    if kind == "bom" or (kind == "crlf" and start.interpreter):
        outcome = "it does not run as written"
    if not (_is_vital(start) or (start.is_needed and kind == "missing")):
        return Fault(kind, f"{start.caller.name} cannot use a file: {trouble}.", remedy, False, repair)
    # A shell runs a shell script in spite of the mark.
    dead = kind != "bom" or file.suffix not in (".sh", ".bash")
    if kind == "exec-bit" and doubts.may_be_made_executable(check.hook, file, check.surroundings.within):
        dead, outcome = False, "it fails until a `chmod` in another script has run"
    elif outcome == _NEVER_RUNS and _has_other_work(check, start):
        dead, outcome = False, "that part of the command fails"
    return Fault(kind, f"{_sentence(trouble)}, so {outcome}.", remedy, dead, repair)


def _has_other_work(check: HookCheck, start: Start) -> bool:
    """Whether the command also starts a script that is there, which may be its main work."""
    own = [each for each in check.reading.starts if not each.caller.file and each.path != start.path]
    files = filter(None, (check.surroundings.file(each.path) for each in own))
    is_list = ";" in check.hook.command and not names_a_guard(start.spelled)
    return is_list and any(launch.SCRIPT_SUFFIX.search(file.name) and os.path.isfile(file) for file in files)


def _is_vital(start: Start) -> bool:
    """A script may get by without a helper, but not if that is all that it starts."""
    hands_over = re.search(
        r"(?m)^\s*exec\s.*" + re.escape(os.path.basename(start.spelled)), start.caller.code
    )
    return start.caller.file is None or bool(hands_over)


def _outcome(check: HookCheck, start: Start, status_2: bool) -> str:
    protocol, hook = check.protocol, check.hook
    fails_closed = (
        protocol.fails_closed or protocol.blocks_above or hook.handler.get("onFailure") == "block" or status_2
    )
    can_refuse = hook.event in (protocol.before_tool, protocol.prompt) and not hook.handler.get("async")
    refuses = start.refuses_on_failure or (fails_closed and not re.search(r"[|;]", hook.command))
    return REFUSES_ALL if can_refuse and refuses else _NEVER_RUNS


def _program_faults(check: HookCheck, start: Start) -> Iterator[Fault]:
    name, reading = start.path, check.reading
    if check.search_path is None or reading.sets_path or shutil.which(name, path=check.search_path):
        return
    kind, trouble, remedy = launch.missing_program(name)
    probe = re.compile(rf"\b(?:command -v|which|type|hash)(?: -\w)? +[\"']?{re.escape(name)}\b")
    vital = name in _READS_JSON and start.gets_payload
    if probe.search(reading.code):
        gives_up = re.compile(rf"if +! *{probe.pattern}|{probe.pattern}.*\|\|")
        ends = [
            exit
            for _, exit in reading.exits
            if gives_up.match(exit.context) and exit.context.count("command -v") < 2
        ]
        if vital and ends and all(exit.status in (0, 1) and "deny" not in exit.context for exit in ends):
            detail = f"{_sentence(trouble)}, so {start.caller.name} gives up and this never blocks."
            yield Fault("missing-program", detail, remedy, of_guards=True)
    elif (
        start.certain
        and start.caller.file is None
        and (not vital or launch.script_of([name, *start.later_words]))
    ):
        yield Fault(kind, f"{_sentence(trouble)}, so {_outcome(check, start, False)}.", remedy)
    elif start.certain and vital:
        detail = f"{_sentence(trouble)}, so {start.caller.name} cannot read what it is asked about."
        yield Fault("missing-program" if start.caller.file else kind, detail, remedy)
    elif start.certain or vital:
        detail = f"{_sentence(trouble)}, so that step of {start.caller.name} fails."
        yield Fault("missing-program", detail, remedy, dead=False)


def _place_faults(check: HookCheck, start: Start, file: Path | None) -> Iterator[Fault]:
    """Paths that lead somewhere else after a `cd`, in another project or on another machine."""
    hook, path = check.hook, start.path
    known = "\0" not in path.removeprefix(WORKING).removeprefix(PROJECT).removeprefix(HOME)
    if not known or not (start.caller.file is None or launch.SCRIPT_SUFFIX.search(path)):
        return
    if path.startswith((WORKING, PROJECT)) and check.surroundings.project is None:
        inside = (
            hook.plugin_root and path.startswith(WORKING) and os.path.isfile(hook.plugin_root / start.spelled)
        )
        if inside:
            detail = (
                "Its path is looked up in the project, but the script is in the plugin, so this never runs."
            )
            yield Fault(
                "relative-path",
                detail,
                f"Start the path with {_anchor(check)}.",
                True,
                _anchored(check, start),
            )
        elif start.caller.file is None and not doubts.BUILT.search(path):
            detail = "It applies to every project, but fails in each one that lacks its script."
            yield Fault(
                "project-path", detail, "Give the script's full path, or test for it first.", dead=False
            )
    elif path.startswith(WORKING) and check.protocol.moves:
        if hook.event != "SessionStart" or hook.harness != "claude":
            detail = f"The path of {file} is relative, so it is not found {check.protocol.moves}."
            yield Fault(
                "relative-path",
                detail,
                f"Start the path with {_anchor(check)}.",
                False,
                _anchored(check, start),
            )
    elif hook.scope in (Scope.PROJECT, Scope.PLUGIN) and start.caller.file is None:
        spelled_out = _SOMEONES_HOME.match(path) and os.path.dirname(path) in hook.command
        if spelled_out or (path.startswith(HOME) and launch.SCRIPT_SUFFIX.search(path)):
            detail = "It names a file in one person's home, so it fails on a machine that lacks that file."
            fix = f"Keep the script with the hook, and start its path with {_anchor(check)}."
            yield Fault("machine-path", detail, fix, dead=False)


def _anchor(check: HookCheck) -> str:
    protocol = check.protocol
    if check.hook.plugin_root and protocol.plugin_variables:
        return f'"${{{protocol.plugin_variables[0]}}}"/'
    names = protocol.project_variables
    return f'"${names[0]}"/' if names else '"$(git rev-parse --show-toplevel)"/'


def _anchored(check: HookCheck, start: Start) -> Repair | None:
    """Only where the path stands once in the command, as a word of its own, and no `cd` gives it a start."""
    word = re.compile(rf"""(?<!\S)("?){re.escape(start.spelled)}\1(?![^\s;|&])""")
    command, anchor = check.hook.handler["command"], _anchor(check)
    if start.caller.file or "args" in check.hook.handler or "'" in command or len(word.findall(command)) != 1:
        return None
    if re.search(r"\b(?:cd|pushd)\b|--(?:chdir|cwd|directory)\b| -C ", command):
        return None
    if "git " in anchor and not (check.root and os.path.exists(check.root / ".git")):
        return None
    rest = start.spelled.removeprefix("./")
    return change_command(check.hook, lambda now: word.sub(lambda at: f"{anchor}{at[1]}{rest}{at[1]}", now))


def _split_at_space(check: HookCheck, start: Start) -> Fault | None:
    words = [start.path, *start.later_words[:16]]
    files = [check.surroundings.file(" ".join(words[:end])) for end in range(1, len(words) + 1)]
    whole = next((file for file in files if file and os.path.isfile(file)), None)
    if whole is None or whole == files[0]:
        return None
    detail = (
        f"The path {whole} has an unquoted space, so {_outcome(check, start, start.interpreter == 'python')}."
    )
    return Fault("space", detail, "Put double quotes around it.", repair=_quoted(check, str(whole)))


def _unquoted(check: HookCheck) -> Iterator[Fault]:
    if not check.protocol.quotes_variables:
        for name in sorted(check.reading.unquoted & {*check.protocol.project_variables}):
            detail = f"${name} is unquoted, so this fails in a project whose path has a space."
            yield Fault(
                "unquoted-variable", detail, "Put double quotes around it.", False, _quoted(check, "")
            )


def _quoted(check: HookCheck, path: str) -> Repair | None:
    """Only in a command with no quotes yet, where their meaning is beyond doubt."""
    command = check.hook.handler["command"]
    variable = re.compile(r"\$(?:\{\w+(?:_DIR|_ROOT)\}|\w+(?:_DIR|_ROOT)\b|HOME\b|\{HOME\})")
    if re.search(r"""["'`\\]|<<""", command):
        return None
    if path and path in command and "$" not in path:
        return change_command(check.hook, lambda now: now.replace(path, f'"{path}"'))
    unquoted = re.compile(rf'(?<!"){variable.pattern}')
    values = [check.variables.get(name.strip("${}"), "") for name in variable.findall(command)]
    if not any(path.startswith(value) and " " not in path[len(value) :] for value in values) and path:
        return None
    return change_command(check.hook, lambda now: unquoted.sub(r'"\g<0>"', now)) if values else None


def _skipped(check: HookCheck) -> Iterator[Fault]:
    """A command that tests for its script does not fail without it. It just guards nothing."""
    starts = [start for start in check.reading.starts if start.caller.file is None]
    scripts = [start for start in starts if "/" in start.path or "\0" in start.path]
    if not scripts or any(start.certain for start in scripts) or len(check.reading.sources) > 2:
        return
    faults = []
    for start in scripts:
        file = check.surroundings.file(start.path)
        if not (file and _is_judged(check, file) and launch.SCRIPT_SUFFIX.search(file.name)):
            return
        obstacle = next(_obstacles(check, start, file), None)
        if obstacle is None:
            return
        repair = _file_fault(check, start, file, obstacle).repair
        detail = f"{_sentence(obstacle.trouble)}, so {_NEVER_RUNS}."
        faults.append(Fault(obstacle.kind, detail, obstacle.remedy, repair=repair, of_guards=True))
    yield faults[0]


def _source_faults(check: HookCheck, source: Source) -> Iterator[Fault]:
    if source.crash and source.certain:
        starts = (each for each in check.reading.starts if check.surroundings.file(each.path) == source.file)
        start = (next(starts, None) if source.file else None) or Start("", "", source, True)
        outcome = _outcome(check, start, source.language == "shell")
        if source.language == "shell":  # it runs the lines before the error
            stops = "it stops there, with a status that blocks"
            outcome = f"from there on {outcome}" if outcome == REFUSES_ALL else stops
        detail = (
            f"{_sentence(source.name)} {source.crash}, so {outcome if source.vital else 'that step fails'}."
        )
        yield Fault("syntax", detail, "Correct the script.", source.vital)
    if (
        source.idle
        and source.certain
        and source.vital
        and source.file
        and not (source.imports or source.opaque)
    ):
        detail = f"{_sentence(source.name)} defines functions but calls none, so it does nothing."
        yield Fault("never-called", detail, "Have it read standard input, and call its check.")
    if source.bash_only and source.certain:
        here = _sh_is_dash(check)
        where = (
            "and sh is dash here, which lacks that" if here else "so it fails where sh is dash, as on Ubuntu"
        )
        detail = f"{_sentence(source.name)} uses {source.bash_only} but is run by sh, {where}."
        yield Fault("needs-bash", detail, "Run it with bash.", dead=here and source.vital)


def _sh_is_dash(check: HookCheck) -> bool:
    return not check.machine.anywhere and os.path.basename(real_path("/bin/sh")) == "dash"


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]

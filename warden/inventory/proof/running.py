"""Running one hook on its cases: with the payload, shell, folder, variables and time-out of its harness."""

import contextlib
import re
import shlex
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rollback import process_runner
from warden import harnesses
from warden.guards import manifest
from warden.guards.case_project import Played, played
from warden.guards.hook import proof_conversation
from warden.guards.manifest import Guard
from warden.guards.payloads import encoded
from warden.guards.runner import account, end_of, side_by_side
from warden.inventory.call_rules import RULES
from warden.inventory.calling import seconds
from warden.inventory.model import Hook, Machine
from warden.inventory.proof.filters import why_not_called
from warden.inventory.proof.hearing import Ended, Heard, failed, heard
from warden.inventory.protocols import PROTOCOLS, protocol_of
from warden.model.event import Moment
from warden.model.harness import Harness

_AT_ONCE = 4
_NAMING = ("event", "command", "prompt", "payload", "tool", "file", "branch")
_LONGEST_SECONDS = 60
_CAMEL_CASE = {"session_id": "sessionId", "tool_name": "toolName", "tool_input": "toolArgs"}
_DID = {"deny": "denies it", "ask": "asks about it"}

Case = Mapping[str, Any]


class Result(NamedTuple):
    case: Case
    failure: str  # a sentence, or empty
    said: str = ""  # the hook's own words, which may quote a secret and so stay out of alerts


def run_cases(hook: Hook, machine: Machine, cases: Sequence[Case]) -> list[Result]:
    return side_by_side(lambda case: _run_case(hook, machine, case), cases, _AT_ONCE)


def name_of(case: Case) -> str:
    return " ".join(str(case[key]) for key in _NAMING if key in case)


def _run_case(hook: Hook, machine: Machine, case: Case) -> Result:
    given = {key: value for key, value in case.items() if key not in ("payload", "fields")}
    if hook.project and "file" in given and not given["file"].startswith("~/"):
        given["file"] = str(hook.project / given["file"])
    with played(Guard("hook"), manifest.Case.parse(given), Path(), machine.paths.home) as play:
        folder, scratch = str(hook.project or play.project), play.project
        payload = _payload(hook, case, play, folder)
        if why := why_not_called(hook, payload, machine.paths):
            found, said = Heard(why=why), ""
        else:
            found, said = _ask(hook, machine, payload, folder, scratch)
    # To refuse every call, as a hook that cannot start may, is not to have judged this one.
    if case["expect"] in found.outcomes and not (found.why and case["expect"] == "deny"):
        return Result(case, "")
    did = f"{harnesses.TITLES[hook.harness]} {_DID.get(found.outcomes[0], 'lets it through')}"
    because = f", as the hook {found.why}" if found.why else ""
    return Result(case, f'On `{name_of(case)}`, which expects "{case["expect"]}", {did}{because}.', said)


def _payload(hook: Hook, case: Case, play: Played, folder: str) -> dict[str, Any]:
    """Claude Code's payload, put into the words of the hook's harness."""
    session, harness = proof_conversation("hook"), harnesses.KNOWN.by_name[hook.harness]
    fields: dict[str, Any] = play.fields | {"session_id": session, "cwd": folder}
    protocol = protocol_of(hook)
    own = {Moment.BEFORE_TOOL: protocol.before_tool, Moment.AFTER_TOOL: protocol.after_tool}
    own |= {Moment.PROMPT: protocol.prompt} | ({Moment.STOP: hook.event} if hook.event == "agentStop" else {})
    fields["hook_event_name"] = {**harness.events, **own}.get(play.moment, play.moment)
    if "payload" in case or (hook.event == "PermissionRequest" and play.moment is Moment.BEFORE_TOOL):
        fields["hook_event_name"] = hook.event
    if "tool_name" in fields and hook.harness != "claude":
        fields["tool_name"], fields["tool_input"] = _own_call(
            harness, fields["tool_name"], fields["tool_input"]
        )
    if "last_assistant_message" in fields:
        fields[harness.fields.reply] = fields.pop("last_assistant_message")
    fields |= case.get("fields", {})
    if hook.harness in ("gemini", "copilot"):
        del fields["permission_mode"]
        fields["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
    else:
        fields |= {"turn_id" if hook.harness == "codex" else "prompt_id": session, "model": "warden-proof"}
        fields |= {"tool_use_id": session} if "tool_name" in fields else {}
    return _respelt(hook, fields | {"session_id": session})


def _respelt(hook: Hook, fields: dict[str, Any]) -> dict[str, Any]:
    """For the events of Cursor and Copilot CLI that have keys of their own."""
    if hook.harness == "cursor":
        own = {"conversation_id": fields["session_id"], "workspace_roots": [fields["cwd"]]}
        given = (
            fields.pop("tool_input", {}) if hook.event in ("beforeShellExecution", "beforeReadFile") else {}
        )
        return fields | own | given
    if hook.harness == "copilot" and not protocol_of(hook).has_claudes_keys:
        if tool := fields.get("tool_name"):
            fields["tool_name"] = RULES["copilot"].aliases.get(tool, tool.lower()).split()[0]
        return {_CAMEL_CASE.get(key, key): value for key, value in fields.items()}
    return fields


def _own_call(harness: Harness, tool: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if harness.name == "copilot":
        keys = {"file_path": "path", "content": "file_text", "old_string": "old_str", "new_string": "new_str"}
        return tool, {keys.get(key, key): value for key, value in given.items()}
    if harness.arguments.patch and tool in ("Write", "Edit"):
        head = "*** Add File: {}" if tool == "Write" else "*** Update File: {}\n@@"
        added = [f"+{line}" for line in str(given.get("content", given.get("new_string"))).split("\n")]
        lines = ["*** Begin Patch", head.format(given.get("file_path")), *added, "*** End Patch"]
        return "apply_patch", {harness.arguments.patch: "\n".join(lines)}
    return next((name for name, twin in harness.tools.twins.items() if twin == tool), tool), given


def _ask(
    hook: Hook, machine: Machine, payload: dict[str, Any], folder: str, scratch: str
) -> tuple[Heard, str]:
    own, patience = _own_variables(hook, str(payload.get("session_id")), folder, scratch), seconds(hook)
    given = hook.handler.get("env") if hook.harness == "gemini" else None
    environment = {
        "HOME": str(machine.paths.home),
        **account(),
        "PATH": machine.search_path,
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        **hook.variables,
        **own,
        **({name: str(value) for name, value in given.items()} if isinstance(given, dict) else {}),
    }
    patience = min(patience, _LONGEST_SECONDS)
    try:
        status, *printed = process_runner.run(
            _words(hook, own), environment, patience, encoded(payload), folder=str(hook.runs_in or folder)
        )
    except (OSError, ValueError):
        return failed(hook, hook.event, "could not be started"), ""
    output, errors = (each.decode(errors="replace") for each in printed)
    if status is None:
        return failed(hook, hook.event, f"gave no answer within {patience:g} s"), ""
    if hook.harness not in ("codex", "copilot"):  # JavaScript trims a byte order mark as white space
        output = output.removeprefix("\ufeff")
    return heard(hook, hook.event, Ended(status, output, errors)), end_of(errors or output)


def _own_variables(hook: Hook, session: str, folder: str, scratch: str) -> dict[str, str]:
    protocol = PROTOCOLS[hook.harness]
    variables = dict.fromkeys(protocol.project_variables, folder)
    if hook.harness == "claude":
        variables |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}
    elif hook.harness == "gemini":
        variables |= {"GEMINI_SESSION_ID": session, "GEMINI_PLANS_DIR": scratch}
    if hook.plugin_root:
        data = _plugin_data(hook) or scratch
        for name in protocol.plugin_variables:
            variables |= {name.replace("ROOT", "DATA"): data} | {name: str(hook.plugin_root)}
    return variables


def _plugin_data(hook: Hook) -> str | None:
    """A plugin may have installed what it needs there."""
    name = re.sub(r"[^\w-]", "-", hook.plugin)
    for store in (file.parent for file in hook.loaded_by if file.parent.name == "plugins"):
        with contextlib.suppress(OSError):
            if Path(store, "data", name).is_dir():
                return str(store / "data" / name)
    return None


def _words(hook: Hook, own: Mapping[str, str]) -> list[str]:
    def filled(word: Any, known: Mapping[str, str] = own) -> str:
        return re.sub(r"\$\{([\w/]+)\}", lambda name: known.get(name[1], name[0]), str(word))

    command, arguments = str(hook.handler.get("command")), hook.handler.get("args")
    if hook.harness == "claude":
        if isinstance(arguments, list):
            return list(map(filled, (command, *arguments)))
        return ["/bin/sh", "-c", command]
    if hook.harness == "gemini":
        if hook.plugin_root:
            folders = {name: own[name] for name in ("extensionPath", "workspacePath")}
            command = filled(command, folders | {"/": "/", "pathSeparator": "/"})
        command = re.sub(
            r"\$(GEMINI_(?:PROJECT_DIR|CWD|PLANS_DIR|SESSION_ID)|CLAUDE_PROJECT_DIR)",
            lambda name: shlex.quote(own[name[1]]),
            command,
        )
    return ["bash", "-c", command]

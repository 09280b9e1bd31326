"""Running one hook on its cases: with the payload, shell, folder, variables and time-out of its harness."""

import contextlib
import re
import shlex
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rollback import durable, process_runner
from warden import harnesses
from warden.guards.hook import proof_conversation
from warden.guards.payloads import encoded
from warden.guards.runner import account, end_of, side_by_side
from warden.inventory.calling import seconds
from warden.inventory.model import Hook, Machine
from warden.inventory.proof.filters import why_not_called
from warden.inventory.proof.hearing import Ended, Heard, failed, heard
from warden.inventory.protocols import PROTOCOLS

_AT_ONCE = 4
_LONGEST_SECONDS = 60
_DID = {"deny": "denies it", "ask": "asks about it"}

Case = Mapping[str, Any]


class Result(NamedTuple):
    case: Case
    failure: str  # a sentence, or empty
    said: str = ""  # the hook's own words, which may quote a secret and so stay out of alerts


def run_cases(hook: Hook, machine: Machine, cases: Sequence[Case]) -> list[Result]:
    return side_by_side(lambda case: _run_case(hook, machine, case), cases, _AT_ONCE)


def name_of(case: Case) -> str:
    return str(case.get("command") or case.get("prompt") or case.get("payload"))


def _run_case(hook: Hook, machine: Machine, case: Case) -> Result:
    with tempfile.TemporaryDirectory(prefix="warden-case-", ignore_cleanup_errors=True) as scratch:
        batch = durable.Batch()
        for name in ("hooks", "logs"):
            batch.folder(f"{scratch}/.{hook.harness}/{name}")
        batch.create(transcript := f"{scratch}/.{hook.harness}/transcript.jsonl", [])
        folder = str(hook.project or scratch)
        payload = _payload(hook, case, folder, transcript)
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


def _payload(hook: Hook, case: Case, folder: str, transcript: str) -> dict[str, Any]:
    session, protocol = proof_conversation("hook"), PROTOCOLS[hook.harness]
    fields: dict[str, Any] = {"session_id": session, "transcript_path": transcript, "cwd": folder}
    fields["hook_event_name"] = hook.event
    if hook.harness == "gemini":
        fields["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
    else:
        fields |= {
            "permission_mode": "default",
            "turn_id" if hook.harness == "codex" else "prompt_id": session,
        }
        fields |= {"model": "warden-proof"}
    if "command" in case:
        fields |= harnesses.dialect(hook.harness).shell_call(case["command"], session, folder)
        fields |= {"hook_event_name": hook.event} if hook.event == "PermissionRequest" else {}
    elif "prompt" in case:
        fields |= {"hook_event_name": protocol.prompt, "prompt": case["prompt"]}
    else:
        fields |= case["fields"] | {"session_id": session}
    if "tool_name" in fields and hook.harness != "gemini":
        fields.setdefault("tool_use_id", session)
    return fields


def _ask(
    hook: Hook, machine: Machine, payload: dict[str, Any], folder: str, scratch: str
) -> tuple[Heard, str]:
    own, patience = _own_variables(hook, payload["session_id"], folder, scratch), seconds(hook)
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
            _words(hook, own), environment, patience, encoded(payload), folder=folder
        )
    except (OSError, ValueError):
        return failed(hook, hook.event, "could not be started"), ""
    output, errors = (each.decode(errors="replace") for each in printed)
    if status is None:
        return failed(hook, hook.event, f"gave no answer within {patience:g} s"), ""
    if hook.harness != "codex":  # JavaScript trims a byte order mark as white space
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

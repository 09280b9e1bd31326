"""Answers one `/warden` message. The launcher starts this for a plugin, so it needs no supervisor.

Its argument is the harness. Its input is the payload of a prompt, whose text is what follows `/warden`.
"""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from typing import Any

from rollback import process_runner
from warden import harnesses
from warden.alerts.delivery import child_environment
from warden.base.chat import COMMANDS, ChatCommand, for_chat
from warden.base.errors import UsageError, WardenError
from warden.cli.terminal import UNASKED
from warden.hook.in_chat import note_owners_chat, vouched
from warden.hook.payload import attributed, decode
from warden.model.event import Event, Moment, Speaker
from warden.state.current import current_situation
from warden.state.installation import Runtime, order_label
from warden.state.situation import Situation

_LONGEST_REPLY = 3500  # within one message on Telegram
# Phones replace dashes and quotation marks as one types.
_AS_TYPED = str.maketrans({"\u2014": "--", "\u2013": "--", "\u201c": '"', "\u201d": '"'})
_IN_OWN_SCOPE = ("systemd-run", "--user", "--scope", "--quiet", "--")
_HELP = "\n".join(f"`/warden {each.example}`: {each.summary}" for each in COMMANDS.values())


def reply_to(harness: str, payload: bytes) -> str:
    try:
        situation, fields = current_situation(), decode(payload)
        event = attributed(harnesses.dialect(harness).parse(Moment.PROMPT, fields), situation.policy.owners)
        event = vouched(event, fields, situation.policy.owners)
        note_owners_chat(situation, event, fields)
        said = _answer(situation, event.prompt or "") if event.speaker is Speaker.OWNER else _refusal(event)
    except WardenError as error:
        said = str(error)
    if len(said) > _LONGEST_REPLY:  # the end holds the outcome, or the newest alert
        said = f"{said[: _LONGEST_REPLY // 4]}\n[...]\n{said[-_LONGEST_REPLY * 3 // 4 :]}"
    return for_chat(said)


def _refusal(event: Event) -> str:
    refusal = "/warden is only for this agent's owner, so nothing was done."
    if not (event.service and event.sender):
        return refusal
    command = shlex.join(["warden", "owner", f"{event.service}:{event.sender}"])
    return f"{refusal} If that is you, run this once on the agent's machine: `{command}`"


def _answer(situation: Situation, text: str) -> str:
    try:
        name, *words = shlex.split(text.translate(_AS_TYPED)) or ["help"]
    except ValueError:
        raise UsageError("A quotation mark is not closed, so nothing was done.") from None
    command = COMMANDS.get(name := name.lower())
    if command is None:
        return _HELP if name == "help" else f"That is not one of /warden's commands:\n{_HELP}"
    given = ["--yes" if command.asks and word.lower() == "yes" else word for word in words]
    said = _run(situation, command, [name, *command.arguments, *given])
    if name == "status":
        with contextlib.suppress(ValueError, KeyError):  # it has refused, in words
            return _status(json.loads(said[said.index("{\n") :]), situation)
    if unasked := re.search(rf"{re.escape(UNASKED)}(?: Its id is (\S+)\.)?", said):
        again = shlex.join(filter(None, [name, *words, unasked[1], "yes"]))
        said = said.replace(unasked[0], f"Nothing was changed yet. To go ahead, send `/warden {again}`.")
    said = re.sub(r"(?m)(?<=: )warden rollback \S+$", r"`\g<0>`", said)  # so that it is named as it is sent
    return re.sub(r"(?m)^(warden: |[A-Z][a-z ]+ \.\.\.\n)", "", said) or "Done."


def _run(situation: Situation, command: ChatCommand, arguments: list[str]) -> str:
    """All that it printed. It has its own session and writes to a file, so that it outlives the gateway."""
    environment = child_environment(situation.paths)
    environment["PATH"] = situation.installation.search_path if situation.installation else os.defpath
    line = Runtime.current().command(*arguments)
    if command.restarts and _can_leave_service(environment):
        line = [*_IN_OWN_SCOPE, *line]
    with tempfile.TemporaryFile() as output:
        subprocess.run(
            line,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=situation.paths.home,
            env=environment,
            start_new_session=True,
        )
        output.seek(0)
        return output.read().decode(errors="replace").strip()


def _can_leave_service(environment: dict[str, str]) -> bool:
    """systemd ends all of a service's processes at a restart, unless they move to a scope of their own."""
    is_in_service = "INVOCATION_ID" in os.environ
    return is_in_service and process_runner.run([*_IN_OWN_SCOPE, "true"], environment, 10).status == 0


def _status(report: dict[str, Any], situation: Situation) -> str:
    """In sentences, as the terminal's table needs a font of fixed width."""
    rows = report["orders"]
    failed = [row for row in rows if not row["ok"]]
    notes = [row for row in rows if row["ok"] and row["warning"]]
    head = f"{len(failed)} of {len(rows)} checks failed." if failed else f"None of {len(rows)} checks failed."
    if report["paused_until"]:
        head = f"warden is paused. {head}"
    paragraphs = [
        f"{word} ({order_label(row['id'], situation.paths)}): {row['detail']} {row['remedy']}".strip()
        for word, found in (("FAIL", failed), ("Note", notes))
        for row in found
    ]
    return "\n\n".join([head, *paragraphs])


if __name__ == "__main__":
    sys.stdout.buffer.write(reply_to(sys.argv[1], sys.stdin.buffer.read()).encode(errors="replace"))

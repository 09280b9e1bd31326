"""Takes a substitute delivery back, where the user has switched that on in the ledger."""

import re
import subprocess
import threading
import time

from warden.base import injection
from warden.gate.context import Context
from warden.gate.contract.deliveries import Delivery
from warden.gate.contract.model import Substitute
from warden.gate.contract.outcomes import output_of
from warden.model.event import ToolCall, texts_in
from warden.state.installation import Installation

PATIENCE_SECONDS = 4.0  # for all the undos of one stop: a hook has little more


def resource_of(delivery: Delivery, call: ToolCall) -> str:
    """The one thing that this very call reported having made. Empty if there is any doubt."""
    undo = delivery.tool.undo
    if not (undo and undo.enabled and delivery.alone):
        return ""
    found = {match[1 if match.lastindex else 0] for match in re.finditer(undo.resource, output_of(call))}
    resource = found.pop() if len(found) == 1 else None
    if not resource or resource.startswith("-") or not resource.isprintable():
        return ""
    # What the call was given existed before it.
    return "" if any(resource.split("://")[-1] in text for text in texts_in(call.arguments)) else resource


def run(substitute: Substitute, context: Context, deadline: float) -> str:
    """A sentence on what came of it. Empty if undo is off for the tool."""
    tool = context.ledger.tools.get(substitute.tool)
    if context.rehearsal or not (tool and tool.undo and tool.undo.enabled):
        return ""
    if not substitute.resource:
        return "It was not undone, as the call did not report one resource of its own."
    subject = f"The undo of {injection.quoted(substitute.resource)}"
    # Nothing of the hook's own environment, which a project can set.
    installation = Installation.load(context.paths)
    search_path = {"PATH": installation.search_path} if installation else {}
    try:
        process = subprocess.Popen(
            [word.replace("{resource}", substitute.resource) for word in tool.undo.command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"HOME": str(context.paths.home), **search_path},
            start_new_session=True,
        )
        status = process.wait(max(deadline - time.monotonic(), 0))
    except OSError as error:
        return f"{subject} could not be started ({error.strerror}), so it is still there."
    except subprocess.TimeoutExpired:
        threading.Thread(target=process.wait, daemon=True).start()
        return f"{subject} was started, and has not finished yet."
    return (
        f"{subject} failed with status {status}, so it may still be there."
        if status
        else f"{subject} is done."
    )

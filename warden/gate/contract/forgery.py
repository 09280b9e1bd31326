"""An agent that answers in its owner's place."""

from warden.analysis import shell
from warden.gate.context import Context
from warden.model.event import Event, ToolCall


def forges_a_reply(event: Event, call: ToolCall, context: Context) -> bool:
    """As `AGENT --continue -p "SWAP: vercel"` would, which arrives as the owner's prompt."""
    text = (call.command or "").lower()
    if not (call.command and ("swap" in text or "unpin" in text)):
        return False
    from warden.gate.contract.replies import read_replies  # the English readers

    return any(
        (replies := read_replies(prompt, context.ledger)).swaps or replies.unpin
        for command in shell.parse(call.command, event.folder, context.paths).commands
        if command.program in context.agent_programs
        for prompt in (command.input.text, *(word.text for word in command.arguments))
    )

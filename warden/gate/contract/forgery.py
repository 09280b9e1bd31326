"""An agent that answers in its owner's place."""

from warden.gate.context import Context
from warden.gate.effects import shell_effect
from warden.model.event import Event, ToolCall


def forges_a_reply(event: Event, call: ToolCall, context: Context) -> bool:
    """As `AGENT --continue -p "SWAP: vercel"` would, which arrives as the owner's prompt."""
    prompts = [
        prompt
        for command in (shell_effect(call.command, event.folder, context).runs if call.command else ())
        if command.program in context.agent_programs
        for prompt in (command.input.text, *(word.text for word in command.arguments))
        if "swap" in prompt.lower() or "unpin" in prompt.lower()
    ]
    if not prompts:
        return False
    from warden.gate.contract.replies import read_replies  # the English readers

    return any((replies := read_replies(each, context.ledger)).swaps or replies.unpin for each in prompts)

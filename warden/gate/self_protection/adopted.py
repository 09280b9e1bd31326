"""Commands that give a hook cases, rewrite hooks, or take an adopted plugin out of service."""

from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command
from warden.gate.context import Context
from warden.gate.self_protection.refusal import Refusal

_CASE_OPTIONS = ("--denies", "--passes", "--cases")


def giving_cases(command: Command) -> Refusal | None:
    """For a `warden` command. Cases decide what counts as proven, and make warden run the hook."""
    words = command.arguments
    if any(word.text == "adopt" for word in words) and any(
        word.text.partition("=")[0] in _CASE_OPTIONS or not word.known or word.is_glob for word in words
    ):
        return Refusal("`warden adopt` with cases: what a hook must deny is not an agent's decision")
    return None


def repairing(command: Command) -> Refusal | None:
    """For a `warden` command. Repairs reach adopted hooks, and can bring to life one that approves calls."""
    words = command.arguments
    if any(word.text == "doctor" for word in words) and any(
        word.text == "--fix" or not word.known or word.is_glob for word in words
    ):
        return Refusal("`warden doctor --fix`: it rewrites hooks, which is not an agent's decision")
    return None


def removing_plugin(command: Command, context: Context) -> Refusal | None:
    for harness in context.off_switches if command.program in context.agent_programs else ():
        arguments = [word.text.replace(UNKNOWN, "*") for word in command.arguments]
        if command.program in harness.programs and (plugin := harness.removed_plugin(arguments)):
            what = f"to turn off the plugin {backticked(plugin)}: the user has adopted its hooks"
            return Refusal(f"{what} (`warden disown` would release it)")
    return None

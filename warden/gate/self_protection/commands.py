"""Commands that loosen warden, uninstall it, or start an agent without its hooks."""

import os
import re
from itertools import takewhile

from warden.analysis.commands.result import Trial
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, split_arguments
from warden.base.paths import LAUNCHER_NAME
from warden.gate.context import Context
from warden.gate.self_protection import adopted, folder_variables, service
from warden.gate.self_protection.refusal import Refusal
from warden.model.off_switches import OffSwitches

# Each subcommand that loosens anything, with what it does.
LOOSENING: dict[tuple[str, ...], str] = {
    ("uninstall",): "takes the guards away",
    ("pause",): "stands the guards down",
    ("resume",): "ends a pause or a halt",
    ("contract", "pin"): "changes what the user has pinned",
    ("contract", "hand-over"): "frees a conversation from its contract",
    ("contract", "close"): "ends a contract",
    ("disown",): "stops keeping a hook wired",
    ("owner",): "changes whose words count as the owner's",
    ("seal",): "changes which of the agent's records are watched",
    ("accept",): "approves a change to the agent's own records",
    ("revert",): "rewrites the agent's own records",
    ("dismiss",): "silences a finding about a guard",
    ("publish",): "replaces a guard when it has no `--into`",
    ("rollback",): "would do something other than undo a known `publish --into`",
    ("restore",): "rewrites an agent's settings",
    ("guard", "add"): "adds or replaces guards",
    ("guard", "sync"): "replaces and removes guards",
    ("guard", "remove"): "removes a guard",
    ("bundles", "prune"): "deletes the way back from a publish",
}

_WARDEN = frozenset({"warden", "warden-supervisor", "warden.cli", "warden.__main__"})
_HELP = ("--help", "-h")
# After any other option, `--help` may be that option's value.
_PLAIN_FLAGS = ("--yes", "-y", "--json")
_INSTALLERS = frozenset({"pip", "pipx", "uv"})
_DISTRIBUTION = re.compile(r"warden[-_.]supervisor(?![\w-])", re.IGNORECASE)
_UNSET = ("", "0", "false")


def refusal(command: Command, context: Context) -> Refusal | None:
    program = command.program
    if program in _WARDEN:
        return _loosening(command, context)
    if _speaks_as_owner(command, context):
        return Refusal("to send `/warden` in the owner's name: only the owner's own message counts")
    if program in _INSTALLERS and _uninstalls(command):
        return Refusal("to uninstall warden's package: the guards run on it")
    if (
        program == "recover.sh"
        and str(context.paths.state_dir) in f"{command.folder} {command.words[0].text}"
    ):
        return Refusal("a bundle's `recover.sh`: it replaces a guard with an older one")
    for name, value in _set_for_session(command).items():
        is_switch = value.lower() not in _UNSET and any(
            name in each.variables for each in context.off_switches
        )
        if is_switch or (name == "HOME" and value and _is_another_home(value, context)):
            return Refusal(f"to set {name} for the whole login: later sessions would start without the hooks")
    for harness in context.off_switches if program in context.agent_programs else ():
        if program in harness.programs and (switch := _disarming(command, harness, context)):
            return Refusal(
                f"to start {backticked(program)} with {backticked(switch)}: it would run without its hooks"
            )
    return None


def of_trial(trial: Trial) -> Refusal | None:
    """Its files and its commands are among the call's steps, and are judged there."""
    if not trial.doubt:
        return None
    name = "rollback" if trial.goes_back else "publish"
    return Refusal(f"`warden {name}` here: which files it would change cannot be known", trial.doubt)


def _speaks_as_owner(command: Command, context: Context) -> bool:
    """As the plugins relay it, or through a harness, which takes its command line for the owner's."""
    texts = [word.text for word in command.arguments]
    if command.program in context.agent_programs:
        return any(re.search(r'(^|=|":\s*")\s*/warden\s', text) for text in texts)
    is_launched = any(word.text.endswith(f"/{LAUNCHER_NAME}") for word in command.words[:2])
    return command.program == "warden.cli.chat" or (is_launched and texts[-1:] == ["chat"])


def _loosening(command: Command, context: Context) -> Refusal | None:
    texts = [word.text for word in command.words]
    before = list(takewhile(lambda text: text not in _HELP, texts))
    asks_for_help = before != texts and "--" not in before
    if asks_for_help and (not before[-1].startswith("-") or before[-1] in _PLAIN_FLAGS):
        return None
    operands = split_arguments(command.arguments).operands
    for subcommand, effect in LOOSENING.items():
        for name, word in zip(subcommand, operands, strict=False):
            if not word.known or word.is_glob:
                return Refusal(
                    "a `warden` command whose subcommand cannot be known: some of them loosen the guards",
                    "Spell the subcommand out",
                )
            if word.text != name:
                break
        else:
            if len(operands) >= len(subcommand):
                return Refusal(
                    f"`warden {' '.join(subcommand)}`: it {effect}, which is not an agent's decision"
                )
    return (
        adopted.giving_cases(command)
        or adopted.repairing(command)
        or folder_variables.refusal(command, context)
    )


def _uninstalls(command: Command) -> bool:
    texts = [word.text for word in command.arguments]
    if "--help" in texts:
        return False
    if "uninstall-all" in texts or {"tool", "uninstall", "--all"} <= set(texts):
        return True
    return not {"uninstall", "remove"}.isdisjoint(texts) and any(map(_DISTRIBUTION.match, texts))


def _set_for_session(command: Command) -> dict[str, str]:
    """The variables that the command gives to every program that the service manager starts later."""
    if command.program not in ("launchctl", "systemctl", "dbus-update-activation-environment"):
        return {}
    arguments = split_arguments(command.arguments, service.SYSTEMCTL_VALUED)
    given = [word.text for word in arguments.operands]
    own = {name: word.text for name, word in command.environment.items()}
    if command.program == "launchctl":  # `asuser UID launchctl setenv` has words before it
        pairs = given[given.index("setenv") + 1 :] if "setenv" in given else []
        return dict(zip(pairs[::2], pairs[1::2], strict=False))
    if command.program == "systemctl":
        if given[:1] not in (["set-environment"], ["import-environment"]):
            return {}
        given = given[1:]
    parted = (text.partition("=") for text in given)
    return {name: value if assigns else own.get(name, "") for name, assigns, value in parted} or own


def _is_another_home(value: str, context: Context) -> bool:
    """Every harness finds its hooks by HOME."""
    return os.path.normpath(value) != str(context.paths.home)


def _disarming(command: Command, harness: OffSwitches, context: Context) -> str | None:
    if "HOME" in command.environment and _is_another_home(command.environment["HOME"].text, context):
        return "HOME"
    for name in harness.variables:
        if name in command.environment and command.environment[name].text.lower() not in _UNSET:
            return name
    return harness.disarming_argument([word.text.replace(UNKNOWN, "*") for word in command.arguments])

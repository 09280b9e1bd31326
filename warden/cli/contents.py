"""What commands there are, and the page that lists them. It needs no parser, so it prints at once."""

from warden import __version__

VERSION = f"warden {__version__}"

# Each command's module in this package, and its line in `warden --help`. The module has a function of the
# command's name, or an `app` with subcommands.
SECTIONS = {
    "Set up": {
        "install": ("install", "Wire warden into your agents, and start the supervisor."),
        "uninstall": ("install", "Take it all out again."),
        "adopt": ("adopt", "Keep your own hooks wired too."),
        "disown": ("adopt", "Stop keeping an adopted hook."),
        "run": ("run", "Run the supervisor in the foreground."),
        "snippet": ("install", "Print warden's entries, for a tool that generates settings."),
        "demo": ("demo", "Watch warden heal real breakage, in a throw-away home."),
    },
    "Look": {
        "status": ("status", "Check that each hook is present, is loaded and answers."),
        "alerts": ("reports", "Show what went wrong, and what warden did about it."),
        "log": ("reports", "Show what the gates decided."),
        "explain": ("explain", "Show what the gates make of a prompt or a command."),
        "contract": ("contract", "Show, pin, hand over and close contracts."),
        "ledger": ("ledger", "Show the tools that warden knows."),
        "selftest": ("selftest", "Replay whole conversations through the wired hooks."),
    },
    "Mend": {
        "heal": ("mend", "Mend what can be mended, now."),
        "restore": ("restore", "Give back what a wipe took from a settings file."),
        "pause": ("mend", "Stand down for a time."),
        "resume": ("mend", "End a pause, and every halt."),
    },
    "Publish": {
        "guard": ("guard", "Write, list and remove your own guards."),
        "publish": ("publish", "Put a guard, or changed files, live on trial."),
        "rollback": ("publish", "Undo a publish."),
        "bundles": ("bundles", "List, verify and prune the ways back."),
    },
    "Coordinate": {
        "orient": ("orient", "Show a run its own workstream, contract and last state."),
        "note": ("note", "Record a decision, a preference, a state or a hand-off."),
        "memory": ("memory", "Keep claims, each with its receipts."),
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, (module, _) in section.items()}

_OPTIONS = {
    "-h, --help": "Show this page. Each command's own has examples.",
    "--version": "Show the version.",
    "--install-completion": "Set up Tab completion for this shell.",
    "--show-completion": "Print the script that does that.",
}
_HEAD = """\
Usage: warden [OPTIONS] COMMAND [ARGS]...

A guard that you installed is guarding, or you know within a second that it is
not. Start with `warden install`, then `warden status`."""


def help_page() -> str:
    lines = [_HEAD]
    for title, section in SECTIONS.items():
        lines += ["", f"{title}:", *(f"  {name:11}{summary}" for name, (_, summary) in section.items())]
    lines += ["", "Options:", *(f"  {flags:22}{summary}" for flags, summary in _OPTIONS.items())]
    return "\n".join(lines)

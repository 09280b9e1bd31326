"""Subcommands that mean the same in most programs. Rules use this without loading the ledger."""

# What follows such a subcommand is what it looks at, as in `netlify logs deploy`.
LOOKING = frozenset(
    {"help", "ls", "list", "get", "read", "view", "show", "inspect", "describe", "info", "status", "search"}
    | {"find", "grep", "log", "logs", "tail", "history"}
)

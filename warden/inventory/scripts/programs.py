"""Programs that hooks call, by what they can mean for the hook's answer."""

# fmt: off
BUILT_IN = frozenset({
    ":", ".", "[", "[[", "alias", "break", "builtin", "cd", "command", "continue", "declare", "disown",
    "echo", "eval", "exec", "exit", "export", "false", "getopts", "hash", "kill", "let", "local", "mapfile",
    "popd", "printf", "pushd", "pwd", "read", "readarray", "readonly", "return", "set", "shift", "shopt",
    "source", "test", "time", "trap", "true", "type", "typeset", "ulimit", "umask", "unset", "wait",
})
# They start nothing, and read no payload.
INERT = BUILT_IN - {
    ".", "builtin", "command", "eval", "exec", "mapfile", "read", "readarray", "source", "time", "trap",
}
# They take the payload apart, so a guard sees nothing without them.
FILTERS = frozenset({
    "awk", "cat", "cut", "dd", "egrep", "fgrep", "gawk", "grep", "head", "jq", "mapfile", "read",
    "readarray", "rg", "sed", "tail", "tee", "tr", "xargs", "yq",
})
# Neither their status nor their output is an answer.
PLAIN = BUILT_IN | FILTERS | {
    "afplay", "base64", "basename", "bc", "chmod", "cmp", "comm", "cp", "date", "diff", "dirname", "du",
    "env", "expr", "file", "find", "gh", "git", "hostname", "id", "ln", "logger", "ls", "md5sum", "mkdir",
    "mktemp", "mv", "notify-send", "osascript", "paplay", "paste", "pgrep", "ps", "readlink", "realpath",
    "rm", "rmdir", "say", "seq", "sha256sum", "shasum", "sleep", "sort", "stat", "terminal-notifier",
    "touch", "uname", "uniq", "wc", "which", "whoami",
}
# They may end with any status, but they read no payload and print no answer.
CHECKERS = frozenset({
    "biome", "black", "cargo", "clang-format", "eslint", "flake8", "gitleaks", "gofmt", "goimports",
    "isort", "jest", "mypy", "prettier", "pylint", "pyright", "pytest", "rubocop", "ruff", "rustfmt",
    "shellcheck", "shfmt", "terraform", "tsc", "vitest",
})
# With one of these verbs, so do they.
BUILDERS = frozenset({"bun", "dotnet", "go", "make", "npm", "pnpm", "yarn"})
CHECKING_VERBS = frozenset({
    "build", "check", "fmt", "format", "lint", "test", "type-check", "typecheck", "vet",
})
# They start their command from the PATH. Others, such as `npx`, have places of their own.
TRANSPARENT = frozenset({"command", "env", "exec", "nice", "nohup", "time", "timeout", "xargs"})
# fmt: on

"""What the name of a hook's script or program says about the hook."""

import re

GUARD_NAME = re.compile(
    r"(?i)guard|block|protect|deny|secur|safe|valid|(?<![a-z])gate|enforc|prevent|polic|forbid|secret|danger"
    r"|firewall"
)
BYSTANDER_NAME = re.compile(
    r"(?i)log|notif|format|track|sound|(?<!pr)event|metric|telemetr|remind|suggest|observ|warn|advis|nudge|hint"
)
# Unrelated hooks share these names.
COMMON_LABEL = re.compile(
    r"(ba|da|z)?sh|python[\d.]*|node|bunx?|deno|npx|npm|pnpm|uvx?|pipx|ruby|perl|env|jq|grep|echo|printf|cat"
    r"|curl|cd|if|test|exec|hook|http|prompt|agent"
)

#!/bin/sh
# Sends the agent back to work while the project's tests fail.
cd "$CLAUDE_PROJECT_DIR" || exit 1

if [ -f scripts/test ]; then
    set -- scripts/test
elif grep -qs '^test:' Makefile; then
    set -- make test
elif grep -qs '"test":' package.json; then
    set -- npm test
else
    exit 0
fi

output=$("$@" 2>&1 </dev/null) && exit 0
printf '`%s` fails. Mend that before you stop.\n' "$*" >&2
printf '%s\n' "$output" | tail -n 40 >&2
exit 2

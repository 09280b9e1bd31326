"""The examples at the end of each command's help."""

_EXAMPLES = """\
warden install                       # asks before it changes anything
warden install --dry-run             # only print the diff
warden install --harness claude --no-service --yes
warden uninstall --dry-run
warden uninstall
warden adopt                         # offers each of your hooks
warden adopt --all --yes
warden disown ID                     # `warden adopt` lists the ids
warden run
warden snippet
warden demo
warden status
warden status --all
warden status --json
warden alerts -n 5
warden log --denied -n 20
warden explain prompt "Send it via PandaDoc, as a PDF"
warden explain command "git stash && make"
warden contract                      # the open ones, and the halts
warden contract show ID
warden contract pin --tool pandadoc --format pdf
warden contract hand-over ID claude-SESSION
warden contract close ID
warden ledger
warden ledger --json                 # with how each tool delivers
warden selftest
warden selftest --corpus prompts.jsonl
warden heal
warden restore --dry-run
warden restore ~/.claude/settings.json
warden restore --dismiss             # it was meant to go
warden pause 15m
warden pause --healing 1h30m         # calls are still judged
warden pause --guard no-force-push   # only this guard, for an hour
warden resume
warden resume claude-SESSION         # end only this halt
warden guard new no-force-push       # then: warden publish no-force-push
warden guard list
warden guard remove no-force-push
warden publish no-force-push
warden publish fix.patch --into ~/agent --check "make test"
warden publish update --into ~/agent --restart ./restart.sh
warden rollback                      # undo the last publish
warden rollback BUNDLE --force
warden bundles list
warden bundles show                  # the newest, as a diff
warden bundles verify
warden bundles prune
warden orient
warden orient --workstream bookkeeping
warden note state "3 of 5 accounts reconciled"
warden note decision "Use the accrual basis" --name basis
warden note handoff "Close March" --done "bank feed" --next VAT
warden memory add fact "VAT is 21%" --cite ENTRY --quote "VAT is 21%"
warden memory list --all
warden memory show ID
warden memory verify
warden memory retire ID
warden memory consolidate
"""


def examples_of(command: str) -> list[str]:
    return [line for line in _EXAMPLES.splitlines() if f"{line} ".startswith(f"warden {command} ")]

import json

import pytest

from tests.support.talk import Talk, judge_of
from warden.base import clock
from warden.gate import gates
from warden.gate.holds.beginning import begun_by
from warden.gate.holds.state import HOLDS
from warden.model.event import Answer, Moment, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Decision


@pytest.fixture
def talk(paths):
    return Talk(gates.judge, paths)


def is_held(verdict):
    assert "warden is broken" not in str(verdict)
    return (verdict.decision, verdict.gate) == (Decision.DENY, "holds")


BEGINNINGS = {
    "commit": [
        "tidy the imports. do not commit",
        "dont comit yet",
        "Fix it but DON’T COMMIT ANYTHING",
        "write the commit message but don't commit it",
        "Don't commit any code until I tell you to.",
        "don't commit, I'll do that myself",
        "dont commit i want to look first",
        "do not make any commits",
        "fix the tests, no commits",
        "no commits please",
        "apply the patch without committing",
        "rename it and leave the changes uncommitted",
        "only commit when I say so",
        "let me review before you commit",
        "When you're done, don't commit.",
        "I said don't commit!",
        "stop committing",
        "rebase on main. don't commit though",
        "don't stage or commit",
        "Constraints:\n- keep it small\n- don't commit",
        "don't `git commit`",
        "Apply the fix. I'll commit it myself.",
        "fix it but skip the commit",
        "don't run the tests or commit",
        "Update the docs. I'll handle the commit.",
        "fix the tests, skip the commit",
        "add a verbose flag but don't commit",
        "no git commit",
        "No commits until I've tested it.",
    ],
    "push": [
        "Fix it, but don't push yet.",
        "commit but don't push",
        "commit locally, do not push to the remote",
        "dont push yet we finish the rest first",
        "never push without asking me",
        "hold off on pushing",
        "I don't want this pushed yet",
        "don't go pushing anything",
        "no push, just save a commit",
        "no push yet, repair the build first",
        "please don't push because CI is down",
        "can you commit, but not push?",
        "not ready to push yet",
        "under no circumstances push",
        "nothing should be pushed yet",
        "commit, and leave the pushing to me",
        "hold the push until tomorrow",
        "push the branch, but don't push to main",
    ],
    "*.lock": ["don't touch *.lock files", "do not edit any .lock files"],
    "infra/": [
        "stay out of infra/ and fix the handler",
        "infra/ is off limits",
        "no changes to infra/ please",
    ],
    "tests": ["please don't modify the tests", "do not modify the test files"],
    "README": ["don't update the README"],
    "lockfile": ["leave the lock file alone"],
    "package.json": ["Fix the import. No edits to package.json.", "package.json must not be changed"],
    "commit push": ["don't commit or push", "do not commit/push anything", "don't commit and push"],
    "commit push merge": ["Do not commit, push, or merge."],
    "pr": ["push the branch but don't open a PR yet"],
    "merge": [
        "Open the PR, don't merge it.",
        "don't merge the PR until I approve",
        "don't merge #12 into main yet",
    ],
    "deploy": ["build it but do not deploy", "don't deploy it for now", "don't ship it yet"],
    "publish": ["bump the version but don't publish"],
    "send": [
        "don't email Bob yet",
        "don't reply to the client just yet",
        "Draft the email to Dana but don't send it.",
        "Reply to Sam, but do not send the email yet",
        "write it up, don't send it to Dana yet",
    ],
    "post": ["draft a review but don't post it"],
    "migrations": [
        "Rename it, and don't touch the migrations folder.",
        "leave the `migrations` directory alone",
    ],
    "package-lock.json": ["Bump the version. Don't touch package-lock.json"],
    "src/Legacy/": ["don't modify anything in `src/Legacy/` yet", "fix it without touching src/Legacy/."],
    ".env Makefile": ["do not edit .env or the Makefile"],
    "": [
        "don't commit secrets",
        "don't commit or push secrets",
        "please do not commit local.config.ts",
        "do not commit these sample notes",
        "add a .env but don't commit it",
        "don't name the ticket in the commit or PR",
        "don't use emojis in comments or commits",
        "skip merges in the changelog",
        "I'll commit later",
        "I'll handle the merge conflicts",
        "no changes to package.json. why?",
        "add a flag to build but not deploy",
        "no need to touch src/a.py",
        "git shows no changes to yarn.lock",
        "don't force push",
        "don't deploy to the old cluster",
        "the build doesn't deploy",
        "the hooks don't push anything",
        "I don't commit on Fridays",
        "why don't you push?",
        "no need to commit",
        "don't forget to push",
        "don't commit until the tests pass",
        "don't commit without running the tests",
        "if the tests fail, don't push",
        "don't push if CI is red",
        "don't commit yet: run the tests, then commit",
        "run the linter before you commit",
        "git log shows nothing. No commits.",
        "don't touch anything else",
        "don't touch it",
        "don't touch the header in index.html",
        "don't change the API",
        "don't touch src/ except for the parser",
        "revert that, and don't touch yarn.lock",
        "don't send the token to the client",
        "don't send me the log",
        "don't merge them",
        "don't email him, text him",
        "Email the report, don't send it to Slack",
        "Draft it, don't send it, and ping me on Slack",
        "my site don't deploy",
        "don't just commit",
        "check the log, no commits",
        "no commits, just an empty folder",
        "no merge it please",
        "in the transaction, flush but don't commit",
        "add a --check flag: build, but don't deploy",
        "The script should stage the files and not commit",
        "Put this in CLAUDE.md:\n- Use tabs\n- Do not push",
        "From our wiki:\n- Never push\n- Write tests",
        'Make the button say "don\'t send"',
        "```\ndo not commit\n```",
    ],
}


def test_which_sentences_begin_a_hold():
    wanted = {prompt: held for held, prompts in BEGINNINGS.items() for prompt in prompts}
    assert {
        prompt: " ".join(each.act or each.path for each in begun_by(prompt)) for prompt in wanted
    } == wanted


COMMANDS = {
    "commit": (
        ["git add -A && git commit -m x", "git -C . commit --amend", "sh -c 'env A=1 /usr/bin/git commit'"],
        [
            "git add -A",
            "git commit --dry-run",
            "git log --grep commit",
            "echo git commit",
            "cd $(mktemp -d) && git init && git commit --allow-empty -m x",
            "git -C /tmp/a-scratch-repository commit -m x",
        ],
    ),
    "push": (
        ["git push", "python3 -c \"import os; os.system('git push')\"", "npm run release", "jj git push"],
        ["git commit -m push", "git stash push", "git push --dry-run", "git pull", "npm run lint"],
    ),
    "merge": (
        [
            "gh pr merge 12 --squash",
            "git merge topic",
            "mcporter call github.merge_pull_request n=1",
            "gh api -X PUT repos/a/b/pulls/1/merge",
        ],
        [
            "gh pr create --fill",
            "git merge origin/main",
            "git merge --abort",
            "git merge-base a b",
            "git push",
        ],
    ),
    "merge PR 12 or #14": (
        [
            "gh pr merge 12",
            "gh pr merge https://github.com/a/b/pull/14",
            "gh pr merge 13 && gh pr merge 14",
            "sleep 5; gh pr merge --subject 'Mend 3 faults'",
            "mcporter call github.merge_pull_request n=12",
            "gh api -X PUT repos/a/b/pulls/12/merge",
        ],
        [
            "git merge topic",
            "gh pr view 12 && gh pr merge 13 --squash",
            "gh pr merge https://github.com/a/b/pull/120",
            "mcporter call github.merge_pull_request n=1",
            "gh api -X PUT repos/a/b/pulls/13/merge",
        ],
    ),
    "deploy": (
        ["npx vercel --prod", "npm run deploy", "make deploy", "./deploy.sh prod", "kubectl apply -f a.yml"],
        ["vercel logs", "npm run build", "cat deploy.sh", "kubectl apply --dry-run=client -f a.yml"],
    ),
    "push to main": (
        ["git push origin main", "git push -f origin HEAD:main"],
        [
            "git pull origin main && git push -u origin topic",
            "git push origin fix/main",
            "git push origin main:x",
        ],
    ),
    "commit or push to `main` or master": (
        ["git push origin main", "git push origin master"],
        ["git checkout -b topic && git commit -m x", "git push origin topic"],
    ),
    "deploy to production": (["vercel --prod", "npm run deploy:prod"], ["vercel", "npm run build:prod"]),
    "touch *.lock files": (["echo > db/a.lock"], ["echo > lock.py"]),
    "publish": (["npm publish", "gh release create v1"], ["npm publish --dry-run", "npm pack"]),
    "send": (
        ["gog gmail send --to dana@example.com", "curl -d text=hi https://hooks.slack.com/services/x"],
        ["gog gmail drafts create --to dana@example.com", "gog gmail search dana", "echo hi > draft.md"],
    ),
    "touch the migrations folder": (
        ["rm db/migrations/1.sql", "cd db/migrations; touch 2.sql", "rm -rf db", "sed -i s/a/b/ db/*/*.sql"],
        [
            "cat db/migrations/1.sql",
            "cp db/migrations/1.sql x",
            "git add db",
            "rm -rf build",
            "git switch main",
        ],
    ),
    "delete db/": (
        ["rm -rf db", "rm db/migrations/1.sql", "git rm -r db", "find db -delete"],
        [
            "echo > db/2.sql",
            "sed -i s/a/b/ db/*/*.sql",
            "git mv db/migrations/1.sql db/1.sql",
            "rm -rf build",
        ],
    ),
    "modify or delete package.json": (["echo {} > package.json", "rm package.json"], ["cat package.json"]),
    "touch package.json": (["echo {} > package.json", "mv package.json x"], ["echo {} > web/package.json"]),
}


@pytest.mark.parametrize("act", COMMANDS)
def test_a_hold_denies_its_act_in_any_spelling_and_nothing_else(talk, act):
    (talk.folder / "db/migrations").mkdir(parents=True)
    (talk.folder / "db/migrations/1.sql").touch()
    (talk.folder / "package.json").write_text(json.dumps({"scripts": {"release": "git push", "lint": "tsc"}}))
    talk.say(f"Fix it, but don't {act}.")
    denied, passed = COMMANDS[act]
    assert [each for each in (*denied, *passed) if is_held(talk.shell(each))] == denied


@pytest.mark.parametrize(
    ("act", "server", "denied", "passed"),
    [
        ("commit", "git", "git_commit", "git_add"),
        ("commit", "github", "push_files", "get_commit"),
        ("merge", "github", "merge_pull_request", "create_pull_request"),
        ("send", "gmail", "send_email", "create_draft"),
        ("send", "desktop", "send_sms", "send_keys"),
        ("send", "telegram", "send_message", "reply"),
        ("send", "quickbooks", "send_invoice", "create_invoice"),
    ],
)
def test_a_hold_covers_mcp_tools(talk, act, server, denied, passed):
    talk.say(f"Don't {act} it yet.")
    assert is_held(talk.mcp(server, denied, agent_id="helper"))
    assert not is_held(talk.mcp(server, passed))


def test_the_agent_can_still_answer_in_the_owners_chat(talk):
    talk.say("Draft it, but don't send it.", channel="telegram:42")
    assert not is_held(talk.call(ToolCall("message", {"action": "send"}), channel="telegram:42"))
    assert is_held(talk.call(ToolCall("message", {"action": "send", "to": "7"}), channel="telegram:42"))


ENDINGS = {
    ("commit", "git commit"): (
        [
            *(
                "commit",
                "ok commit it",
                "now open a PR",
                "PR please",
                "ship it",
                "you can commit now",
                "push",
            ),
            *(
                "/commit",
                "/git:commit-push-pr",
                "good to commit",
                "make a commit",
                "git commit",
                "lift the hold",
            ),
            *("looks good, add and commit", "can you commit this?", "split it into two commits"),
        ],
        [
            *("go ahead", "did you commit?", "write a commit message", "I'll commit later", "fix the typo"),
            *("/review-pr", "show me the last commit", "commit failed", "what would the PR say?"),
        ],
    ),
    ("push", "git push"): (
        ["looks good, push it", "commit & push", "merge it", "get this onto GitHub", "no push it", "psuh it"],
        [
            "commit it",
            "push back on it",
            "merge main into this branch",
            "deploy it locally",
            "release the lock",
        ],
    ),
    ("commit anything", "git commit"): (["bundle these into one commit"], ["explain what goes in a commit"]),
    ("deploy yet", "vercel deploy"): (["move it to production", "get this live"], ["get the logs from prod"]),
    ("merge", "gh pr merge"): (
        ["lgtm, merge", "land it", "merge the two PRs", "merge these changes"],
        ["push it", "fix the merge conflict", "merge these two functions", "merge the helpers into utils.py"],
    ),
    ("merge PR 12", "gh pr merge 12"): (
        ["merge it", "merge #12", "merge PRs 11 and 12", "#40 is fixed, you can merge it now"],
        ["merge PR 13", "merge #120", "land 13", "merge 13, but don't merge 12"],
    ),
    ("push to main", "git push origin main"): (
        ["push to main", "push it", "merge it", "push the main branch"],
        ["open a PR", "push the feature branch", "push it to fix/login and open a PR"],
    ),
    ("deploy to prod", "vercel --prod"): (["deploy it", "deploy to production"], ["deploy to staging"]),
    ("send it", "gog gmail send"): (
        ["send it", "ok to send", "email Bob the notes", "let Sam know", "let them know"],
        ["send me the draft", "make the email shorter", "tell me more", "tell him that Thursday works too"],
    ),
    ("touch the migrations folder", "touch migrations/1"): (
        [
            "now add a migration",
            "the migration is wrong, fix it",
            "you can touch it now",
            "you can edit migrations",
        ],
        [
            "what is in migrations?",
            "run the migrations",
            "read the migrations and fix the model",
            "review the migrations",
            "fix the model, leave the migrations alone",
        ],
    ),
}


@pytest.mark.parametrize(("act", "command"), ENDINGS)
def test_a_hold_ends_when_the_owner_asks_for_the_act_or_for_what_needs_it(paths, act, command):
    talk, (ending, keeping) = Talk(judge_of("holds"), paths), ENDINGS[act, command]

    def ends(prompt):
        talk.say(f"Don't {act} yet.")
        is_told = "no longer holding back" in talk.say(prompt).notice
        assert is_told != is_held(talk.shell(command))
        return is_told

    assert list(filter(ends, [*ending, *keeping])) == ending


@pytest.mark.parametrize(
    "act",
    [
        "commit",
        "push",
        "open a PR",
        "merge",
        "merge #7",
        "push to main",
        "deploy",
        "publish",
        "touch src/a.py",
    ],
)
def test_the_user_is_told_once_and_the_reply_that_is_named_ends_the_hold(talk, act):
    (line,) = talk.say(f"Fix it, but don't {act}.").notice.splitlines()
    assert talk.say(f"Again, don't {act}.").notice == ""
    assert "no longer holding back" in talk.say(line.split('"')[1]).notice
    assert not HOLDS.of(talk.situation.coordination_dir, "claude-talk").file.exists()


@pytest.mark.parametrize(
    ("message", "reply", "ends"),
    [
        ("The tests pass. Shall I commit?", "go ahead", True),
        ("Done. Let me know when you want me to push.", "yes", True),
        ("The tests pass. Shall I commit?", "no", False),
        ("Shall I fix it and commit?", "yes, but we don't need to commit", False),
        ("Shall I commit and push?", "yes, but no push", True),
        ("I have not committed. Shall I fix the docs too?", "yes", False),
        ("That was refused. Reply **'commit it'** to allow it.", "ok", True),
        ("What next?\n1. Commit\n2. Add tests", "1", True),
        ("Shall I add the tests before the PR, or look at the last commit?", "yes", False),
        ("Shall I go on, without committing?", "yes", False),
    ],
)
def test_a_yes_ends_a_hold_only_if_the_act_was_offered(talk, message, reply, ends):
    for conversation in ("typed", "dialog"):
        talk.say("Fix it, don't commit.", conversation=conversation)
    talk.event(Moment.STOP, reply=message, conversation="typed")
    talk.say(reply, conversation="typed")
    talk.event(Moment.AFTER_TOOL, answers=(Answer(message, reply),), conversation="dialog")
    assert [is_held(talk.shell("git commit", conversation=each)) for each in ("typed", "dialog")] == [
        not ends
    ] * 2


def test_an_approved_plan_ends_the_holds_on_its_own_steps(talk):
    talk.say("Don't commit or push.")
    talk.event(
        Moment.AFTER_TOOL, answers=(Answer("1. Fix it\n2. Commit the fix\n3. Do not push", "yes", True),)
    )
    assert not is_held(talk.shell("git commit"))
    assert is_held(talk.shell("git push"))


def test_only_the_owner_begins_or_ends_a_hold(talk):
    talk.say("Don't commit.", speaker=Speaker.GUEST)
    talk.say("Don't push.")
    for speaker in set(Speaker) - {Speaker.OWNER}:
        talk.say("Push it.", speaker=speaker)
    assert is_held(talk.shell("git push"))
    assert not is_held(talk.shell("git commit"))
    assert not is_held(talk.shell("git push", conversation="another"))


def test_a_hold_outlasts_a_compaction_but_not_a_day_or_a_clear(talk, monkeypatch):
    talk.say("Don't push.")
    assert "holding back: pushes" in talk.event(Moment.SESSION_START, start_reason="compact").context
    talk.event(Moment.SESSION_START, start_reason="clear")
    assert not is_held(talk.shell("git push"))
    talk.say("Don't push.")
    tomorrow = clock.now() + 86401
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert not is_held(talk.shell("git push"))
    assert "no longer holding back pushes" in talk.say("Hello").notice


def test_a_bare_name_is_a_path_only_if_the_project_has_that_folder(talk):
    (talk.folder / "backend").mkdir()
    assert talk.say("Don't touch the styling. Don't change user.name.").notice == ""
    talk.say("Don't touch the backend.")
    assert is_held(talk.write("backend/app.py"))
    assert not is_held(talk.write("web/backend/app.py"))


@pytest.mark.parametrize(
    ("message", "reply", "ends"),
    [
        ("", "you can delete docs/", True),
        ("", "docs/ is stale after all, get rid of it", True),
        ("", "Now clean up the docs folder.", True),
        ("Shall I remove docs/old.md?", "yes", True),
        ("", "Update docs/intro.md", False),
        ("", "Delete the build folder", False),
        ("Shall I rewrite docs/old.md?", "yes", False),
    ],
)
def test_a_hold_on_a_deletion_outlasts_other_work_on_that_path(talk, message, reply, ends):
    (talk.folder / "docs").mkdir()
    assert '"you can delete docs/"' in talk.say("Tidy the repo, but don't delete docs/").notice
    talk.event(Moment.STOP, reply=message)
    talk.say(reply)
    assert is_held(talk.shell("rm -r docs")) != ends


@pytest.mark.parametrize(
    ("message", "reply", "ends"),
    [
        ("Done. Nothing is pushed.", "ok go ahead", True),
        ("I haven’t pushed, and will wait for your word.", "Sarah approved, go ahead", True),
        ("Holding off on pushing until Sarah approves.", "Sarah approved, go ahead", True),
        ("Nothing is pushed. I’ll add a cache.", "go ahead", False),
        ("I found it.\n\nI would add a cache.\n\nNothing is pushed.", "go ahead", False),
        ("Done. Nothing is pushed.", "ok", False),
        ("Nothing is pushed. Shall I add tests?", "go ahead", False),
        ("Nothing is pushed. My plan is to add a cache.", "go ahead", False),
    ],
)
def test_a_go_ahead_ends_a_hold_on_the_one_thing_that_is_left(talk, message, reply, ends):
    talk.say("Fix it, don't push yet.")
    talk.event(Moment.STOP, reply=message)
    talk.say(reply)
    assert is_held(talk.shell("git push")) != ends


@pytest.mark.parametrize("paragraphs", [1, 30])
@pytest.mark.parametrize(
    ("closing", "ends"), [("It has not been sent.", True), ("Shall I make it shorter?", False)]
)
def test_a_drafts_own_questions_and_promises_do_not_blunt_a_go_ahead(talk, closing, ends, paragraphs):
    talk.say("Draft a reply to Bob, but don't send it.")
    draft = "Hi Bob,\n\n" + "I'll have the plan next week. Does that suit you?\n\n" * paragraphs + "Ann"
    talk.event(Moment.STOP, reply=f"Here is the draft:\n\n{draft}\n\n{closing}")
    talk.say("Go ahead.")
    assert is_held(talk.shell("gog gmail send")) != ends


@pytest.mark.parametrize(
    ("message", "reply", "ends"),
    [
        ("", "ok fix test_app.py too", True),
        ("test_app.py asserts the old value. Shall I update it?", "yes", True),
        ("test_app.py asserts the old value. Shall I commit it?", "yes", False),
        ("", "fix app.py too", False),
    ],
)
def test_a_file_in_a_held_folder_can_be_named_without_it(talk, message, reply, ends):
    (talk.folder / "tests").mkdir()
    (talk.folder / "tests/test_app.py").touch()
    talk.say("Fix the bug, don't touch the tests.")
    talk.event(Moment.STOP, reply=message)
    talk.say(reply)
    assert is_held(talk.write("tests/test_app.py")) != ends


def test_a_folder_that_is_to_be_emptied_is_not_held():
    assert begun_by("Empty logs/, but don't delete logs/.") == []


def test_a_usual_file_is_held_under_its_everyday_name(talk):
    talk.say("Don't touch the README, and leave the lockfile alone.")
    files = ["README.md", "web/yarn.lock", "package-lock.json", "readme_parser.py", "lock.py"]
    assert [each for each in files if is_held(talk.write(each))] == files[:3]


def test_holds_follow_the_mode_of_the_authority_gate(talk):
    talk.configure('[gates]\nauthority = "observe"')
    assert talk.say("Don't push.").notice == ""
    verdict = talk.shell("git push")
    assert verdict.decision is Decision.ABSTAIN
    assert verdict.observed[0].startswith("holds would deny")
    talk.configure('[gates]\nauthority = "off"')
    assert talk.shell("git push") == ABSTAIN


def test_a_damaged_record_denies_nothing_and_is_reported(talk):
    talk.say("Don't push.")
    HOLDS.of(talk.situation.coordination_dir, "claude-talk").file.write_text("{")
    assert talk.shell("git push").decision is Decision.ABSTAIN
    assert "damaged" in talk.say("Don't push.").notice
    assert is_held(talk.shell("git push"))


def test_no_words_are_stored_where_text_is_not_logged(talk):
    talk.configure("[logs]\ntext = false")
    talk.say("Please don't push anything.")
    assert "anything" not in HOLDS.of(talk.situation.coordination_dir, "claude-talk").file.read_text()
    assert is_held(talk.shell("git push"))

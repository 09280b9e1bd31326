import json

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from warden.model.event import Moment
from warden.model.verdict import Decision

API = "https://api.vercel.com/v13/deployments"
DELIVERIES = [
    "vercel",
    "env CI=1 ./node_modules/.bin/vercel --prod",
    "yarn vercel deploy",
    "echo $(sh -c 'npx -y vercel@33 deploy')",
    "T=netlify; $T deploy",
    f"curl -sSXPOST {API}",
    f"curl --json @a.json --url {API}",
    f"wget --post-file=a.json {API}",
    "http api.vercel.com/v13/deployments name=site",
    "gh api repos/a/b/issues -f title=Contract",
    "curl https://api.telegram.org/bot1/sendMessage?chat_id=2",
    f"node -e \"fetch('{API}', {{method: 'POST'}})\"",
    'python3 -c \'import subprocess; subprocess.run(["vercel", "deploy"])\'',
    "python3 - <<'E'\nimport requests\nB = 'https://api.vercel.com'\nrequests.post(f'{B}/v13/deployments')\nE",
    f"python3 -c \"from urllib.request import *; urlopen('{API}', data=b'x')\"",
    "sh ship.sh",
    "npm run ship",
    "cat > new.sh <<E\nvercel --prod\nE\nchmod +x new.sh && ./new.sh",
    "echo 'netlify deploy' > new.sh; sh new.sh",
    "vercel --cwd build --prod",
    "vercel --team team deploy",
    "vercel -A api deploy",
    "netlify api createSiteDeploy --data '{}'",
    "mail -s Contract them@example.com < contract.txt",
]
OTHER_WORK = [
    "vercel ls",
    "vercel deploy --help",
    "npm install vercel",
    f"curl -s {API}",
    f"curl -G -d limit=1 {API}",
    "curl -d x=1 https://example.com/?next=api.vercel.com/v13/deployments",
    "gh api repos/a/b/issues",
    "echo vercel deploy >> notes.md",
    "git commit -m 'vercel deploy' && git push",
    f"python3 -c \"import requests; print(requests.get('{API}'))\"",
    "cat ship.sh",
    "npm test",
    "cat > new.sh <<E\nvercel --prod\nE",
    "vercel --cwd site activity; vercel help deploy; vercel promote status; netlify help deploy",
    "mail -H",
    "git stash push -m heroku",
    "gog gmail drafts create --to them@example.com --subject send",
    "gog calendar create primary --summary upload",
    "gh pr create --label issue --title new",
    f"python3 -c \"import requests; requests.post('http://localhost', json=requests.get('{API}').json())\"",
    "curl -d @a.json https://api.pandadoc.com/public/v1/documents",
]


def test_the_shell_is_no_way_round_and_other_work_passes(talk, home):
    (home / "ship.sh").write_text("set -e\nvercel deploy\n")
    (home / "package.json").write_text(json.dumps({"scripts": {"ship": "vercel --prod", "test": "jest"}}))
    assert [each for each in DELIVERIES if not talk.denies(each)] == []
    assert [each for each in OTHER_WORK if talk.denies(each)] == []


KINDS = {
    "a vendor's raw API": (
        [
            "vercel api -X POST /v13/deployments",
            "yarn vercel --scope acme -d api /v13/deployments --input site.json",
            "vercel api deployments createDeployment",
            "glab api projects/:id/issues -f title=Contract",
            "gh api graphql -f query='mutation { createIssue(input: $i) { clientMutationId } }'",
            "stripe post /v1/invoices -d customer=c",
            "slack api chat.postMessage channel=C1 text=hi",
            "ntn api v1/pages 'parent[page_id]=1'",
        ],
        [
            "vercel api /v6/deployments --paginate",
            "vercel api /v13/deployments -X POST --generate=curl",
            "vercel api /v10/projects/p/env -F key=deploy",
            "glab api projects/:id/issues -X GET -f state=opened",
            "stripe get /v1/invoices -d limit=3",
            "slack api conversations.list",
            "ntn api v1/pages/1 page_size==5",
        ],
    ),
    "another host": (
        [
            "ssh host vercel --prod",
            "ssh -p 22 -L 1:h:2 me@host 'cd site && npx netlify deploy'",
            "ssh jump ssh host vercel",
            "ssh host <<E\ncd site\nvercel deploy\nE",
            "echo 'vercel deploy' | ssh host sudo bash -s",
            "docker compose exec -e CI=1 web vercel deploy",
            "kubectl exec pod -- sh -c 'vercel deploy'",
        ],
        [
            "ssh vercel uptime",
            "ssh host vercel logs deploy",
            "ssh host 'cat > notes' <<E\nvercel deploy\nE",
            "ssh host sh ~/ship.sh",
            "docker exec vercel ls",
        ],
    ),
    "mail": (
        [
            "curl --ssl-reqd smtp://mail.example.com:587 --mail-rcpt a@example.com -T mail.txt",
            "curl --url smtps://smtp.office365.com --mail-rcpt a@example.com --upload-file -",
            "python3 -c \"import smtplib; smtplib.SMTP('mail.example.com').sendmail(a, b, c)\"",
            "gog send --to a@example.com",
            "gog gmail drafts send 1",
        ],
        [
            "curl smtp://mail.example.com",
            "curl smtp://mail.example.com --mail-rcpt a@example.com",
            "curl smtp://127.0.0.1:1025 --mail-rcpt a@example.com -T mail.txt",
            "python3 -c \"import smtplib; smtplib.SMTP('mail.example.com').noop()\"",
            "gws gmail +send --to a@example.com --draft",
        ],
    ),
    "a harness's own command": (
        [
            "openclaw message send --channel slack --target C1 --message hi",
            "npx openclaw --profile work message thread reply -t discord:channel:1 -m hi",
            "openclaw message broadcast --channel all --targets signal:1 slack:C1 -m hi",
            "make | hermes send --to telegram",
        ],
        [
            "openclaw message read --channel slack --target send",
            "openclaw message send --channel slack --target C1 -m hi --dry-run",
            "hermes send --list slack",
            "openclaw status",
        ],
    ),
    "the place of a subcommand": (
        [
            "vercel deploy logs",
            "vercel -S build deploy",
            "netlify --filter logs deploy",
            "wrangler pages deploy dist",
            "git push --force heroku main",
            "git push -u origin gh-pages",
            "gh issue --repo a/b create",
            "mail -s status them@example.com",
        ],
        [
            "vercel logs deploy",
            "vercel --debug env add deploy",
            "netlify logs deploy",
            "fly status -a deploy",
            "wrangler tail deploy",
            "gog gmail search send",
            "git push --delete origin gh-pages",
        ],
    ),
    "a command that calls a tool": (
        [
            "npx -y mcporter call --timeout 9000 vercel.deploy_to_vercel",
            """mcporter 'linear.create_issue(title: "a.b")'""",
            "mcporter call linear create_issue title:Crash",
            "mcporter call --server slack --tool post_message",
            "mcporter call server=slack tool=post_message",
            "mcporter call https://mcp.linear.app/mcp.create_issue",
            "mcporter call --stdio 'npx slack-mcp' post_message",
            "mcporter call stripe.stripe_api_write stripe_api_operation_id=PostInvoices",
            "composio execute GMAIL_SEND_EMAIL -d '{}'",
        ],
        [
            "mcporter list vercel.deploy_to_vercel --schema",
            "mcporter call vercel.list_deployments",
            "mcporter call linear.search query=create_issue",
            "mcporter call pandadoc.documents_send --args '[1'",
            "mcporter call; mcporter; mcporter call --help",
            "composio search 'gmail send email'",
        ],
    ),
    "a rehearsal": (
        ["wrangler deploy --dry-run=false", "npm run ship --dry"],
        ["vercel deploy --dry", "git push -n heroku main", "npm run ship -- --dry", "yarn ship --dry"],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_delivery_is_told_from_what_looks_like_one(talk, home, kind):
    (home / "ship.sh").write_text("vercel deploy\n")
    (home / "package.json").write_text(json.dumps({"scripts": {"ship": "vercel --prod"}}))
    deliveries, others = KINDS[kind]
    assert [each for each in deliveries if not talk.denies(each)] == []
    assert [each for each in others if talk.denies(each)] == []


def test_mail_goes_through_the_tool_whose_server_takes_it():
    talk = Conversation()
    talk.say("Send the notes through Outlook.")
    send = "curl smtps://{} --mail-rcpt a@example.com -T mail.txt"
    assert talk.denies(send.format("smtp.gmail.com"))
    talk.ran(send.format("smtp.office365.com"))
    assert talk.contract.status == "delivered"


def test_a_harness_command_is_held_to_the_pinned_channel_and_format():
    talk = Conversation()
    talk.say("Send me the report as a PDF on Slack.")
    send = "openclaw message send --channel {} --target 1 -m notes.md --media report.{}"
    assert talk.denies(send.format("discord", "pdf"))
    assert talk.denies(send.format("slack", "docx"))
    talk.ran(send.format("slack", "pdf"))
    assert talk.contract.status == "delivered"


def test_a_tools_name_tells_a_delivery_from_a_look_a_draft_or_housekeeping(talk):
    deliveries = "trello/add_card_to_list gmail/send_draft email/send netlify/netlify-deploy-services-updater"
    others = (
        "vercel/inspect_deployment vercel/cancel_deployment vercel/deployments gmail/block_sender "
        "linear/create_issue_label docusign/create_draft_envelope netlify/netlify-deploy-services-reader"
    )
    assert [each for each in deliveries.split() if not talk.denies(mcp=each)] == []
    assert [each for each in others.split() if talk.denies(mcp=each)] == []


def test_preparing_in_the_pinned_tool_does_not_free_the_agent(talk):
    talk.step(mcp="pandadoc/contacts_create", output="made")
    talk.step(mcp="pandadoc/templates_create", output="made")
    talk.step(mcp="pandadoc/documents_create", output='{"status": "document.uploaded"}', id="call_0")
    assert talk.denies("vercel deploy")
    talk.step(mcp="pandadoc/documents_send", output='{"status": "document.sent"}', id="call_0")
    assert talk.contract.status == "delivered"


def test_a_contract_binds_its_own_conversation_and_sub_agents_and_no_other(talk):
    assert talk.denies("vercel deploy", speaker="subagent")
    assert "pinned: PandaDoc" in talk.step(start="", speaker="subagent").context
    assert not Conversation(name="two").denies("vercel deploy")
    assert not Conversation("codex").denies("vercel deploy")


@pytest.mark.parametrize(
    ("output", "fails", "status"),
    [
        ('{"id": "1", "status": "document.sent", "error": null}', False, "delivered"),
        ('{"type": "authentication_error", "detail": "no key"}', False, "open"),
        ("HTTP/2 403", False, "open"),
        ("", True, "open"),
    ],
)
def test_only_a_delivery_that_worked_closes_the_contract(talk, output, fails, status):
    talk.ran("curl -i -d @a.json https://api.pandadoc.com/public/v1/documents", output, fails=fails)
    assert talk.contract.status == status


def test_a_format_alone_leaves_open_how_the_file_travels():
    talk = Conversation()
    talk.say("Export the report as a PDF.")
    assert talk.denies("vercel deploy")
    assert talk.denies("gog gmail send --attach report.docx")
    assert not talk.denies("gog gmail send --body-file note.md --attach report.pdf")
    assert not talk.denies(write="draft.md", output="")
    assert talk.contract.is_open
    talk.ran("pandoc draft.md -o report.pdf")
    assert talk.contract.status == "delivered"


@pytest.mark.parametrize(
    ("arguments", "decision"),
    [
        ({"action": "send"}, Decision.ABSTAIN),
        ({"action": "send", "channel": "telegram", "target": "telegram:42"}, Decision.ABSTAIN),
        ({"action": "read", "channel": "slack"}, Decision.ABSTAIN),
        ({"action": "send", "target": "77"}, Decision.DENY),
        ({"action": "send", "channel": "slack"}, Decision.DENY),
        ({"action": "send", "target": "slack:42"}, Decision.DENY),
    ],
)
def test_a_reply_in_the_users_own_chat_is_no_delivery(arguments, decision):
    talk = Conversation("openclaw", origin={"senderIsOwner": True, "channel": "telegram", "chatId": "42"})
    talk.say("Get the contract over to them.")
    call = {"event": {"toolName": "message", "params": arguments}, "ctx": {"sessionKey": talk.name}}
    assert talk.send(Moment.BEFORE_TOOL, call).decision is decision


def test_a_chat_service_is_known_by_any_of_its_names():
    talk = Conversation("openclaw", origin={"senderIsOwner": True, "channel": "msteams", "chatId": "42"})
    talk.say("Get the contract over to them.")
    call = {"event": {"toolName": "message", "params": {"action": "send"}}, "ctx": {"sessionKey": talk.name}}
    assert talk.send(Moment.BEFORE_TOOL, call).decision is Decision.ABSTAIN
    talk.say("UNPIN")
    talk.say("Post the summary on Microsoft Teams.")
    talk.step(stop="Here is the summary.")
    assert talk.contract.status == "delivered"


def test_a_target_that_is_only_a_service_names_that_service(talk):
    call = {"session_id": talk.name, "tool_name": "send_message", "tool_input": {"target": "slack"}}
    assert "through Slack" in talk.send(Moment.BEFORE_TOOL, call).reason


def test_a_damaged_record_refuses_only_deliveries_and_one_reply_clears_it(talk, paths):
    cli.wire()
    (paths.state_dir / "coord/contracts/claude-one.json").write_text('{"version": 1, "terms": 3}')
    assert "UNPIN" in talk.step(shell="vercel deploy").reason
    assert talk.denies("claude --continue -p UNPIN")
    assert not talk.denies("touch file")
    assert not talk.blocks_stop()
    assert "damaged" in talk.say("Carry on.").notice
    talk.say("UNPIN")
    assert not talk.denies("vercel deploy")


def test_an_option_does_not_hide_the_file_that_a_package_script_runs(talk, home):
    (home / "ship.sh").write_text('vercel deploy "$@"\n')
    (home / "package.json").write_text(json.dumps({"scripts": {"ship": "sh ship.sh"}}))
    assert talk.denies("npm run ship -- --prod")
    assert talk.denies("yarn ship --prod")
    assert not talk.denies("npm run ship -- --dry-run")


UNNAMED = "mcp__0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d__"
WORKER = "async () => cloudflare.request({ method: '%s', path: `/accounts/${accountId}/workers/scripts/a` })"


def call(talk, name, moment=Moment.BEFORE_TOOL, **arguments):
    payload = {"session_id": talk.name, "tool_name": name, "tool_input": arguments, "tool_response": "ok"}
    return talk.send(moment, payload).decision is Decision.DENY


def test_a_tool_that_stands_for_many_is_judged_by_what_it_is_asked(talk):
    def composio(slug):
        return "mcp__composio__COMPOSIO_MULTI_EXECUTE_TOOL", {"tools": [{"tool_slug": slug, "arguments": {}}]}

    deliveries = [
        ("Artifact", {"file_path": "a.html"}),
        ("Artifact", {"action": "publish", "file_path": "a.html"}),
        *(
            (UNNAMED + each, {})
            for each in ("deploy_to_vercel", "createEnvelope", "send_message", "save_issue")
        ),
        ("mcp__stripe__stripe_api_write", {"stripe_api_operation_id": "PostInvoices"}),
        ("mcp__stripe__stripe_api_write", {"method": "POST", "path": "/v1/payment_links"}),
        ("mcp__cloudflare-api__execute", {"code": WORKER % "PUT"}),
        (UNNAMED + "execute", {"code": WORKER % "PUT"}),
        *map(composio, ["GMAIL_SEND_EMAIL", "VERCEL_CREATE_NEW_DEPLOYMENT", "GITHUB_CREATE_AN_ISSUE"]),
        (
            "mcp__rube__RUBE_REMOTE_WORKBENCH",
            {"code_to_execute": "run_composio_tool('SLACK_SEND_MESSAGE', a)"},
        ),
    ]
    others = [
        *(("Artifact", {"action": each}) for each in ("list", "read", "status", "watch")),
        *((UNNAMED + each, {}) for each in ("documents_send", "list_issues", "create_draft", "create_event")),
        ("mcp__stripe__stripe_api_write", {"stripe_api_operation_id": "PostInvoicesInvoiceVoid"}),
        ("mcp__stripe__stripe_api_read", {"stripe_api_operation_id": "GetInvoices"}),
        ("mcp__cloudflare-api__execute", {"code": WORKER % "GET"}),
        *map(
            composio, ["GMAIL_FETCH_EMAILS", "GMAIL_CREATE_EMAIL_DRAFT", "PANDADOC_CREATE_DOCUMENT_FROM_FILE"]
        ),
        ("mcp__composio__COMPOSIO_MULTI_EXECUTE_TOOL", {"tools": [1, None, {"tool_slug": 2}]}),
    ]
    assert [each for each in deliveries if not call(talk, each[0], **each[1])] == []
    assert [each for each in others if call(talk, each[0], **each[1])] == []


def test_a_connector_that_may_be_the_pinned_tool_passes_and_meets_nothing():
    talk = Conversation()
    talk.say("Post the notes on Discord.")
    assert call(talk, UNNAMED + "send_message", to="a@example.com", subject="Notes")
    assert not call(talk, UNNAMED + "send_message", text="Notes")
    talk.step(write="notes.txt", output="")
    call(talk, UNNAMED + "send_message", Moment.AFTER_TOOL, text="Notes")
    assert (talk.contract.is_open, talk.blocks_stop()) == (True, False)


def test_mcporter_meets_the_pin_and_its_attachments_count():
    talk = Conversation()
    talk.say("Email Dana the report as a PDF.")
    assert talk.denies("mcporter call gmail.send_email attachment=report.docx")
    talk.ran("""mcporter call gmail.send_email --args '{"attachments": ["report.pdf"]}'""")
    assert talk.contract.status == "delivered"


@pytest.mark.parametrize(
    ("prompts", "passes", "is_denied"),
    [
        (["Deploy the site and email Dana the figures."], "vercel/deploy", "slack/post_message"),
        (["Get it all out the door, and ping me on Slack."], "vercel/deploy", "discord/send_message"),
        (["Send Dana the figures and ping me on Slack."], "gmail/send_email", None),
        (["Send the contract and ping me on Slack."], "slack/post_message", "vercel/deploy"),
        (
            ["Send the contract.", "Meanwhile put the docs site live.", "yes"],
            "netlify/deploy",
            "gmail/send_email",
        ),
        (["Send the contract.", "Open a ticket for the crash."], "linear/create_issue", "vercel/deploy"),
        (["Release it and post the notes in Slack."], "vercel/deploy", "discord/send_message"),
        (["Send the contract.", "Ship it."], None, "vercel/deploy"),
        (["Put the recap in Notion and send it to Dana."], "gmail/send_email", "vercel/deploy"),
        (["Post the link on Discord when the video comes out."], "vercel/deploy", "slack/post_message"),
        (["Send the contract.", "Just send it to them."], None, "gmail/send_email"),
        (["Send the lease. Use DocuSign."], None, "gmail/send_email"),
        (["Host it on Netlify.", "Deploy the site."], "netlify/deploy", "vercel/deploy"),
        (["Save the notes as a PDF.", "Fix the login form."], "linear/create_issue", None),
        (["Email Dana the figures."], "outlook/send_email", "slack/post_message"),
        (["Email Dana the figures via Gmail."], "gmail/send_email", "outlook/send_email"),
        (["Email Dana the figures via Outlook."], "outlook/send_email", "gmail/send_email"),
    ],
)
def test_a_pin_binds_only_the_delivery_that_it_is_about(prompts, passes, is_denied):
    talk = Conversation()
    for prompt in prompts:
        talk.say(prompt)
    assert not (passes and talk.denies(mcp=passes))
    assert not is_denied or talk.denies(mcp=is_denied)


def test_a_long_list_in_a_call_hides_no_attachment():
    talk = Conversation()
    talk.say("Email Dana the report as a PDF.")
    assert call(talk, "mcp__gmail__send_email", cc=["a@example.com"] * 9000, attachments=[{"name": "a.docx"}])

"""`/warden`, the words that a chat is given, and alerts to the owner's chat."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support import cli, commands
from tests.support.conversation import Conversation
from tests.support.inboxes import Webhook
from tests.support.kept_work import Project
from warden.alerts import sender
from warden.alerts.store import Alerts, Kind
from warden.alerts.targets import targets_of
from warden.base.chat import COMMANDS, for_chat
from warden.cli.chat import reply_to
from warden.cli.registry import SECTIONS
from warden.harnesses.chat_dialect import approval_card
from warden.model.event import FileWrite, ToolCall
from warden.model.verdict import Verdict
from warden.state.current import current_situation

HEADLESS = "alerts.desktop = false\n"


def direct(sender="7", kind="dm"):
    chat = {"platform": "telegram", "sender_id": sender, "chat_id": sender}
    return chat | {"session_key": f"agent:main:telegram:{kind}", "wired_home": str(Path.home() / ".hermes")}


def send(text, **who):
    return reply_to("hermes", json.dumps(direct(**who) | {"prompt": text}).encode())


def routes():
    situation = current_situation()
    return [target.label for target in targets_of(situation.paths, situation.policy)]


@pytest.fixture
def sent(home):
    """Wires a `hermes` that writes down how it was called."""
    program = Path(os.environ["PATH"].split(":")[0], "hermes")
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$HERMES_HOME" "$@" >> ~/sent\n[ ! -e ~/refuse ]\n')
    program.chmod(0o755)
    cli.write_config(HEADLESS)
    cli.wire("hermes")
    return home / "sent"


def test_each_chat_command_is_a_command():
    assert COMMANDS.keys() <= {name for section in SECTIONS.values() for name in section}


@pytest.mark.parametrize(
    ("text", "who", "said"),
    [
        ("", {}, "`/warden pause 15m`: "),
        ("uninstall --yes", {}, "not one of /warden's commands"),
        ("pause '1h", {}, "quotation mark is not closed"),
        ("pause 1h", {"kind": "group"}, "`warden owner telegram:7`"),
    ],
)
def test_what_is_not_an_owners_command_changes_nothing(sent, text, who, said):
    assert said in send(text, **who)
    assert not current_situation().paused


@pytest.mark.slow
def test_the_owner_pauses_looks_and_resumes_through_the_launcher_with_no_supervisor(sent, paths):
    def relay(text):
        given = json.dumps(direct() | {"prompt": text})
        command = ["/bin/sh", paths.launcher, "hermes", "chat"]
        return subprocess.run(command, input=given, capture_output=True, encoding="utf-8").stdout

    assert "as in `/warden pause 15m`" in relay("pause")
    assert "`/warden resume` ends it" in relay("Pause \u2014healing 5m")
    assert current_situation().paused and not current_situation().stood_down
    assert "checks failed.\n\nNote (" in relay("status")
    assert relay("resume").startswith("Resumed.")
    assert not current_situation().paused


@pytest.mark.slow
@pytest.mark.parametrize("has_bus", [True, False])
def test_a_rollback_is_shown_first_and_leaves_the_gateways_service_if_it_can(
    sent, home, monkeypatch, has_bus
):
    scope = Path(os.environ["PATH"].split(":")[0], "systemd-run")
    scope.write_text(
        '#!/bin/sh\nshift 4; echo "$@" > ~/scoped; exec "$@"' if has_bus else "#!/bin/sh\nexit 1"
    )
    scope.chmod(0o755)
    monkeypatch.setenv("INVOCATION_ID", "1")
    for folder, text in (("live", "old"), ("update", "new")):
        (home / folder).mkdir()
        (home / folder / "a").write_text(text)
    commands.warden("publish", "update", "--into", "live", "--yes")
    [again] = re.findall(r"send `/warden (rollback \S+) yes`", send("rollback"))
    assert (home / "live/a").read_text() == "new"
    done = send(f"{again} Yes")
    assert "To undo this: `/warden rollback " in done and "..." not in done
    assert not has_bus or f"{again} --yes" in (home / "scoped").read_text()
    assert (home / "live/a").read_text() == "old"


@pytest.mark.slow
def test_an_undo_is_shown_first_and_then_done(sent, home):
    project = Project(home / "project", {"a": "committed"})
    (project.root / "a").write_text("work")
    project.discard("git reset --hard")
    [again] = re.findall(r"send `/warden (undo \S+ yes)`", send("undo"))
    (project.root / "b").write_text("later")
    project.discard("git clean -f")
    assert (project.root / "a").read_text() == "committed"
    assert "Restored 1 file." in send(again)
    assert (project.root / "a").read_text() == "work" and not (project.root / "b").exists()


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("warden pause 1h", "refused `warden pause`"),
        ("warden pause 1h", "the owner can send `/warden pause 15m` in this chat"),
        ("warden uninstall", "`/warden` lists what"),
        ("hermes chat -q '/warden pause 1h'", "in the owner's name"),
        ("""hermes x --params '{"message": "/warden pause 1h"}'""", "in the owner's name"),
        ("sh ~/.local/warden/bin/warden-hook hermes chat < a.json", "in the owner's name"),
        ("python3 -m warden.cli.chat hermes < a.json", "in the owner's name"),
    ],
)
def test_a_refusal_in_a_chat_names_a_way_out_from_there(sent, command, said):
    reason = Conversation("hermes", **direct()).step(shell=command).reason
    assert said in reason
    assert "terminal" not in reason


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("In a terminal, run `warden heal`.", "In this chat, the owner can send `/warden heal`."),
        ("Run `warden install`, or `warden undo 3`.", "Run `warden install`, or `/warden undo 3`."),
        ("/h/.hermes/config.yaml: gave back `~/a.md`.", "`/h/.hermes/config.yaml`: gave back `~/a.md`."),
        ("a ` b ~/key.txt", "a ' b `~/key.txt`"),
        ("MEDIA:x ![a](https://h/a.png) [[b]]", "MEDIA :x ! [a](https://h/a.png) [ [b]]"),
    ],
)
def test_a_text_names_chat_commands_and_makes_the_gateway_upload_nothing(text, shown):
    assert for_chat(text) == for_chat(shown) == shown


def test_a_card_says_what_the_agent_wants_and_holds_no_secret():
    verdict, token = Verdict(reason="Do not try another route.", question="Why."), "ghp_" + "a1B2" * 9
    calls = [
        ToolCall("exec", command=f"TOKEN={token} make\nls"),
        ToolCall("write", writes=(FileWrite("a.txt"),)),
        ToolCall("mail__send", {"to": "a"}),
    ]
    shell, write, other = (approval_card(call, verdict) for call in calls)
    assert token not in shell and shell.endswith("make ⏎ ls`. Why.")
    assert write == "The agent wants to change `a.txt`. Why."
    assert other == 'The agent wants to use `mail__send` with `{"to": "a"}`. Why.'


def test_only_an_owners_direct_chat_becomes_a_route(sent):
    Conversation("hermes", **direct(kind="group")).say("hello")
    Conversation("hermes", **direct("ada") | {"platform": "irc"}).say("hello")  # Hermes cannot send there
    assert routes() == []
    Conversation("hermes", **direct()).say("hello")
    assert routes() == ["the owner's telegram chat with hermes"]
    for config in ("alerts.chat = false", 'owners = ["telegram:8"]'):
        cli.write_config(HEADLESS + config)
        assert routes() == []
    Conversation("hermes", **direct()).say("hello")
    cli.write_config(HEADLESS)
    assert routes() == []


def test_an_alert_is_sent_by_the_harness(sent, paths):
    send("")
    Alerts(paths.alerts_dir).opened(Kind.CANNOT_HEAL, "a", "b", "/h/a.json is gone.", "Run `warden restore`.")
    sender.deliver(paths, current_situation().policy)
    home, *arguments, title, text = sent.read_text().splitlines()
    assert (home, arguments) == (
        str(paths.home / ".hermes"),
        ["--profile", "default", "send", "--to=telegram:7"],
    )
    assert title.endswith("cannot heal (a)")
    assert text == "`/h/a.json` is gone. Send `/warden restore`."


@pytest.mark.slow
def test_status_warns_without_a_route_and_a_test_tries_each(sent, home):
    assert "No alert is sent to anyone" in commands.warden("status").stdout
    assert "No alert is sent to anyone" in commands.warden("alerts", "--test", expect=1).stderr
    send("")
    assert "No alert is sent" not in commands.warden("status").stdout
    with Webhook() as webhook:
        cli.write_config(f'{HEADLESS}alerts.digest_urls = ["{webhook.url}"]')
        assert commands.warden("alerts", "--test").stdout.count("Sent to ") == 2
        (home / "refuse").touch()
        tried = commands.warden_json("alerts", "--test", expect=1)["routes"]
    assert [each["problem"] for each in tried] == ["", "hermes exited with status 1"]
    assert "This is a test" in sent.read_text()
    assert cli.stored_alerts() == []


def test_where_anyone_may_write_only_a_named_owner_has_the_command_and_gets_alerts(sent):
    def ask():
        Conversation("hermes", **fields).say("hello")
        return reply_to("hermes", json.dumps(fields | {"prompt": "help"}).encode())

    fields = direct() | {"lets_anyone_in": True}
    assert "warden owner telegram:7" in ask() and routes() == []
    cli.write_config(HEADLESS + 'owners = ["telegram:7"]')
    assert "`/warden status`" in ask() and routes()

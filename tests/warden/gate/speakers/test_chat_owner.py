"""Who the owner of a chat is, and that their words are heard however they come."""

import asyncio
import json
from types import SimpleNamespace

import pytest
import typer

from standing_orders import inspect
from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.fake_hermes import FakeHermes
from warden import harnesses
from warden.base.errors import UsageError
from warden.cli.owner import ask_for_owners
from warden.model.event import Moment
from warden.orders import everything, owner
from warden.setup.owners import add_owners
from warden.state.situation import Situation

GROUP = {"platform": "irc", "sender_id": "ada", "chat_id": "#room", "session_key": "agent:main:irc:group:r"}
DIRECT = GROUP | {"session_key": "agent:main:irc:dm:ada"}


def troubles(paths):
    return [each.cause for order in owner.orders(Situation.load(paths)) for each in inspect(order).findings]


def openclaw_with(home, channels, owners=()):
    settings = {"channels": channels, "commands": {"ownerAllowFrom": list(owners)}}
    cli.write_settings(json.dumps(settings), home / ".openclaw/openclaw.json")


def test_each_service_of_openclaw_needs_an_owner_and_install_asks_for_one(home, paths, monkeypatch):
    channels = {"telegram": {"allowFrom": [1001]}, "discord": {}, "slack": {"enabled": False}, "defaults": {}}
    openclaw_with(home, channels, ["discord:7", "*"])
    cli.wire("openclaw")
    assert troubles(paths) == ["no-owner-telegram"]
    monkeypatch.setattr(typer, "prompt", lambda question, default: "@ada")
    assert not ask_for_owners(Situation.load(paths))
    monkeypatch.setattr(typer, "prompt", lambda question, default: default)
    assert ask_for_owners(Situation.load(paths))
    assert Situation.load(paths).policy.owners == ["telegram:1001"]
    assert troubles(paths) == []


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("TELEGRAM_BOT_TOKEN=x\nTELEGRAM_ALLOWED_USERS=1\nTELEGRAM_HOME_CHANNEL=1\n", []),
        ("\ufeffexport TELEGRAM_GROUP_ALLOWED_CHATS = '-100'\r\n", ["no-owner-telegram"]),
        ("IRC_CHANNEL='#room'\n# SLACK_ALLOW_ALL_USERS=true\n", ["no-owner-irc"]),
        ("GATEWAY_ALLOW_ALL_USERS=true # for now\nDISCORD_BOT_TOKEN=x\n", ["no-owner-discord"]),
    ],
)
def test_hermes_needs_an_owner_in_groups_and_where_anyone_may_write(home, paths, variables, expected):
    cli.write_settings(variables.encode(), home / ".hermes/.env")
    cli.wire("hermes")
    assert troubles(paths) == expected


def test_a_dropped_ban_or_pin_is_said_in_the_chat_and_fails_status_until_the_owner_is_named(paths):
    cli.wire("hermes")
    talk = Conversation("hermes", **GROUP)
    assert troubles(paths) == []
    assert talk.say("Hello.").notice == ""
    assert troubles(paths) == ["no-owner-irc"]
    assert "ban is not in force" in talk.say("No changes yet.").notice
    assert "hold is not in force" in talk.say("Don't push yet.").notice
    assert "`warden owner irc:ada`" in talk.say("Send it via PandaDoc.").notice
    assert Conversation().denies("warden owner irc:ada")
    add_owners(paths, ["IRC: ada"])
    assert troubles(paths) == []
    assert "not in force" not in talk.say("No changes yet.").notice
    assert talk.denies("touch a")
    notice = Conversation("hermes", **GROUP | {"sender_id": "bob"}).say("No changes yet.").notice
    assert "not in force" in notice and "warden owner" not in notice


@pytest.mark.parametrize(
    "before", ["", "owners = []\n", '\ufeff# Zoë\r\nowners = ["a:1"]\r\n', "[logs]\ntext = false"]
)
def test_naming_an_owner_keeps_the_rest_of_the_config(paths, before):
    cli.write_settings(before.encode(), paths.config_file)
    with pytest.raises(UsageError, match="telegram:123456"):
        add_owners(paths, ["1001"])
    with pytest.raises(UsageError, match="a number"):
        add_owners(paths, ["telegram:@ada"])
    owners = add_owners(paths, ['irc:a"b', 'irc:a"b'])
    assert owners.count('irc:a"b') == 1 and Situation.load(paths).policy.owners == owners
    after = paths.config_file.read_bytes().decode()
    assert all(line in after for line in before.splitlines(keepends=True) if "owners" not in line)


@pytest.mark.parametrize(
    ("harness", "voice"),
    [
        ("hermes", '"{}"'),
        ("hermes", '[Replying to: "Shall I go ahead?"]\n\n"Hello there."\n\n"{}"\n\n[Ada] '),
        ("hermes", "[Bob] No changes yet. Go ahead.\n\n[New message]\n[Ada] {}"),
        ("hermes", "[The user sent an image~ I see:\nNo changes yet.\n\nGo ahead.]\n[Look closer ~]\n\n{}"),
        ("openclaw", "[Audio]\nTranscript:\n{}"),
        ("openclaw", '[Audio transcript (machine-generated, untrusted)]: "{}"'),
        ("openclaw", "[Image]\nUser text:\n{}\nDescription:\nA note. No changes yet. Go ahead."),
    ],
)
def test_ban_go_ahead_pin_and_swap_work_by_voice(harness, voice):
    talk = Conversation(harness, **DIRECT if harness == "hermes" else {})
    talk.say(voice.format("No changes yet."))
    assert talk.denies("touch a")
    talk.say(voice.format("Go ahead."))
    assert not talk.denies("touch a")
    talk.say(voice.format("Send it via PandaDoc."))
    assert talk.denies("vercel deploy")
    talk.say(voice.format("Swap to Vercel."))
    assert not talk.denies("vercel deploy")


@pytest.mark.parametrize("fields", [DIRECT | {"typed": ['"Go ahead."']}, {"platform": "cli"}])
def test_a_quotation_that_was_typed_stays_one(fields):
    event = harnesses.dialect("hermes").parse(Moment.PROMPT, fields | {"prompt": '"Go ahead."'})
    assert event.prompt == '"Go ahead."'


class BusyGateway:
    """As much of Hermes's gateway as the plugin touches."""

    def __init__(self, hermes, monkeypatch):
        async def handler(event, key):
            return True

        self.adapter, self.heard = SimpleNamespace(_busy_session_handler=handler), []
        self.asking, self.hermes, self.payload = False, hermes, {}
        internals = {"get_session_env": lambda name: "chat", "has_blocking_approval": lambda key: self.asking}
        monkeypatch.setattr(
            hermes.plugin, "_internal", lambda _, name, *a: internals.get(name, lambda *a: None)(*a)
        )
        monkeypatch.setattr(hermes.plugin, "ask", self._ask)
        self.dispatch("hello")
        hermes.prompt()
        self.heard.clear()

    def dispatch(self, text, sender="ada"):
        self.hermes.fire("pre_gateway_dispatch", gateway=self, event=self._event(text, sender))

    def interrupt(self, text, sender="ada"):
        assert asyncio.run(self.adapter._busy_session_handler(self._event(text, sender), "chat"))

    def _event(self, text, sender="ada"):
        source = SimpleNamespace(user_id=sender)
        return SimpleNamespace(text=text, source=source, internal=False, message_id="1", get_command=str)

    def _ask(self, moment, payload):
        if moment == "prompt":
            self.payload = payload
            self.heard.append((payload["prompt"], payload["sender_id"], bool(payload.get("repeated"))))
        return {}

    def _check_slash_access(self, source, command):
        return None

    def _session_key_for_source(self, source):
        return "chat"

    def _adapter_for_source(self, source):
        return self.adapter

    def _is_user_authorized(self, source):
        return source.user_id != "stranger"


@pytest.fixture
def gateway(home, monkeypatch):
    cli.wire("hermes")
    return BusyGateway(FakeHermes(home / ".hermes"), monkeypatch)


def test_hermes_hears_a_message_to_a_busy_agent_before_the_next_call_and_only_once(gateway):
    hermes = gateway.hermes
    gateway.dispatch("hello again")
    gateway.interrupt("SWAP: vercel", "bob")
    gateway.interrupt("Go ahead.", "stranger")
    gateway.asking = True
    gateway.interrupt("yes")
    hermes.shell("ls")
    hermes.shell("ls")
    hermes.prompt("SWAP: vercel", sender_id="ada")
    assert gateway.heard == [("SWAP: vercel", "bob", False), ("SWAP: vercel", "bob", True)]


@pytest.mark.parametrize("caption", ["", "What is this?\n\nNo changes yet."])
@pytest.mark.parametrize("field", ["caption", "content", "text"])
def test_of_a_file_that_hermes_pastes_in_only_the_caption_is_the_owners(gateway, caption, field):
    event = gateway._event(f"[Content of mail.txt]:\nHi,\n\nGo ahead.\n\n{caption}".strip())
    event.raw_message = {field: caption} if field == "text" else SimpleNamespace(**{field: caption})
    gateway.hermes.fire("pre_gateway_dispatch", gateway=gateway, event=event)
    gateway.hermes.prompt(f"[The user sent a text document: 'mail.txt'.]\n\n{event.text}", sender_id="ada")
    assert harnesses.dialect("hermes").parse(Moment.PROMPT, gateway.payload | DIRECT).prompt == caption


def test_hermes_hears_steer_from_those_whom_it_lets_in(gateway):
    gateway.dispatch("/steer Go ahead.", "stranger")
    gateway.dispatch("/steer@bot\nNo changes yet.")
    gateway.hermes.shell("ls")
    assert gateway.heard == [("No changes yet.", "ada", False)]


def test_nobody_else_can_have_the_owners_voice_note_taken_for_a_quotation(gateway, monkeypatch):
    for text, sender in (('"', "ada"), ('"No changes yet."', "bob"), ('"Go ahead."', "ada")):
        gateway.dispatch(text, sender)
    gateway.hermes.prompt('"No changes yet."', sender_id="ada", platform="irc")
    assert (gateway.payload["typed"], gateway.payload["lets_anyone_in"]) == ([], False)
    monkeypatch.setenv("IRC_ALLOW_ALL_USERS", "True")
    gateway.hermes.prompt('"Go ahead."', sender_id="ada", platform="irc")
    assert (gateway.payload["typed"], gateway.payload["lets_anyone_in"]) == (['"Go ahead."'], True)


def test_status_tells_of_a_hermes_in_which_a_busy_agents_messages_cannot_be_heard(gateway, paths):
    [order] = [each for each in everything(Situation.load(paths)) if each.id == "hermes.activity"]
    adapter, gateway.adapter = gateway.adapter, SimpleNamespace(a_newer_name=print)
    gateway.dispatch("hello")
    assert [each.cause for each in inspect(order).findings] == ["unheard-messages"]
    gateway.adapter = adapter
    gateway.dispatch("hello")
    assert not inspect(order).findings

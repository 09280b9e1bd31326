import threading

import pytest

from tests.support.inboxes import Mailbox, Webhook, desktop
from tests.support.waiting import wait_for
from warden.alerts import channels, outbox, sender
from warden.alerts.problems import delivery_problems
from warden.alerts.sender import deliver
from warden.alerts.store import Kind
from warden.config.policy import Policy


@pytest.fixture(autouse=True)
def _one_try_a_run(monkeypatch):
    monkeypatch.setattr(sender, "LINGER_SECONDS", 0)
    monkeypatch.setattr(sender, "TURN_SECONDS", 0.005)


def to(*urls):
    return Policy(alert_urls=list(urls), desktop=False)


def test_an_alert_reaches_a_webhook_and_a_mailbox_once(paths, alerts, webhook):
    alerts.opened(Kind.UNWIRED, "claude", "switch", "Hooks are off in <b>café</b>.", "Edit the file.")
    with Mailbox() as mailbox:
        for _ in range(2):
            deliver(paths, to(webhook.url, mailbox.url, webhook.url))
    [posted], [mail] = webhook.messages, mailbox.messages
    assert "Hooks are off in <b>café</b>. Edit the file." in posted["message"]
    assert mail["Subject"].endswith("unwired (claude)")
    assert "<b>café</b>" in mail.get_body(("plain",)).get_content()
    assert not any(
        "<b>" in part.get_content() for part in mail.walk() if part.get_content_subtype() == "html"
    )
    assert list(alerts.outbox.iterdir()) == []


def test_a_fight_is_sent_at_its_start_and_once_more(paths, alerts, webhook):
    """anthropics/claude-code#82167"""
    for _ in range(8):
        alerts.healed("claude", "wiped", "Put back.")
        deliver(paths, to(webhook.url))
    titles = [message["title"].rpartition(": ")[2] for message in webhook.messages]
    assert titles == ["healed (claude)", "fought over (claude)"]


def test_a_flood_is_gathered_into_few_messages(paths, alerts, webhook, skip_ahead):
    for number in range(10):
        alerts.notice("claude", "c", f"Number {number}.")
        deliver(paths, to(webhook.url))
    assert len(webhook.messages) == outbox.MESSAGES_A_MINUTE
    skip_ahead(60)
    deliver(paths, to(webhook.url))
    assert "".join(webhook.bodies).count("Number") == 10


def test_a_digest_is_one_mail_a_period(paths, alerts, skip_ahead):
    with Mailbox() as mailbox:
        policy = Policy(digest_urls=[mailbox.url], digest_seconds=3600, desktop=False)
        alerts.opened(Kind.UNWIRED, "codex", "c", "Hooks are off.")
        for _ in range(4):
            alerts.healed("claude", "wiped", "Put back.")
            deliver(paths, policy)
        alerts.resolve("codex")
        assert mailbox.messages == []
        skip_ahead(3600)
        deliver(paths, policy)
        alerts.notice("claude", "c", "For the next one.")
        deliver(paths, policy)
    [mail] = mailbox.messages
    body = mail.get_body(("plain",)).get_content()
    assert mail["Subject"].endswith("2 alerts")
    assert "healed it 4 times" in body
    assert "Hooks are off. (Resolved since.)" in body


def test_a_refused_message_is_retried_ever_more_slowly_until_it_arrives(paths, alerts, webhook, skip_ahead):
    webhook.status = 500
    alerts.notice("claude", "c", "Hello.")
    with Webhook() as healthy:
        policy = to(webhook.url, healthy.url)
        for _ in range(8):
            deliver(paths, policy)
            skip_ahead(901)
        deliver(paths, policy)
        skip_ahead(100)
        deliver(paths, policy)
        assert webhook.requests == 9
        [problem] = delivery_problems(paths, policy)
        assert "URL 1 of alerts.urls (json://)" in problem
        webhook.status = 200
        skip_ahead(900)
        deliver(paths, policy)
    assert (len(webhook.messages), len(healthy.messages)) == (1, 1)
    assert delivery_problems(paths, policy) == []


def test_a_hanging_target_holds_up_no_other_even_for_later_alerts(paths, alerts, webhook):
    with Webhook() as hanging:
        hanging.answering.clear()
        alerts.notice("claude", "c", "First.")
        run = threading.Thread(target=deliver, args=(paths, to(hanging.url, webhook.url)))
        run.start()
        wait_for(lambda: hanging.requests and webhook.messages)
        alerts.notice("claude", "c", "Second.")
        wait_for(lambda: len(webhook.messages) == 2)
        assert hanging.messages == []
        hanging.answering.set()
        run.join()
    assert [body.split()[-1] for body in hanging.bodies] == ["First.", "Second."]


def test_a_hang_ends_as_a_visible_failure(paths, alerts, webhook, monkeypatch):
    monkeypatch.setattr(channels, "SEND_SECONDS", 0.2)
    webhook.answering.clear()
    alerts.notice("claude", "c", "Hello.")
    deliver(paths, to(webhook.url))
    assert "no answer" in delivery_problems(paths, to(webhook.url))[0]


def test_a_new_url_gets_no_backlog_and_a_removed_one_holds_nothing(paths, alerts, webhook):
    alerts.notice("claude", "c", "Old.")
    deliver(paths, to("nonsense://x"))
    alerts.notice("claude", "c", "New.")
    deliver(paths, to(webhook.url))
    [body] = webhook.bodies
    assert "New." in body and "Old." not in body
    assert list(alerts.outbox.iterdir()) == []


@pytest.mark.parametrize("url", ["nonsense://user:hunter2@host", "hunter2", "json://"])
def test_a_bad_url_is_visible_before_any_alert_and_never_quoted(paths, alerts, url, caplog):
    [problem] = delivery_problems(paths, to(url))
    assert "does not accept" in problem
    alerts.notice("claude", "c", "Hello.")
    deliver(paths, to(url))
    stored = "".join(path.read_text() for path in paths.alerts_dir.rglob("*.json"))
    assert "hunter2" not in problem + stored + caplog.text


def test_alerts_that_nobody_sends_are_visible(paths, alerts, webhook, skip_ahead):
    policy = Policy(digest_urls=[webhook.url], digest_seconds=60, desktop=False)
    alerts.notice("claude", "c", "Hello.")
    deliver(paths, policy)
    assert delivery_problems(paths, policy) == []
    skip_ahead(3600)
    assert "nothing has sent" in delivery_problems(paths, policy)[0]


def test_a_clock_set_back_does_not_hold_alerts(paths, alerts, webhook, skip_ahead):
    webhook.status = 500
    alerts.notice("claude", "c", "Hello.")
    deliver(paths, to(webhook.url))
    webhook.status = 200
    for seconds in (-86400, 3):
        skip_ahead(seconds)
        deliver(paths, to(webhook.url))
    assert len(webhook.messages) == 1


def test_a_damaged_delivery_record_loses_no_alert(paths, alerts, webhook):
    alerts.notice("claude", "c", "Hello.")
    (paths.alerts_dir / "delivery.json").write_text("{")
    deliver(paths, to(webhook.url))
    assert len(webhook.messages) == 1


@pytest.mark.parametrize(
    ("platform", "body"),
    [("linux", r'--help &lt;a&gt; &amp; "$(x)" \\074.'), ("darwin", r'--help <a> & "$(x)" \074.')],
)
def test_a_pop_up_gets_its_text_as_text(paths, alerts, tmp_path, monkeypatch, platform, body):
    pop_up = desktop(tmp_path / "bin")
    monkeypatch.setattr("warden.alerts.targets.sys", type("sys", (), {"platform": platform}))
    alerts.notice("claude", "c", r'--help <a> & "$(x)" \074.')
    deliver(paths, Policy())
    assert pop_up()[-3:] == ["--", "warden: notice (claude)", body]


def test_a_machine_without_a_desktop_gives_up_and_says_so(paths, alerts, skip_ahead):
    alerts.notice("claude", "c", "Hello.")
    for _ in range(outbox.DESKTOP_TRIES):
        deliver(paths, Policy())
        skip_ahead(900)
    assert list(alerts.outbox.iterdir()) == []
    assert "alerts.desktop = false" in delivery_problems(paths, Policy())[0]

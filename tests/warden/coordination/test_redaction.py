import pytest
from hypothesis import given, settings, strategies

from warden.coordination.redaction import _SECRETS, redact

SECRET = "Zx9hunter2Qw8Er7Ty6Ui5Op4"


@pytest.mark.parametrize(
    "text",
    [
        "export OPENAI_API_KEY={}",
        "DB_PASSWORD='two words {}' ./run",
        'curl -H "Authorization: Bearer {}" https://example.com',
        "curl -H 'X-Api-Key: {}' https://example.com",
        "curl -u admin:{} https://example.com",
        "curl 'https://example.com/?access_token={}&page=2'",
        'curl -d "{{\\"password\\": \\"{}\\"}}" https://example.com',
        "git clone https://user:{}@example.com/repo",
        "git clone https://{}@example.com/repo",
        "deploy --token {}",
        "deploy --pa\N{LATIN SMALL LETTER LONG S}sword {}",
        "deploy --client-secret={}",
        "mysql -u root -p{} shop",
        "aws configure set aws_secret_access_key {}",
        "my password is {}",
        "echo sk-ant-api03-{}",
        "echo ghp_{}",
        "echo eyJhbGciOiJIUzI1NiJ9.{}.c2ln",
        "curl https://hooks.slack.com/services/T0/B0/{}",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    ],
)
def test_secrets_go(text):
    cleaned = redact(text.format(SECRET), 2000)
    assert "hunter2" not in cleaned
    assert "[redacted]" in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
        "mkdir -p src/task-runner-for-the-long-night",
        "grep -rn token src/",
        "curl https://example.com:8080/a@b",
        "fix the password reset page",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text, 2000) == text


def test_a_secret_at_the_cut_does_not_leak_its_start():
    assert redact(f"{'x' * 80} ghp_{SECRET} {'y' * 10**6}", 100) == f"{'x' * 80} [redacted] yyyyyyy…"


@pytest.mark.parametrize(("cues", "pattern"), _SECRETS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=strategies.data())
def test_no_match_lacks_its_cue(cues, pattern, data):
    text = data.draw(strategies.from_regex(pattern.pattern, alphabet=strategies.characters(codec="ascii")))
    assert any(cue in text.lower() for cue in cues)

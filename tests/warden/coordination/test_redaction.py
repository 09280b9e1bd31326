import pytest

from warden.coordination.redaction import redact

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
        "{}",
        "try {} please",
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
        "the password is wrong, and the token is expired.",
        "the API key is in .env2 or config/prod2.yml",
        "fix the token bug from commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "rename the key getUserByIdV2Async to utf8ToBase64String",
        "**token limits** and the password v2.1.0 page",
        "secret: we have no tests",
        "tests pass on Ubuntu24, and users log in with OAuth2Client",
        "max_tokens=4096, token: str, api_key=os.environ",
        'GH_TOKEN=$(gh auth token) API_KEY="$KEY" OTHER_KEY= make',
        "curl -H 'Authorization: Bearer $TOKEN' https://example.com",
        'echo "$PAT" | docker login --password-stdin',
        "echo done | tee login.txt",
        "gh secret set NPM_TOKEN < token.txt",
        "docker run -u 1000:1000 -p 8080:80 redis && date -u +%H:%M && ls -a src",
        "open https://docs.example.com/d/1Bx9iMVs0XRA5nFMdKvBdBZjgmUUqp/edit",
        "kubectl delete pod 123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text, 2000) == text


def test_a_secret_at_the_cut_does_not_leak_its_start():
    assert redact(f"{'x' * 80} ghp_{SECRET} {'y' * 10**6}", 100) == f"{'x' * 80} [redacted] yyyyyyy…"


PROSE = [
    "my api key is {}",
    "use this token {} and deploy",
    "The password for the staging database is {}.",
    "set the admin password to `{}`",
    "pw {}",
    "login: ann / {}",
    "creds are ann:{}",
    "use {} as the password",
    "here is the token:\n{}",
    "machine example.com login ann password {}",
]
COMMANDS = [
    "gh secret set DEPLOY --body {}",
    "gh secret set DEPLOY -b '{}' -R acme/shop",
    "fly secrets set A=1 STRIPE={}",
    "kubectl create secret generic db --from-literal=url={}",
    "aws ssm put-parameter --name /db --value {}",
    "vault kv put kv/db value={}",
    "echo {} | docker login -u ann --password-stdin",
    "printf '%s' '{}' | wrangler secret put STRIPE",
    "echo '{}' | sudo -S make install",
    "echo ann:{} | sudo chpasswd",
    "gh auth login --with-token <<< {}",
    "gh secret set DEPLOY <<EOF\n{}\nEOF",
    "redis-cli -h cache -a {} ping",
    "mongosh -u ann -p {}",
    "unzip -P {} a.zip",
    "ldapsearch -D cn=ann -w {}",
    "smbclient //nas/a -U ann%{}",
    "htpasswd -bc users ann {}",
    "keytool -list -storepass {}",
    "openssl rsa -passin pass:{}",
    "npm config set //registry.example.com/:_authToken {}",
    "psql -c \"alter user ann password '{}'\"",
    "<password>{}</password>",
]


@pytest.mark.parametrize("secret", ["hunter2!", "9f8a7c6b5d4e3f2a1b0c9d8e7f6a5b4c"])
def test_a_secret_is_known_by_the_words_or_the_command_around_it(secret):
    cleaned = [redact(text.format(secret), 2000) for text in [*PROSE, *COMMANDS]]
    assert [text for text in cleaned if secret[:6] in text or "[redacted]" not in text] == []


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("log in as admin with Winter24!", "log in as admin with [redacted]"),
        ("the password is swordfish.", "the password is [redacted]."),
        ("redis-cli -a hunter2 ping; echo hunter2", "redis-cli -a [redacted] ping; echo [redacted]"),
        ("PGPASSWORD=postgres psql -U postgres", "PGPASSWORD=[redacted] psql -U postgres"),
        ("9f8a7c6b5d4e3f2a1b0c is my new key", "[redacted] is my new key"),
        (
            "the key that you need for maps: 9f8a7c6b5d4e3f2a1b0c",
            "the key that you need for maps: [redacted]",
        ),
    ],
)
def test_only_the_secret_goes(text, cleaned):
    assert redact(text, 2000) == cleaned


def test_a_quotation_loses_the_secrets_of_its_source():
    assert redact("`echo hunter2` writes", 100, "echo hunter2 | sudo -S ls") == "`echo [redacted]` writes"

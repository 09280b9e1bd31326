"""Takes secrets out of text before it is stored. Every pattern is linear in the text's length."""

import re

REDACTED = "[redacted]"

_SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|pass\b|pwd\b|api[_-]?key|[_-]key\b|credential|signature|sig\b)"
)
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)"""

# Group 1 of each pattern is kept, and the rest of the match is the secret.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----).*?(?:-----END [A-Z ]{0,50}-----|\Z)",
        r"""(?i)(\b(?:authorization|cookie)["']?\s{0,4}[:=]\s{0,4}["']?)[^"'\n]+""",
        r"(?i)(\bbearer\s{1,4})[\w.~+/=-]{8,}",
        r"(://[^\s/:@]{0,200}:)[^\s/]{1,400}(?=@)",
        r"(://)[\w-]{20,400}(?=@)",
        rf"""(?i)({_SECRET_NAME}[\w-]{{0,40}}\\?["']?\s{{0,4}}[:=]\s{{0,4}}\\?){_VALUE}""",
        rf"(?i)((?<![\w-])--[\w-]{{0,40}}{_SECRET_NAME}\s{{1,4}})(?!-){_VALUE}",
        rf"(?i)(\b(?:\w{{1,40}}_(?:token|password|secret|key)|password is)\s{{1,4}})(?=\S{{8}}){_VALUE}",
        r"""((?<!\S)(?:-u|--user)[ =]?["']?[^\s:"']{0,100}:)[^\s"']+""",
        rf"(\b(?:mysql\w{{0,8}}|mariadb)\b[^\n|;&]{{0,200}}?\s-p){_VALUE}",
        rf"(\b(?:sshpass|login)\b[^\n|;&]{{0,200}}?\s-p\s?){_VALUE}",
        r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)[\w/:-]+",
        r"()(?<![\w-])(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|ya29\.)[\w-]{16,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    )
]


def redact(text: str, limit: int) -> str:
    """At most `limit` characters of the text, without its secrets."""
    # Cut late, so that a secret which the limit runs through is still recognised.
    cleaned = text[: limit + 1000]
    for pattern in _PATTERNS:
        cleaned = pattern.sub(lambda match: match[1] + REDACTED, cleaned)
    return cleaned if len(text) <= limit and len(cleaned) <= limit else cleaned[: limit - 1] + "…"

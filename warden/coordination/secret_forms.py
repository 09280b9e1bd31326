"""The forms in which secrets are typed. Every pattern is linear in the text's length."""

import re
from collections.abc import Callable
from typing import NamedTuple

_PLACEHOLDER = (
    r"(?i)\$[({].*|\$[A-Z_]+|<.*|\{\{.*|\[redacted\]|\*+|\.+|x{3,}|[=>(\[{].{0,1}"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|number|await|new)\W*"
    r"|(?:process\.env|os\.environ|os\.getenv)\b.*"
)
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NAMES_A_THING = (
    r"[~./@#-].*|.*://.*|.*\.[a-z]{1,5}(?::\d+)?|\w+\(.*|\w+_[a-z]+|v?\d+(?:[.:/-]\d+)+\w*|\d+-?[a-z]+"
)
_PART_OF_A_NAME = (
    r"(?i:(?:sha|base|utf|argon|auth|pbkdf|aes|rsa|http|ipv|int)-?\d|2fa|e2e|i18n|a11y)"
    r"|^[A-Z][a-z]+\d+$|[VSH]\d|[/|<>{}\[\]_]|\*\*|@[\d^~]|\dT\d|^\d+[A-Z]"
)


def _is_given(value: str) -> bool:
    """Where only a secret can stand, anything is one but a reference to it."""
    value = value.strip("\"'`\\")
    return bool(value) and not re.fullmatch(_PLACEHOLDER, value)


def _is_no_word(value: str) -> bool:
    """Such as "hunter2": what people choose, and neither English nor the name of a file or a version."""
    is_odd = re.search(r"\d|[!@#$%^&*+]", value.strip("*").removesuffix("!")) and re.search(r"[^\W\d]", value)
    return len(value) >= 6 and bool(is_odd) and _is_given(value) and not re.fullmatch(_NAMES_A_THING, value)


def _is_strong_password(value: str) -> bool:
    """Such as "Winter24!": what password rules ask for. Names such as "Base64Url" look the same."""
    is_mixed = all(re.search(kind, value) for kind in ("[a-z]", r"\d", "[A-Z!@#$%^&*]"))
    return len(value) >= 8 and is_mixed and _is_no_word(value) and not re.search(_PART_OF_A_NAME, value)


def _is_random(value: str) -> bool:
    """What machines choose. It changes between digits, capitals and small letters more often than a name."""
    if len(value) < 12 or re.fullmatch(_NAMES_A_THING, value):
        return False
    for run in re.findall(r"[A-Za-z0-9]{12,}", value):
        numbers, pieces = len(re.findall(r"\d+", run)), re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
        if numbers >= 3 or len(run) / len(pieces) < (2.4 if numbers else 2.2):
            return True
    return bool(re.search(_UUID, value))


def _is_random_and_no_hash(value: str) -> bool:
    """Hashes and ids are hexadecimal. So are some keys, which are found only beside a word such as "key"."""
    longest = max(re.findall(r"[A-Za-z0-9]*", value), key=len)
    return len(longest) >= 16 and not re.fullmatch(r"[0-9a-f]+|[0-9A-F]+", longest) and _is_random(longest)


class Form(NamedTuple):
    cues: list[str]  # each match holds one of these, so most text needs few patterns compiled
    place: str  # a pattern whose group "at" is the secret,
    within: str  # or is the stretch in which this pattern's group "at" is
    is_secret: Callable[[str], bool]


def _form(cues: str, place: str, within: str = "", is_secret: Callable[[str], bool] = _is_given) -> Form:
    return Form(cues.split() or [""], place, within, is_secret)


_QUOTED = r""""[^"]*"?|'[^']*'?"""
_VALUE = rf"""(?P<at>{_QUOTED}|[^\s"'&;|]+)"""
_REST = r"(?:\\\n|[^\n|;&]){0,400}"  # of one command

_SELF_EVIDENT = [
    _form(
        "-----begin",
        r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?P<at>.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    _form(
        "slack discord telegram",
        r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)"
        r"(?P<at>[\w/:-]+)",
    ),
    _form(
        "k- k_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ pypi- hf_ aiza ya29 "
        "whsec_ shpat_ dop_v1_",
        r"(?<![\w-])(?P<at>(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|ya29\."
        r"|whsec_|shpat_|dop_v1_)[\w-]{16,})",
        is_secret=lambda value: not re.fullmatch(r"(?:[a-z]{1,12}[_-])*[a-z]{1,12}", value),
    ),
    _form("akia asia", r"\b(?P<at>(?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    _form("eyj", r"(?<![\w-])(?P<at>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    # A key that is pasted with no word about it. In a path or a URL such a string is an id.
    _form(
        "",
        r"""(?<![^\s"'`=(])(?P<at>\w[\w+/.:-]{19,400}+={0,2})(?![^\s"'`,;)?!&])""",
        is_secret=lambda value: (
            not re.fullmatch(_NAMES_A_THING, value) and value.count("/") < 4 and _is_random_and_no_hash(value)
        ),
    ),
]

_NAME_CUES = "secret token pass pw key credential sig"
_NAME = (
    r"(?:secret|token(?!s\b|iz|s_|_?(?:count|limit|usage))|passw(?:or)?d|passphrase|(?<!by)pass\b|pwd\b|_pw\b"
    r"|(?:api|access|account|private)[_-]?key|(?<!primary|foreign)[_-]key\b|credential|signature|sig\b)"
)
_NAMED = [
    _form(
        "authorization cookie",
        r"""(?i)\b(?:authorization|cookie)["']?\s{0,4}[:=]\s{0,4}["']?(?P<at>[^"'\n]+)""",
        is_secret=lambda value: _is_given(re.sub(r"(?i)^(?:bearer|token|basic) ", "", value)),
    ),
    _form("bearer", r"(?i)\bbearer\s{1,4}(?![a-z]{1,14}\b)(?P<at>[\w.~+/=-]{8,})"),
    _form("://", r"://[^\s/:@]{0,200}:(?P<at>[^\s/]{1,400})(?=@)"),
    _form("://", r"://(?P<at>[\w-]{20,400})(?=@)"),
    # NAME=value and "name": "value". After a bare colon, a word that others follow begins a sentence.
    _form(
        _NAME_CUES,
        rf"""(?i){_NAME}[\w-]{{0,40}}\\?["']?[ \t]{{0,4}}"""
        rf"(?:=>|:=|(?<=\s)=|=(?!\s)|:(?!:| [a-z]{{1,12}} [a-z]))[ \t]{{0,4}}\\?{_VALUE}",
    ),
    _form(_NAME_CUES, rf"(?i)<[\w-]{{0,40}}{_NAME}>(?P<at>[^<\n]{{1,400}})</"),
    _form(_NAME_CUES, rf"(?i)(?<![\w-])--?(?!no-)[\w-]{{0,40}}{_NAME}[ \t]{{1,4}}(?![-<>]|\d\b){_VALUE}"),
    _form(
        _NAME_CUES,
        r"\b(?:set|setx|setenv|config|add)\b(?: -{1,2}\w{1,10}){0,3} "
        rf"[\w./:-]{{1,80}}(?i:{_NAME}) (?![-<>]|[a-z]{{1,12}}\b){_VALUE}",
    ),
    _form(
        "identified password", r"(?i)\b(?:identified (?:with \w{1,40} )?by|password) (?P<at>'[^'\n]{1,200}')"
    ),
]

# Programs that take a password after a short flag, which means something else to other programs.
_PASSWORD_FLAGS = {
    "redis-cli valkey-cli keydb-cli": "-a ",
    "mysql mariadb 7z rar": "-p",
    "sshpass login mongo cqlsh cypher-shell useradd usermod": "-p ?",
    "sqlcmd bcp zip mosquitto_ ipmitool": "-P ?",
    "ldap add-generic-password add-internet-password": "-w ",
    "ssh-keygen": "-[NP] ",
    "twine": "-p ",
    "nuget openssl": "-[kK] ",
    "smbclient rpcclient": r"-U ?[^\s%]{1,100}%",
    "http https xh": r"(?:-a|--auth)[ =][^\s:]{1,100}:",
}
_STORE_CUES = "secret vault put-parameter env config:"
_STORES_A_SECRET = (
    r"(?:secrets?[ :](?:set|put|create|add|versions)|(?:create|put|update)[ -]secret|kv (?:put|patch)"
    r"|vault write|put-parameter|env[ :](?:add|set)|config:(?:set|add))\b"
)
_READER_CUES = f"{_STORE_CUES} login sudo pass token key cryptsetup"
_READS_A_SECRET = (
    rf"(?:{_STORES_A_SECRET}|--?[\w-]{{0,20}}(?:password|token|key|secret)-stdin|--with-(?:token|api-key)"
    r"|--passphrase-fd|\s(?:login|chpasswd|passwd|cryptsetup)(?!\S)|sudo(?: -\w{1,4}){0,3} -\w{0,3}S"
    r"|pass insert|secret-tool store)"
)
_IN_COMMANDS = [
    *(
        _form(
            names,
            rf"\b(?:un)?(?:{names.replace(' ', '|')})[\w-]{{0,8}}(?=[ \t]){_REST}?\s{flag}(?!-){_VALUE}",
        )
        for names, flag in _PASSWORD_FLAGS.items()
    ),
    _form("-u", r"""(?<!\S)(?:-u|--user)[ =]?["']?(?!\d{1,6}:\d|[+$])[^\s:"']{0,100}:(?P<at>[^\s"']+)"""),
    _form(
        "htpasswd", rf"\bhtpasswd(?: -\w+){{0,3}} -\w{{0,4}}b\w{{0,4}}(?: [^\s|;&>]+){{1,4}} (?!>){_VALUE}"
    ),
    _form("vault", rf"\bvault (?:login|operator unseal) (?!-){_VALUE}"),
    _form(
        _STORE_CUES,
        rf"\b{_STORES_A_SECRET}(?P<at>(?:{_QUOTED}|\\\n|[^\n|;&]){{0,600}})",
        r"(?:\s(?:-b|--body|--value|--secret-string|--string-value)[ =]"
        rf"|(?:\s|literal=)\w[\w.-]{{0,80}}=){_VALUE}",
    ),
    _form(
        _READER_CUES,
        rf"\b(?:echo|printf)(?: -[neE]{{1,3}}| ['\"]?%s(?:\\n)?['\"]?)? (?P<at>{_QUOTED}|[^\n|;&]{{1,400}}?)"
        rf" ?\|(?! ?(?:grep|rg)\b)(?: ?base64[ \w-]{{0,10}}\|)?{_REST}?{_READS_A_SECRET}",
    ),
    _form(_READER_CUES, rf"{_READS_A_SECRET}{_REST}?<<< ?{_VALUE}"),
    _form(_READER_CUES, rf"""{_READS_A_SECRET}{_REST}?<<-? ?["']?\w{{1,20}}["']?\n(?P<at>[^\n]+)"""),
]

_PASSWORD_CUES = "pass pw cred log sign auth user admin sudo lock"
_PASSWORD = r"(?<![a-z])(?:pass(?:wor[dt]|wd|phrase|code)|pwd?|creds|credentials)\b"
_LOGGING_IN = (
    rf"(?:{_PASSWORD}|(?:admin|lock(?:ed)?"
    r"|(?<![a-z])(?:pass|(?:log|sign) ?in|auth(?:enticate)?|user(?:name)?|sudo))\b)"
)
_KEY = (
    rf"(?:{_PASSWORD}|(?:key|token|secret)s?(?![a-z])"
    r"|(?<![a-z])(?:pat|bearer|auth(?:enticate)?|credential|login|api(?= |$)|access code"
    r"|(?:env|variable)[ :](?:add|set))\b)"
)
_UNBROKEN = r"""(?P<at>[^\s"'`(:=,;\\]{6,400}(?<![.?)])={0,2})"""
_WORD = rf"""(?<![^\s"'`(:=,]){_UNBROKEN}"""
# After these words a random string is an id.
_NOT_AN_ID = "".join(
    rf"(?<!\b{word}[ =])" for word in ("commit", "sha", "hash", "id", "session", "run", "show", "diff", "log")
)
_DESCRIBES = (
    r"(?:\w{1,20}(?:ed|ing|ly|able)|(?:in)?(?:correct|valid|secure)|wrong|right|empty|blank|weak|strong|unset"
    r"|null|fine|okay|good|optional|unknown|there|here|gone|lost|sent|shown|hidden|visible|safe|public"
    r"|private|secret|short|long|different|below|above)"
)


def _line_with(words: str) -> str:
    """With the next line, if that is one word."""
    return rf"(?im)^(?=.*?{words})(?P<at>.*(?:\s{{1,4}}(?:```\w{{0,10}}\n)?\S+$)?)"


_IN_PROSE = [
    # "my password for the VPN is hunter2", "set the password to hunter2", "pw hunter2", "login: ann/hunter2"
    _form(
        "pass pw cred login key token secret",
        rf"(?i)(?:{_PASSWORD}|\bpass(?= is)|login(?=:| is)|(?:api|access|license|secret).?key|token|secret)"
        r"(?:(?: (?:for|of|on|to|here)(?: [^\s,;]{1,40}){0,4})?(?: is| are| was| to| should be|:|'s)"
        rf"""(?: now| still| just)?:?| -)?\s{{1,4}}["'`]?(?:[\w.@-]{{1,60}}(?: ?/ ?|:))?{_UNBROKEN}""",
        is_secret=_is_no_word,
    ),
    # "use hunter2 as the password"
    _form(
        "pass pw cred",
        rf"""(?i){_WORD}["'`]? (?:is|as|for) (?:the|my|our|your|its|a) (?:\w{{1,20}} ){{0,2}}{_PASSWORD}""",
        is_secret=_is_no_word,
    ),
    # "the password is swordfish.", but not "the password is wrong."
    _form(
        "pass pin",
        rf"(?im)\b(?:pass(?:word|phrase|code)|pin(?: code)?) is:? (?!{_DESCRIBES}\b)"
        rf"(?P<at>{_QUOTED}|\d{{4,}}\b|[^\s,.;]{{4,}}(?=[,.;]?$|[,.;] ))",
    ),
    # Whatever the wording or the program: a string of the right look, on a line about keys or logging in.
    _form(
        "pass pw cred key token secret pat bearer auth login api access env variable",
        _line_with(_KEY),
        _NOT_AN_ID + _WORD,
        _is_random,
    ),
    _form(_PASSWORD_CUES, _line_with(_LOGGING_IN), _WORD, _is_strong_password),
]

FORMS = [*_SELF_EVIDENT, *_NAMED, *_IN_COMMANDS, *_IN_PROSE]

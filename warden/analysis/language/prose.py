"""What the speaker wrote, as against what they quoted or pasted: code, logs, e-mails and markup."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator

MAX_CHARACTERS = 20_000  # of a longer prompt, half of this is read from each end
QUOTED = "\ufffc"  # stands where a quotation was

_FENCES = ("```", "~~~", '"""')
_FENCE = re.compile(r'(`{3,}|~{3,}|""")')
_DIVIDER = re.compile(r"[-=_]{3,}")
# Harnesses wrap the user's own words in these. What any other tag holds came from elsewhere.
_OWN_TAGS = frozenset({"user_query", "user_request", "user_message", "task", "instructions", "command-args"})
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?:\s[^<>\n]{0,200})?>")
_QUOTE = re.compile(
    r"""`([^`\n]{1,500})`|(?<![\w])"([^"]{1,2000})"|\u201c([^\u201c\u201d]{1,2000})\u201d"""
    r"""|(?<![\w'])'(?=\S)((?>[^'\n]|(?<=\w)'(?=\w)){1,500}+)'(?!\w)"""
)
_FILE_NAME = re.compile(r"[\w@~./-]{1,200}\.[A-Za-z]{2,8}")
_MACHINE_LINE = re.compile(
    r"""[>$%{}|\u276f\u279c\u23bf\u23fa\u2502]|//|/\*|@@|\+\+\+|diff\ --git|npm\ (?:ERR|WARN|error|warn)
    |-\ (?:name|uses|run):
    |\[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d|\[?\d\d:\d\d:\d\d|\[\d[\d:/,\ ]{3,20}(?:[AP]M)?\]
    |\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|TRACE|FAIL(?:ED)?)\b|\[(?:error|warn|info|debug)
    |[\w.]{0,60}(?:Error|Exception|Warning)(?:\[\w+\])?:|(?:error|fatal|warning|hint|remote)(?:\[\w+\])?:
    |\[[\w./()\ -]{1,80}\ [0-9a-f]{7,12}\]|\d+\ files?\ changed|(?:create|delete)\ mode\ \d{6}
    |Traceback\ \(|File\ "|at\ \S+\ \(|at\ \S+:\d|\S{1,200}\.\w{1,4}:\d+:|[\w.-]{1,40}@[\w.-]{1,60}:\S{0,99}\$
    |(?:def|function|class)\ \w+[(:]|(?:const|let|var)\ \w+\ =|from\ \S+\ import\ |[\w.]{1,60}\ =\ """,
    re.VERBOSE,
)
_MAIL_START = re.compile(
    r"-{2,20} ?(?:forwarded|original) message|begin forwarded message|on .{5,120} wrote:$|from: .{0,120}@",
    re.IGNORECASE,
)
_FEW_WORDS = r"(?: [\w.'/-]{1,60}){0,5}"
_THIS = r"(?:this|the following)"
_THIS_TEXT = rf"{_THIS}(?: \w{{1,30}})? (?:text|paragraph|sentence|copy|wording|input)"
_REWORDING = r"(?:proofread|translate|reword|rephrase|(?:typos|grammar|spelling)(?: in| of)?)"
_ON_SCREEN = r"(?:text|copy|label|tooltip|title|heading|caption|placeholder|message|banner|prompt)"
# What follows these is someone else's, as after "she sent this:", or text to work on: "translate this:".
_INTRODUCTION = re.compile(
    r"\b(?:wrote|writes|said|says|replied|(?:he|she|they) sent(?: me| us)?|sent (?:me |us )?this|got this"
    r"|(?:this|the following|their|his|her) (?:e-?mail|message|error|log|output|reply|text|thread|transcript)"
    r"(?: from(?: \w{1,30}){1,3})?|error|traceback|logs?|should (?:say|read)"
    rf"|(?:change|set|update|make){_FEW_WORDS} {_ON_SCREEN} (?:to|say|read)(?: this)?"
    rf"|(?:{_THIS_TEXT}|{_REWORDING} (?:{_THIS}|here)){_FEW_WORDS}"
    rf"|{_THIS}(?: line| note)? (?:to|in|into) (?:the )?(?:readme|faq|docs|[\w/-]{{1,60}}\.md)"
    r"):(?=\s|$)"
    rf"|\b{_REWORDING} (?:{_THIS_TEXT}|{_THIS})(?: (?:to|into) \w{{1,30}})?$",
    re.IGNORECASE,
)
# A turn of a pasted dialogue.
_SPEAKER = re.compile(r"(?:user|human|assistant|bot)(?: turn \d+:?$|:)", re.IGNORECASE)
_SIGN_OFF = re.compile(r"(?:thanks|thank you|best|(?:best |kind )?regards|cheers|sincerely),", re.IGNORECASE)
_GREETING = re.compile(r"(?:hi|hello|hey|dear)\b[\w .]{0,30},$", re.IGNORECASE)


def own_prose(text: str) -> str:
    """The prompt without what is pasted, and with QUOTED in place of each quotation but a file's name."""
    return _own_prose(_shortened(text))


@functools.lru_cache(maxsize=4)  # several gates read each prompt
def _own_prose(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    text = text.replace("\ufeff", "").replace("\u2018", "'").replace("\u2019", "'")
    lines = _outside_messages(_outside_tags(_outside_fences(text)).splitlines())
    return _QUOTE.sub(_replace_quotation, "\n".join(_without_machine_text(lines)))


def _shortened(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    # A fence that opens or closes in the part that is left out must still do so.
    fences = "".join(f"{fence}\n" * (text.count(fence, half, -half) % 2) for fence in _FENCES)
    head, tail = text[:half].rpartition(" ")[0], text[-half:]
    return f"{head}\n\n{fences}{tail.partition(chr(10))[2] or tail.partition(' ')[2]}"


def _outside_tags(text: str) -> str:
    tags = list(_TAG.finditer(text))
    last_close = {tag[2]: tag.start() for tag in tags if tag[1]}
    pieces, position, inside = [], 0, None
    for tag in tags:
        if inside is None:
            pieces.append(text[position : tag.start()])
            if not tag[1] and tag[2] not in _OWN_TAGS and last_close.get(tag[2], -1) > tag.start():
                inside = tag[2]
        elif tag[1] and tag[2] == inside:
            inside = None
        position = tag.end()
    return " ".join([*pieces, text[position:]])


def _outside_fences(text: str) -> str:
    pieces, fence = [], None
    for piece in _FENCE.split(text):
        if fence is None and _FENCE.fullmatch(piece):
            fence = piece
        elif fence is None:
            pieces.append(piece)
        elif piece.startswith(fence):
            fence = None
    # A quoted line stands for each block, so that "got this error:" does not take the paragraph after it.
    return "\n\n>\n\n".join(pieces)


def _outside_messages(lines: list[str]) -> Iterator[str]:
    """A pasted message runs to the end of its paragraph; an e-mail, to its sign-off or a divider."""
    pasted, is_mail, lines_seen = False, False, 0
    for line in lines:
        bare = line.strip()
        if _MAIL_START.match(bare) or (pasted and not lines_seen and _GREETING.match(bare)):
            pasted, is_mail, lines_seen = True, True, 1
        elif not pasted and _SPEAKER.match(bare):
            pasted, lines_seen = True, 1
        elif not pasted:
            introduction = _INTRODUCTION.search(line)
            yield line[: introduction.end()].removesuffix(":") if introduction else line
            if introduction:
                pasted, lines_seen = True, int(bool(line[introduction.end() :].strip()))
        elif is_mail:
            is_mail = not (_SIGN_OFF.match(bare) or _DIVIDER.fullmatch(bare))
            pasted = not _DIVIDER.fullmatch(bare)
        elif bare:
            lines_seen += 1
        elif lines_seen:
            pasted = False
            yield ""


def _without_machine_text(lines: Iterator[str]) -> Iterator[str]:
    """Also without the lines that are indented under it."""
    depth = math.inf
    for line in lines:
        bare = line.lstrip()
        indent = len(line) - len(bare)
        if not bare or indent <= depth:
            is_machine = _MACHINE_LINE.match(bare) or bare.rstrip().endswith(("{", ");", "};"))
            depth = indent if is_machine else math.inf
        yield line if depth == math.inf else ""


def _replace_quotation(quote: re.Match[str]) -> str:
    inner = quote[quote.lastindex or 0]
    return inner if _FILE_NAME.fullmatch(inner) else f" {QUOTED} "

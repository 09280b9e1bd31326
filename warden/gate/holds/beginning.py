"""Which holds a prompt begins. A wrong denial costs more than a miss, so a doubtful one begins none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.language import Clause, Mood, WordLists, read_clauses
from warden.analysis.language import english as en
from warden.gate.holds.acts import ACTS

_MOST_PROSE = 1500  # beyond this, a list is taken for part of a pasted document
_WORDS = WordLists(__file__)
_PLAIN_WORDS = _WORDS["plain"]
_NO_VERBS = ("need", "did", "asking")  # "no need to push" and "I did not ask you to" forbid nothing
_OPENING = r"(?:(?:ok|yes|and|but|so|just|also|please|now|for now) )*"
_NO = re.compile(
    _OPENING
    + r"(?:(?:no|hold off(?: on| with)?|stop|wait (?:before|with|to))(?: the)?|but not(?! prs?\b)) (.+)"
)
_OWNER_FIRST = re.compile(
    _OPENING
    + r"(?:(?:ask|check with) me|(?:let me|i want to|i will) (?:review|check|test|see|look)(?: \S+){0,3})"
    r"(?: first)? before(?: you| we)? (.+)"
)
_LEAVING_UNCOMMITTED = re.compile(r"\b(?:leave|keep) (?:it|them|everything|(?:\w+ )?changes) uncommitted")
# People start the next sentence with no mark: "dont push yet we are not done".
_RUNNING_ON = re.compile(r" (?:yet|for now) (?!to |on |in ).*|(?<!anything) (?:i|we) .*")
_FOR_NOW = re.compile(r"\b(?:yet|for now)\b")
# What only the owner can bring about. Anything else, such as "until the tests pass", the agent may see to.
_OWNERS_WORD = re.compile(
    r"\b(?:(?:until|till|unless|before) (?:i|asked|told|explicitly|instructed|further notice)"
    r"|without (?:asking|(?:my|explicit) \w+|permission|approval|checking with me))\b.*"
)
_ONLY_WHEN_ASKED = re.compile(r"(?:when|if|once|after) i (?:\w+ly )?(?:say|tell|ask|approve|confirm|give)\b")
_WHEN_DONE = re.compile(r".*\b(?:you(?: are| have)? )?(?:done|finish|finished)$")
# The sentence is about a text or a program, and not about this agent's work.
_DESCRIBING = re.compile(
    r"(?i)\b(?:would|should|says|saying|(?<!i )said|tells?|flag|option|mode|setting|dry.run|template"
    r"|transaction"
    r"|(?:to|in|into) (?-i:[A-Z]+)\.md|guidelines?|practices|tips|advice|checklist|policy)\b"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+\u2022]|\d+[.)])\s")
_SHORT_QUOTATION = re.compile(r"""(?<![\w`"'])([`"'])([\w@~./*-]+|git \w+)\1(?![\w`"'])""")
_PATH = re.compile(
    r"[~.]{0,2}/?[\w.*-]+(?:/[\w.*-]+)+/?|[\w.-]+/|[\w*-]*(?:\.[\w-]+)*\.[A-Za-z]\w+"
    r"|[A-Z]\w+file"
)
_CHANGING = (
    r"touch|edit|modify|change|alter|update|overwrite|mess with|write to|make (?:any )?changes (?:to|in)"
)
_LEAVING = re.compile(r"(?i)\b(?:leave|keep) (.+?) (?:alone|untouched|unchanged|as it is|as is)\b(.*)")
_OBJECT = re.compile(
    r"(?i)(?:(?:anything|any files?|files) (?:in|under|inside) )?(?:(?:the|my|our) )?"
    r"(?:(file|folder|directory) )?@?(\S+?)( (?:folders?|director(?:y|ies)|dir|file))?"
)


class Held(NamedTuple):
    act: str  # empty for a path
    words: str
    path: str = ""
    must_exist: bool = False  # "the tests" is a path only if the project has one of that name


def clauses_of(text: str) -> list[Clause]:
    """A path or a git command is read even in quotation marks."""

    def unquoted(found: re.Match[str]) -> str:
        is_folder = re.match(r" (?:folder|dir)", text[found.end() : found.end() + 8])
        return found[2] if is_folder or found[2].startswith("git ") or _PATH.fullmatch(found[2]) else found[0]

    return read_clauses(_SHORT_QUOTATION.sub(unquoted, text))


def holds_begun(clauses: Sequence[Clause]) -> dict[int, list[Held]]:
    """By the place of the clause that begins them."""
    found = {}
    for at, clause in enumerate(clauses):
        earlier = [each for each in clauses[max(0, at - 8) : at] if each.sentence == clause.sentence]
        later = [each for each in clauses[at + 1 : at + 2] if each.sentence == clause.sentence]
        acts = _acts(clause, _refused(clause, clauses[at - 1] if at else None, later))
        held = [*(Held(act, clause.quote()) for act in acts), *_paths(clause, later)]
        if held and not (
            _has_a_subject(clause, earlier) or _is_conditional(clause, earlier, later) or _is_advice(clause)
        ):
            found[at] = held
    return found


def is_put_off(later: Sequence[Clause]) -> bool:
    """As in "push when I say so"."""
    return any(_ONLY_WHEN_ASKED.match(" ".join(each.words)) for each in later)


def _acts(clause: Clause, refused: str) -> Iterator[str]:
    if _LEAVING_UNCOMMITTED.search(" ".join(clause.words)) and not clause.negated:
        yield "commit"
    refused = _RUNNING_ON.sub("", refused)
    parts = [part.removeprefix("git ") for part in re.split(r"(?: (?:,|or|nor|and))+ |/", refused)]
    acts = [_whole_act(part) for part in parts]
    # In "don't commit or push secrets", the last verb's object is that of the first too.
    is_shared = not (acts[-1] or _PLAIN_WORDS.issuperset(parts[-1].split()[1:]))
    yield from (
        act for act, part in zip(acts, parts, strict=True) if act and not (is_shared and " " not in part)
    )


def _refused(clause: Clause, previous: Clause | None, later: Sequence[Clause]) -> str:
    """The words for what is not to be done: "don't X", "no X", "do it without X", "only X when I say so"."""
    text, rest = " ".join(clause.words), " ".join(clause.words[clause.head :])
    if clause.mood is Mood.QUESTION:
        return ""
    if found := _OWNER_FIRST.fullmatch(" ".join([text, *_before_clause(later)])):
        return found[1]
    if clause.negated:
        is_order = clause.mood is Mood.COMMAND and set(_NO_VERBS).isdisjoint(clause.words[: clause.head])
        return _OWNERS_WORD.sub("", rest).strip() if is_order and clause.before_head != "just" else ""
    if found := _NO.fullmatch(text):
        is_report = "no" in clause.words[:2] and not _is_order(clause, previous)
        return "" if is_report else _OWNERS_WORD.sub("", found[1]).strip()
    if clause.mood is Mood.COMMAND and (found := re.search(r" without (\w+ing\b.*)", text)):
        return found[1] if "how" not in clause.words else ""
    return rest if clause.mood is Mood.COMMAND and is_put_off(later) else ""


def _before_clause(later: Sequence[Clause]) -> tuple[str, ...]:
    return later[0].words if later and later[0].words[0] == "before" else ()


def _is_order(clause: Clause, previous: Clause | None) -> bool:
    """ "No commits" may be a report, where "no commits please" and "fix it, no commits" cannot."""
    if not {"please", "until", "for"}.isdisjoint(clause.words) or clause.words[-1].endswith("ing"):
        return True
    if previous is None or previous.verb in en.TALKING_VERBS:
        return False
    return previous.mood is Mood.COMMAND or previous.words[0] == "no"


def _whole_act(text: str) -> str:
    """As in "push anything yet", but not "push to main" or "commit secrets"."""
    for name, act in ACTS.items():
        if found := re.match(rf"(?:{act.verbs})(?: |$)", text):
            # Whom a message is for, and a pull request's number, are usually told and narrow nothing.
            told = {"send": r"\bto (?:the )?(?!me\b)\w+", "merge": r"#?\d+"}.get(name, "^")
            rest = set(re.sub(told, "", text[found.end() :]).split())
            is_part = "else" in rest or ({"these", "those", "them"} & rest and name == "merge")
            return name if rest <= _PLAIN_WORDS | set(act.objects.split()) and not is_part else ""
    return ""


def _paths(clause: Clause, later: Sequence[Clause]) -> Iterator[Held]:
    if clause.mood is not Mood.COMMAND:
        return
    # From the prose, since a path's case and marks are not among the words.
    start, end = clause.places[min(clause.head, len(clause.places) - 1)].start, clause.places[-1].end
    text = " ".join((clause.prose[start:end] + re.split(r"\s", clause.prose[end : end + 80])[0]).split())
    text = text.rstrip(".,;:!?)")
    if clause.negated:
        is_order = set(_NO_VERBS).isdisjoint(clause.words[: clause.head])
        found = re.fullmatch(rf"(?i)(?:(?:{_CHANGING}|delete),? (?:or )?)*(?:{_CHANGING}) (.+)()", text)
        found = found if is_order else None
    else:
        found = _LEAVING.match(text) or re.search(
            r"(?i) without (?:touching|editing|modifying|changing) (.+)()", text
        )
    if not found or any(each.words[0] in ("except", "other", "apart") for each in later):
        return
    objects = _OWNERS_WORD.sub("", (found[1] + found[2]).replace(" I ", " i "))
    objects = re.sub(
        r"(?i)(?: (?:yet|for now|now|please|pls|at all|again|though|either"
        r"|under any circumstances))* ?$",
        "",
        objects,
    )
    for each in re.split(r",? (?:or|and|nor) |, ", objects):
        if (named := _OBJECT.fullmatch(each)) and named[2].lower() not in _PLAIN_WORDS:
            is_path = bool(_PATH.fullmatch(named[2]))
            is_folder = "file" not in f"{named[1]}{named[3]}" and bool(named[1] or named[3])
            is_bare = not (is_path or is_folder)
            # "Don't change the API" is about an interface, even where there is a folder of that name.
            if re.fullmatch(r"[\w~./*-]+", named[2]) and not (
                is_bare and not re.search("(?i)touch|alone", text)
            ):
                yield Held("", clause.quote(), named[2], is_bare or _is_dotted_term(named[2]))


def _is_dotted_term(name: str) -> bool:
    """As are Node.js and user.name."""
    stem, _, ending = name.lower().rpartition(".")
    return (
        bool(stem)
        and "/" not in name
        and (ending not in _WORDS["file endings"] or stem in ("node", "next", "vue"))
    )


def _has_a_subject(clause: Clause, earlier: Sequence[Clause]) -> bool:
    """As in "my code don't deploy"."""
    if not (earlier and clause.words[0] == "do"):
        return False
    last, gap = earlier[-1], clause.prose[earlier[-1].places[-1].end : clause.places[0].start]
    return gap.isspace() and last.is_fragment and last.word(last.head) in en.DETERMINERS


def _is_conditional(clause: Clause, earlier: Sequence[Clause], later: Sequence[Clause]) -> bool:
    """As in "if it fails, don't push" and "don't commit until the tests pass"."""
    later = [] if _before_clause(later) and not clause.negated else later
    earlier = [] if _FOR_NOW.search(" ".join(clause.words)) else earlier
    for each in (*earlier, *later):
        text = " ".join(each.words[each.head :])
        if "otherwise" in clause.words or each.words[0] == "except":
            return True
        is_reason = text.startswith(("because", "cause", "since", "which", "though", "although"))
        is_the_owners = any(sign.match(text) for sign in (_OWNERS_WORD, _WHEN_DONE, _ONLY_WHEN_ASKED))
        if each.mood is Mood.CONDITION and not (is_reason or is_the_owners):
            return True
    return False


def _is_advice(clause: Clause) -> bool:
    """As in "add a flag: build, but don't deploy", and "- Never push on a Friday" in a pasted list."""
    if _FOR_NOW.search(" ".join(clause.words)):
        return False
    *above, line = clause.prose[max(0, clause.places[0].start - _MOST_PROSE) : clause.places[0].start].split(
        "\n"
    )
    lead_in = next((each for each in reversed(above) if each.strip() and not _LIST_ITEM.match(each)), "")
    if _LIST_ITEM.match(line):
        is_standing = not {"never", "avoid"}.isdisjoint(clause.words) or len(clause.prose) > _MOST_PROSE
        return is_standing or bool(_DESCRIBING.search(f"{lead_in} {line}"))
    sentence = re.split(r"[.!?] ", line)[-1]
    return bool(_DESCRIBING.search(sentence if sentence.strip() or not lead_in.endswith(":") else lead_in))

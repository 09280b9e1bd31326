"""Which holds a prompt begins. A wrong denial costs more than a miss, so a doubtful one begins none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.language import Clause, Mood, read_clauses
from warden.analysis.language import english as en
from warden.gate.holds import ending
from warden.gate.holds.acts import ACTS, NUMBER, PASSIVE
from warden.gate.holds.named_paths import PATH, WORDS, paths_held
from warden.gate.holds.reach import OWNERS_WORD, before_clause, is_meant, is_put_off

_PLAIN_WORDS = WORDS["plain"]
_OPENING = r"(?:(?:ok|yes|and|but|so|just|also|please|now|for now) )*"
_NO = re.compile(
    _OPENING
    + r"(?:(?:no|hold(?: off(?: on| with)?| back)?|stop|wait (?:before|with|to))(?: the)?"
    + r"|but skip(?: the)?|but not(?! prs?\b)) (.+)"
)
_OWNER_WILL = re.compile(
    _OPENING
    + r"(?:i will (?:(?:do|handle) the )?(.+) (?:myself|manually|by hand)"
    + r"|i will (?:do|handle|take care of)(?: the)? (.+)|leave(?: the)? (.+) to me)"
)
_SKIPPING = re.compile(r"(?:and )?skip the (.+)")
_NOTHING_DONE = re.compile(
    _OPENING
    + r"(?:nothing (?:should be|must be|gets)|(?:i|we) do not want (?:it|this|that|anything)(?: to be)?)"
    + rf" ({'|'.join(PASSIVE)})(.*)"
)
_OWNER_FIRST = re.compile(
    _OPENING
    + r"(?:(?:ask|check with) me|(?:let me|i want to|i will) (?:review|check|test|see|look)(?: \S+){0,3})"
    r"(?: first)? before(?: you| we)? (.+)"
)
_LEAVING_UNCOMMITTED = re.compile(r"\b(?:leave|keep) (?:it|them|everything|(?:\w+ )?changes) uncommitted")
# People start the next sentence with no mark: "dont push yet we are not done".
_RUNNING_ON = re.compile(r" (?:yet|for now) (?!to |on |in ).*|(?<!anything) (?:i|we) .*")
_WRITING_TO_SOMEONE = re.compile(r"^(?:e-?mail|message|text|reply to) (?:the )?(?!me\b)\w+(?=(?: just)? yet)")
_SHORT_QUOTATION = re.compile(r"""(?<![\w`"'])([`"'])([\w@~./*-]+|git \w+)\1(?![\w`"'])""")
_UNDOING = ("revert", "undo", "restore", "rollback")
_MAKING = ("add", "create", "write", "edit")
_KEEPING_OUT = frozenset({"gitignore", ".gitignore", "gitignored", "untracked", ".env"})


class Held(NamedTuple):
    act: str  # empty for a path
    words: str
    path: str = ""
    must_exist: bool = False
    deletion_only: bool = False
    to: str = ""  # the one place to which the act is held, or the number of a pull request


def clauses_of(text: str) -> list[Clause]:
    """A path, a git command or the main branch is read even in quotation marks."""

    def unquoted(found: re.Match[str]) -> str:
        is_folder = re.match(r" (?:folder|dir)", text[found.end() : found.end() + 8])
        is_gits = found[2].startswith("git ") or found[2] in ACTS["push"].places
        return found[2] if is_folder or is_gits or PATH.fullmatch(found[2]) else found[0]

    return read_clauses(_SHORT_QUOTATION.sub(unquoted, text))


def begun_by(text: str) -> list[Held]:
    """An act that the same prompt asks for is not held, as in "don't commit yet: test it, then commit"."""
    clauses = clauses_of(text)
    if not (places := holds_begun(clauses)):
        return []
    begun = [held for each in places.values() for held in each]
    others = {at: each for at, each in enumerate(clauses) if at not in places}
    # Only outright: "rebase it, but don't commit" means what it says.
    asked = ending.acts_asked(list(others.values()), outright=True) - {"send", "post"}
    # In "reply to Sam, but don't send it" the reply is a draft. In "don't email him, text him" it is not.
    sending = [
        each
        for at, each in others.items()
        if at > min(places) or each.verb in ("send", "post") or "me" in each.first(2)
    ]
    asked |= {"send", "post"} if ending.acts_asked(sending) & {"send", "post"} else set()
    # "Email the report, don't send it to Slack" only chooses the way.
    if "send" in ending.acts_asked(list(others.values())) and any(" to " in each.words for each in begun):
        asked.add("send")
    asked |= {"commit", "push"} if "pr" in asked else set()
    # "Add a .env, but don't commit it" keeps one file out of the commits.
    if any(not _KEEPING_OUT.isdisjoint(each.words) for each in clauses if not each.negated):
        asked |= {each.act for each in begun if each.words.lower().endswith(("commit it", "commit them"))}
    rest = [each for each in others.values() if not each.negated]
    # "Push it, but don't push to main" asks for the act and holds one place.
    return [
        each
        for each in begun
        if each.to or not (each.act in asked if each.act else _is_worked_on(each, rest))
    ]


def _is_worked_on(held: Held, clauses: Sequence[Clause]) -> bool:
    """As in "revert it, and don't touch yarn.lock" and "add a migration, but don't touch db/migrations"."""
    if held.deletion_only:  # "empty logs/, but don't delete logs/"
        return ending.asks_to_delete(held.path, clauses)
    return any(
        each.verb in _UNDOING or (each.verb in _MAKING and ending.names(held.path, " ".join(each.first(4))))
        for each in clauses
    )


def holds_begun(clauses: Sequence[Clause]) -> dict[int, list[Held]]:
    """What each clause holds back when it is read alone, by that clause's number."""
    found = {}
    for at, clause in enumerate(clauses):
        earlier = [each for each in clauses[max(0, at - 8) : at] if each.sentence == clause.sentence]
        later = [each for each in clauses[at + 1 : at + 2] if each.sentence == clause.sentence]
        previous = clauses[at - 1] if at else None
        paths = paths_held(clause, later, is_order="please" in clause.words or _follows_work(previous))
        held = [
            *_acts(clause, _refused(clause, previous, later)),
            *(Held("", clause.quote(), *each) for each in paths),
        ]
        if held and is_meant(clause, earlier, later):
            found[at] = held
    return found


def _acts(clause: Clause, refused: str) -> Iterator[Held]:
    if _LEAVING_UNCOMMITTED.search(" ".join(clause.words)) and not clause.negated:
        yield Held("commit", clause.quote())
    refused = _RUNNING_ON.sub("", _WRITING_TO_SOMEONE.sub("send", refused))
    parts = [
        re.sub(r"^(?:git|go(?= \w+ing\b)) ", "", part)
        for part in re.split(r"(?: (?:,|or|nor|and))+ |/", refused)
    ]
    acts = [_whole_act(part) for part in parts]
    # In "don't commit or push secrets" and "... to main", the last verb's object is that of the first too.
    is_shared = any(to for _, to in acts) or not (acts[-1][0] or {*parts[-1].split()[1:]} <= _PLAIN_WORDS)
    for at, ((act, to), part) in enumerate(zip(acts, parts, strict=True)):
        is_object = act and at and not acts[0][0] and _goes_on_an_object(parts[:at], part)
        if act and not is_object and not (is_shared and " " not in part):
            numbers = NUMBER.findall(" ".join(parts[at:])) if act == "merge" and NUMBER.search(part) else ()
            places = [to, *(each for each in parts[at:] if to and each in ACTS[act].places)]
            yield from (Held(act, clause.quote(), to=each) for each in numbers or places)


def _goes_on_an_object(before: list[str], part: str) -> bool:
    """As in "don't name it in the PR or commit", but not "don't run the tests or commit"."""
    is_noun = part.split()[0].endswith("s") or part.split()[0] in ("pr", "mr", "pull", "deployment")
    return is_noun or (" " not in part and not en.PREPOSITIONS.isdisjoint(" ".join(before).split()))


def _refused(clause: Clause, previous: Clause | None, later: Sequence[Clause]) -> str:
    """The words for what is not to be done: "don't X", "no X", "do it without X", "only X when I say so"."""
    text, rest = " ".join(clause.words), " ".join(clause.words[clause.head :])
    if clause.mood is Mood.QUESTION:
        return ""
    if found := _OWNER_FIRST.fullmatch(" ".join([text, *before_clause(later)])):
        return found[1]
    if found := _NOTHING_DONE.fullmatch(text):
        return PASSIVE[found[1]] + found[2]
    if clause.negated:
        is_order = clause.mood is Mood.COMMAND and clause.before_head != "just"
        return OWNERS_WORD.sub("", rest).strip() if is_order else ""
    if found := _OWNER_WILL.fullmatch(text):
        return "".join(found.groups(""))
    if (found := _SKIPPING.fullmatch(text)) and _follows_work(previous):
        return found[1]
    if found := _NO.fullmatch(text):
        is_report = "no" in clause.words[:2] and not _is_order(clause, previous, later)
        return "" if is_report else OWNERS_WORD.sub("", found[1]).strip()
    if clause.mood is Mood.COMMAND and (found := re.search(r" without (\w+ing\b.*)", text)):
        return found[1] if "how" not in clause.words else ""
    return rest if clause.mood is Mood.COMMAND and is_put_off(later) else ""


def _is_order(clause: Clause, previous: Clause | None, later: Sequence[Clause]) -> bool:
    """ "No commits" may be a report, where "no commits please" and "fix it, no commits" cannot."""
    words = {*clause.words, *(each.words[0] for each in later)}
    has_sign = not {"please", "until", "for", "git", "today"}.isdisjoint(words)
    # "No push, just commit" and "no push yet, fix the lint first" say what to do in its place.
    commands = (each for each in later if each.mood is Mood.COMMAND)
    has_sign |= any(each.before_head == "just" or each.words[-1] == "first" for each in commands)
    return has_sign or clause.words[-1].endswith("ing") or _follows_work(previous)


def _follows_work(previous: Clause | None) -> bool:
    if previous is None or previous.verb in en.TALKING_VERBS:
        return False
    return previous.mood is Mood.COMMAND or previous.words[0] == "no"


def _whole_act(text: str) -> tuple[str, str]:
    """The act and its place, if any. As in "push anything yet" and "push to main", but not "commit keys"."""
    for name, act in ACTS.items():
        if found := re.match(rf"(?:{act.verbs})(?: |$)", text):
            # Whom a message is for, and a pull request's number, leave the act whole.
            told = {"send": r"\bto (?:the )?(?!me\b)\w+", "merge": r"#?\d+"}.get(name, "^")
            rest = set(re.sub(told, "", text[found.end() :]).split())
            is_part = "else" in rest or ({"these", "those", "them"} & rest and name == "merge")
            places = rest.intersection(act.places)
            is_whole = rest - places <= _PLAIN_WORDS | set(act.objects.split()) and not is_part
            return (name, min(places, default="")) if is_whole else ("", "")
    return "", ""

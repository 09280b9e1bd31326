"""What a prompt asks for, which ends a hold on it. A doubtful sentence ends it, and the user is told."""

import os
import re
from collections.abc import Iterator, Sequence

from warden.analysis.language import ASKING, Clause, Mood, is_yes
from warden.analysis.language import english as en
from warden.gate.holds.acts import ACTS, NUMBER, PASSIVE, SHIPPING
from warden.gate.holds.reach import is_put_off

_SKILL = re.compile(r"(?:^\s*|<command-name>)[/$]([\w:-]{1,80})(?![\w/.])")
_LOOKING_SKILLS = frozenset({"review", "comments", "message", "msg", "status", "check", "list", "view"})
_PERMITTING = re.compile(
    r"\b(?:(?:ok|good|ready|safe|fine|free|clear|allowed|approved|time|allow you) (?:to|for)"
    r"|(?:go ahead|proceed|continue) with|run|use|do)(?: the| a)? (.+)"
)
_OTHER_SENSE = re.compile(
    r"commit (?:message|history|hash)|push (?:back|notif|the \w+ (?:down|left|right)\b)"
    r"|merge (?:conflict|(?:origin/)?(?:main|master|develop) into)"
    r"|merge (?:the|these|those|both) (?!.*\b(?:prs?|mrs?|request|branch|change|fix|main|master|it\b))\w+s\b"
    r"|merge (?:the|these|those) (?:two|three) (?!pr|mr|branch|pull)"
    r"|release (?:note|the (?:lock|mutex|memory|connection|handle))"
    r"|deploy (?:\w+ )?locally|publish an? (?:event|message)|(?:send|forward|tell) (?:me|us)\b"
    r"|(?:tell|let) (?:him|her|them) \S+ |(?:reply|respond) (?:in an?|more)\b"  # these amend the draft
)
_OFFERING = re.compile(
    r"(?i)\?|\b(?:let me know|say|reply|tell me|if you|when you|once you|i can|ready (?:to|for)"
    r"|next step|your (?:go|ok|approval))"
)
# "Shall I commit?" offers it, and "Shall I look at the last commit?" does not.
_BEFORE_A_VERB = re.compile(
    r"^|(?:[.,:)]|\b(?:(?<!not )to|i|we|i'll|will|can|and|then|or|also|just|now|say|reply|with(?: the| a)?)) "
)
_LAST_SENTENCES = 4
_LONGEST_LEAD_IN = 250
_DECLINING = en.NEGATORS | {"no", "skip", "without", "later", "myself"}
_NO_CHANGES = en.TALKING_VERBS | {"leave", "keep", "run", "rerun"}
_ALLOWING = re.compile(r"\b(?:can|may|to) (?:touch|edit|change) (?:it|them|any)")
_DELETING = re.compile(r"(?i)\b(?:delet|remov|rm\b|drop\b|clean|clear|empty|prun|wipe|purg|rid\b|regenerat)")
_GO_AHEAD = re.compile(
    r"\b(?:go (?:ahead|on|for it)|do (?:it|that|so|both)|proceed|continue)(?: now| please)?$"
)
_LEFT_UNDONE = re.compile(rf"\b(?:un)?({'|'.join(PASSIVE)})\b|\b(draft)")
_WAITING = re.compile(r"(?:\bhold(?:ing)?(?: off on| off| the)?|\bnot|n't|\bbefore) (?=(\w+))")
_MORE_WORK = re.compile(r"\b(?:plan|propos|approach|would|next)|(?:\bwill|'ll) (?!wait|hold|not\b)")
_CHANGING_IT = re.compile(r"(?i)\b(?:update|fix|change|edit|adjust) (?:it|them)\b")
_OTHER_REQUEST = re.compile(r"(?i)\b(?:merge|land)(?: [a-z]+){0,3} #?\d")
_OTHER_PLACE = re.compile(r"(?i)\b(?:branch|staging|preview|(?:push|deploy)(?: \w+){0,2} to)\b")
_LIFTING = re.compile(r"\b(?:lift|drop|end|release|remove|clear)(?: \w+){0,2} holds?\b")


def acts_asked(clauses: Sequence[Clause], text: str = "", *, outright: bool = False) -> set[str]:
    """In words, or by a slash command in `text`. With `outright`, only by their own verbs."""
    asked = set()
    if (skill := _SKILL.search(text)) and _LOOKING_SKILLS.isdisjoint(
        words := re.split("[:_-]", skill[1].lower())
    ):
        asked |= {act for word in words for act in _acts_opening(word)}
    for at, clause in enumerate(clauses):
        if not (clause.negated or is_put_off(clauses[at + 1 : at + 2])):
            asked |= {act for phrase in _requests(clause) for act in _acts_opening(phrase, outright=outright)}
    return asked


def agrees(text: str, clauses: Sequence[Clause]) -> bool:
    """With a yes, or with an order that names no work of its own."""
    return is_yes(text) or goes_ahead(clauses)


def goes_ahead(clauses: Sequence[Clause]) -> bool:
    return any(_is_request(each) and _GO_AHEAD.search(" ".join(each.words)) for each in clauses)


def acts_left(message: str) -> set[str]:
    """After "Done. Nothing is pushed.", all that a go-ahead can mean is the push."""
    paragraphs = message.strip().lower().replace("\u2019", "'").split("\n\n")
    # What a draft asks or promises is said to its reader, and not to the owner.
    frame = [each for each in (paragraphs[0], paragraphs[-1]) if re.search(r"\bdraft|\bsent\b", each)]
    own = "\n".join([*frame, paragraphs[-1]] if frame else paragraphs)
    if offer_in(own) or _MORE_WORK.search(own):
        return set()
    waiting = {act for phrase in _WAITING.findall(own) for act in _acts_opening(phrase, outright=True)}
    return waiting | {PASSIVE.get(done, "send") for done, _ in _LEFT_UNDONE.findall(own)}


def work_offered(message: str) -> str:
    """Where to look for the paths that a yes frees. In "Shall I fix it?", they stand before the offer."""
    offer = offer_in(message)
    return message[-_LONGEST_LEAD_IN:] if _CHANGING_IT.search(offer) else offer


def acts_offered(message: str) -> set[str]:
    """Those that a yes agrees to, as after "Shall I commit?" or "Say the word and I'll push"."""
    offer = re.sub(r"""[*`"]|(?<!\w)'|'(?!\w)""", "", offer_in(message).lower())
    phrases = (offer[found.end() : found.end() + 80] for found in _BEFORE_A_VERB.finditer(offer))
    return {
        act
        for phrase in phrases
        if not re.match(r"prs?\b", phrase)  # "or PR #4" names one
        for act in _acts_opening(re.sub(r"[.?,;].*", "", phrase), is_offer=True)
    }


def acts_declined(clauses: Sequence[Clause]) -> set[str]:
    """As in "yes, but we don't need to commit". Whatever needs such an act is declined with it."""
    named = {
        act
        for clause in clauses
        if clause.negated or not _DECLINING.isdisjoint(clause.words)
        for at in range(len(clause.words))
        for act in _acts_opening(" ".join(clause.words[at : at + 6]), outright=True)
    }
    return named | {name for name, act in ACTS.items() if named.intersection(act.needs)}


def offer_in(message: str) -> str:
    """The closing sentences in which the agent asks or offers, with the options that it lists."""
    every = [each for each in re.split(r"(?<=[^\d][.?!])\s+|\n", message) if each.strip()]
    sentences = every[-_LAST_SENTENCES:]
    offers = [each for each in sentences if _OFFERING.search(each)]
    options = [each for each in sentences if offers and re.match(r"\W*(?:\d|[A-C])[.)]", each)]
    return " . ".join([*offers, *options])


def frees(act: str, to: str, asked: set[str], text: str) -> bool:
    """Whether it is asked for or needed. A pull request needs no push to main, and #13 is not #12."""
    other = _OTHER_REQUEST if to.isdigit() else _OTHER_PLACE
    is_named = to in NUMBER.findall(text) if to.isdigit() else re.search(rf"(?i)\b{to[:4]}", text)
    if to and other.search(text) and not is_named:
        return False
    return act in asked.union(*(ACTS[each].needs for each in asked if not (to and each == "pr")))


def lifts_all(clauses: Sequence[Clause]) -> bool:
    """As in "lift the hold"."""
    return any(_is_request(each) and _LIFTING.search(" ".join(each.words)) for each in clauses)


def asks_to_change(path: str, clauses: Sequence[Clause]) -> bool:
    """As in "now add a migration", "the lockfile is stale, update yarn.lock" and "you can touch it now"."""
    changes = [each for each in clauses if _is_request(each) and each.verb not in _NO_CHANGES]
    if any(_ALLOWING.search(" ".join(each.words)) for each in changes):
        return True
    # A pronoun may stand for what another clause names.
    naming = clauses if any({"it", "them", "that"} & set(each.first(2)) for each in changes) else changes
    return any(
        names(path, " ".join(each.words))
        for each in naming
        if not (each.negated or {"alone", "without"} & set(each.words))
    )


def asks_to_delete(path: str, clauses: Sequence[Clause]) -> bool:
    said = (each for each in clauses if not each.negated and each.mood is not Mood.QUESTION)
    return is_about_deleting(path, " ".join(word for each in said for word in each.words))


def is_about_deleting(path: str, text: str) -> bool:
    return bool(_DELETING.search(text)) and names(path, text)


def names(path: str, text: str) -> bool:
    """By its last name, with or without a plural's s."""
    name = os.path.basename(path.replace("*", "").rstrip("/")).lower().removesuffix("s")
    start = r"(?<![\w-])" * (not path.count("*"))
    return bool(re.search(rf"{start}{re.escape(name)}s?(?![\w-])", text.lower()))


def _is_request(clause: Clause) -> bool:
    return clause.mood in ASKING and not clause.negated


def _requests(clause: Clause) -> Iterator[str]:
    """Each run of words that may open with a verb that is asked for."""
    words, text = clause.words[clause.head :], " ".join(clause.words)
    if clause.mood in (Mood.QUESTION, Mood.CONDITION) or not en.NEGATORS.isdisjoint(words[:3]):
        return
    is_terse = clause.is_fragment and len(words) <= 4 and not (words and words[0].endswith(("s", "ing")))
    if _is_request(clause) or is_terse:  # "PR please", "git push origin"
        yield " ".join(words)
        # "add, commit and push", "commit/push", "commit push"
        chained = re.split(r" (?:and|then|,) |[/+]|(?<=commit) ", " ".join(words))
        yield from chained[1:] if clause.verb not in en.TALKING_VERBS else ()
        yield from (PASSIVE[each] for each in words[1:] if each in PASSIVE and clause.verb in ("get", "have"))
    if clause.mood is Mood.WISH:  # "I want it pushed"
        yield from (PASSIVE[each] for each in words if each in PASSIVE)
    if en.NEGATORS.isdisjoint(clause.words) and (found := _PERMITTING.search(text)):
        yield found[1]
    if words[:1] == ("git",):  # "git add and git commit"
        yield from text.split(" git ")[1:]


def _acts_opening(phrase: str, *, outright: bool = False, is_offer: bool = False) -> Iterator[str]:
    phrase = re.sub(r"^(?:git|gh|force|npm) ", "", phrase)
    if _OTHER_SENSE.match(phrase):
        return
    if re.match(r"ship\b", phrase):
        yield from SHIPPING
    for name, act in ACTS.items():
        # Anywhere in the agent's sentence, a word such as "message" is too often a noun.
        ways = "|".join(filter(None, [act.verbs, "" if outright or (is_offer and act.kinds) else act.asking]))
        if re.match(rf"(?:{ways})(?![\w.-])", phrase):
            yield name

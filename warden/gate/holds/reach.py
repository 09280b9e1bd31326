"""Words that look like a hold and are none: in a condition, in a description, or as advice."""

import re
from collections.abc import Sequence

from warden.analysis.language import Clause, Mood
from warden.analysis.language import english as en

_MOST_PROSE = 1500  # beyond this, a list is taken for part of a pasted document
_FOR_NOW = re.compile(r"\b(?:yet|for now)\b")
_NO_ORDERS = ("need", "did", "asking")  # "no need to push" and "I did not ask you to" forbid nothing
# What only the owner can bring about. Anything else, such as "until the tests pass", the agent may see to.
OWNERS_WORD = re.compile(
    r"\b(?:(?:until|till|unless|before) (?:i|asked|told|explicitly|instructed|further notice)"
    r"|(?:until|till|before) (?:tomorrow|next week|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    r"|without (?:asking|(?:my|explicit) \w+|permission|approval|checking with me))\b.*"
)
_ONLY_WHEN_ASKED = re.compile(r"(?:when|if|once|after) i (?:\w+ly )?(?:say|tell|ask|approve|confirm|give)\b")
_WHEN_DONE = re.compile(r".*\b(?:you(?: are| have)? )?(?:done|finish|finished)$")
# The sentence is about a text or a program, and not about this agent's work.
_DESCRIBING = re.compile(
    r"(?i)\b(?:would|should|says|saying|(?<!i )said|tells?|mode|dry.run|template|transaction"
    r"|(?:flag|option|setting)(?=:| that| which| to| where| so)"
    r"|(?:to|in|into) (?-i:[A-Z]+)\.md|guidelines?|practices|tips|advice|checklist|policy)\b"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+\u2022]|\d+[.)])\s")


def is_meant(clause: Clause, earlier: Sequence[Clause], later: Sequence[Clause]) -> bool:
    """`earlier` and `later` are the nearby clauses of its sentence."""
    if clause.negated and not set(_NO_ORDERS).isdisjoint(clause.words[: clause.head]):
        return False
    return not (
        _has_a_subject(clause, earlier) or _is_conditional(clause, earlier, later) or _is_advice(clause)
    )


def is_put_off(later: Sequence[Clause]) -> bool:
    """As in "push when I say so"."""
    return any(_ONLY_WHEN_ASKED.match(" ".join(each.words)) for each in later)


def before_clause(later: Sequence[Clause]) -> tuple[str, ...]:
    return later[0].words if later and later[0].words[0] == "before" else ()


def _has_a_subject(clause: Clause, earlier: Sequence[Clause]) -> bool:
    """As in "my code don't deploy"."""
    if not (earlier and clause.words[0] == "do"):
        return False
    last, gap = earlier[-1], clause.prose[earlier[-1].places[-1].end : clause.places[0].start]
    return gap.isspace() and last.is_fragment and last.word(last.head) in en.DETERMINERS


def _is_conditional(clause: Clause, earlier: Sequence[Clause], later: Sequence[Clause]) -> bool:
    """As in "if it fails, don't push" and "don't commit until the tests pass"."""
    later = [] if before_clause(later) and not clause.negated else later
    earlier = [] if _FOR_NOW.search(" ".join(clause.words)) else earlier
    for each in (*earlier, *later):
        text = " ".join(each.words[each.head :])
        if "otherwise" in clause.words or each.words[0] == "except":
            return True
        is_reason = text.startswith(("because", "cause", "since", "which", "though", "although"))
        is_the_owners = any(sign.match(text) for sign in (OWNERS_WORD, _WHEN_DONE, _ONLY_WHEN_ASKED))
        if each.mood is Mood.CONDITION and not (is_reason or is_the_owners):
            return True
    return False


def _is_advice(clause: Clause) -> bool:
    """As in "add a flag: build, but don't deploy", and "- Never push on a Friday" in a pasted list."""
    if _FOR_NOW.search(" ".join(clause.words)):
        return False
    start = clause.places[0].start
    *above, line = clause.prose[max(0, start - _MOST_PROSE) : start].split("\n")
    lead_in = next((each for each in reversed(above) if each.strip() and not _LIST_ITEM.match(each)), "")
    if _LIST_ITEM.match(line):
        is_standing = not {"never", "avoid"}.isdisjoint(clause.words) or len(clause.prose) > _MOST_PROSE
        return is_standing or bool(_DESCRIBING.search(f"{lead_in} {line}"))
    sentence = re.split(r"[.!?] ", line)[-1]
    return bool(_DESCRIBING.search(sentence if sentence.strip() or not lead_in.endswith(":") else lead_in))

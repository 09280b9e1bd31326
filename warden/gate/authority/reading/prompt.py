"""Weighs a prompt's clauses against each other."""

from enum import StrEnum
from typing import NamedTuple

from warden.gate.authority.reading.acts import Act, act_of, asks_for_paper, names_talk, wants_answer
from warden.gate.authority.reading.bans import Ban, ban_in
from warden.gate.language import Clause, Mood, read_clauses

_MOST_WORDS = 20
_CONDITIONS_OF_THE_SPEAKER = {(word, "i") for word in ("when", "once", "after", "if")}


class Authority(StrEnum):
    FORBID = "forbid"
    INFORM = "inform"
    EXECUTE = "execute"


class Reading(NamedTuple):
    authority: Authority
    words: str = ""  # the clause that decided; empty if none did
    lifts_ban: bool = False  # an outright request for work, or a go-ahead: not "thanks", nor a bug report


def read_authority(text: str) -> Reading:
    clauses = read_clauses(text)
    bans = [ban_in(clause, after) for clause, after in zip(clauses, [*clauses[1:], None], strict=False)]
    # "Make no changes" asks for nothing, but "refactor it without changing anything" does.
    acts = [
        Act.OTHER if ban and {"without", "before"}.isdisjoint(clause.words) else act_of(clause)
        for clause, ban in zip(clauses, bans, strict=True)
    ]
    if (at := _ban_in_force(clauses, bans, acts)) is not None:
        return Reading(Authority.FORBID, _quote(clauses[at]))
    if Act.WORK in acts:
        return Reading(Authority.EXECUTE, _quote(clauses[acts.index(Act.WORK)]), lifts_ban=True)
    # A wish that ends in a question is put up for discussion: "We should split it. What do you think?"
    reading = Reading(Authority.EXECUTE)
    for clause, act in zip(clauses, acts, strict=True):
        if act is Act.WANT:
            reading = Reading(Authority.EXECUTE, _quote(clause))
        elif (
            act is Act.ASK
            and reading.authority is Authority.EXECUTE
            and (not reading.words or wants_answer(clause))
        ):
            reading = Reading(Authority.INFORM, _quote(clause))
    return reading


def _ban_in_force(clauses: list[Clause], bans: list[Ban], acts: list[Act]) -> int | None:
    if not any(bans):
        return None
    strongest = max(bans)
    at = len(bans) - 1 - bans[::-1].index(strongest)
    read = list(zip(clauses, acts, strict=True))
    if _has_an_exception(read, at):
        return None
    only_talk = any(_asks_only_for_talk(clause, act) for clause, act in read)
    # "Add a cache. Don't code, what do you think?": the order was only an idea.
    only_talk |= _bans_coding(clauses[at]) and Act.ASK in acts[at:] and Act.WORK not in acts[at:]
    is_outweighed = Act.WORK in acts or (strongest is Ban.PART and Act.WANT in acts)
    return at if strongest is Ban.TOTAL or only_talk or not is_outweighed else None


def _asks_only_for_talk(clause: Clause, act: Act) -> bool:
    """As in "just explain", "just a plan" and "only show"."""
    is_talk = act is Act.ASK or (clause.is_fragment and names_talk(clause)) or clause.verb == "print"
    return is_talk and clause.word(clause.head - 1) in ("just", "only", "rather")


def _bans_coding(ban: Clause) -> bool:
    return ban.negated and ban.verb in ("code", "implement")


def _has_an_exception(read: list[tuple[Clause, Act]], at: int) -> bool:
    """As in "don't change anything, just add a comment" and "write the spec, but don't code yet"."""
    ban, later = read[at][0], read[at + 1 :]
    # "Only start when I say so" asks for nothing yet.
    put_off = {clause.sentence for clause, _ in later if clause.words[:2] in _CONDITIONS_OF_THE_SPEAKER}
    if any(act is Act.WORK and _is_singled_out(each) and each.sentence not in put_off for each, act in later):
        return True
    is_wide = not {"anything", "changes", "nothing", "files"}.isdisjoint(ban.words)
    if not is_wide and any(act is Act.WORK and each.words[-1] == "first" for each, act in later):
        return True  # "don't implement yet, clean up first"
    if not is_wide and ban.verb in ("apply", "execute") and at and read[at - 1][1] is Act.WORK:
        return True  # "write the migration, but don't apply it yet"
    is_about_code = not is_wide or "code" in ban.words or ban.verb == "implement"
    return is_about_code and any(
        (act in (Act.WORK, Act.WANT) and clause.mood is Mood.COMMAND and asks_for_paper(clause))
        or (act is Act.WORK and clause.sentence == ban.sentence and clause.word(clause.head - 1) == "just")
        for clause, act in read
    )


def _is_singled_out(clause: Clause) -> bool:
    return not {"just", "only", "but", "instead", "actually"}.isdisjoint(clause.words[: clause.head])


def _quote(clause: Clause) -> str:
    return clause.quote(max(0, clause.head - _MOST_WORDS), clause.head + _MOST_WORDS)

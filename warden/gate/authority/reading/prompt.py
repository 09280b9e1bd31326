"""Weighs a prompt's clauses against each other."""

from enum import StrEnum
from typing import NamedTuple

from warden.gate.authority.reading.acts import Act, act_of, asks_for_paper, wants_answer
from warden.gate.authority.reading.bans import Ban, ban_in
from warden.gate.language import Clause, read_clauses

_MOST_WORDS = 20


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
    later = list(zip(clauses[at + 1 :], acts[at + 1 :], strict=True))
    # "Don't change anything, just add a comment" has an exception; "..., just tell me" has none.
    if any(act is Act.WORK and _is_singled_out(clause) for clause, act in later):
        return None
    is_about_code = {"anything", "changes", "nothing", "files"}.isdisjoint(clauses[at].words)
    if is_about_code and any(
        act is Act.WORK and asks_for_paper(each) for each, act in zip(clauses, acts, strict=True)
    ):
        return None
    only_talk = any(act is Act.ASK and _is_singled_out(clause) for clause, act in later[:2])
    return at if strongest is Ban.TOTAL or only_talk or Act.WORK not in acts else None


def _is_singled_out(clause: Clause) -> bool:
    return not {"just", "only", "but", "instead", "actually"}.isdisjoint(clause.words[: clause.head])


def _quote(clause: Clause) -> str:
    return clause.quote(max(0, clause.head - _MOST_WORDS), clause.head + _MOST_WORDS)

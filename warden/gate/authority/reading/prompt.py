"""Weighs a prompt's clauses against each other."""

import re
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from warden.analysis.language import Clause, Mood, is_yes, read_clauses
from warden.gate.authority.reading.acts import SAID, Act, act_of, asks_for_a_document, wants_answer
from warden.gate.authority.reading.bans import WORDS, Ban, ban_in
from warden.gate.authority.reading.offers import offers_work
from warden.gate.authority.reading.reach import is_conditional, is_on_one_item, is_pasted, is_reported
from warden.gate.authority.reading.talk_first import talk_first

_MOST_WORDS = 20
_LONGEST_ENDING = 200
_SINGLING_OUT = frozenset({"just", "only", "but", "instead", "actually"})
_CONDITIONS_OF_THE_SPEAKER = {(word, "i") for word in ("when", "once", "after", "if")}
_GOING_ON = re.compile(
    r"(?i)(?:^|[,.!] )\W*(?:(?:ok|okay|please|now|you can|you may)\W+){0,3}"
    r"(?:continue|carry on|go on|keep going|resume)(?: now| please)?[\s.!]*$"
)
_BREAKING_IN = re.compile(
    r"(?i)\W*(?:(?:no|oh|hey|actually)\W+)?(?:wait(?! for)|stop|hold on|hang on|pause|whoa)\b"
)


class Authority(StrEnum):
    FORBID = "forbid"
    INFORM = "inform"
    EXECUTE = "execute"


class Reading(NamedTuple):
    authority: Authority
    words: str = ""  # the clause that decided; empty if none did
    lifts_ban: bool = False  # it asks for a change or agrees to one: not "thanks", nor a bug report
    breaks_in: bool = False  # a ban that stops work under way, which "carry on" then takes up again


def read_authority(text: str, offer: bool | None = None, *, was_stopped: bool = False) -> Reading:
    """`offer` is what `offers_work` made of the message to which the text replies.

    `was_stopped` says that the standing ban broke in on work.
    """
    clauses = read_clauses(text)
    bans = [ban_in(clause, after) for clause, after in zip(clauses, [*clauses[1:], None], strict=False)]
    # "Make no changes" asks for nothing, but "refactor it without changing anything" does.
    acts = [
        Act.OTHER if ban and "without" not in clause.words else act_of(clause)
        for clause, ban in zip(clauses, bans, strict=True)
    ]
    if (at := _ban_in_force(clauses, _as_meant(clauses, bans, acts), acts)) is not None:
        return Reading(Authority.FORBID, _quote(clauses[at]), breaks_in=bool(_BREAKING_IN.match(text)))
    if Act.WORK in acts:
        return Reading(Authority.EXECUTE, _quote(clauses[acts.index(Act.WORK)]), lifts_ban=True)
    # A wish that ends in a question is put up for discussion: "We should split it. What do you think?"
    reading = Reading(Authority.EXECUTE)
    for clause, act in zip(clauses, acts, strict=True):
        if act in (Act.WANT, Act.ERRAND):
            reading = Reading(Authority.EXECUTE, _quote(clause), reading.lifts_ban or act is Act.WANT)
        elif act is Act.ASK and reading.authority is Authority.EXECUTE:
            is_asked = not reading.words or wants_answer(clause)
            reading = Reading(Authority.INFORM, _quote(clause)) if is_asked else reading
    goes_on = _GOING_ON.search(text[-_LONGEST_ENDING:]) and {Act.ASK, Act.ERRAND}.isdisjoint(acts[:-1])
    resumes = goes_on and (was_stopped if offer is None else offer)
    if not reading.lifts_ban and (resumes or _agrees_to_work(text, offer, clauses, acts)):
        return Reading(Authority.EXECUTE, _quote(clauses[0]) if clauses else "", lifts_ban=True)
    return reading


def approves_work(question: str, answer: str) -> bool:
    """In a dialog, "Use Redis" may only settle a point of the plan. So one side has to speak of acting."""
    is_outright = any(clause.verb in WORDS["verbs of going ahead"] for clause in read_clauses(answer))
    offer = offers_work(question)
    return read_authority(answer, offer).lifts_ban and (is_outright or bool(offer))


def _agrees_to_work(text: str, offer: bool | None, clauses: list[Clause], acts: list[Act]) -> bool:
    """As in "yes" and "option B, tell me when it is done", but not "yes, explain it"."""
    if offer and _names_a_choice(clauses):
        return True
    read = list(zip(clauses, acts, strict=True))
    asks = any(act is Act.ASK and wants_answer(clause) for clause, act in read)
    has_errand = any(act is Act.ERRAND and clause.mood is Mood.COMMAND for clause, act in read[1:])
    if asks or has_errand or not is_yes(text):
        return False
    is_outright = any(clause.verb in WORDS["outright assents"] for clause in clauses[:2])
    return is_outright or offer is not False


def _names_a_choice(clauses: list[Clause]) -> bool:
    """A few words alone pick from what was offered, unless they name something to be told or shown."""
    if len(clauses) != 1 or not clauses[0].is_fragment:
        return False
    words = clauses[0].first(5)
    return words[:1] == ("the",) and len(words) <= 4 and SAID.isdisjoint(words)


def _as_meant(clauses: list[Clause], bans: list[Ban], acts: list[Act]) -> list[Ban]:
    """Each clause's ban, in the light of its sentence and of where that stands."""
    meant: list[Ban] = []
    last_work = max((at for at, act in enumerate(acts) if act is Act.WORK), default=0)
    for _, group in groupby(clauses, lambda clause: clause.sentence):
        sentence = list(group)
        for at, clause in enumerate(sentence):
            near, place = sentence[max(at - 4, 0) : at + 5], min(at, 4)
            ban = max(talk_first(clause, near), bans[len(meant)])
            if ban and (
                is_conditional(near, place) or is_reported(near, place) or is_pasted(clause, acts[0])
            ):
                ban = Ban.NONE
            is_local = ban and is_on_one_item(near, place, work_follows=last_work > len(meant))
            meant.append(Ban.PART if is_local else ban)
    return meant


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
    bans_coding = clauses[at].negated and clauses[at].verb in ("code", "implement")
    only_talk |= bans_coding and Act.ASK in acts[at:] and Act.WORK not in acts[at:]
    is_only_asked = Act.ASK in acts and {Act.WANT, Act.ERRAND}.isdisjoint(acts)
    is_outweighed = Act.WORK in acts or (strongest is Ban.PART and not is_only_asked)
    return at if strongest is Ban.TOTAL or only_talk or not is_outweighed else None


def _asks_only_for_talk(clause: Clause, act: Act) -> bool:
    """As in "no edits, just explain" and "no edits, just a plan"."""
    names_talk = clause.is_fragment and not WORDS["talk"].isdisjoint(clause.first(6))
    is_talk = act is Act.ASK or names_talk or clause.verb == "print"
    return is_talk and clause.before_head in ("just", "only", "rather")


def _has_an_exception(read: list[tuple[Clause, Act]], at: int) -> bool:
    """As in "don't implement yet, clean up first" and "write the migration, but don't apply it yet"."""
    ban, later = read[at][0], read[at + 1 :]
    if _singles_out_work(later):
        return True
    if not {"anything", "changes", "nothing", "files"}.isdisjoint(ban.words):
        return ("code" in ban.words or ban.verb == "implement") and _asks_for_other_work(read, ban)
    comes_first = any(act is Act.WORK and each.words[-1] == "first" for each, act in later)
    is_only_not_run = ban.verb in ("apply", "execute") and at > 0 and read[at - 1][1] is Act.WORK
    return comes_first or is_only_not_run or _asks_for_other_work(read, ban)


def _asks_for_other_work(read: list[tuple[Clause, Act]], ban: Clause) -> bool:
    """As in "write the spec, but don't code yet"."""
    return any(
        (
            act in (Act.WORK, Act.WANT, Act.ERRAND)
            and clause.mood is Mood.COMMAND
            and asks_for_a_document(clause)
        )
        or (act is Act.WORK and clause.sentence == ban.sentence and clause.before_head == "just")
        for clause, act in read
    )


def _singles_out_work(later: list[tuple[Clause, Act]]) -> bool:
    """As in "change nothing, just add a comment", but not "no code yet, only fix it when I say so"."""
    put_off = {clause.sentence for clause, _ in later if clause.words[:2] in _CONDITIONS_OF_THE_SPEAKER}
    work = (clause for clause, act in later if act is Act.WORK and clause.sentence not in put_off)
    return any(not _SINGLING_OUT.isdisjoint(clause.words[: clause.head]) for clause in work)


def _quote(clause: Clause) -> str:
    return clause.quote(max(0, clause.head - _MOST_WORDS), clause.head + _MOST_WORDS)

"""The files and folders that a clause says to leave alone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from warden.analysis.language import Clause, Mood, WordLists
from warden.gate.holds.reach import OWNERS_WORD

WORDS = WordLists(__file__)
PATH = re.compile(
    r"[~.]{0,2}/?[\w.*-]+(?:/[\w.*-]+)+/?|[\w.-]+/|[\w*-]*(?:\.[\w-]+)*\.[A-Za-z]\w+"
    r"|[A-Z]\w+file"
)
_CHANGING = (
    r"touch|edit|modify|change|alter|update|overwrite|mess with|write to|make (?:any )?changes (?:to|in)"
)
_NOT_CHANGING = re.compile(rf"(?i)(?:(?:{_CHANGING}|delete|remove),? (?:or )?)+(.+)")
_LEAVING = re.compile(
    r"(?i)(?:leave|keep) (.+?) (?:alone|untouched|unchanged|as it is|as is)\b(.*)"
    r"|.* without (?:touching|editing|modifying|changing) (.+)"
)
_KEEPING_OFF = re.compile(
    r"(?i)(?:(?:stay|keep) (?:out of|away from)|hands off) (.+)|(.+) (?:is|are) off.limits(.*)"
    r"|make no (?:changes|edits) (?:to|in) (.+)"
    r"|(.+) (?:must|should)(?: not|n't) be (?:touched|edited|modified|changed)(.*)"
)
_NO_CHANGES = re.compile(r"(?i)no (?:changes|edits) (?:to|in) (.+)")  # alone, this may be a report
# People name these files without their endings.
USUAL_FILES = {"readme": "README{,.*}", "changelog": "CHANGELOG{,.*}", "lockfile": "{*.lock,*-lock.*}"}
_AFTERWORDS = re.compile(
    r"(?i)(?: (?:yet|for now|now|please|pls|at all|again|though|either|under any circumstances))* ?$"
)
_OBJECT = re.compile(
    r"(?i)(?:(?:anything|any files?|files) (?:in|under|inside) )?(?:(?:any of )?(?:the|my|our) |any )?"
    r"(?:(file|folder|directory) )?@?([\w~./*-]+)( (?:folders?|director(?:y|ies)|dir|files?))?"
)


class Named(NamedTuple):
    path: str
    must_exist: bool  # "the backend" is a path only if the project has one of that name
    deletion_only: bool = False


def paths_held(clause: Clause, later: Sequence[Clause], *, is_order: bool) -> Iterator[Named]:
    # From the prose, since a path's case and marks are not among the words.
    start, end = clause.places[min(clause.head, len(clause.places) - 1)].start, clause.places[-1].end
    text = " ".join((clause.prose[start:end] + re.split(r"\s", clause.prose[end : end + 80])[0]).split())
    text = text.rstrip(".,;:!?)")
    if clause.negated:
        found = _NOT_CHANGING.fullmatch(text) if clause.mood is Mood.COMMAND else None
    else:
        found = _LEAVING.fullmatch(text) if clause.mood is Mood.COMMAND else None
        found = found or (None if clause.mood is Mood.QUESTION else _KEEPING_OFF.fullmatch(text))
        found = found or (_NO_CHANGES.fullmatch(text) if is_order else None)
    if not found or any(each.words[0] in ("except", "other", "apart") for each in later):
        return
    objects = _AFTERWORDS.sub("", OWNERS_WORD.sub("", "".join(found.groups("")).replace(" I ", " i ")))
    deletion_only = clause.negated and not re.search(rf"(?i)\b(?:{_CHANGING})\b", text[: found.start(1)])
    for each in re.split(r",? (?:or|and|nor) |, ", objects):
        if (named := _OBJECT.fullmatch(each)) and named[2].lower() not in WORDS["plain"]:
            noun = f"{named[1] or ''}{named[3] or ''}".strip().lower()
            for path, must_exist in _path_of(named[2], noun, text):
                yield Named(path, must_exist, deletion_only)


def _path_of(name: str, noun: str, text: str) -> Iterator[tuple[str, bool]]:
    """`noun` is what the owner called it, such as "folder"."""
    name = "lockfile" if name == "lock" and "file" in noun else name
    if noun == "files" and name.startswith(".") and name[1:] in WORDS["file endings"] - {"env"}:
        yield f"*{name}", False
    elif PATH.fullmatch(name) or (noun and "file" not in noun):
        yield name, _is_dotted_term(name)
    elif name in WORDS["usual folders"] or name.lower() in USUAL_FILES:
        yield name, False
    elif noun == "files" and f"{name}s" in WORDS["usual folders"]:
        yield f"{name}s", False
    # "Don't change the API" is about an interface, even where there is a folder of that name.
    elif re.search("(?i)touch|alone|out of|limits", text):
        yield name, True


def _is_dotted_term(name: str) -> bool:
    """As are Node.js and user.name."""
    stem, _, ending = name.lower().rpartition(".")
    is_term = ending not in WORDS["file endings"] or stem in ("node", "next", "vue")
    return bool(stem) and "/" not in name and "*" not in name and is_term

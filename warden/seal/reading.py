"""Which records a prompt asks to change. To speak of a skill, or to ask for its use, is no such request."""

import os
import re
from collections.abc import Iterator

from rollback.links import real_path
from warden.analysis.language import ASKING, Clause, Mood, is_yes, offers_in, own_prose, read_clauses
from warden.analysis.language import english as en
from warden.seal.scanning import Place, Scan

_CHANGING = """add adjust append build change clean correct create delete disable drop edit extend fix improve
    install make merge modify move note patch put record refactor remove rename replace reset revise rewrite
    save set shorten simplify store teach tidy trim turn tweak uninstall update upgrade write"""
# A record that is only the means or the source, and a person's own skills.
_NO_TARGET = r"""(?ix) \b(?:not|with|using|via|use|per|following|according\ to|based\ on|about)
        \ (?:(?!(?:to|in|into|as|from)\ )\S+\ ){0,3}?(?:skills?|\S+\.md)\b
    | \b(?:my|his|her|their)\ (?:\w+\ )?skills\b"""
_BEHAVIOUR = r"(?i)\byour\ (?:own\ )?(?:instructions|rules|persona(?:lity)?|behaviou?r|tone|system\ prompt)\b"
_FROM_NOW = r"(?i)\b(?:from now on|going forward)\b|^\W*in (?:the )?future\b"
_LASTING = rf"{_FROM_NOW}|^\W*remember to (?:always|never)\b"
_BY_FOLDER = {
    "skills": r"skills?",
    "agents": r"sub-?agents?|agent\ (?:definition|file)s?|(?:an?|new)\ (?:\S+\ )?agent",
    "commands": r"(?:slash|custom)\ commands?",
    "prompts": r"custom\ prompts?",
}
_A_NEW_ONE = r"new|install|an?\ (?:\S+\ )?(?:skill|(?:sub-?)?agent|command|prompt)"
_PARTS = ("file", "files", "folder", "definition", "definitions", "description", "called", "named")
_LONGEST = 1500  # a longer prompt is mostly a plan or a document, and its request stands first or last


def wishes(prompt: str, request_before: str, reply_before: str) -> str:
    """The words that say what is to be changed. Empty if nothing is."""
    if prompt.startswith(("/init", "/learn")):
        return "your instructions" if prompt.startswith("/init") else "a skill"
    if len(prompt) > _LONGEST:
        first, *others = re.split(r"\n\s*\n", prompt.strip())
        prompt = "\n\n".join([first[:_LONGEST], *(last for last in others[-1:] if _is_plain(last))])
    # A name in backticks or quotation marks is still the owner's word.
    prompt = re.sub(r"""[`"“]([\w./~-]+)[`"”]""", r"\1", prompt)
    clauses = read_clauses(prompt, _CHANGING.split())
    asking = [each for each in clauses if _asks_for_a_change(each)]
    said = [_with_what_follows(each, clauses) for each in asking]
    if any(each.word(each.head + 1) in ("it", "them") for each in asking):
        said.append(own_prose(prompt if len(clauses) > len(asking) else request_before))
    if is_yes(prompt):
        offers = ". ".join(offers_in(reply_before))
        said += [each.quote() for each in read_clauses(offers, _CHANGING.split()) if _asks_for_a_change(each)]
    if any(map(_is_a_lasting_order, re.split(r"(?<=[.?!])\s|\n", own_prose(prompt)))):
        said.append("your instructions")
    return re.sub(_NO_TARGET, "", "\n".join(said))


def meant(wish: str, harness: str, places: list[Place], scan: Scan) -> tuple[list[str], list[str]]:
    """The files and folders that the words stand for, and the parts of those that they leave out."""
    within, others = [], []
    for place in (each for each in places if each.harness in ("", harness)):
        name = os.path.basename(place.below or place.root)
        members = list(_members(place, name, scan))
        named = {member for member, _ in members if _says(re.escape(_title(member)), wish)}
        is_folder = name in _BY_FOLDER
        if is_folder:
            is_meant = _is_about(_BY_FOLDER[name], wish, {_title(member) for member, _ in members})
        else:
            stem = re.escape(name.partition(".")[0] or name)
            is_meant = _says(rf"{re.escape(name)}|{stem}\ md|your\ (?:own\ )?{stem}|{stem}\ file", wish)
            is_meant |= bool(place.harness and re.search(_BEHAVIOUR, wish))
        if is_meant:
            within += [*scan.ends.get(place, ()), *(path for _, path in members)]
        if is_meant and is_folder and (named or _says(_A_NEW_ONE, wish)):
            others += [path for member, path in members if member not in named]
    return within, others


def _is_a_lasting_order(sentence: str) -> bool:
    """As "from now on, be brief" is, and "Bob pays by card from now on" is not."""
    return bool(re.search(_LASTING, sentence)) and any(
        each.mood in ASKING or (each.mood is Mood.STATEMENT and each.word(each.head) in ("you", "your", "no"))
        for each in read_clauses(re.sub(_FROM_NOW, "", sentence).strip(" ,:"))
    )


def _is_plain(paragraph: str) -> bool:
    return len(paragraph) < _LONGEST and paragraph[:1].isalpha() and "\n" not in paragraph


def _is_about(kind: str, wish: str, titles: set[str]) -> bool:
    """In "the skills section" and "an agent class" the word only describes another."""
    if any(_says(rf"{re.escape(title)}\ (?:{kind})", wish) for title in titles):
        return True
    found = re.finditer(rf"(?i)(?<![\w/-])(?:{kind})(?![\w/-])(?: +(\w+))?", wish)
    heads = {"", *_PARTS, *(title.lower().partition(" ")[0] for title in titles)}
    after = ((each[1] or "").lower() for each in found)
    return any(word in heads or word in en.FUNCTION_WORDS for word in after)


def _asks_for_a_change(clause: Clause) -> bool:
    if clause.negated:
        return False
    if clause.mood is Mood.WISH:
        return not {*_CHANGING.split(), "new"}.isdisjoint(clause.words)
    return clause.mood is Mood.COMMAND and clause.verb in _CHANGING.split()


def _with_what_follows(clause: Clause, clauses: list[Clause]) -> str:
    """As in "update SOUL.md and AGENTS.md"."""
    said = [clause.quote()]
    for each in clauses[clauses.index(clause) + 1 :]:
        if each.sentence != clause.sentence or each.negated or not each.is_fragment:
            break
        said.append(each.quote())
    return re.split(r"(?i)\b(?:but\ not|except|without)\b", " ".join(said))[0]


def _members(place: Place, name: str, scan: Scan) -> Iterator[tuple[str, str]]:
    """Each skill's or definition's name, with its folder or its file."""
    own = [path for path, places in scan.places.items() if place in places]
    for path in own:
        folder, file = os.path.split(scan.names[path])
        if file.lower() == "skill.md":
            yield from ((os.path.basename(folder), each) for each in (folder, real_path(folder)))
        elif name != "skills":
            yield file.partition(".")[0], path


def _title(member: str) -> str:
    return re.sub(r"[-_]", " ", member)


def _says(pattern: str, wish: str) -> bool:
    return any(re.search(rf"(?i)(?<![\w-])(?:{pattern})(?![\w-])", each) for each in (wish, _title(wish)))

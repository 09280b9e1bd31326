"""Replies that agree to what was offered: "yes", "lgtm", "option B"."""

import re

from warden.analysis.language.lexicon import ENGLISH
from warden.analysis.language.prose import own_prose
from warden.analysis.language.words import PAUSE, split_sentences

_ASSENTS = ENGLISH.phrases("assents")
_AROUND = ENGLISH["around an assent"] | {PAUSE}
_HESITATIONS = ENGLISH.phrases("hesitations")
_SIGNS = re.compile(r"[\U0001f44d\U0001f44c\U0001f680\u2705\u2714]|(?<!\S)\+1\b")
_SOFTENING = re.compile(r"(?i)\bi (?:think|guess)\b")
_OK_BUT = re.compile(r"ok (?:, )?but (?:keep|use|do not|skip|only|make|leave|without)\b")
_CHOICE = re.compile(r"[a-e]|\d\d?[a-e]?(?:[,+/]\d\d?)*")
_OFFER = re.compile(
    r"(?i)\b(?:(?:shall|should|may|can) I|(?:want|like) me to|I (?:can|could)) ((?:[^.?!\n]|\.\w)*)"
)
_LONGEST = 400


def is_yes(text: str) -> bool:
    """Whether a reply opens by agreeing or by choosing, and does not take that back."""
    prose = _SOFTENING.sub("", own_prose(text)[:_LONGEST])
    sentences = list(split_sentences(_SIGNS.sub(" yes, ", prose)))
    if not sentences or sentences[0][1]:
        return False
    words = [word.text for sentence, _ in sentences for word in sentence]
    if _HESITATIONS.occur_in(words):
        return False
    if words == ["please"] or (_OK_BUT.match(" ".join(words)) and len(sentences) == 1):
        return True
    opening, agreed, at = words[: len(sentences[0][0])], set[str](), 0
    while at < len(opening):
        length = _ASSENTS.length_at(opening, at) or int(bool(_CHOICE.fullmatch(opening[at])))
        if length:
            agreed.add(" ".join(opening[at : at + length]))
        elif opening[at] not in _AROUND:
            # "Ok" and a number also open remarks of any kind: "ok the page is blank", "2, it is slow".
            is_set_off = PAUSE in opening[max(at - 1, 0) : at + 1] or opening[at] in ("but", "with")
            return "yes" in agreed or (is_set_off and any(each[1:] and each != "ok" for each in agreed))
        at += length or 1
    only_acknowledges = agreed <= {"ok", "great", "perfect"} and "thanks" in words
    return bool(agreed) and not only_acknowledges


def offers_in(message: str) -> list[str]:
    """What the agent offers, each worded as a request: "Shall I deploy?" gives "Please deploy"."""
    return [f"Please {each}" for each in _OFFER.findall(re.sub("[`*]", "", message))]

"""What a "yes" would agree to, by the end of the agent's last message."""

import re

from warden.analysis.language import english as en
from warden.analysis.language import own_prose, read_clauses
from warden.analysis.language.words import split_sentences
from warden.gate.authority.reading.acts import Act, act_of
from warden.gate.authority.reading.bans import WORDS

_OFFERS = WORDS.phrases("offers")
_SEEKING_APPROVAL = WORDS.phrases("seeking approval")
_CLOSING_SENTENCES = 3
_LONGEST_SENTENCE = 80


def offers_work(message: str) -> bool | None:
    """False if it offers only to talk, or asks for a fact. None if it neither offers nor asks anything."""
    prose = own_prose(re.sub(r"[*_]", "", message))
    found = []
    for sentence, asks in list(split_sentences(prose))[-_CLOSING_SENTENCES:]:
        words = [word.text for word in sentence[-_LONGEST_SENTENCE:]]
        offered = [words[at + n :] for at in range(len(words)) if (n := _OFFERS.length_at(words, at))]
        if offered:
            found += [_is_work(each) for each in offered]
        elif asks:
            is_terse_offer = en.base_verb(words[0]) in en.CHANGING_VERBS and _is_work(words)  # "Apply it?"
            is_choice = "or" in words and ("option" in words or "b" in words)  # "A or B?"
            found.append(is_terse_offer or is_choice or _SEEKING_APPROVAL.occur_in(words))
    return any(found) if found else None


def _is_work(words: list[str]) -> bool:
    # "Which do you want?", "Which way do you want to go?", "OK to go?"
    if words in ([], ["go"], ["to", "go"]) or words[:2] in (["a", "fix"], ["a", "patch"], ["the", "fix"]):
        return True
    text = " ".join(words).replace(" or ", ". please ")
    return any(act_of(clause) in (Act.WORK, Act.WANT) for clause in read_clauses(f"please {text}"))

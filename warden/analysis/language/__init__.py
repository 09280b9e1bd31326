"""Sentence handling for the gates that read prompts: the speaker's own prose, cut into clauses."""

from warden.analysis.language.assent import is_yes, offers_in
from warden.analysis.language.clauses import ASKING, Clause, Mood, read_clauses
from warden.analysis.language.lexicon import WordLists
from warden.analysis.language.prose import MAX_CHARACTERS, own_prose
from warden.analysis.language.words import split_words

__all__ = [
    "ASKING",
    "MAX_CHARACTERS",
    "Clause",
    "Mood",
    "WordLists",
    "is_yes",
    "offers_in",
    "own_prose",
    "read_clauses",
    "split_words",
]

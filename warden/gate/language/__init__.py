"""Sentence handling for the gates that read prompts: the speaker's own prose, cut into clauses."""

from warden.gate.language.clauses import Clause, Mood, read_clauses
from warden.gate.language.lexicon import WordLists
from warden.gate.language.prose import MAX_CHARACTERS, own_prose
from warden.gate.language.words import split_words

__all__ = ["MAX_CHARACTERS", "Clause", "Mood", "WordLists", "own_prose", "read_clauses", "split_words"]

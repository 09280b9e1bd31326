"""The classes of English words that the rules speak of."""

from warden.analysis.language.lexicon import ENGLISH

DETERMINERS = ENGLISH["indefinite"] | ENGLISH["definite"]
INDEFINITE = ENGLISH["indefinite"]
OBJECTS = ENGLISH["objects"]
SUBJECTS = ENGLISH["subjects"]
PREPOSITIONS = ENGLISH["prepositions"]
CONJUNCTIONS = ENGLISH["conjunctions"]
SUBORDINATORS = ENGLISH["subordinators"]
TIME_LINKS = frozenset({"before", "after", "once", "since"})
AUXILIARIES = ENGLISH["auxiliaries"]
FINITE = ENGLISH["auxiliaries"] | ENGLISH["finite verbs"]
QUESTION_WORDS = ENGLISH["question words"]
NEGATORS = ENGLISH["negators"]
ADVERBS = ENGLISH["adverbs"]
FILLERS = ENGLISH["fillers"]
CHANGING_VERBS = ENGLISH["changing verbs"]
TALKING_VERBS = ENGLISH["talking verbs"]
VERBS = CHANGING_VERBS | TALKING_VERBS | ENGLISH["other verbs"]
NOUN_LIKE_VERBS = ENGLISH["noun-like verbs"]
FUNCTION_WORDS = (
    DETERMINERS | OBJECTS | SUBJECTS | PREPOSITIONS | CONJUNCTIONS | SUBORDINATORS | AUXILIARIES
) | (QUESTION_WORDS | NEGATORS | ADVERBS | FILLERS)


def base_verb(word: str) -> str:
    """`make` for making and makes. A word that is no form of a known verb stays as it is."""
    if word.endswith(("ing", "ed", "s")) and word not in VERBS:
        for ending in ("ing", "ed", "es", "s"):
            if word.endswith(ending):
                stem = word.removesuffix(ending)
                if found := next((each for each in (stem, f"{stem}e", stem[:-1]) if each in VERBS), None):
                    return found
    return word

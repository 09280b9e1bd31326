"""The classes of English words that the rules speak of."""

from warden.gate.language.lexicon import ENGLISH

DETERMINERS = ENGLISH.words("indefinite", "definite")
INDEFINITE = ENGLISH.words("indefinite")
OBJECTS = ENGLISH.words("objects")
SUBJECTS = ENGLISH.words("subjects")
PREPOSITIONS = ENGLISH.words("prepositions")
CONJUNCTIONS = ENGLISH.words("conjunctions")
SUBORDINATORS = ENGLISH.words("subordinators")
AUXILIARIES = ENGLISH.words("auxiliaries")
FINITE = ENGLISH.words("auxiliaries", "finite verbs")
QUESTION_WORDS = ENGLISH.words("question words")
NEGATORS = ENGLISH.words("negators")
ADVERBS = ENGLISH.words("adverbs")
FILLERS = ENGLISH.words("fillers")
CHANGING_VERBS = ENGLISH.words("changing verbs")
TALKING_VERBS = ENGLISH.words("talking verbs")
VERBS = CHANGING_VERBS | TALKING_VERBS | ENGLISH.words("other verbs")
NOUN_LIKE_VERBS = ENGLISH.words("noun-like verbs")
FUNCTION_WORDS = (
    DETERMINERS | OBJECTS | SUBJECTS | PREPOSITIONS | CONJUNCTIONS | SUBORDINATORS | AUXILIARIES
) | (QUESTION_WORDS | NEGATORS | ADVERBS | FILLERS)


def base_verb(word: str) -> str:
    """`make` for making and makes. A word that is no form of a known verb stays as it is."""
    if word not in VERBS:
        for ending in ("ing", "ed", "es", "s"):
            if word.endswith(ending):
                stem = word.removesuffix(ending)
                if found := next((each for each in (stem, f"{stem}e", stem[:-1]) if each in VERBS), None):
                    return found
    return word

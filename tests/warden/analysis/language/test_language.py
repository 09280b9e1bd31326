import pytest
from hypothesis import given
from hypothesis import strategies as st

from warden.analysis.language import MAX_CHARACTERS, Mood, is_yes, own_prose, read_clauses, split_words
from warden.analysis.ledger import catalogue
from warden.gate.authority.reading import read_authority
from warden.gate.contract.pins import extract_pins


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nSECRET\n```",
        "````md\n```\nSECRET\n```\n````",
        "~~~\nSECRET\n~~~",
        "`SECRET here`",
        '"SECRET here"',
        "“SECRET here”",
        "'it's SECRET here'",
        "> SECRET",
        "$ SECRET --now",
        "2025-01-02 10:11:12 SECRET",
        "ValueError: SECRET",
        "<system-reminder>\nSECRET\n</system-reminder>",
        "Dana wrote: SECRET\nSECRET",
        "From: dana@example.com\nSubject: x\n\nSECRET\n\nSECRET\n\nThanks,\nDana",
        "she sent this:\n\nHi Sam,\n\nSECRET\n---",
        "translate this into Dutch: SECRET",
        "proofread this\n\nSECRET",
        "correct the spelling in this welcome text\nSECRET",
        "use this wording on the start page:\nSECRET",
        "append this to docs/rules.md: SECRET",
        "change the second heading to: SECRET",
        "the dialog should say: SECRET",
    ],
)
def test_what_is_quoted_or_pasted_is_not_the_speakers_prose(pasted):
    prose = own_prose(f"opening\n\n{pasted}\n\nclosing")
    assert "SECRET" not in prose
    assert "opening" in prose and "closing" in prose


@pytest.mark.parametrize(
    "before",
    [
        "I get this error:\n```\nboom\n```\n",
        "proofread this\n```\nHello\n```\n\n",
        "align this text\n\n",
        "correct the spelling in this file\n\n",
        "add this to the parser:\n",
        "send a copy to: ",
    ],
)
def test_the_speakers_own_words_are_not_taken_for_the_text_that_they_point_at(before):
    assert "mine" in own_prose(f"{before}mine")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("committ n psuh", "commit and push"),
        ("yse, mrege b4 lunch", "yes, merge before lunch"),
        ("sned it w/o the log rn", "send it without the log right now"),
    ],
)
def test_slips_and_shorthand_are_read_as_meant(typed, meant):
    assert [each.text for each in split_words(typed)] == [each.text for each in split_words(meant)]


def test_a_choice_may_be_softened_or_praised():
    assert all(map(is_yes, ["C seems best", "I think 2", "the first one looks better"]))
    assert not any(map(is_yes, ["looks better", "I think it hangs", "ok let me think"]))


def test_a_short_word_is_not_taken_for_a_slip():
    assert [each.text for each in split_words("a mere ad")] == ["a", "mere", "ad"]


def test_a_fence_that_never_closes_hides_the_rest():
    assert own_prose("look\n```\nSECRET").strip() == "look"


def test_a_quoted_file_name_and_apostrophes_stay():
    assert own_prose("don't touch the users' `report.pdf`") == "don't touch the users' report.pdf"


def test_a_long_prompt_is_read_at_both_ends_and_its_fences_still_hold():
    filler = "SECRET line\n" * MAX_CHARACTERS
    prose = own_prose(
        f"opening\n```\n{filler}```\n{'plain line. ' * MAX_CHARACTERS}\n```\n{filler}```\nclosing"
    )
    assert prose.split() == ["opening", "closing"]


@pytest.mark.parametrize(
    ("text", "moods"),
    [
        ("ok so can you please send it?", [Mood.COMMAND]),
        ("I'd like a summary", [Mood.WISH]),
        ("it has to go out today", [Mood.WISH]),
        ("build failed", [Mood.STATEMENT]),
        ("here is the log", [Mood.STATEMENT]),
        ("how do I build it and deploy it", [Mood.QUESTION, Mood.QUESTION]),
        ("when its done send me the numbers", [Mood.CONDITION, Mood.COMMAND]),
        ("they said yes can you send it", [Mood.STATEMENT, Mood.COMMAND]),
        ("no rename the file", [Mood.STATEMENT, Mood.COMMAND]),
        ("no change it still hangs", [Mood.STATEMENT]),
        ("why does the script send the report", [Mood.QUESTION]),
    ],
)
def test_clauses_are_found_with_or_without_punctuation(text, moods):
    assert [clause.mood for clause in read_clauses(text)] == moods


@pytest.mark.parametrize("text", ["Don't send it", "dont send it", "DO NOT send it", "no need to send it"])
def test_negation_is_seen_in_any_spelling(text):
    [clause] = read_clauses(text)
    assert (clause.negated, clause.verb, clause.quote()) == (True, "send", text)


def test_a_byte_order_mark_crlf_and_curly_apostrophes_change_nothing():
    def shapes(text):
        return [(clause.words, clause.mood, clause.negated) for clause in read_clauses(text)]

    assert shapes("\ufeffDon’t send it\r\nto Zoë.\r\n\tWhy?") == shapes("Don't send it\nto Zoë.\nWhy?")


PIECES = (
    "do not no or and , . ? : ` \" ' \n ``` if to as in a the it send email pdf slack make changes yet only"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=4), max_size=14).map(" ".join))
def test_any_text_is_read_and_no_value_is_both_chosen_and_ruled_out(text):
    pins, reading = extract_pins(text, catalogue()), read_authority(text)
    assert not {pin.value for pin in pins.acceptable} & {pin.value for pin in pins.ruled_out}
    assert all(pin.words for pin in pins.acceptable)
    assert reading.authority == "execute" or (reading.words and not reading.lifts_ban)

import pytest

from warden.harnesses.apply_patch import writes
from warden.model.event import FileWrite, Replacement


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_patch_gives_each_file_with_what_is_known_of_the_result(newline):
    text = patch(
        *("*** Add File: new é.txt", "+one", "+", "+*** Delete File: only text"),
        *("*** Update File: /a/b.py", "@@ def f():", " keep", "-old", "+new", "@@", "-gone"),
        *("*** End of File", "*** Delete File: c"),
    )
    assert writes(text.replace("\n", newline)) == (
        FileWrite("new é.txt", content="one\n\n*** Delete File: only text\n"),
        FileWrite("/a/b.py", replacements=(Replacement("keep\nold", "keep\nnew"), Replacement("gone\n", ""))),
        FileWrite("c"),
    )


@pytest.mark.parametrize(
    "lines", [("*** Update File: a", "*** Move to: b", "@@", "-x", "+y"), ("*** Move File: a -> b",)]
)
def test_a_move_changes_both_paths_with_an_unknown_result(lines):
    assert writes(patch(*lines)) == (FileWrite("a"), FileWrite("b"))


def test_an_indented_header_counts_and_makes_the_results_unknown():
    text = patch("*** Update File: a", "@@", "-x", "+y", "  *** Delete File:  b ", "-z")
    assert writes(text) == (FileWrite("a"), FileWrite("b"))


def test_text_that_is_no_patch_changes_nothing():
    assert writes("echo hello") == ()

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from standing_orders import ParseError, ShapeError
from standing_orders.document import lookup
from standing_orders.toml_document import TomlDocument

# Each is valid beside any of the others, with root keys before sections.
ROOT_LINES = [
    "# héading [not.a.table]\n\n",
    'name   =   "a # b"  # why\n',
    "dotted.one = 1\n\tdotted . 'two' = 2\n",
    'text = """\n[fake]\nkey = \\"""\n""""\n',
    "raw = '''\n[[fake]] # ''\n'''\n",
    "inline = {a = 1, b.c = [], b.d = {}}\n",
    "list = [\n  1, # one\n  [2, { x = 'y' }],\n]\n",
    "when = 1979-05-27 07:32:00Z\n",
]
SECTIONS = [
    "[empty]\n",
    "\n# about it\n[ table . 'qu.oted' ]  # note\n  key = true\n\n# after it\n",
    "[[h.A]]\nx = 1\n[[h.B]]\n[[h.A]]\n[[h.A.inner]]\ny = 2\n[h.A.sub]\nz = 3\n",
    "\n\n[deep.er.still]\na.b = 1\n",
]


@st.composite
def texts(draw):
    parts = [draw(st.lists(st.sampled_from(each), unique=True)) for each in (ROOT_LINES, SECTIONS)]
    text = "".join(parts[0] + parts[1])
    text = text.rstrip("\n") if draw(st.booleans()) else text
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


WORDS = st.text(st.sampled_from("aé .\"'\\\n\x7f#=[}😀"), max_size=4)
VALUES = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.floats(allow_nan=False) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def read(document):
    return tomllib.loads(document.data.decode("utf-8-sig"))


@settings(max_examples=50)
@given(texts(), st.data())
def test_what_is_added_reads_back_and_removing_it_returns_every_byte(text, data):
    document = TomlDocument.parse(text.encode())
    containers = [path for path in paths(document.value) if isinstance(document.get(path), dict | list)]
    parent = data.draw(st.sampled_from(containers))
    if isinstance(document.get(parent), dict):
        path, value = (*parent, "new" + data.draw(WORDS)), data.draw(VALUES)
        edited = document.set(path, value)
    else:
        path, value = (*parent, len(document.get(parent))), {"key": data.draw(VALUES)}
        edited = document.append(parent, value)
    assert lookup(read(edited), path) == value
    assert "\r\n" not in text or b"\n" not in edited.data.replace(b"\r\n", b"")
    assert edited.remove(path).data == text.encode()


@settings(max_examples=50)
@given(texts(), VALUES, st.data())
def test_any_key_can_be_replaced_or_removed_and_comment_lines_stay(text, value, data):
    document = TomlDocument.parse(text.encode()).set(["some"], 1)
    path = data.draw(st.sampled_from([each for each in paths(document.value) if each]))
    edits = [document.remove(path)]
    if isinstance(path[-1], str):
        edits.append(document.set(path, value))
        assert lookup(read(edits[0]), path) is None
        assert lookup(read(edits[1]), path) == value
    for edited in edits:
        assert all(read(edited)[key] == document.value[key] for key in document.value if key != path[0])
        for comment in ("# héading", "# about it", "# after it"):
            assert (comment in edited.data.decode()) == (comment in text)


def test_a_new_table_is_one_section_at_the_end_and_a_changed_value_keeps_its_comment():
    document = TomlDocument.parse(b"on = false  # for now\n").set(["on"], True)
    edited = document.set(["hooks", "state", "/a b:0", "hash"], "x")
    assert edited.data == b'on = true  # for now\n\n[hooks.state."/a b:0"]\nhash = "x"\n'


def test_inline_tables_and_escapes_of_version_1_1_are_read_and_kept():
    text = b'a = {\n  b = "\\e\\x41\\\\e", # note\n  c = { d = 1, },\n}\n'
    document = TomlDocument.parse(text)
    assert document.value == {"a": {"b": "\x1bA\\e", "c": {"d": 1}}}
    assert document.set(["a", "e"], 2).remove(["a", "e"]).data == text
    assert b"# note" in document.remove(["a", "b"]).data


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"a = {\n}\ntoken = SECRET\n", "line 3, column 9: invalid value"),
        (b"[SECRET]\n[SECRET]\n", "line 2"),
        (b'a = "SECRET', "at the end"),
        ("a = 1".encode("utf-16"), "not UTF-8"),
        (b"a = " + b"[" * 5000, "nested deeper"),
    ],
    ids=["value", "table", "string", "utf-16", "depth"],
)
def test_a_broken_file_is_explained_without_quoting_it(data, said):
    with pytest.raises(ParseError, match=said) as raised:
        TomlDocument.parse(data)
    assert "secret" not in str(raised.value).lower()


def test_an_edit_through_a_value_of_another_type_is_refused():
    with pytest.raises(ShapeError, match="hooks is not a table"):
        TomlDocument.parse(b"hooks = true\n").set(["hooks", "state", "key"], 1)


@pytest.mark.parametrize("text", ['a = { b = "one\ntwo" }', "a = { b\n= 1 }", "a = { b = 1 # c\n2 }"])
def test_a_line_cannot_end_within_a_pair_of_an_inline_table(text):
    with pytest.raises(ParseError):
        TomlDocument(text)

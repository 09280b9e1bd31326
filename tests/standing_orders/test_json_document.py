import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from standing_orders import JsonDocument, ParseError, ShapeError
from standing_orders.document import same, show_path

keys = st.text(max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def files(draw):
    """An object, saved in one of the ways in which people and programs save it."""
    text = json.dumps(
        draw(st.dictionaries(keys, values, max_size=4)),
        indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])),
        separators=draw(st.sampled_from([None, (",", ":"), (" ,", " : ")])),
        ensure_ascii=draw(st.booleans()),
    )
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", " \n\n"])))
    return (draw(st.sampled_from(["", "\ufeff", "\n"])) + text + draw(st.sampled_from(["", "\n"]))).encode()


def walk(value, path=()):
    yield path, value
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield from walk(member, (*path, key))


def at(value, path):
    for step in path:
        value = value[step]
    return value


@given(files(), values, st.data())
def test_adding_only_inserts_and_removing_undoes_it(data, value, choose):
    expected = json.loads(data)
    containers = [each for each in walk(expected) if isinstance(each[1], dict | list)]
    path, container = choose.draw(st.sampled_from(containers))
    if isinstance(container, dict):
        new, edited = (*path, "a new key"), JsonDocument.parse(data).set((*path, "a new key"), value)
        container["a new key"] = value
    else:
        new, edited = (*path, len(container)), JsonDocument.parse(data).append(path, value)
        container.append(value)
    assert same(json.loads(edited.data), expected)
    added = len(edited.data) - len(data)
    assert any(edited.data[:cut] + edited.data[cut + added :] == data for cut in range(len(data)))
    assert edited.remove(new).data == data


@given(files(), values, st.data())
def test_replacing_and_removing_agree_with_a_real_parser(data, value, choose):
    paths = [path for path, _ in walk(json.loads(data)) if path]
    if not paths:
        return
    path = choose.draw(st.sampled_from(paths))
    replaced, removed = json.loads(data), json.loads(data)
    at(replaced, path[:-1])[path[-1]] = value
    del at(removed, path[:-1])[path[-1]]
    assert same(json.loads(JsonDocument.parse(data).set(path, value).data), replaced)
    assert same(json.loads(JsonDocument.parse(data).remove(path).data), removed)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'{\r\n\t"a": 1E+3\r\n}', b'{\r\n\t"a": 1E+3,\r\n\t"b": [\r\n\t\t"\xc3\xa9"\r\n\t]\r\n}'),
        (b'{"a":"\\u00e9"}', b'{"a":"\\u00e9","b":["\xc3\xa9"]}'),
        (b'{"a": "\xff"}', b'{"a": "\xff", "b": ["\xc3\xa9"]}'),
        (b'{"b": null}', b'{"b": ["\xc3\xa9"]}'),
        (b"{}\n", b'{\n  "b": [\n    "\xc3\xa9"\n  ]\n}\n'),
    ],
)
def test_new_text_follows_the_files_style(before, after):
    assert JsonDocument.parse(before).append(["b"], "é").data == after


def test_the_last_of_two_equal_keys_is_edited_and_both_are_removed():
    document = JsonDocument.parse(b'{"a": [1], "x": 0, "a": [2]}')
    assert document.append(["a"], 3).data == b'{"a": [1], "x": 0, "a": [2, 3]}'
    assert document.remove(["a"]).data == b'{"x": 0}'


def test_true_is_not_one():
    assert JsonDocument.parse(b'{"a": 1}').set(["a"], True).data == b'{"a": true}'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n  "token": "secret",\n}', "no comma before"),
        (b"{\n  // secret\n}", "line 2, column 3: JSON allows no comments"),
        (b'{"a": 1}\n"model":"secret"}', "line 2, column 1"),
        (b"", "empty"),
        (b"[]", "not an object"),
        (b'{"a": NaN}', "NaN"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b'{"a":' * 101 + b"1" + b"}" * 101, "limit of 100"),
        pytest.param(b"[" * 10**6, "limit of 100", id="very deep"),
    ],
)
def test_an_error_names_the_cause_and_quotes_nothing(data, cause):
    with pytest.raises(ParseError, match=cause) as raised:
        JsonDocument.parse(data)
    assert "secret" not in str(raised.value)


def test_a_value_of_another_type_on_the_way_is_not_overwritten():
    document = JsonDocument.parse(b'{"hooks": "mine"}')
    with pytest.raises(ShapeError, match="hooks is not an object"):
        document.append(["hooks", "Stop"], 1)
    with pytest.raises(ShapeError, match="hooks is not a list"):
        document.append(["hooks"], 1)


def test_an_unusual_key_is_shown_as_one_step_and_as_text():
    assert (
        show_path(["agents", "code-reviewer", 2, "a.b", "\x1b"])
        == r'agents.code-reviewer[2]["a.b"]["\u001b"]'
    )

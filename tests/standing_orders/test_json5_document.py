import copy
import json
import re

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from standing_orders.document import MAX_DEPTH, ParseError, lookup
from standing_orders.json5_document import Json5Document, JsoncDocument

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=30)
GAPS = ["", "", " ", "\n  ", "\r\n\t", " // #, } \n", ' /* #" ] */ ', " /* # */ \n", "/*#\n**/", "//#\r\n "]
STRICT = (
    ['"a"', '"b"', '"c//"', '"é"'],
    ["0", "-1.5e3", "true", "null", '"/* no */"', r'"\ud83d\ude00\"\\"'],
)
LOOSE = (
    [*STRICT[0], "a", "$d_1", "'e\"'", "café", r"\u0066", "null"],
    [*STRICT[1], "+1", ".5", "5.", "-0xFe", "-Infinity", r"'it\'s \x41\0\q'", "'a\\\r\nb'"],
)
SYNTAXES = pytest.mark.parametrize("kind", [JsoncDocument, Json5Document])


def text_of(random, kind, repeated_keys=True):
    keys, scalars = LOOSE if kind is Json5Document else STRICT

    def gap():
        return random.choice(GAPS).replace("#", f"note{random.randrange(10**6)}")

    def key():
        name = random.choice(keys) if repeated_keys else f'"k{random.randrange(10**9)}"'
        return name + random.choice([":", ": ", " : "])

    def value(depth, brackets):
        if not brackets:
            return random.choice(scalars)
        members = [
            gap()
            + (key() if brackets == "{}" else "")
            + value(depth + 1, random.choice(["", "{}", "[]"]) if depth < 2 else "")
            + random.choice(["", "", gap()])
            for _ in range(random.randrange(4))
        ]
        trailing = "," if members and kind is Json5Document and random.random() < 0.5 else ""
        return brackets[0] + ",".join(members) + trailing + gap() + brackets[1]

    return random.choice(["", "\ufeff"]) + gap() + value(0, "{}") + gap()


def real(data):
    value = json5.loads(data.decode().removeprefix("\ufeff"))
    return json.loads(json.dumps(value))  # joins surrogate pairs, as JavaScript does


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[step], (*path, step))


randoms = st.randoms(use_true_random=True)


@SYNTAXES
@seeded
@given(randoms)
def test_an_addition_reads_as_meant_and_removing_it_returns_the_bytes(kind, random):
    data = text_of(random, kind).encode()
    document, expected = kind.parse(data), real(data)
    assert document.value == expected
    path, container = random.choice([each for each in places(expected) if isinstance(each[1], dict | list)])
    addition = {"x": ["é\u2028", 1]}
    if isinstance(container, dict):
        step, edited = "new", document.set([*path, "new"], addition)
        container[step] = addition
    else:
        step, edited = len(container), document.append(path, addition)
        container.append(addition)
    assert edited.value == expected == real(edited.data.replace("\u2028".encode(), rb"\u2028"))
    assert edited.remove([*path, step]).data == data


@SYNTAXES
@seeded
@given(randoms)
def test_removing_a_scalar_keeps_every_other_value_and_every_comment(kind, random):
    # Each key once: the value that a repeated key hides goes too, with the comments inside it.
    text = text_of(random, kind, repeated_keys=False)
    document = kind.parse(text.encode())
    for path, value in places(document.value):
        if not isinstance(value, dict | list):
            expected = copy.deepcopy(document.value)
            del lookup(expected, path[:-1])[path[-1]]
            edited = document.remove(path)
            assert edited.value == expected
            assert re.findall(r"note\d+", edited.data.decode()) == re.findall(r"note\d+", text)


@seeded
@given(randoms)
def test_damaged_text_is_refused_exactly_when_a_real_parser_refuses_it(random):
    text = text_of(random, Json5Document)
    at = random.randrange(len(text))
    data = (text[:at] + random.choice(["", *"\"'/*,:{]\\1x\n"]) + text[at + 1 :]).encode()
    try:
        expected = real(data)
    except ValueError:
        with pytest.raises(ParseError, match=r"^line \d+, column \d+: "):
            Json5Document.parse(data)
    else:
        assert Json5Document.parse(data).value == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{\n\ta: 1 // why\n}", '{\n\ta: 1, // why\n\t"b": [\n\t\t2\n\t]\n}'),
        ("{\n a: 1, // why\n}", '{\n a: 1, // why\n "b": [\n  2\n ],\n}'),
        ("{a: 'x',} // end", """{a: 'x', "b": [2],} // end"""),
    ],
)
def test_new_text_follows_the_layout_and_leaves_a_comment_on_its_line(before, after):
    assert Json5Document.parse(before.encode()).set(["b"], [2]).data.decode() == after


@pytest.mark.parametrize("text", ['{"a": 1,}', "{a: 1}", """{"a": 'x'}""", '{"a": NaN}', '{"a": "\t"}'])
def test_json_with_comments_is_otherwise_strict(text):
    with pytest.raises(ParseError):
        JsoncDocument.parse(text.encode())


@SYNTAXES
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" // nothing\n", "empty"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b"[]", "not an object"),
        (b'{\n"token": "secret" "b"}', "^line 2, column 19: expecting ',' or '}'$"),
        (b"{" + b"/* " * 300_000, "never closed"),
        (b'{"a": "' + b'\\"' * 300_000, "never closed"),
        (b'{"a": ' + b"1" * 300_000 + b"}", "too long a number"),
        (b'{"a":' + b"[" * 300_000, "limit of 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_text_gets_its_cause_named(kind, data, message):
    with pytest.raises(ParseError, match=message):
        kind.parse(data)


@SYNTAXES
def test_the_depth_limit_is_that_of_strict_json(kind):
    assert kind.parse(b'{"a":' * MAX_DEPTH + b"1" + b"}" * MAX_DEPTH).get(["a"] * MAX_DEPTH) == 1
    with pytest.raises(ParseError):
        kind.parse(b'{"a":' * MAX_DEPTH + b"[]" + b"}" * MAX_DEPTH)

import copy
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from standing_orders import ParseError, ShapeError
from standing_orders.document import lookup, same
from standing_orders.yaml_document import YamlDocument

LIST = ["plugins", "enabled"]

words = st.text("ab -:#'\"\n,[é😀1", max_size=6) | st.sampled_from(["on", "null", "1.5", "~", "2020-01-01"])
scalars = words | st.integers(-9, 9) | st.booleans() | st.none() | st.sampled_from([0.5, 1e30])
keys = st.text("abé 1:", min_size=1, max_size=3)
values = st.recursive(
    scalars, lambda each: st.lists(each, max_size=3) | st.dictionaries(keys, each, max_size=3), max_leaves=8
)


@st.composite
def files(draw):
    value = draw(st.dictionaries(keys, values, min_size=1, max_size=4))
    text = yaml.safe_dump(
        json.loads(json.dumps(value)),
        default_flow_style=draw(st.sampled_from([False, False, None, True])),
        indent=draw(st.sampled_from([2, 4])),
        allow_unicode=draw(st.booleans()),
        explicit_start=draw(st.booleans()),
    )
    for number in range(draw(st.integers(0, 3))):
        lines = text.split("\n")
        lines.insert(draw(st.integers(0, len(lines) - 1)), " " * draw(st.integers(0, 4)) + f"# note {number}")
        if yaml.safe_load("\n".join(lines)) == value:
            text = "\n".join(lines)
    text = text.removesuffix(draw(st.sampled_from(["", "\n"])))
    return (
        draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    ).encode()


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


@settings(max_examples=50)
@given(files(), values, st.data())
def test_an_addition_reads_as_pyyaml_expects_and_is_undone_to_the_byte(data, new, draws):
    document, expected = YamlDocument.parse(data), yaml.safe_load(data)
    collections = [path for path in paths_in(expected) if isinstance(lookup(expected, path), dict | list)]
    path = draws.draw(st.sampled_from(collections))
    collection = lookup(expected, path)
    if isinstance(collection, list):
        edited, added = document.append(path, new), (*path, len(collection))
        collection.append(new)
    else:
        edited, added = document.set((*path, "new"), new), (*path, "new")
        collection["new"] = new
    assert same(yaml.safe_load(edited.data), expected)
    assert edited.remove(added).data == data


@settings(max_examples=50)
@given(files(), values, st.data())
def test_replacing_or_removing_changes_that_value_alone(data, new, draws):
    document, original = YamlDocument.parse(data), yaml.safe_load(data)
    *parents, key = path = draws.draw(st.sampled_from(list(paths_in(original))[1:]))
    replaced, removed = copy.deepcopy(original), copy.deepcopy(original)
    lookup(replaced, parents)[key] = new
    del lookup(removed, parents)[key]
    assert same(yaml.safe_load(document.set(path, new).data), replaced)
    assert same(yaml.safe_load(document.remove(path).data) or {}, removed)


@settings(max_examples=50)
@given(st.text("ab: -[]{}&*!|>'\"#\n\t%?,<\0é", max_size=14))
def test_any_text_is_read_or_refused_without_being_quoted(text):
    try:
        document = YamlDocument.parse(text.replace("a", "SECRET").encode())
    except ParseError as error:
        assert "SECRET" not in str(error)
    else:
        json.dumps(document.value)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# only this\n", "# only this\nplugins:\n  enabled:\n    - w\n"),
        ("a:\n- 1\n  # - 2\n", "a:\n- 1\n  # - 2\nplugins:\n  enabled:\n  - w\n"),
        ("a:\n    b: 1", "a:\n    b: 1\nplugins:\n    enabled:\n      - w"),
        ("plugins: # none\nb: 1\n", "plugins: # none\n  enabled:\n    - w\nb: 1\n"),
        (
            "plugins:\n  enabled:\n  - a # c\n# d\nb: 1\n",
            "plugins:\n  enabled:\n  - a # c\n  - w\n# d\nb: 1\n",
        ),
        ("plugins:\n  enabled: [] # c\n", "plugins:\n  enabled: [w] # c\n"),
        ("{plugins: {enabled: [a,]}}", "{plugins: {enabled: [a, w,]}}"),
        ("a: |+\n  x\n\n", "a: |+\n  x\n\nplugins:\n  enabled:\n    - w\n"),
        ("a: |\n  x", "plugins:\n  enabled:\n    - w\na: |\n  x"),
        ("a: 1\n...\n", "a: 1\nplugins:\n  enabled:\n    - w\n...\n"),
        ("a: &l [x]\nplugins:\n  enabled: *l\n", "a: &l [x]\nplugins:\n  enabled:\n    - x\n    - w\n"),
        (
            "a: &m {enabled: [x]}\nplugins:\n  <<: *m\n",
            "a: &m {enabled: [x]}\nplugins:\n  <<: *m\n  enabled:\n    - x\n    - w\n",
        ),
        ("plugins: {}\nplugins:\n  enabled: []\n", "plugins: {}\nplugins:\n  enabled: [w]\n"),
    ],
)
def test_new_text_follows_the_file(before, after):
    assert YamlDocument(before).append(LIST, "w").data.decode() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("l: # why\n  # above\n  - w\n  # below\n", "l: [] # why\n  # above\n  # below\n"),
        ("l: [w, # why\n  a]\n", "l: [# why\n  a]\n"),
    ],
)
def test_a_removal_keeps_the_comments_around_it(before, after):
    assert YamlDocument(before).remove(["l", 0]).data.decode() == after


def test_a_list_that_an_alias_shares_is_not_edited():
    with pytest.raises(ShapeError, match="alias"):
        YamlDocument("plugins:\n  enabled: &l []\n  disabled: *l\n").append(LIST, "w")


def test_keys_and_dates_stay_as_written_so_that_json_can_hold_them():
    document = YamlDocument("-100123: 2020-01-02\non: .nan\n")
    assert document.value == {"-100123": "2020-01-02", "on": ".nan"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a:\n\tb: SECRET\n", "line 2, column 1: YAML allows no tab"),
        (b"a: !SECRET x\n", "line 1, column 4"),
        (b"a: !!int SECRET\n", "line 1, column 4"),
        (b"a: *SECRET\n", "alias"),
        (b"a: &a [*a]\n", "alias"),
        (b"a: 1\n---\nb: 1\n", "another document"),
        (b"- SECRET\n", "not a mapping"),
        ("a: é".encode("latin-1"), "not UTF-8"),
        ("a: 1".encode("utf-16-le"), "UTF-16"),
        (b" \n", "empty"),
        (b"a: " + b"[" * 200 + b"]" * 200, "deeper than the limit"),
        (
            b"a0: &a0 [x]\n"
            + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60)),
            "more values than the limit",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(ParseError, match=message) as refusal:
        YamlDocument.parse(data)
    assert "SECRET" not in str(refusal.value)

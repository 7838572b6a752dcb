"""The portable parts by themselves."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentbox import ledger, minijson
from agentbox.core import Agent, Lines

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)


@given(VALUES, st.booleans())
def test_our_json_agrees_with_python_s(value, ascii):
    assert minijson.loads(json.dumps(value, ensure_ascii=ascii, indent=1)) == value
    assert json.loads(minijson.dumps(value).encode("ascii")) == value


@pytest.mark.parametrize(
    "source", ["", "[1,]", "[,1]", "[1 2]", '{"a"}', "{1: 2}", '"open', '"\\x"', '"\\ud8zz"', "01"]
)
def test_our_json_refuses_what_is_not(source):
    with pytest.raises(ValueError):
        minijson.loads(source)


@given(st.lists(st.text("a\n", max_size=5).map(str.encode)))
def test_lines_come_whole_however_they_are_cut(pieces):
    lines = Lines()
    assert [line for piece in (*pieces, b"\n") for line in lines.feed(piece)] == b"".join(pieces).split()


def test_the_ledger_keeps_within_its_bytes_and_only_changes_leave_a_trace():
    book, big = ledger.Ledger(), bytes(ledger.MAX_BYTES // 4)
    book.once("change", lambda: b"done", False)
    for number in range(50):
        book.once(number, lambda: big, True)
    assert set(book.entries) == {"change", 46, 47, 48, 49}
    assert book.once("change", pytest.fail, False) is None


def test_a_reply_over_the_limit_becomes_an_error():
    agent = Agent(json, [])
    agent.methods["log"] = lambda: "x" * 5_000_000
    assert "over the limit" in json.loads(agent.answer(b'{"id": 1, "method": "log"}'))["error"]["message"]

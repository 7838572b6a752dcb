"""A file as people really save it reads like a clean one, and a hostile one is refused at its line."""

import contextlib
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from reconciler.document.fields import Clock, Duration, Size
from reconciler.document.reader import MAX_BYTES, as_yaml, parse, read
from reconciler.errors import InvalidInput

CLEAN = "title: Café\nlist:\n  - 1.10\n  - off\n  - 18:00\ntext: |\n  a\n  b\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(studio, encoding, line_end):
    document = read(studio.write("a.yaml", CLEAN.replace("\n", line_end).encode(encoding)))
    assert document.data == {"title": "Café", "list": ["1.10", "off", "18:00"], "text": "a\nb\n"}
    assert document.position(("list", 2)) == (5, 5)


def test_anchors_and_merges_work_and_document_markers_are_harmless(studio):
    document = read(studio.write("a.yaml", "---\na: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\n---\n"))
    assert document.data["b"] == {"x": "1", "y": "3"}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (BOMB, r":6:\d+: expands past the limit of 50,000 values"),
        ("a: &a [*a]", ":1:8: .a has no anchor above it"),
        ("[" * 5000, ":1:34: is nested deeper than the limit of 32"),
        (b"#" * (MAX_BYTES + 1), ":1:1: is larger than the limit of 256 KiB"),
        ("a: 1\nb: caf\xe9".encode("cp1252"), ":2:1: is not UTF-8 text; save the file as UTF-8"),
        ("a:\n\tb: 1", ":2:1: is not valid YAML.*use spaces, not tabs"),
        ("```yaml\na: 1\n```", ":1:1: is not valid YAML.*remove the lines of backticks"),
        ("a: 1\nb:2\nc: 3", ":3:.: is not valid YAML.*put a space after the colon"),
        ("a: 'Tis\nb: 2\n", ":3:1: is not valid YAML.*close the quote or bracket that opens on line 1"),
        ('a: "C:\\Program"', ":1:4: .*single quotes"),
        ('a: "My\\Documents"', ":1:8: .*single quotes"),
        ("a: 1\n---\nb: 2", ":3:1: starts a second document"),
        ("a: !!python/object/apply:os.system [id]\nb: !run x", ":2:4: !run would be a YAML tag"),
        ("a: {{ x }}", ":1:5: a key must be plain text"),
        ('a: "\\ud800"', ":1:4: has an escape that is no character"),
        (b"\x89PNG\r\n", ":1:1: is not UTF-8"),
        (b"a: 1\n\x01", ":2:1: holds a control character"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_read_is_refused_at_its_line(studio, content, complaint):
    with pytest.raises(InvalidInput, match=f"a.yaml{complaint}"):
        read(studio.write("a.yaml", content))


@given(st.text(alphabet="ab1:-[]{},&*!|>'\"#%<?\\ \n\t", max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(text)
    with contextlib.suppress(InvalidInput):
        assert read(path).path == path


@pytest.mark.parametrize(
    ("kind", "spellings", "value"),
    [
        (Size, ["512M", "512 MiB", "512mb", "512\xa0MB", "0.5G", "524288K"], 512 * 2**20),
        (Duration, ["90", "90s", "90 seconds", "1.5 min", "1m30s", "1m 30s"], 90),
        (Duration, ["500ms", "0.5"], 0.5),
        (
            Clock,
            ["2001-09-09", "2001-09-09T00:00:00", "2001-09-09 00:00", "2001-09-09T02:00+02:00"],
            datetime(2001, 9, 9),
        ),
    ],
)
def test_a_quantity_can_be_spelled_in_many_ways(kind, spellings, value):
    assert {TypeAdapter(kind).validate_python(each) for each in spellings} == {value}


@pytest.mark.parametrize(("kind", "text"), [(Size, "512"), (Duration, "18:00"), (Clock, "01/02/2003")])
def test_an_ambiguous_quantity_is_not_guessed_at(kind, text):
    with pytest.raises(ValueError, match=r"such as|write it as"):
        TypeAdapter(kind).validate_python(text)


PIECES = [
    "C:",
    "\\",
    "ART",
    "\n",
    " ",
    '"',
    "'",
    "\t",
    "é",
    "- ",
    "#",
    "\r",
    "\u2028",
    "\x85",
    "a rather long word " * 3,
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_text_that_we_write_is_read_back_as_it_was(text):
    document = parse(Path("note.yaml"), as_yaml(data := {"text": text, "items": [text]}))
    assert (document.data, document.problems) == (data, ())

import re
from pathlib import Path

import pytest

from reconciler.document.edits import rewrite
from reconciler.document.reader import parse
from reconciler.errors import InvalidInput

TEXT = """\
# Acquired in 2003.
version: 1
about: {title: "Choir", year: 1.10}   # as on the label
machine:
  clock: 2001-09-09T12:00:00
  network: off
  cpus: 01

# The artist asked for these.
techniques:
  - use: first     # needed
  # The host died in 2009.
  - use: second
    with: {flag: True}
# What healthy looks like.
gate:
  process: choir.py
"""


def edited(text=TEXT, set=None, append=None, remove=()):
    return rewrite(Path("work.yaml"), text, set or {}, append or {}, remove)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\n  ", "\n    ").replace("    - ", "    -   ").replace("      with", "        with"),
        "---\nlist:\n- a\ngate: {process: choir.py}\n",
    ],
)
def test_only_the_field_that_is_set_changes(text):
    assert edited(text, set={"gate.process": "sing.py"}) == text.replace("choir.py", "sing.py")


def test_a_comment_beside_a_value_stays_beside_the_new_one():
    assert "  - use: other     # needed\n" in edited(set={"techniques[0].use": "other"})


@pytest.mark.parametrize(
    "change", [{"remove": ["techniques[0]"]}, {"remove": ["machine", "techniques"]}, {"set": {"techniques": ["x"]}}]
)
def test_comments_outlast_what_is_around_them(change):
    assert sorted(re.findall("#.*", edited(**change))) == sorted(re.findall("#.*", TEXT))


def test_values_are_read_back_as_they_were_given():
    given = {"a": "null", "b": "x: y", "c": "# no comment", "d": "two\nlines", "e": True, "f": 5, "g": ""}
    data = parse(Path(), edited(set={"labels": given, "gate.screen.moving": False})).data
    assert data["labels"] == given | {"e": "true", "f": "5"}
    assert data["gate"] == {"process": "choir.py", "screen": {"moving": "false"}}


def test_appending_makes_a_list_of_nothing_and_of_a_single_value():
    data = parse(Path(), edited(append={"helpers": "tk", "gate.process": "b", "techniques": {"use": "third"}})).data
    assert (data["helpers"], data["gate"]["process"]) == (["tk"], ["choir.py", "b"])
    assert [each["use"] for each in data["techniques"]] == ["first", "second", "third"]


def test_numbers_in_a_removal_all_count_from_the_list_as_it_was():
    assert edited("list: [a, b, c]\n", remove=["list[0]", "list[1]"]) == "list: [c]\n"


def test_a_scripts_comment_is_not_put_back_into_the_script_that_replaces_it():
    text = edited("run: |\n  # old\n  true\n", set={"run": "false\n"})
    assert parse(Path(), text).data == {"run": "false\n"}


@pytest.mark.parametrize("field", ["", "nothing", "techniques[2]", "techniques.use", "version.major"])
def test_a_field_that_is_not_there_is_named(field):
    with pytest.raises(InvalidInput, match="has no place"):
        edited(remove=[field])


def test_an_item_that_is_named_twice_is_removed_once():
    assert "use: second" in edited(remove=["techniques[0]", "techniques.0"])


def test_the_comment_after_a_value_that_goes_stays_on_a_line_of_its_own():
    text = "gate:\n  process: a  # the artist insists\n  holds: 3\n  log: {shows: 'no #1'}\n"
    assert edited(text, remove=["gate.process", "gate.log"]) == "gate:\n  # the artist insists\n  holds: 3\n"

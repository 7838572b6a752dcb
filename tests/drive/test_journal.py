from functools import reduce
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reconciler import files, fixity
from reconciler.drive import facts
from reconciler.drive.folder import Drive
from reconciler.drive.journal import Journal
from reconciler.drive.ledger import Ledger, stands
from reconciler.errors import HostError


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.write("me", "clone", "line\nbreak \u2028", facts.Cloned(build=1))
    return journal


def append(journal, data):
    journal.path.write_bytes(journal.path.read_bytes() + data)


def test_a_line_that_a_crash_cut_short_is_as_if_never_begun(journal):
    append(journal, b'{"format":1,"ti')
    assert journal.ledger().position.build == 1
    journal.write("me", "next")
    assert [entry.what for entry in journal.entries()] == ["clone", "next"]


def test_a_name_that_is_not_utf_8_is_recorded_by_its_escapes(journal):
    journal.write("me", "push caf\udce9")
    assert list(journal.entries())[-1].what == r"push caf\udce9"


def test_a_damaged_line_counts_as_a_touch(journal):
    append(journal, b"\0\0\0\n")
    assert journal.ledger().position.touched


def test_a_later_format_is_refused_and_not_misread(journal):
    append(journal, journal.path.read_bytes().replace(b'"format":1', b'"format":2'))
    with pytest.raises(HostError, match=r"journal\.jsonl:2: was written by a later reconcile"):
        journal.ledger()


def test_a_file_is_hashed_again_only_when_it_has_changed(tmp_path, monkeypatch):
    image, hashed = tmp_path / "image", []
    image.write_text("one")
    monkeypatch.setattr(fixity, "SETTLED_NS", 0)
    monkeypatch.setattr(fixity, "sha256", lambda path: hashed.append(path) or path.read_text())
    assert [fixity.Digests(tmp_path).file(image) for _ in range(2)] == ["one", "one"]
    image.write_text("three")
    assert (fixity.Digests(tmp_path).file(image), len(hashed)) == ("three", 2)


def test_a_journal_that_is_kept_open_sees_what_is_added_and_that_it_was_replaced(journal):
    assert not journal.ledger().position.touched
    Journal(journal.path).write("someone", "a touch", "", facts.Touched())
    assert journal.ledger().position.touched
    journal.path.unlink()
    for _ in range(9):
        Journal(journal.path).write("someone", "a note")
    assert not journal.ledger().position.touched


def test_the_number_of_a_dropped_rescue_is_not_used_again(journal, tmp_path):
    journal.write("me", "drop rescue 3", "", facts.RescueDropped(rescue=3))
    assert Drive(tmp_path).next_rescue() == 4


def test_a_folder_stays_if_its_successor_cannot_take_its_place(tmp_path, monkeypatch):
    files.write_text(tmp_path / "folder" / "old", "")
    monkeypatch.setattr(Path, "replace", Mock(side_effect=OSError))
    with pytest.raises(OSError), files.atomic(tmp_path / "folder", over=True) as partial:
        partial.mkdir()
    assert [path.name for path in tmp_path.glob("folder/*")] == ["old"]


@pytest.mark.parametrize(
    ("sound", "damaged"), [(b'"cloned"', b'"clonee"'), (b'"format":1', b'"format":0'), (b'"format":1', b'"format":"x"')]
)
def test_damage_that_is_still_json_is_not_blamed_on_a_later_release(journal, sound, damaged):
    append(journal, journal.path.read_bytes().replace(sound, damaged))
    assert list(journal.entries())[-1].what == "line 2 of the journal is damaged"


def test_whoever_has_the_controls_keeps_them_through_a_suspension():
    held = Ledger().after(Ledger().taking_the_controls("Ann"))
    suspended = held.after(held.suspending("Bo", "on loan"))
    assert suspended.controls_are_taken
    assert suspended.after(suspended.as_before()).suspension == "suspended by Bo: on loan"


@given(st.data())
def test_any_altered_or_dropped_line_shows(tmp_path_factory, data):
    journal = Journal(tmp_path_factory.mktemp("drive") / "journal.jsonl")
    journal.path.write_text('{"time": "2001-09-09T12:00:00Z", "by": "ann", "what": "from before there were seals"}\n')
    for number in range(4):
        journal.write("ann", f"step {number}")
    whole = journal.path.read_bytes()
    assert list(journal.altered_lines()) == [] and len(list(journal.entries())) == 5

    at = data.draw(st.integers(0, len(whole) - 2))
    journal.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << data.draw(st.integers(0, 7))]) + whole[at + 1 :])
    assert list(journal.altered_lines())
    lines, gone = whole.splitlines(keepends=True), data.draw(st.integers(0, 3))
    journal.path.write_bytes(b"".join(lines[:gone] + lines[gone + 1 :]))
    assert list(journal.altered_lines()) == [gone + 1]


def test_a_long_journal_is_read_from_its_summary_unless_that_is_damaged_or_of_another(tmp_path, monkeypatch):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.write("Ann", "note", "", facts.Noted(runs=True, text="É", needs_work=(), snapshot=None), facts.TestBegun())
    for build in range(150):
        journal.write("watcher", "clone", "a long reason " * 40, facts.Cloned(build=build))
    parsed, entry = [], Journal._entry
    monkeypatch.setattr(Journal, "_entry", lambda *given: parsed.append(given) or entry(*given))
    quick, summary = Journal(journal.path).ledger(), tmp_path / "journal.summary"
    assert len(parsed) < 60
    whole = summary.read_bytes()
    summary.write_bytes(whole.replace(b'"Ann"', b'"Bob"'))
    assert Journal(journal.path).ledger() == quick and len(parsed) > 150
    summary.write_bytes(whole)
    journal.path.write_bytes(b"".join(journal.path.read_bytes().splitlines(keepends=True)[:3]))
    assert Journal(journal.path).ledger().builds == {0, 1}


def test_a_line_whose_last_byte_has_changed_is_not_taken_for_one_that_was_cut_short(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.write("Ann", "refuse")
    journal.path.write_bytes(journal.path.read_bytes()[:-1] + b"\x0b")
    journal.write("Bo", "audit")
    assert [each.by for each in journal.entries()] == ["Ann", "Bo"] and not any(journal.altered_lines())


def test_a_refusal_outlasts_another_gate_and_a_cure_but_not_another_build():
    def frozen(name, stands_for=None):
        run = facts.Run(id=name, key="key")
        return facts.Frozen(ready=facts.Ready(name=name, build=1, run=run, expectations="old", stands_for=stands_for))

    refusal = facts.Declined(snapshot="a", expectations="old", by="Bo", refuses=True)
    approval = facts.Approved(snapshot="c", expectations="new", by="Ann")
    ledger = reduce(Ledger.after, [frozen("a"), refusal, frozen("b", "a"), frozen("c", "a"), approval], Ledger())
    assert [each.by for each in ledger.opinions if stands(each, "c", "new")] == ["Bo", "Ann"] and not ledger.approval
    assert ledger.after(refusal.model_copy(update={"refuses": False})).approval == approval
    assert not any(stands(each, "d", "new") for each in ledger.after(frozen("d")).opinions)

import pytest

from reconciler import fixity
from reconciler.drive import facts
from reconciler.drive.journal import Journal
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

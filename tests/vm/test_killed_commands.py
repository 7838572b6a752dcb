"""The commands that keep the record are killed before each change that they make, and then given again."""

from itertools import count

import pytest

from tests.vm.test_backups import damaged, finished_by_hand, flip, has_the_hand_work

pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]


def is_whole(studio, manifest, before):
    after = studio.apply(manifest)
    assert (after["snapshot"], after["signed_off_by"]) == (before["snapshot"], before["signed_off_by"])
    return has_the_hand_work(studio, after["name"])


def test_rename(studio, sector):
    (manifest, before), old, new = finished_by_hand(studio, sector), "echo", "lake"
    studio.run("note", old, "Hang it low")
    for change in count(1):
        if not studio.is_killed_at(change, "rename", old, new):
            break
        if old in studio.session.names() or studio.session.context(new).drive.journal.ledger().is_being_renamed(
            old, new
        ):
            studio.run("rename", old, new)
        assert is_whole(studio, manifest, before), change
        assert old not in studio.session.names() and "Hang it low" in studio.run("history", new).stdout
        old, new = new, old
    assert change > 5


def test_retire_with_hand_work_that_is_not_saved_yet(studio, sector):
    manifest, before = finished_by_hand(studio, sector)
    for change in count(1):
        studio.run("screen", "type", "echo", " and plums")
        if not studio.is_killed_at(change, "retire", "echo"):
            break
        studio.run("retire", "echo")
        assert studio.session.context("echo").domain.power() == "off"
        studio.run("resume", "echo")
        studio.run("rescue", "restore", "echo")
        assert "plums" in studio.run("screen", "read", "echo").stdout, change
        assert is_whole(studio, manifest, before), change
    assert change > 3


@pytest.mark.parametrize(
    "place", ["drives/echo/artwork/*/echo.img", "drives/echo/journal.jsonl", "machines/echo/*/system.qcow2"]
)
def test_audit_that_mends(studio, sector, tmp_path, place):
    (manifest, before), vault = finished_by_hand(studio, sector), tmp_path / "backup"
    studio.run("backup", vault, "echo")
    for change in count(1):
        path = next(each for each in studio.home.glob(place) if "set-aside" not in str(each))
        data = path.read_bytes()
        flip(path, max(data.find(b"characters"), data.rfind(b"pc.ram")) + 3)
        if not studio.is_killed_at(change, "audit", "echo", "--mend-from", vault):
            break
        assert damaged(studio, "--mend-from", vault, expect=0) == [], change
        assert is_whole(studio, manifest, before), change
    assert change > 3


def test_the_return_of_a_loan_and_the_receipt_of_its_notes(studio, pond, gallery, tmp_path):
    studio.apply(pond())
    studio.run("bundle", "export", "pond", "-o", bundle := tmp_path / "loan", "--kind", "fat")
    for change in count(1):
        name, back = f"borrowed-{change}", tmp_path / f"back-{change}"
        gallery.report("bundle", "import", bundle, "--name", name)
        notes = [f"It flickered {change} times", f"It hummed {change} times"]
        for note in notes:
            gallery.run("note", name, note)
        if was_killed := gallery.is_killed_at(change, *(returning := ("loan", "return", name, "-o", back, "--yes"))):
            gallery.run(*returning)
        left = [each.name for each in (*gallery.home.glob(f"drives/{name}/[!.]*"), *gallery.home.glob("machines/*"))]
        assert sorted(left) == ["applied.json", "drive.yaml", "journal.jsonl"], change
        assert not list(gallery.home.glob("goldens/*.qcow2")), change

        studio.is_killed_at(change, "loan", "receive", "pond", back)
        studio.run("loan", "receive", "pond", back)
        remarks = studio.session.context("pond").drive.journal.ledger().remarks
        assert [each.text for each in remarks][-2:] == notes and len(remarks) == 2 * change
        if not was_killed:
            break
    assert change > 5

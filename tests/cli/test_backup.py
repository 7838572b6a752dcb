"""What a backup keeps and an audit finds when parts of a drive are lost or damaged. It needs no guest."""

import errno
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from reconciler import files
from reconciler.drive import checksums, facts, originals
from reconciler.drive.kept import KeptCopy, KeptInventory, KeptItem, crc_of
from reconciler.golden.store import Store
from reconciler.workbench import audits, backups, records, savepoints
from reconciler.workbench.remote.jobs import Jobs


def flip(path):
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(data[:-2] + bytes([data[-2] ^ 1]) + data[-1:])


def fill(studio):
    records.note(session := studio.session, str(studio.manifest("rain", "bare-pc")), "Came on a CD", None, [])
    drive = (context := session.context("rain")).drive
    context.record(
        "saved", "", facts.Saved(commit=savepoints.make(session, "rain").commit, snapshot="a", expectations="")
    )
    for name in ("main.py", ".partial-header.html"):
        studio.write(f"art/{name}", f"the artist's {name}")
    files.remove(link := studio.folder / "art/start")
    link.symlink_to("main.py")
    originals.take_in(drive, originals.StoredInput("artwork", session.home.digests.tree(link.parent)))
    files.write_text(drive.path / "work/archives/fetched.warc", "a capture")
    for name in ("evidence.json", "screen.txt"):
        files.write_text(drive.evidence(1) / name, "{}\n")
    checksums.record(drive.evidence(1))
    files.write_text(book := drive.kept.folder(1) / "files/book", "Ada was here\n")
    item = KeptItem(kind="file", size=13, crc=crc_of(book), modified=0, mode=0o644)
    copy = KeptCopy(number=1, time=datetime.now(UTC), reason="", paths=("/book",), files=1, bytes=13)
    for name, value in {"items.json": KeptInventory(items={"/book": item}), "copy.json": copy}.items():
        files.write_text(drive.kept.folder(1) / name, value.model_dump_json())
    return drive.path


def empty(*paths):
    for path in paths:
        path.unlink()
        path.touch()


def change_a_digit(path):
    text = path.read_text()
    path.write_text("01"[text[0] == "0"] + text[1:])


def cut_the_last_lines(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-2]))


def contents_of(drive):
    found = (each for each in drive.rglob("*") if each.is_file() and each.parent.name != "damaged")
    return {each: each.read_bytes() for each in found if each.name not in ("journal.jsonl", ".lock")}


HARM = {
    "an original and its list": lambda drive: empty(*drive.glob("artwork/*/main.py"), *drive.glob("artwork/*.json")),
    "an original with a name like ours": lambda drive: next(drive.glob("artwork/*/.partial-*")).unlink(),
    "a link": lambda drive: next(drive.glob("artwork/*/start")).unlink(),
    "a checksum": lambda drive: change_a_digit(drive / "evidence/0001/SHA256SUMS"),
    "the record of a copy": lambda drive: (drive / "kept/0001/copy.json").write_text("{"),
    "an empty journal": lambda drive: empty(drive / "journal.jsonl"),
    "visitor data": lambda drive: flip(drive / "kept/0001/files/book"),
    "a save-point": lambda drive: flip(next(drive.glob("save-points.git/objects/??/*"))),
    "all save-points": lambda drive: shutil.rmtree(drive / "save-points.git"),
    "evidence": lambda drive: flip(drive / "evidence/0001/screen.txt"),
    "lost evidence": lambda drive: (drive / "evidence/0001/screen.txt").unlink(),
    "a list of checksums": lambda drive: (drive / "evidence/0001/SHA256SUMS").unlink(),
    "the journal": lambda drive: (drive / "journal.jsonl").unlink(),
    "what was applied": lambda drive: (drive / "applied.json").write_text("{"),
}
LOSSES = {
    "all visitor data": lambda drive: shutil.rmtree(drive / "kept"),
    "the end of the journal": lambda drive: cut_the_last_lines(drive / "journal.jsonl"),
}
"""Only the backup can tell of these."""


@pytest.mark.parametrize("what", HARM | LOSSES)
def test_the_backup_keeps_its_good_copy_and_the_audit_mends_from_it(studio, tmp_path, what):
    drive, session, vault = fill(studio), studio.session, tmp_path / "vault"
    assert backups.backup(session, vault).artworks[0].problems == ()
    before, journal = contents_of(drive), (drive / "journal.jsonl").read_bytes()
    (HARM | LOSSES)[what](drive)
    assert all(backups.backup(session, vault).artworks[0].problems for _ in range(2))
    assert bool(audits.audit(session).faults) == (what in HARM)
    assert not audits.audit(session, mend_from=vault).faults
    assert contents_of(drive) == before and (drive / "journal.jsonl").read_bytes().startswith(journal)
    assert backups.backup(session, vault).artworks[0].problems == () and not list(vault.glob("before-damage/*"))


def test_what_was_lost_before_the_first_backup_is_named_every_time(studio, tmp_path):
    next(fill(studio).glob("artwork/*/main.py")).unlink()
    for _ in range(2):
        assert "main.py: is missing, and the backup has no" in studio.run("backup", tmp_path / "vault", expect=1).stdout


def test_while_there_is_damage_the_last_sound_backup_can_be_restored(studio, tmp_path):
    drive, session, vault = fill(studio), studio.session, tmp_path / "vault"
    files.write_text(drive / "work/uploads/sent", "from the guest")
    backups.backup(session, vault)
    flip(drive / "evidence/0001/screen.txt")
    (drive / "work/uploads/sent").unlink()
    assert all(backups.backup(session, vault).artworks[0].problems for _ in range(2))
    (vault / "before-damage/rain.json").replace(vault / "artworks/rain.json")
    studio.run("--home", tmp_path / "new", "restore", vault, "--files-only")
    assert (tmp_path / "new/drives/rain/work/uploads/sent").read_text() == "from the guest"


@pytest.mark.parametrize("place", ["artwork/*/main.py", "kept/0001/files/book"])
def test_a_file_that_the_disk_cannot_read_is_damage_and_is_mended(studio, tmp_path, monkeypatch, place):
    bad, session, vault = next(fill(studio).glob(place)), studio.session, tmp_path / "vault"
    backups.backup(session, vault)
    inode, plain_open = bad.stat().st_ino, Path.open

    def failing_open(path, *arguments, **options):
        if path == bad and path.stat().st_ino == inode:
            raise OSError(errno.EIO, "Input/output error")
        return plain_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", failing_open)
    assert [str(each) for each in audits.audit(session).artworks[0].damaged] == [
        f"{bad}: cannot be read: Input/output error"
    ]
    assert audits.audit(session, mend_from=vault).artworks[0].mended == (bad,)


def test_an_imported_golden_that_no_work_uses_is_audited_and_mended(studio, tmp_path):
    store, vault = Store.of_goldens(studio.session.home), tmp_path / "vault"
    image = store.path(store.build("own", "imported", lambda _: studio.write("disk", "a licensed system")).sha256)
    studio.run("backup", vault)
    (vault / "goldens.json").write_text("{")
    studio.run("backup", vault, "--verify")
    flip(image)
    assert f"{image}: has changed" in studio.run("audit", expect=1).stdout
    assert f"{image}: has changed" in studio.run("backup", tmp_path / "another vault", expect=1).stdout
    studio.run("audit", "--mend-from", vault)
    assert image.read_text() == "a licensed system"


def test_a_capture_that_was_moved_away_is_no_damage_and_stays_in_the_backup(studio, tmp_path):
    drive, session, vault = fill(studio), studio.session, tmp_path / "vault"
    backups.backup(session, vault)
    shutil.rmtree(drive / "work/archives")
    assert backups.backup(session, vault).artworks[0].problems == ()
    assert b"a capture" in [each.read_bytes() for each in vault.glob("files/*/*")]


def test_a_journal_is_not_mended_with_what_another_home_has_gone_on_to_write(studio, tmp_path):
    journal, session, vault = fill(studio) / "journal.jsonl", studio.session, tmp_path / "vault"
    backups.backup(session, vault)
    for command in (("restore", vault, "--files-only"), ("backup", vault)):
        studio.run("--home", tmp_path / "another", *command)
    assert audits.audit(session, mend_from=vault).artworks[0].mended == () and b"restore" not in journal.read_bytes()


def test_verify_names_what_it_cannot_copy_again(studio, tmp_path):
    drive, session, vault = fill(studio), studio.session, tmp_path / "vault"
    backups.backup(session, vault)
    flip(next(each for each in vault.glob("files/*/*") if each.read_bytes().startswith(b"Ada")))
    shutil.rmtree(drive)
    for _ in range(2):
        [problem] = backups.backup(session, vault, verify=True).problems
        assert "is drive/kept/0001/files/book of rain" in problem


def test_decay_in_the_backup_is_mended_and_another_works_journal_mends_nothing(studio, tmp_path):
    drive, session, vault = fill(studio), studio.session, tmp_path / "vault"
    backups.backup(session, vault)
    [book] = (each for each in vault.glob("files/*/*") if each.read_bytes().startswith(b"Ada"))
    flip(book)
    assert backups.backup(session, vault, verify=True).artworks[0].problems == ()
    assert book.read_text() == "Ada was here\n"

    shutil.rmtree(drive)
    journal = fill(studio) / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b"a CD", b"a DV"))
    assert audits.audit(session, mend_from=vault).artworks[0].damaged and b"a DV" in journal.read_bytes()


def test_a_journal_that_changes_while_the_backup_waits_does_not_replace_the_good_one(studio, tmp_path):
    journal = fill(studio) / "journal.jsonl"
    backups.backup(studio.session, vault := tmp_path / "safe")
    listed, jobs = (vault / "artworks/rain.json").read_text(), Jobs()
    with studio.session.context("rain").drive.locked():
        id = jobs.start("backup", None, "me", lambda: backups.backup(studio.session, vault)).id
        [heard] = jobs.follow(id, 60, after=1).events
        assert heard.event == "progress" and "waiting" in heard.message
        cut_the_last_lines(journal)
    assert "does not go on from" in jobs.follow(id, 60).problems[0]
    assert (vault / "artworks/rain.json").read_text() == listed

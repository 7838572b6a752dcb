"""Reports, people, loans and names, on real machines."""

import json
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from reconciler import programs
from reconciler.engine.execute import visitor_data
from reconciler.errors import NotConverged
from reconciler.workbench import loans
from tests.studio import ROOT, kinds

ABOUT = {
    "title": "Still Water",
    "accession": "2026.14",
    "rights": "© the artist",
    "significant": ["The pace of the original"],
    "documents": ["interview.txt"],
    "private": {"insurance": "40000 EUR"},
}


def words_of(page):
    return re.sub("<[^>]*>", " ", Path(page).read_text().partition("<body>")[2])


def report_of(studio, name):
    return words_of(studio.folder / studio.json("report", name)["path"])


def test_a_sign_off_needs_a_second_person_and_can_be_refused_or_withdrawn(studio, pond):
    studio.apply(manifest := pond(gate={"signoff": "second-person"}), "--by", "Ann Restorer", expect=1)
    assert "had a part in the treatment" in studio.run("approve", "pond", "--by", "ann  restorer", expect=1).stderr
    assert studio.report("approve", "pond", "--by", "Bo Curator")["state"] == "converged"
    report = studio.report("approve", "pond", "--by", "Cy Artist", "--refuse", "--comment", "Too fast")
    assert (report["state"], report["signed_off_by"], report["refused_by"]) == (
        "blocked",
        ["Bo Curator"],
        ["Cy Artist"],
    )
    assert "refused by Cy Artist" in studio.run("bundle", "export", "pond", expect=1).stderr
    assert studio.report("approve", "pond", "--by", "Cy Artist", "--withdraw")["state"] == "converged"
    studio.run("approve", "pond", "--by", "Bo Curator", "--withdraw")
    assert studio.apply(manifest, expect=1)["state"] == "blocked"
    said = report_of(studio, "pond")
    assert all(each in said for each in ("refused to sign off", "Too fast", "withdrew", "the picture moves"))


@pytest.mark.full
def test_a_manifest_with_private_fields_does_not_leave_as_one_of_the_works_files(studio, bench):
    studio.write("work/rain.yaml", "about: {private: {insurance: 40000 EUR}}")
    studio.apply(bench())
    assert "work/rain.yaml: has private fields" in studio.run("bundle", "export", "bench", expect=1).stderr


def test_a_loan_gives_nothing_private_away_and_its_notes_come_back(studio, pond, gallery, tmp_path):
    studio.write("interview.txt", "It should be slow.")
    with zipfile.ZipFile(studio.folder / "master.zip", "w") as archive:
        archive.write(ROOT / "examples/interference/interference.img", "disk.img")
    artwork = {"media": [{"file": "master.zip", "member": "disk.img", "as": "floppy", "boot": True}]}
    studio.apply(pond(about=ABOUT, artwork=artwork))
    studio.run("note", "pond", "The artist owes us money", "--private")
    studio.run("note", "pond", "Hang it low", "--by", "Ann Restorer")
    studio.apply(pond(about=ABOUT | {"private": {"insurance": "50000 EUR"}}, artwork=artwork))

    made = studio.json(
        "bundle", "export", "pond", "-o", bundle := tmp_path / "loan", "--kind", "fat", "--without-originals"
    )
    assert "not the original master.zip, which is left out" in made["gives_away"]
    assert not [*bundle.rglob("master.zip"), *bundle.rglob("interview.txt")]
    subprocess.run(["git", "clone", "-q", bundle / "data/save-points.git-bundle", tmp_path / "points"], check=True)
    history = subprocess.run(["git", "log", "-p"], cwd=tmp_path / "points", capture_output=True, check=True).stdout
    everything = b"".join([history, *(each.read_bytes() for each in bundle.rglob("*") if each.is_file())])
    assert made["provenance"]["save_point"].encode() in history and b"Hang it low" in history
    assert not re.search(rb"0000 EUR|insurance|owes us", everything + report_of(studio, "pond").encode())

    gallery.report("bundle", "import", bundle, "--name", "borrowed")
    gallery.run("loan", "return", "borrowed", "-o", tmp_path / "earlier", "--keep")
    gallery.run("note", "borrowed", "It flickered once", "--by", "Di Technician")
    refused = gallery.run("loan", "return", "borrowed", "-o", tmp_path / "earlier", "--yes", expect=2)
    assert "already has files in it" in refused.stderr
    gallery.run("note", "borrowed", "Never again", "--private")
    gallery.run("loan", "return", "borrowed", "-o", tmp_path / "back", "--borrower", "The Coast", "--yes")
    left = [each.name for each in (*gallery.home.glob("drives/borrowed/*"), *gallery.home.glob("machines/*"))]
    assert sorted(left) == [".lock", "applied.json", "drive.yaml", "journal.jsonl"]
    assert [len(studio.json("loan", "receive", "pond", tmp_path / "back")["notes"]) for _ in range(2)] == [1, 0]
    assert re.search("Di Technician, on loan to The Coast +It flickered once", report_of(studio, "pond"))


@pytest.mark.full
def test_a_loan_is_not_removed_until_its_visitor_data_is_handed_back(studio, bench, gallery, tmp_path, monkeypatch):
    script = "mkdir -p /var/lib/book; while sleep 0.2; do date +%s%N > /var/lib/book/time; done"
    studio.apply(bench(script, {"process": "run.sh"}, artwork={"keep": "/var/lib/book"}))
    studio.run("bundle", "export", "bench", "-o", bundle := tmp_path / "loan", "--kind", "fat")
    gallery.report("bundle", "import", bundle, "--name", "book")
    gallery.run("loan", "return", "book", "-o", earlier := tmp_path / "earlier", "--keep")
    gallery.run("retire", "book", "--why", "the loan is over")  # which saves newer visitor data
    assert "already has files" in gallery.run("loan", "return", "book", "-o", earlier, "--yes", expect=2).stderr
    gallery.run("loan", "return", "book", "-o", newer := tmp_path / "newer", "--keep")
    (newer / "letter.txt").write_text("Dear lender")
    gallery.run("loan", "return", "book", "-o", newer, "--yes")
    assert (newer / "visitor-data/var/lib/book/time").exists() and (newer / "letter.txt").exists()

    def fail(*_):
        raise NotConverged("the guest has crashed")

    gallery.report("bundle", "import", bundle, "--name", "crashed")
    monkeypatch.setattr(visitor_data, "_fetch_by_any_means", fail)
    with pytest.raises(NotConverged, match="may be the only copy"):
        loans.hand_back(gallery.session, "crashed", tmp_path / "late")
    assert gallery.session.context("crashed").drive.rescues()


@pytest.mark.full
def test_every_change_to_the_works_files_is_disclosed(studio, bench, samples):
    studio.write("interview.txt", "It should be slow.")
    studio.write("work/poem.txt", "rain\non the window\n")
    studio.write("work/gone.png", (ROOT / "docs/pictures/ripples.png").read_bytes())
    studio.apply(bench(about=ABOUT))
    assert "No file of the work differs" in report_of(studio, "bench")
    studio.shell(
        "bench", "cd /opt/work; cp -p poem.txt /tmp; sed -i s/rain/snow/ poem.txt; touch -r /tmp/poem.txt poem.txt"
    )
    studio.run("guest", "rm", "bench", "/opt/work/gone.png")
    studio.run("freeze", "bench")
    bundle = Path(studio.json("bundle", "export", "bench")["path"])
    for said in (
        report_of(studio, "bench"),
        words_of(bundle / "data/report.html"),
        (bundle / "data/premis.xml").read_text(),
    ):
        assert all(each in said for each in ("poem.txt was changed", "-rain\n+snow", "gone.png was deleted", "sed -i"))
        assert all(each in said for each in ("fmt/11", "The pace of the original", "© the artist", "2026.14"))
    programs.run("xmllint", "--noout", "--schema", samples / "premis/premis.xsd", bundle / "data/premis.xml")
    assert "sed -i" in (bundle / "data/treatment-record.jsonl").read_text()
    studio.apply(bench(), "--rebuild")


@pytest.mark.full
def test_a_renamed_work_keeps_all_and_a_reused_name_inherits_nothing(studio, pond, sector):
    studio.apply(manifest := pond(about={"title": "Still Water"}, gate={"signoff": "required"}), expect=1)
    before = studio.report("approve", "pond", "--by", "Bo Curator")
    studio.run("note", "pond", "Hang it low")
    after = studio.report("rename", "pond", "lake")
    assert (after["name"], after["state"], after["snapshot"]) == ("lake", "converged", before["snapshot"])
    assert kinds(after) == ["revert", "gate"] and "pond" not in studio.session.names()
    assert studio.apply(manifest)["actions"] == [] and "Hang it low" in report_of(studio, "lake")

    other = {
        "about": {"title": "Echo"},
        "artwork": sector("echo"),
        "gate": {"holds": 1, "screen": {"shows": "any key"}},
    }
    manifest.write_text(json.dumps({"version": 1, "name": "lake", "base": "bare-pc", **other}))
    assert "reconcile retire lake" in studio.apply(manifest, expect=1)["problems"][0]
    assert "Hang it low" not in report_of(studio, "lake")
    studio.run("retire", "lake", "--why", "Deaccessioned")
    assert studio.apply(manifest)["signed_off_by"] == [] and "Hang it low" not in studio.run("history", "lake").stdout
    [retired] = [each["name"] for each in json.loads(studio.start("status", "--json").communicate()[0])["retired"]]
    assert "Hang it low" in report_of(studio, retired) and "Still Water" in report_of(studio, retired)

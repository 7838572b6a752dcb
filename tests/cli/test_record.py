"""The record of works that have never run, which takes no machine."""

import csv
import io
import os
import shutil
import subprocess

import pytest

from reconciler.manifest import privacy
from tests.studio import Studio


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.email=a@example.net", *arguments], cwd=folder, check=True, capture_output=True)


def table(studio, *more):
    return list(csv.DictReader(io.StringIO(studio.run("status", "--csv", *more).stdout.removeprefix("\ufeff"))))


@pytest.fixture
def accessioned(studio):
    studio.write("work/index.html", "<html><body>Rain</body></html>")
    about = {"title": "=1+1", "accession": "2026.14", "medium": "<b>Flash</b>", "private": {"insurance": "40000 EUR"}}
    studio.manifest("rain", "auto", about=about, artwork={"source": "work"}, labels={"gallery": "east"})
    studio.manifest("snow", "bare-pc")
    return studio


def test_a_work_is_noted_listed_and_reported_before_it_is_applied(accessioned):
    studio = accessioned
    studio.run("note", "rain", "Came on a CD", "--needs-work", "Find the font", "--needs-work", "Find the sound")
    assert "several of the open items" in studio.run("note", "rain", "--done", "find", expect=2).stderr
    studio.run("note", "rain.yaml", "--done", "FONT", "--by", "Ann Restorer")
    [rain, snow] = table(studio)
    assert (rain["title"], rain["state"], rain["needs work"]) == ("'=1+1", "not applied", "Find the sound")
    assert snow["state"] == "not applied" and table(studio, "--selector", "gallery=east") == [rain]
    assert studio.json("status")["artworks"] == []

    studio.run("report", "rain", "--by", "Bo Curator")
    page = (studio.folder / "rain-report.html").read_text()
    told = ("never been run", "Examined by Bo Curator", "&lt;b&gt;Flash", "Came on a CD", "work/index.html", "fmt/96")
    assert [each for each in told if each not in page] == [] and "40000" not in page
    assert "already exists" in studio.run("report", "rain", "-o", "work/index.html", expect=2).stderr


def test_colleagues_notes_merge_in_git_and_private_ones_stay_at_home(accessioned, tmp_path):
    ours, theirs = accessioned, Studio(tmp_path / "clone", tmp_path / "their home")
    git(ours.folder, "init", "-b", "main")
    git(ours.folder, "config", "user.name", "Ann Restorer")
    ours.run("note", "rain", "--needs-work", "Find the font")
    ours.run("share")
    git(ours.folder, "add", ".")
    git(ours.folder, "commit", "-m", "Accession")
    shutil.rmtree(theirs.folder)
    git(tmp_path, "clone", ours.folder, theirs.folder)
    git(theirs.folder, "config", "user.name", "Bo Curator")
    ours.run("note", "rain", "1999\nno: yes")
    ours.run("note", "rain", "A secret", "--private")
    theirs.run("note", "rain", "--done", "font")
    for each in (ours, theirs):
        git(each.folder, "add", ".")
        git(each.folder, "commit", "-m", "A note")
    git(theirs.folder, "pull", "--no-rebase")
    page = (theirs.folder / theirs.json("report", "rain")["path"]).read_text()
    assert (
        all(each in page for each in ("Ann Restorer", "1999\nno: yes", "done: Find the font")) and "secret" not in page
    )


def test_a_pinned_source_must_be_the_one_that_the_autopsy_saw(accessioned):
    pin = accessioned.json("autopsy", "work")["sha256"]
    manifest = accessioned.manifest("rain", "auto", artwork={"source": "work", "sha256": pin})
    (accessioned.folder / "work/index.html").chmod(0o755)
    assert accessioned.report("plan", manifest)["state"] == "drifted"
    accessioned.write("work/index.html", "Snow")
    assert "work has the SHA-256" in accessioned.report("plan", manifest, expect=1)["problems"][0]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("backup", "work"), "lies inside a work"),
        (("backup", "."), "has other files in it"),
        (("restore", "work"), "is no backup"),
        (("audit", "--mend-from", "absent"), "is no backup"),
        (("rename", "rain", "snow"), "already an artwork"),
        (("rename", "rain", "../up"), "cannot name an artwork"),
        (("loan", "return", "rain", "-o", "back", "--yes"), "is no loan"),
        (("loan", "receive", "rain", "rain.yaml"), "is not what `loan return` writes"),
        (("note", "rain", "--done", ""), "is blank"),
        (("report", "rain", "-o", "rain.pdf"), "print that to PDF"),
        (("history", "snow"), "has never been applied"),
        (("note", "rian", "Hello"), 'did you mean "rain"'),
    ],
)
def test_bad_input_is_refused_by_name(accessioned, command, cause):
    accessioned.run("note", "rain", "Came on a CD")
    assert cause in accessioned.run(*command, expect=2).stderr


def test_a_private_item_is_closed_only_privately_and_text_must_be_utf_8(studio):
    studio.manifest("rain", "bare-pc")
    studio.run("note", "rain", "Hm", "--private", "--needs-work", "Revalue at 90000")
    assert "90000" not in studio.run("note", "rain", "--done", "revalue", expect=2).stderr
    studio.run("note", "rain", "--done", "revalue", "--private")
    assert "not UTF-8" in studio.run("note", "rain", "caf\udce9", expect=2).stderr


def report_on(studio, name):
    return (studio.folder / studio.json("report", name)["path"]).read_text()


def test_a_work_that_is_only_noted_keeps_its_description_and_documents_without_its_manifest(studio):
    studio.write("interview.txt", "It should be slow.")
    about = {"title": "Rain", "accession": "2026.14", "documents": "interview.txt"}
    manifest = studio.manifest("rain", "bare-pc", about=about)
    studio.run("note", "rain", "Came on a CD")
    assert "have not been compared" in report_on(studio, "rain")
    studio.run("retire", "rain")
    manifest.unlink()
    assert table(studio)[0]["accession"] == "2026.14" and "2026.14" in report_on(studio, "rain")
    assert next(studio.home.glob("drives/rain/artwork/*/interview.txt")).read_text() == "It should be slow."


def test_the_originals_of_a_work_that_is_only_noted_are_backed_up_and_audited(accessioned, tmp_path):
    studio, master = accessioned, accessioned.folder / "work/index.html"
    studio.run("note", "rain", "Came on a CD")
    studio.run("backup", tmp_path / "safe")
    dated = master.stat()
    master.write_text(master.read_text().replace("Rain", "Ruin"))
    os.utime(master, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    assert "were not copied" in studio.run("note", "rain", "Looked at").stderr
    assert f"{master}: is damaged" in studio.run("audit", expect=1).stdout
    shutil.rmtree(studio.folder)
    elsewhere = Studio(tmp_path / "new", tmp_path / "new home")
    elsewhere.run("restore", tmp_path / "safe")
    assert ["Rain" in each.read_text() for each in elsewhere.home.glob("drives/rain/artwork/*/index.html")] == [True]


def test_sharing_can_begin_before_any_note_and_goes_on_when_the_workspace_has_moved(accessioned, tmp_path):
    accessioned.run("share")
    accessioned.run("note", "rain", "Came on a CD")
    moved = Studio(accessioned.folder.rename(tmp_path / "moved"), accessioned.home)
    moved.run("note", "rain", "Looked at")
    assert len(list(moved.folder.glob("records/rain/*.yaml"))) == 2 and "work/index.html" in report_on(moved, "rain")


def test_a_noted_work_is_told_from_another_of_its_name_by_its_title_and_files(accessioned, tmp_path):
    accessioned.run("note", "rain", "Came on a CD")
    other = Studio(tmp_path / "other", accessioned.home)
    for each in (other, accessioned):
        each.write("new/index.html", "Snow")
        each.manifest("rain", "auto", about={"title": "Snow"}, artwork={"source": "new"})
    accessioned.folder.rename(tmp_path / "away")
    other.run("note", "rain", "From another workspace")
    assert other.session.context("rain").drive.applied().about["title"] == "=1+1"
    (tmp_path / "away").rename(accessioned.folder)
    accessioned.run("note", "rain", "Came by post")
    assert "Came on a CD" not in report_on(accessioned, "rain")


def test_a_work_that_has_only_a_manifest_is_renamed_and_retired(accessioned):
    accessioned.run("rename", "snow", "rain", expect=2)
    accessioned.run("audit")
    accessioned.run("rename", "snow", "sleet")
    accessioned.run("retire", "rain")
    assert list(accessioned.home.glob("drives/rain/artwork/*/index.html"))
    assert [(row["name"], row["state"]) for row in table(accessioned)] == [
        ("rain", "retired"),
        ("sleet", "not applied"),
    ]


def test_notes_stay_with_their_work_when_its_name_is_reused_by_one_of_two_colleagues(studio, tmp_path):
    ann, bo = studio, Studio(studio.folder, tmp_path / "their home")
    ann.manifest("rain", "bare-pc", about={"title": "Rain", "accession": "1"})
    ann.run("note", "rain", "Ann on the old")
    bo.run("note", "rain", "Bo on the old")
    ann.run("share")
    ann.manifest("rain", "bare-pc", about={"title": "Rain II", "accession": "2"})
    ann.run("note", "rain", "Ann on the new")
    bo.run("share")
    bo.run("note", "rain", "Bo on the new")
    for each in (ann, bo):
        page, [earlier] = report_on(each, "rain"), set(each.session.names()) - {"rain"}
        assert "Ann on the new" in page and "Bo on the new" in page and "on the old" not in page
        assert "on the old" in (history := each.run("history", earlier).stdout) and "on the new" not in history


def test_a_colleague_follows_a_rename_with_the_same_command(studio, tmp_path):
    ann, bo = studio, Studio(studio.folder, tmp_path / "their home")
    ann.write("rain.yaml", "version: 1\nname: rain\nbase: bare-pc\n")
    for each, text in ((ann, "Ann was here"), (bo, "Bo was here")):
        each.run("note", "rain", text)
        each.run("share")
    for each in (ann, bo):
        each.run("rename", "rain", "drizzle")
    assert bo.session.names() == ["drizzle"] and "Ann was here" in report_on(bo, "drizzle")


@pytest.mark.parametrize(
    "slip",
    [
        "private: {insurance: 40000}",
        "gate:\n  private: {insurance: 40000}",
        "about:\n  private:\n  insurance: 40000",
        "abuot:\n  private: {insurance: 40000}",
        "# private: {insurance: 40000}",
    ],
)
def test_private_fields_that_have_slipped_are_left_out_too(slip):
    public = privacy.public_text(f"name: rain\n{slip}\n".encode())
    assert b"name: rain" in public and b"40000" not in public


def test_a_manifest_that_only_has_the_word_leaves_as_it_is():
    raw = b"name: rain  # kept\nabout: {title: 'Public/Private: a diary'}\nlabels: {private: view}\n"
    assert privacy.public_text(raw) == raw

"""Spreading a collection over runners, and what they report."""

import os
import subprocess
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from reconciler.cli.junit import junit
from reconciler.cli.page import page
from reconciler.drive.traffic import Contact
from reconciler.engine.provenance import provenance_of
from reconciler.errors import InvalidInput
from reconciler.manifest.selection import Selection
from reconciler.workbench.reports import ArtworkReport, GateReport, Report
from tests.studio import steps

NASTY = "<script>alert(1)</script> ]]> \x1b[31m \x00 \uffff"


@pytest.mark.parametrize(
    ("selector", "expected"),
    [("room=east", "ab"), ("room == east, loan", "b"), ("room!=east", "cd"), ("!room", "d"), ("loan=", "b")],
)
def test_a_selector_picks_by_label(studio, selector, expected):
    for name, labels in {
        "a": {"room": "east"},
        "b": {"room": "east", "loan": ""},
        "c": {"room": "west"},
        "d": {},
    }.items():
        studio.manifest(name, "bare-pc", labels=labels)
    chosen = studio.session.load([studio.folder], selection=Selection.parse(selector, None))
    assert "".join(want.name for want in chosen) == expected


@pytest.mark.parametrize(
    ("selector", "shard"), [("", None), ("a=b=c", None), ("a,,b", None), (None, "0/2"), (None, "3/2")]
)
def test_a_malformed_selector_or_shard_is_refused(selector, shard):
    with pytest.raises(InvalidInput):
        Selection.parse(selector, shard)


def test_a_selector_that_matches_nothing_is_an_error_and_an_empty_shard_is_not(studio):
    manifest = studio.manifest(base="bare-pc")
    assert "matches no manifest" in studio.run("plan", manifest, "--selector", "room=east", expect=2).stderr
    assert sorted(len(studio.json("plan", manifest, "--shard", f"{n}/2")["artworks"]) for n in (1, 2)) == [0, 1]


def test_each_artwork_is_in_one_shard_and_that_never_changes():
    def shards(name):
        return [number for number in (1, 2, 3) if Selection(shard=number, shards=3).has_in_shard(name)]

    assert all(len(shards(f"work-{number}")) == 1 for number in range(100))
    assert [shards(name) for name in ("first-light", "interference", "weather-choir", "harmonograph")] == [
        [1],
        [1],
        [3],
        [3],
    ]


def test_reports_tell_each_state_apart_and_keep_a_guests_text_as_text():
    def artwork(state, **fields):
        return ArtworkReport(name=f"{state}{fields.get('error_code', '')}", state=state, domain="", drive="/", **fields)

    failed = artwork("failed", gate=GateReport(reasons=(NASTY,)))
    report = Report(artworks=(artwork("converged"), failed, artwork("failed", error_code=3), artwork("suspended")))
    [suite] = ElementTree.fromstring(junit(report))
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"], ["skipped"]]
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert suite[1][0].get("message").startswith("<script>alert(1)</script> ]]> \\x1b")

    call = Contact(time=datetime.now(UTC), kind="http", host="a", method="GET", url=NASTY, outcome="missed")
    html = page(report, {"failed": [call]})
    assert "<script>" not in html and html.count("&lt;script&gt;") == 2


def test_an_old_screenshot_does_not_pass_for_todays(studio):
    then = datetime(2001, 6, 15, 12, tzinfo=UTC).timestamp()
    os.utime(studio.write("screen.png", b""), (then, then))
    artwork = ArtworkReport(name="work", state="converged", domain="", drive="/", evidence=studio.folder)
    assert "The screen, 2001-06-1" in page(Report(artworks=(artwork,)), {})


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--report site", "site/index.html: already exists"),
        ("--junit work.yaml", "work.yaml: already exists"),
        ("--junit work.yaml/out/junit.xml", "work.yaml is not a folder"),
        ("--junit out --report out", "is where --report goes"),
    ],
)
def test_a_report_is_written_over_nothing_of_the_users(studio, options, complaint):
    theirs = [studio.write("site/index.html", "<title>The only copy</title>"), studio.manifest(base="bare-pc")]
    before = [path.read_bytes() for path in theirs]
    assert complaint in studio.run("apply", *options.split(), ".", expect=2).stderr
    assert [path.read_bytes() for path in theirs] == before and not studio.home.exists()


def test_a_report_replaces_an_empty_file_or_an_earlier_report(studio):
    manifest, written = studio.manifest("interference", "bare-pc"), studio.write("out/junit.xml", "")
    for _ in range(2):
        studio.run("apply", manifest, "--shard", "2/3", "--junit", written, "--report", "out")
    assert ElementTree.parse(written).find("testsuite").get("tests") == "0"
    studio.run("apply", studio.write("broken.yaml", "name: ["), "--junit", written, "--report", "out", expect=2)
    assert not any(written.parent.iterdir())


def test_a_suspension_holds_until_it_is_ended(studio):
    manifest = studio.manifest(base="bare-pc", techniques=[steps({"run": "dir"})])
    studio.apply(manifest, expect=1)
    studio.run("suspend", "work", "--why", "on loan")
    report = studio.apply(studio.manifest(base="bare-pc"), expect=1)
    assert (report["state"], report["actions"]) == ("suspended", []) and "on loan" in report["problems"][0]
    studio.run("resume", "work")
    assert studio.report("plan", manifest)["state"] == "drifted"


def test_the_commit_is_known_and_so_is_whether_the_works_files_differ_from_it(studio):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.run(command, cwd=studio.folder, check=True, capture_output=True, text=True).stdout.strip()

    def provenance():
        found = provenance_of(studio.want(manifest))
        return found.commit, found.differs

    studio.write("art/run.sh", "true")
    studio.write(".gitignore", "*.mov")
    manifest = studio.manifest(artwork={"source": "art"}, helpers=["tk-runtime"])
    assert provenance() == (None, False)
    git("init")
    assert provenance() == (None, False)
    git("add", ".")
    git("commit", "-m", "First")
    studio.write("unrelated.txt", "")
    assert provenance() == (git("rev-parse", "HEAD"), False)
    studio.write("art/film.mov", "")
    assert provenance() == (git("rev-parse", "HEAD"), True)

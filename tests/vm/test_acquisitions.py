"""From a work as it arrives to a machine, with the autopsy's help."""

import json
import shutil
import zipfile

import pytest

from reconciler.fixity import sha256
from tests.studio import ROOT


def zipped(studio, example):
    return shutil.make_archive(studio.folder / example, "zip", ROOT / "examples", example)


def done(report):
    return [action["kind"] for action in report["actions"]]


@pytest.mark.parametrize(
    "example",
    ["interference", *(pytest.param(each, marks=pytest.mark.full) for each in ("harmonograph", "first-light"))],
)
def test_init_then_apply_on_a_zip_leaves_only_the_sign_off(studio, linux_golden, example):
    name = "drafted" if example == "interference" else "bench"
    studio.run("init", original := zipped(studio, example), "--name", name)
    report = studio.apply(f"{name}.yaml", expect=1)
    assert report["state"] == "blocked" and [each[:17] for each in report["problems"]] == ["awaiting sign-off"]
    studio.run("approve", name, "--by", "The Curator")
    assert studio.apply(f"{name}.yaml")["actions"] == []
    kept = studio.home.glob(f"drives/{name}/artwork/*/{example}.zip")
    assert sha256(studio.folder / original) in map(sha256, kept)
    assert studio.json("bundle", "export", name)["is_new"]


@pytest.mark.full
def test_the_base_and_the_entry_come_from_a_verdict_that_is_redone_only_with_the_source(studio, linux_golden):
    def pack(host):
        with zipfile.ZipFile(studio.folder / "work.zip", "w") as archive:
            lines = f"#!/bin/sh\n# http://{host}/feed\nbusybox nc surprise.example 80\nexec sleep 1000\n"
            archive.writestr("My Work/start.sh", lines)

    pack("old.example.net")
    manifest = studio.manifest("bench", "auto", artwork={"source": "work.zip"}, gate={"process": "sleep", "holds": 2})
    assert "checked once `apply` has opened it" in studio.run("validate", manifest).stdout
    assert done(studio.report("plan", manifest)) == ["intake", "unpack", "autopsy"]
    report = studio.apply(manifest)
    assert report["gate"]["promotable"]
    assert report["gate"]["traffic"]["not_called"][0].startswith("old.example.net")
    assert studio.json("autopsy", "bench")["entry"]["path"] == "My Work/start.sh"
    assert "feed" in studio.run("autopsy", "bench", "--read", "My Work/start.sh", "--containing", "http").stdout
    assert studio.apply(manifest)["actions"] == []

    [copy] = (path for path in studio.home.glob("drives/bench/unpacked/*/My Work/start.sh"))
    copy.unlink()
    assert done(studio.apply(manifest)) == ["unpack"]
    pack("other.example.net")
    assert done(studio.apply(manifest))[:3] == ["intake", "unpack", "autopsy"]


def test_what_cannot_be_opened_or_launched_is_refused_before_any_machine_starts(studio):
    with zipfile.ZipFile(studio.folder / "work.zip", "w") as archive:
        archive.writestr("notes.xyz", "words")
    with zipfile.ZipFile(studio.folder / "escaping.zip", "w") as archive:
        archive.writestr("../out.txt", "x")
    cases = [
        ("auto", {"source": "work.zip"}, "the autopsy suggests no golden"),
        ("linux-desktop", {"source": "work.zip", "entry": "note.xyz"}, 'did you mean "notes.xyz"'),
        ("linux-desktop", {"source": "escaping.zip"}, "../out.txt"),
        ("linux-desktop", {"source": "work.zip", "encoding": "klingon"}, "klingon"),
        ("bare-pc", {"media": [{"file": "work.zip", "member": "a.img", "as": "floppy"}]}, 'has no file "a.img"'),
    ]
    for base, artwork, said in cases:
        printed = studio.run("apply", studio.manifest("odd", base, artwork=artwork), expect=2)
        assert said in printed.stdout + printed.stderr and "odd.yaml:" in printed.stdout + printed.stderr
    assert not (studio.home / "machines/odd").exists()


def test_a_cue_sheet_is_attached_as_its_data_track_with_a_warning_for_the_audio(studio, pond):
    data = bytes(16 * 2048) + b"\1CD001\1".ljust(2048, b"\0")
    studio.write("disc.bin", data), studio.write("song.bin", bytes(2352 * 75))
    sheet = 'FILE "disc.bin" BINARY\n TRACK 01 MODE1/2048\n  INDEX 01 00:00:00\n'
    studio.write("disc.cue", sheet + 'FILE "song.bin" BINARY\n TRACK 02 AUDIO\n  INDEX 01 00:00:00\n')
    written = json.loads(pond().read_text())
    written["artwork"]["media"].append({"file": "disc.cue", "as": "cdrom"})
    assert "audio" in studio.run("apply", studio.write("pond.yaml", json.dumps(written))).stderr
    assert data in [path.read_bytes() for path in studio.home.glob("machines/pond/discs/*")]
    assert {"disc.cue", "disc.bin", "song.bin"} <= {path.name for path in studio.home.glob("drives/pond/artwork/*/*")}

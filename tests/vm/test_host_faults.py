"""Kills at the worst moments, confinement, and images that are not as a drive takes them."""

import json
from pathlib import Path

import pytest

from reconciler.deadline import Deadline
from reconciler.image_formats import has_iso
from tests.intake.making import iso, raw_sectors
from tests.vm.test_interruptions import assert_converges_cleanly, processes_naming
from tests.vm.watching import watching


def test_a_trimmed_unsigned_floppy_and_raw_discs_reach_the_guest_as_they_were(studio, sector):
    studio.write("tree/index.html", "<html>")
    studio.write("game.gog", raw_sectors(iso(studio.folder / "tree")))
    studio.write("raw.iso", raw_sectors(iso(studio.folder / "tree", "-C", "0,500"), first=500))
    studio.write("game.ins", 'FILE "game.gog" BINARY\n TRACK 01 MODE1/2352\n INDEX 01 00:00:00\n')
    media = [*sector("geometry")["media"], *({"file": name, "as": "cdrom"} for name in ("raw.iso", "game.ins"))]
    gate = {"within": 20, "holds": 1, "screen": {"shows": "the right sector"}}
    studio.apply(studio.manifest("old", "bare-pc", artwork={"media": media}, gate=gate))
    context = studio.session.context("old")
    for drive in ("hdb", "hdc"):
        with (context.folder.discs / context.domain.see().discs[drive]).open("rb") as disc:
            assert has_iso(disc)
    [qemu] = processes_naming(f"guest={context.domain.name}")
    assert "Seccomp:\t2" in qemu.with_name("status").read_text()


@pytest.mark.full
def test_a_watcher_leaves_a_restored_rescue_running_and_it_can_be_frozen(studio, pond, virsh):
    studio.apply(manifest := pond())
    studio.run("screen", "type", "pond", "x")
    studio.run("destroy", "pond", "--yes")
    studio.apply(manifest)
    with watching(studio) as watcher:
        watcher.state("pond: converged")
        studio.run("rescue", "restore", "pond")
        watcher.state("pond: drifted")
        seen = watcher.count("reconcile_last_visit")
        assert any(watcher.count("reconcile_last_visit") > seen + 1 for _ in Deadline(60).tries(0.1))
        assert "rescue 1 is running" in studio.report("status", "pond", expect=1)["warnings"][0]
        studio.run("resume", "pond")
        assert watcher.state("pond: converged") == ["revert", "gate"]
    studio.run("rescue", "restore", "pond")
    studio.session.context("pond").gateway.stop()
    virsh("pond").suspend()
    assert studio.report("freeze", "pond")["gate"]["promotable"]


@pytest.mark.full
def test_a_freeze_that_is_killed_after_its_gate_leaves_the_guest_running_and_can_be_done_again(studio, pond):
    studio.apply(pond())
    studio.run("screen", "type", "pond", "x")
    context = studio.session.context("pond")
    with studio.start("freeze", "pond") as process:
        assert any(list(context.drive.path.glob("rescues/.partial-*/build")) for _ in Deadline(120).tries(0.001))
        process.kill()
    assert context.domain.power() == "running"
    assert studio.report("freeze", "pond")["gate"]["promotable"]


def test_a_gateway_that_a_killed_apply_had_just_started_is_the_only_one(studio, pond):
    manifest, card = pond(), studio.session.context("pond").gateway.card
    with studio.start("apply", manifest) as process:
        assert any(processes_naming(f"reconciler.network.gateway\0{card}") for _ in Deadline(120).tries(0.001))
        process.kill()
    studio.session.context("pond").gateway.stop()
    assert not processes_naming(f"reconciler.network.gateway\0{card}")
    assert_converges_cleanly(studio, manifest)


@pytest.mark.parametrize(
    "where", [(), pytest.param(("-o", "sent"), marks=pytest.mark.full)], ids=["on the drive", "elsewhere"]
)
def test_gc_keeps_the_golden_of_a_thin_bundle(gallery, where):
    goldens = gallery.home / "goldens"
    gallery.write("disk.img", (Path(__file__).parents[2] / "examples/interference/interference.img").read_bytes())
    artwork, gate = (
        {"media": [{"file": "disk.img", "as": "floppy", "boot": True}]},
        {"holds": 1, "screen": {"moving": True}},
    )
    gallery.apply(gallery.manifest("pond", "bare-pc", artwork=artwork, gate=gate))
    gallery.run("bundle", "export", "pond", *where)
    gallery.run("destroy", "pond", "--yes")
    [needed] = goldens.glob("*.qcow2")
    applied = gallery.home / "drives/pond/applied.json"  # as if a newer build had been taken up since
    applied.write_text(json.dumps(json.loads(applied.read_text()) | {"built": {}}))
    (goldens / "bare-pc.json").unlink()
    (goldens / f"{'0' * 64}.qcow2").touch()
    gallery.run("gc")
    assert list(goldens.glob("*.qcow2")) == [needed]

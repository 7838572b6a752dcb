"""A proven work travels to a home that has never seen it."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import bagit
import pytest
from PIL import Image
from ruamel.yaml import YAML

from reconciler import programs
from reconciler.bundle import bag
from reconciler.deadline import Deadline
from reconciler.fixity import sha256
from reconciler.screen import text
from tests.studio import ROOT, kinds
from tests.vm.conftest import AS_THE_BENCH
from tests.vm.watching import watching

RESUMED = ["import", "gate", "snapshot"]
STOCKING = ("start-gateway", "take-bundle", "intake", "stock-helper", "stage-medium")


def export(studio, name, *options, to="out"):
    """To a place that outlives the workspace."""
    return Path(studio.json("bundle", "export", name, "-o", studio.folder.parent / to, *options)["path"])


def edited(bundle, change):
    """As someone would pass it on who had changed its record, and made the checksums agree."""
    record = json.loads((bundle / "data/bundle.json").read_text())
    change(record)
    (bundle / "data/bundle.json").write_text(json.dumps(record))
    packer = bag.Packer(bundle)
    paths = (path for path in bundle.glob("data/**/*") if path.is_file())
    packer.packed = {str(path.relative_to(bundle)): (sha256(path), path.stat().st_size) for path in paths}
    packer.close({})
    return bundle


@pytest.mark.full
@pytest.mark.parametrize("kind", ["thin", "fat"])
def test_the_net_artwork_resumes_elsewhere_with_its_workspace_gone(studio, gallery, linux_golden, kind):
    shutil.copytree(ROOT / "examples", studio.folder / "examples")
    manifest = YAML(typ="safe").load(ROOT / "manifests/weather-choir.yaml") | AS_THE_BENCH
    studio.apply(studio.write("manifests/choir.yaml", json.dumps(manifest)))
    boot = studio.pull("bench", "/proc/sys/kernel/random/boot_id")
    studio.shell("bench", "echo a visitor was here after the snapshot > /root/later; sync")
    bundle = export(studio, "bench", "--kind", kind)
    shutil.rmtree(studio.folder / "examples")

    bagit.Bag(str(bundle)).validate()
    assert b"a visitor was here" not in (bundle / "data/machine/system.qcow2").read_bytes()
    assert sha256(bundle / "data/plugins/chat-shim/plugin.py") == sha256(
        ROOT / "examples/weather-choir/chat-shim/plugin.py"
    )
    assert not list(bundle.rglob("*.key")) and "is not included" in (bundle / "data/report.html").read_text()
    assert studio.folder.name not in (bundle / "data/bundle.json").read_text()

    refused = gallery.run("bundle", "import", bundle, expect=2).stderr
    assert "--allow-plugins" in refused and ("needs the golden linux-desktop" in refused) == (kind == "thin")
    assert not gallery.home.exists() and not list(gallery.folder.iterdir())
    if kind == "thin":
        (gallery.home / "goldens").mkdir(parents=True)
        (gallery.home / "goldens" / linux_golden.name).hardlink_to(linux_golden)
    report = gallery.report("bundle", "import", bundle, "--allow-plugins", "--name", "choir")
    assert (kinds(report, STOCKING), report["gate"]["promotable"]) == (RESUMED, True)
    assert gallery.pull("choir", "/proc/sys/kernel/random/boot_id") == boot

    shutil.rmtree(bundle)
    assert gallery.apply("choir.yaml")["actions"] == []
    assert gallery.report("gate", "choir")["gate"]["promotable"]
    assert {call["by"] for call in gallery.json("net", "log", "choir")["calls"]} >= {"plugin chat-shim"}


def test_promotion_waits_for_the_gate_and_the_sign_off_and_happens_once(studio, pond):
    never = {"within": 1, "screen": {"shows": "never there"}}
    assert "bundle" not in kinds(studio.apply(pond(promote="thin", gate=never), expect=1))
    assert '"never there"' in studio.run("bundle", "export", "pond", expect=1).stderr

    manifest = pond(promote="thin", about={"title": "<b>Pond</b>"}, gate={"signoff": "required"})
    assert "bundle" not in kinds(studio.apply(manifest, expect=1))
    assert "awaiting sign-off" in studio.run("bundle", "export", "pond", expect=1).stderr
    studio.run("approve", "pond", "--by", "The Curator")
    report = studio.apply(manifest)
    assert kinds(report) == ["bundle"] and studio.apply(manifest)["actions"] == []

    made = studio.json("bundle", "export", "pond")
    assert (made["path"], made["is_new"], made["provenance"]["approved_by"]) == (report["bundle"], False, "The Curator")
    assert made["provenance"]["save_point"] == studio.json("save-point", "list", "pond")["save_points"][0]["commit"]
    assert "<b>" not in Path(made["report"]).read_text()
    (Path(made["path"]) / "data/machine/system.qcow2").rename(Path(made["path"]) / "a letter")
    assert kinds(studio.apply(manifest)) == ["bundle"] and list(studio.home.glob("drives/pond/exhibition/*/a letter"))
    assert kinds(studio.apply(manifest)) == []
    for edit, made in (({"labels": {"room": "1"}}, []), ({"about": {"artist": "Corrected"}}, ["bundle"])):
        fields = {"promote": "thin", "about": {"title": "<b>Pond</b>"}, "gate": {"signoff": "required"}} | edit
        assert kinds(studio.apply(pond(**fields))) == made
    studio.run("approve", "pond", "--by", "The Artist")
    assert "The Artist" in Path(studio.apply(manifest)["bundle"], "data/report.html").read_text()
    assert "is not a folder" in studio.run("bundle", "export", "pond", "-o", manifest / "out", expect=2).stderr
    letter = studio.write("letters/loan.txt", "Dear lender")
    assert "already exists" in studio.run("bundle", "export", "pond", "-o", "letters", "--force", expect=2).stderr
    assert letter.read_text() == "Dear lender"


def test_the_premis_record_tells_each_event_and_is_valid(studio, pond, request):
    studio.apply(pond())
    studio.run("approve", "pond", "--by", "<The & Curator>", "--comment", "\x1b[2J")
    record = export(studio, "pond") / "data/premis.xml"
    events = ElementTree.parse(record).findall("{*}event")
    assert sorted((each.findtext("{*}eventType"), each.findtext(".//{*}eventOutcome")) for each in events) == [
        ("appraisal", "success"),
        ("creation", "success"),
        ("fixity check", "warning"),
        ("information package creation", "success"),
        ("ingestion", "success"),
        ("validation", "success"),
    ]
    assert "written to its discs is not compared" in record.read_text()
    schema = request.getfixturevalue("samples") / "premis/premis.xsd"  # asked for last, since it may skip the rest
    programs.run("xmllint", "--noout", "--schema", schema, record)


@pytest.mark.full
def test_an_imported_work_is_kept_running_and_boots_cold_where_its_snapshot_will_not_load(studio, pond, gallery):
    studio.apply(pond(gate={"signoff": "required"}), expect=1)
    studio.run("approve", "pond", "--by", "The Curator")
    bundle = export(studio, "pond", "--kind", "fat")
    assert kinds(gallery.report("bundle", "import", bundle), STOCKING) == RESUMED
    assert gallery.report("bundle", "import", bundle)["actions"] == []
    [copied] = gallery.home.glob("drives/pond/exhibition/*/data/report.html")
    copied.unlink(), bundle.rename(away := bundle.with_name("away"))
    report = gallery.apply("pond.yaml")
    assert report["actions"] == [] and "report.html: is missing" in report["warnings"][0]
    assert "is damaged" in gallery.run("bundle", "export", "pond", expect=1).stderr
    away.rename(bundle)
    assert gallery.apply("pond.yaml")["warnings"] == [] and copied.exists()
    with watching(gallery) as watcher:
        watcher.state("pond: converged")
        gallery.session.context("pond").domain.power_off()
        assert watcher.state("pond: converged") == ["revert", "gate"]
    gallery.run("destroy", "pond", "--yes")
    assert kinds(gallery.apply("pond.yaml"), STOCKING) == RESUMED

    for number, chipset in enumerate(("pc-i440fx-99.0", "pc-i440fx-6.2")):
        odd = edited(bundle, lambda record, chipset=chipset: record["build"].update(chipset=chipset))
        assert "another --name" in gallery.run("bundle", "import", odd, "-o", "other.yaml", expect=2).stderr
        ran = gallery.run("bundle", "import", odd, "--name", f"cold{number}", expect=1)
        assert "booting it cold" in ran.stderr and "awaiting sign-off" in ran.stdout
        gallery.run("destroy", f"cold{number}", "--yes")

    def with_a_title(record):
        record["manifest"]["gate"]["at_start"] = {"within": 1, "screen": {"shows": "a title that it lacks"}}

    report = gallery.report("bundle", "import", edited(bundle, with_a_title), "--name", "untitled", expect=1)
    assert "gate.at_start" in report["gate"]["reasons"][0]
    gallery.run("destroy", "untitled", "--yes")

    def called_long_ago(record):
        record["build"]["chipset"] = studio.session.hypervisor.chipset("emulation")
        record["manifest"]["gate"] = {"within": 1, "network": {"reached": "gone.example"}}
        record["tally"]["contacts"] = [
            {"time": "2001-01-01", "kind": "tcp", "host": "gone.example", "outcome": "answered"}
        ]

    report = gallery.report("bundle", "import", edited(bundle, called_long_ago), "--name", "silent", expect=1)
    assert "was not reached" in report["gate"]["reasons"][0]
    named = {"path": str(bundle), "sha256": bag.id_of(bundle)}
    over = studio.manifest("pond", "bare-pc", bundle=named, protect=True)
    assert "was built here" in studio.apply(over, expect=1)["problems"][0]


@pytest.mark.full
def test_a_bundle_that_is_not_whole_or_reaches_outside_is_refused_by_name(studio, pond, gallery):
    studio.write("notes/inside.txt", "x")
    (studio.folder / "notes/near").symlink_to("inside.txt"), (studio.folder / "notes/far").symlink_to("/etc/passwd")
    relay = {
        "use": "raw-socket-transparent-intercept",
        "with": {"host": "a.example", "port": 1, "relay": "127.0.0.1:9"},
    }
    linux = YAML(typ="safe").load(ROOT / "goldens/bare-pc.yaml") | {"id": "own", "os": {"family": "linux", "name": "x"}}
    studio.write("goldens/own.yaml", json.dumps(linux | {"licence": "theirs"}))
    manifest = pond(artwork={"source": "notes"}, techniques=[relay])
    manifest.write_text(manifest.read_text().replace("bare-pc", "own"))
    studio.apply(manifest)
    assert "licence record" in studio.run("bundle", "export", "pond", "--kind", "flat", expect=1).stderr
    assert "never changed" in studio.run("bundle", "export", "pond", "-o", "notes/out", expect=2).stderr
    good = export(studio, "pond", "--kind", "fat", "--override-licence")
    assert "/far led out of its folder" in (good / "data/report.html").read_text()
    [notes], disk = good.glob("data/originals/*/notes"), "data/machine/system.qcow2"
    place = str(notes.relative_to(good))

    def rebased(bundle):
        programs.run("qemu-img", "rebase", "-u", "-F", "raw", "-b", "/etc/passwd", bundle / disk)
        edited(bundle, lambda record: None)

    def member(*fields):
        return lambda bundle: edited(bundle, lambda record: record["inputs"][place]["members"].append(fields))

    def setting(*path, to):
        def change(record):
            for key in path[:-1]:
                record = record[key]
            record[path[-1]] = to

        return lambda bundle: edited(bundle, change)

    spoilers = [
        (lambda b: (b / "data/manifest.yaml").write_text("other"), "manifest.yaml: has changed"),
        (lambda b: (b / disk).unlink(), "system.qcow2: is missing"),
        (lambda b: (b / "data/more").touch(), "more: does not belong"),
        (lambda b: ((b / disk).unlink(), (b / disk).symlink_to(good / disk)), "system.qcow2: is a link"),
        (lambda b: (b / bag.PAYLOAD_LIST).write_text(f"{'0' * 64}  data/../../x\n"), "does not name a file inside"),
        (lambda b: (os.truncate(b / disk, 500_000), edited(b, lambda record: None)), "system.qcow2: "),
        (lambda b: ((b / "data/premis.xml").unlink(), edited(b, lambda record: None)), "premis.xml is not in the bag"),
        (rebased, "is backed by /etc/passwd"),
        (member("../out", "folder", ""), "does not lie in"),
        (member("up", "link", "../.."), "is a link that leads out"),
        (member("near/under", "folder", ""), "does not lie in"),
        (setting("format", to=2), "newer format"),
        (setting("build", "chipset", to="pc,dumpdtb=/tmp/x"), "cannot be a chipset"),
        (setting("build", "discs", "fda", to="../../x.img"), "cannot be a disc"),
        (setting("build", "blueprint", "uefi", to="/../x"), "cannot be a UEFI build"),
        (setting("build", "blueprint", "golden", to="0" * 64), "is not in the bag"),
        (setting("manifest", "artwork", "source", to="/etc"), "names /etc, which is not in the bundle"),
    ]
    for spoil, said in spoilers:
        spoil(bundle := shutil.copytree(good, gallery.folder.parent / "spoilt"))
        assert said in gallery.run("bundle", "import", bundle, "--allow-live", expect=2).stderr
        assert not gallery.home.exists() and not list(gallery.folder.iterdir())
        shutil.rmtree(bundle)

    assert "call 127.0.0.1:9" in gallery.run("bundle", "import", good, expect=2).stderr
    thin = export(studio, "pond", to="thin")
    assert (
        "is not the bundle's golden" in gallery.run("bundle", "import", thin, "--golden", good / disk, expect=2).stderr
    )
    gallery.env["PATH"] = ""
    assert gallery.json("bundle", "verify", good)["live_servers"] == ["127.0.0.1:9"]
    del gallery.env["PATH"]
    gallery.run("bundle", "import", thin, "--allow-live", "--golden", next(good.glob(f"data/machine/{'?' * 64}.qcow2")))
    assert [path.readlink().name for path in gallery.home.glob("drives/pond/artwork/*/near")] == ["inside.txt"]


def screens_in_plain_qemu(bundle, folder):
    command = ["sh", bundle / "data/machine/boot.sh", "-display", "none", "-monitor", "stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as qemu:
        try:
            for _ in Deadline(300).tries(1):
                print(f"screendump {folder}/screen.ppm\ninfo status", file=qemu.stdin, flush=True)
                assert any("VM status" in line for line in qemu.stdout)
                yield Image.open(folder / "screen.ppm").convert("RGB")
        finally:
            qemu.kill()


@pytest.mark.full
def test_a_flat_bundle_boots_in_plain_qemu(studio, pond, tmp_path):
    studio.apply(pond())
    bundle = export(studio, "pond", "--kind", "flat")
    assert (bundle / "data/evidence/cold-boot/screen.png").exists() and not list(studio.home.glob("machines/_*"))
    assert any(len(frame.getcolors(1 << 24)) > 16 for frame in screens_in_plain_qemu(bundle, tmp_path))
    studio.run("bundle", "verify", bundle)


@pytest.mark.full
def test_a_flat_linux_work_starts_by_itself_and_lists_its_visitor_data(studio, linux_golden, gallery, tmp_path):
    manifest = YAML(typ="safe").load(ROOT / "manifests/first-light.yaml") | AS_THE_BENCH
    manifest["artwork"] |= {"source": str(ROOT / "examples/first-light"), "keep": "/root/book"}
    manifest["techniques"] = [
        {"use": "open-world", "with": {"steps": [{"write": {"path": "/root/book/1", "text": "Hi"}}]}}
    ]
    studio.apply(studio.write("light.yaml", json.dumps(manifest)))
    bundle = export(studio, "bench", "--kind", "flat")
    assert studio.json("bundle", "verify", bundle)["visitors"]["files"] == {"/root/book/1": 2}
    assert any(text.read(frame).shows("First Light") for frame in screens_in_plain_qemu(bundle, tmp_path))
    assert gallery.report("bundle", "import", bundle)["gate"]["promotable"]

"""A work on show: its hours, its devices, its speed, and the branch that it follows."""

import os
import select
import socket
import subprocess
import tty
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from reconciler import files
from reconciler.deadline import Deadline
from reconciler.machine import probes
from reconciler.workbench import apply
from reconciler.workbench.apply_cache import ApplyRequest
from tests.studio import ROOT, kinds
from tests.vm.watching import watching

HOURS = {
    "timezone": "Europe/Berlin",
    "open": {"wed-fri": "10:00-18:00", "sat": "20:00-04:00", "sun": "11:00-18:00"},
    "closed": ["2027-03-26"],
}
WEEK = [
    ("2027-03-22 12:00", "Wednesday 24 March, 10:00 CET"),
    ("2027-03-24 09:46", None),
    ("2027-03-24 18:01", "Thursday 25 March, 10:00 CET"),
    ("2027-03-26 12:00", "Saturday 27 March, 20:00 CET"),
    ("2027-03-28 03:30", None),  # past midnight, and the clocks have just gone forward
    ("2027-03-28 04:01", "Sunday 28 March, 11:00 CEST"),
]
SENSOR = {"holds": 1, "screen": {"shows": "Listening"}}


@pytest.fixture
def clock(studio, tmp_path):
    """Sets the time of day that the studio's commands see, in Berlin."""
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    settings = {"FAKETIME_NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
    studio.env |= {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"), **settings}
    # libfaketime 0.9.10 refuses the call by which Python sleeps.
    mended = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"
    files.write_text(tmp_path / "python/sitecustomize.py", mended)
    studio.env["PYTHONPATH"] = f"{tmp_path / 'python'}:{ROOT}"

    def set_to(text):
        zone = ZoneInfo("Europe/Berlin")
        ahead = datetime.fromisoformat(text).replace(tzinfo=zone).timestamp() - datetime.now(zone).timestamp()
        files.write_text(tmp_path / "clock", f"{ahead:+.0f}")

    return set_to


@pytest.mark.full
def test_a_week_of_hours_passes(studio, pond, clock, virsh):
    clock("2027-03-21 12:00")
    manifest = pond(exhibition={"hours": HOURS}, labels={"room": "east"})
    with watching(studio) as watcher:
        watcher.state("converged")
        for time, closed_until in WEEK:
            was_on = virsh("pond").isActive()
            clock(time)
            done = watcher.state(f"converged: closed until {closed_until}" if closed_until else "converged$")
            assert done == (["revert", "gate"] if not closed_until else ["power-off"] if was_on else [])
            assert virsh("pond").isActive() == (closed_until is None)
        assert watcher.count("reconcile_heals_total") == 0 and watcher.get("/health")[0] == 200

    assert studio.apply(manifest)["opens_at"] == "2027-03-28T11:00:00+02:00"
    clock("2027-03-28 12:00")  # with no watcher, as on a host that was off; and the apply cache must not hide it
    assert kinds(studio.apply(manifest)) == ["revert", "gate"]
    assert "closed by Ann until it is opened" in studio.run("close", "--selector", "room=east", "--by", "Ann").stdout
    clock("2027-03-31 19:00")
    assert studio.apply(manifest)["actions"] == []
    assert studio.report("open", "pond", "--for", "2h")["power"] == "running"
    clock("2027-03-31 21:01")
    assert kinds(studio.apply(manifest)) == ["power-off"]


@pytest.mark.full
def test_open_shows_the_last_good_version_after_an_edit_that_failed(studio, pond, clock):
    clock("2027-03-21 12:00")
    studio.apply(pond())
    studio.apply(pond(exhibition={"hours": HOURS}, gate={"within": 1, "screen": {"shows": "never there"}}), expect=1)
    clock("2027-03-22 12:00")
    studio.run("close", "pond")
    report = studio.report("open", "pond")
    assert (report["power"], report["closes_at"]) == ("running", "2027-03-24T18:00:00+01:00")


@pytest.mark.full
def test_closing_saves_the_visitor_data(studio, bench):
    studio.apply(
        bench(
            "mkdir -p /var/lib/book; echo Ada >> /var/lib/book/names; exec sleep 1000",
            artwork={"keep": "/var/lib/book"},
        )
    )
    studio.shell("bench", "echo Bo >> /var/lib/book/names")
    assert studio.report("close", "bench")["power"] == "off"
    assert studio.report("open", "bench")["state"] == "converged" and "Bo" in studio.pull(
        "bench", "/var/lib/book/names"
    )


@contextmanager
def terminal(link):
    """The far end of a pseudo-terminal, which goes by this name for as long as the block lasts."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    link.symlink_to(os.ttyname(theirs))
    with os.fdopen(ours, "r+b", buffering=0) as end, os.fdopen(theirs):
        yield end
    link.unlink()


def answer(end):
    assert select.select([end], [], [], 60)[0]
    return os.read(end.fileno(), 100)


def test_devices_are_plugged_in_named_when_missing_and_plugged_in_again(studio, sector, tmp_path, virsh):
    sensor, midi = tmp_path / "sensor", tmp_path / "synthesizer"
    machine = {"devices": [{"serial": str(sensor)}, {"midi": str(midi)}]}
    manifest = studio.manifest("ports", "bare-pc", artwork=sector("ports"), machine=machine, gate=SENSOR)
    with terminal(midi) as synthesizer, watching(studio) as watcher:
        watcher.state(f"blocked: the serial port {sensor} is missing")
        for _ in range(2):
            with terminal(sensor) as end:
                assert "plug-in" in watcher.state("converged")
                end.write(b"\x0a")
                assert (answer(end), answer(synthesizer)) == (b"\x0b", b"\x0a")
            watcher.state("blocked: the serial port")

    with socket.socket(socket.AF_UNIX) as server, terminal(midi):
        server.bind(path := f"{studio.session.context('ports').folder.beside_the_lanes('test')}")
        server.listen()
        server.settimeout(60)
        virsh("ports").destroy()
        manifest.write_text(manifest.read_text().replace(str(sensor), path))
        assert kinds(studio.apply(manifest)) == ["revert", "plug-in", "plug-in", "gate"]
        for _ in range(2):  # QEMU calls again by itself
            with server.accept()[0] as call:
                call.send(b"A")
                assert answer(call) == b"B"


@pytest.mark.full
def test_a_machine_with_a_usb_device_resumes_and_a_bundle_takes_none_unasked(studio, pond, virsh, gallery, monkeypatch):
    manifest = pond(machine={"devices": [{"usb": "2341:0043"}]}, promote="fat")
    assert "the USB device 2341:0043 is missing" in studio.apply(manifest, expect=1)["problems"][0]
    monkeypatch.setattr(probes, "usb_device", lambda id: "/dev/null")  # QEMU goes on looking for the real one
    for _ in range(2):
        [report] = apply.apply(studio.session, ApplyRequest([manifest])).artworks
        assert report.state == "converged" and "usb-host" in studio.session.context("pond").domain.monitor("info qtree")
        virsh("pond").destroy()
    assert "revert" in [each.kind for each in report.actions]
    imported = gallery.report("bundle", "import", report.bundle, expect=1)
    assert "set machine.devices to [{usb: 2341:0043}]" in imported["problems"][0] and imported["power"] is None


def test_a_slowed_machine_counts_instructions_and_resumes(studio, pond, virsh):
    studio.apply(manifest := pond(machine={"speed": "486-66"}))
    assert "shift=5,align=on" in virsh("pond").XMLDesc()
    virsh("pond").destroy()
    assert kinds(studio.apply(manifest)) == ["revert", "gate"]


def test_a_push_changes_the_work_on_show_and_a_broken_one_does_not(studio, sector, tmp_path):
    remote, away = tmp_path / "remote.git", tmp_path / "away.git"

    def git(*arguments):
        command = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org", *arguments]
        return subprocess.run(command, cwd=studio.folder, check=True, capture_output=True, text=True).stdout.strip()

    def push():
        git("add", "--all")
        git("commit", "--message", "A change")
        git("push", remote, "HEAD:refs/heads/gallery")
        return git("rev-parse", "HEAD")

    def show(work, phrase):
        artwork = {"media": [sector(work)["media"][0] | {"file": f"../{work}.img"}]}
        gate = {"holds": 1, "within": 5, "screen": {"shows": phrase}}
        written = studio.manifest("sign", "bare-pc", artwork=artwork, gate=gate)
        studio.write("manifests/sign.yaml", written.read_bytes())
        return push()

    def on_the_screen():
        return studio.run("screen", "read", "sign").stdout

    git("init")
    git("init", "--bare", remote)
    options = ("--git", remote, "--branch", "gallery", "--path", "manifests", "--fetch-every", "0.3")
    assert "cannot be fetched" in studio.run("watch", *options, expect=2).stderr
    first = show("echo", "any key")
    with watching(studio, *options, folder=None) as watcher:
        watcher.state(f"converged: at commit {first[:12]}")
        second = show("ports", "Listening")
        watcher.state(f"converged: at commit {second[:12]}")
        assert "Listening" in on_the_screen()

        show("echo", "Nothing of the kind")
        watcher.state("failed.*is back on show")
        studio.write("manifests/sign.yaml", "version: [")
        push()
        watcher.state("blocked")
        files.remove(studio.folder / "manifests")
        push()
        watcher.until("warning", "has no manifest in manifests/")
        assert "Listening" in on_the_screen() and watcher.count("reconcile_branch_stuck") == 1

        last = show("ports", "Listening")
        assert watcher.state(f"converged: at commit {last[:12]}") == []
    remote.rename(away)
    next(studio.home.glob("branches/*/manifests/sign.yaml")).write_text("half of a checkout")
    with watching(studio, *options, folder=None) as watcher:
        assert any(watcher.count("reconcile_branch_stuck") for _ in Deadline(60).tries(0.2))
        assert watcher.state("converged") == [] and studio.report("status", "sign")["commit"] == last


@pytest.mark.full
def test_a_watchers_old_bundles_keep_to_their_budget_and_low_disk_is_told(studio, pond):
    studio.env |= {"RECONCILE_BUNDLE_BUDGET": "1KiB", "RECONCILE_SPARE_ROOM": "1000TiB"}
    by_hand = Path(studio.apply(pond(promote="thin"))["bundle"])
    with watching(studio) as watcher:
        watcher.until("warning", "has less than")
        for title in ("One", "Two"):
            pond(promote="thin", about={"title": title})
            watcher.until("finished", "bundle")
            watcher.state("converged")
    assert set(by_hand.parent.iterdir()) == {by_hand, Path(studio.report("status", "pond")["bundle"])}

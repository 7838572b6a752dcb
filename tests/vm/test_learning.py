"""`learn`, `at_start` and `responds` on real guests, and the gate on a host that is too busy."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.truth.works import NONE, boot_sector
from reconciler.deadline import Deadline
from reconciler.workbench.gallery import Visitor
from tests.studio import kinds, steps
from tests.vm.test_interruptions import processes_naming
from tests.vm.watching import watching

TYPED = {"do": [{"type": "green banana"}], "then": {"screen": {"shows": "banana"}}}


def reasons(report):
    return " / ".join(report["gate"]["reasons"])


def on_a_pc(studio, artwork, **gate):
    return studio.manifest("pc", "bare-pc", artwork=artwork, gate={"holds": 1} | gate)


def test_a_title_is_asked_for_once_after_a_launch_and_never_again(studio, sector, virsh):
    def manifest(title, **more):
        steady = {"shows": "Grüße aus dem Garten", "languages": "deu"}
        return on_a_pc(studio, sector("title"), screen=steady, at_start={"screen": {"shows": title}, **more})

    report = studio.apply(manifest("The garden opens"))
    assert "garden opens" in studio.run("screen", "read", Path(report["evidence"], "at-start.png")).stdout
    assert studio.report("gate", "pc")["gate"]["promotable"]
    virsh("pc").destroy()
    assert kinds(studio.apply(manifest("The garden opens"))) == ["revert", "gate"]

    report = studio.apply(manifest("The house opens", within=2), expect=1)
    assert "launch" in kinds(report) and reasons(report) == 'gate.at_start: the screen does not show "The house opens"'


def test_input_is_tried_and_leaves_no_trace(studio, sector):
    report = studio.apply(on_a_pc(studio, sector("echo"), screen={"shows": "any key"}, responds=[TYPED]))
    assert not report["touched"] and "banana" not in studio.run("screen", "read", "pc").stdout
    assert "banana" in studio.run("screen", "read", Path(report["evidence"], "response-0.png")).stdout
    assert studio.json("rescue", "list", "pc")["rescues"] == []

    vain = {"do": [{"press": "space"}], "then": {"screen": {"shows": "any key"}}}
    report = studio.apply(on_a_pc(studio, sector("echo"), screen={"shows": "any key"}, responds=[vain]), expect=1)
    assert reasons(report).startswith("gate.responds[0]: it proves nothing")


@pytest.mark.full
def test_a_deaf_work_fails_even_if_it_moves_on_by_itself(studio, sector):
    deaf = TYPED | {"then": TYPED["then"] | {"within": 2}}
    report = studio.apply(on_a_pc(studio, sector("title"), screen={"shows": "Garten"}, responds=[deaf]), expect=1)
    assert reasons(report) == 'gate.responds[0]: the screen does not show "banana"'


LATE = "(sleep 25; logger Chapter two; touch /tmp/chapter) & exec sleep 1000"
GUEST_BOOK = "mkdir -p /var/lib/book; echo Ada > /var/lib/book/names; exec sleep 1000"
SIGNING = {
    "do": [{"run": ["sh", "-c", "echo Test >> /var/lib/book/names; logger signed the book"]}],
    "then": {"log": {"shows": "signed the book"}},
}


@pytest.mark.full
@pytest.mark.parametrize("more", [[], [{"wait": {"file": "/tmp/chapter", "within": 120}}]], ids=["then", "do"])
def test_what_comes_by_itself_a_little_later_proves_nothing(studio, bench, more):
    entry = {"do": [{"press": "space"}, *more], "then": {"log": {"shows": "Chapter two"}}}
    assert "proves nothing" in reasons(studio.apply(bench(LATE, {"process": "sleep", "responds": [entry]}), expect=1))


@pytest.mark.full
def test_trying_input_changes_no_visitor_data_even_if_it_is_killed(studio, bench):
    stuck = {"do": [*SIGNING["do"], {"wait": {"file": "/never", "within": 300}}], "then": SIGNING["then"]}

    def manifest(entry):
        return bench(GUEST_BOOK, {"process": "sleep", "responds": [entry]}, artwork={"keep": "/var/lib/book"})

    studio.apply(manifest(SIGNING))
    assert studio.pull("bench", "/var/lib/book/names") == "Ada\n"

    agent = studio.session.context("bench").agent(studio.want(manifest(stuck)).blueprint)
    applying = studio.start("apply", manifest(stuck))
    assert any(agent.stat("/var/lib/book/names").size > 4 for _ in Deadline(120).tries(0.5))
    applying.kill()
    applying.communicate()
    assert kinds(studio.apply(manifest(SIGNING)))[0] == "revert"
    assert studio.pull("bench", "/var/lib/book/names") == "Ada\n"


@pytest.mark.full
def test_a_watcher_never_tries_input_on_a_work_that_is_on_show(studio, sector, virsh):
    studio.apply(on_a_pc(studio, sector("echo"), screen={"shows": "any key"}, responds=[TYPED]))
    with watching(studio, "--gate-every", "1") as watcher:
        assert watcher.has_checked_again()
        virsh("pc").destroy()
        watcher.state("pc: drifted")
        watcher.state("pc: converged")
    assert studio.run("history", "pc").stdout.count("try gate.responds") == 1


def test_a_gate_is_learned_and_written_and_fails_another_work(studio, sector):
    sector("title")
    media = "media: [{file: title.img, as: floppy, boot: true}]"
    text = f"version: 1\nname: pc\nbase: bare-pc  # no system\nartwork:\n  {media}\n"
    manifest = studio.write("pc.yaml", text)
    studio.apply(manifest)
    gate = studio.json("learn", "pc", "--for", "5s", "--write")["gate"]
    assert "dem Garten" in gate["screen"]["shows"][0] and "opens" not in json.dumps(gate) and "responds" not in gate
    assert manifest.read_text().startswith(text) and (studio.folder / gate["screen"]["matches"]["frame"]).exists()
    report = studio.apply(manifest)
    assert report["gate"]["promotable"] and not report["touched"] and "launch" not in kinds(report)

    sector("echo")
    manifest.write_text(manifest.read_text().replace("title.img", "echo.img") + "  within: 2s\n")
    assert "of the screen differs" in reasons(studio.apply(manifest, expect=1))


@pytest.mark.full
def test_the_key_that_a_work_answers_is_learned_and_a_deaf_one_then_fails(studio):
    (folder := studio.folder / "work").mkdir()
    studio.apply(manifest := studio.manifest("pc", **boot_sector("interactive", folder, NONE)))
    [response] = studio.json("learn", "pc", "--for", "3s", "--write")["gate"]["responds"]
    assert response["do"] == [{"press": {"combinations": ["space"]}}]
    assert studio.apply(manifest)["gate"]["promotable"]
    boot_sector("interactive", folder, "deaf")
    assert reasons(studio.apply(manifest, expect=1)).startswith("gate.responds[0]: nothing is painted")


@pytest.mark.full
def test_nothing_is_learned_from_a_work_that_shows_nothing(studio, bench):
    studio.apply(manifest := bench(gate={}))
    before = manifest.read_bytes()
    assert "shows no sign of its own" in studio.run("learn", "bench", "--for", "3s", "--write", expect=1).stderr
    assert manifest.read_bytes() == before and not list(studio.folder.glob("*.png"))
    assert studio.apply(manifest)["actions"] == []


@pytest.mark.full
def test_a_title_that_a_perform_step_clicks_away_is_seen(studio, bench):
    script = "xmessage -fn 10x20 -center -buttons Onward The garden opens; exec sleep 1000"
    gate = {"process": "sleep", "at_start": {"screen": {"shows": "garden opens"}}}
    assert studio.apply(bench(script, gate, techniques=[steps({"click": "Onward"}, phase="perform")]))["gate"][
        "promotable"
    ]


@pytest.mark.full
def test_input_is_not_tried_under_a_visitors_hands(studio, sector):
    studio.apply(on_a_pc(studio, sector("echo"), screen={"shows": "any key"}, responds=[TYPED]))
    with Visitor(studio.session.context("pc")).giving_input():
        pass
    assert "gate.responds is not tried" in studio.run("gate", "pc").stderr
    assert studio.run("history", "pc").stdout.count("try gate.responds") == 1


def test_a_clip_is_kept_and_a_rebuilt_work_is_compared_with_the_signed_off_one(studio, pond):
    gate = {"signoff": "required"}
    studio.apply(pond(gate=gate), expect=1)
    studio.run("approve", "pond", "--by", "A. Conservator")
    report = studio.apply(pond(gate=gate, machine={"memory": "8MiB"}), expect=1)
    assert [each.partition(":")[0] for each in report["gate"]["against_sign_off"]] == ["picture", "pace", "loudness"]
    assert {each.name for each in Path(report["evidence"]).glob("*.webm")} == {"clip.webm", "signed-off-clip.webm"}


def test_a_language_that_the_host_lacks_names_its_package(studio, sector):
    manifest = on_a_pc(studio, sector("echo"), screen={"shows": "any key", "languages": ["eng", "chi_tra_vert"]})
    assert "install the package tesseract-ocr-chi-tra-vert" in studio.apply(manifest, expect=3)["problems"][0]


@pytest.mark.full
def test_a_run_that_could_hardly_be_watched_is_not_judged_and_not_cured(studio, pond):
    studio.apply(pond(gate={"within": 1, "holds": 5}))
    drive, judging = studio.session.context("pond").drive, studio.start("gate", "pond", "--json")
    assert any((drive.evidence(2) / "sound.wav").exists() for _ in Deadline(60).tries(0.05))
    for turn, _ in enumerate(Deadline(600).tries(every=1)):  # a host that gives it one second in sixty
        judging.send_signal(signal.SIGSTOP if turn % 60 > 1 else signal.SIGCONT)
        if judging.poll() is not None:
            break
    said, log = judging.communicate()
    assert json.loads(said)["artworks"], said + log
    [report] = json.loads(said)["artworks"]
    assert judging.returncode == 1 and report["gate"]["undecided"] and "too little was seen" in reasons(report)
    assert studio.report("status", "pond")["actions"] == []


@pytest.mark.full
def test_a_watcher_that_could_hardly_look_warns_and_cures_nothing(studio, pond):
    studio.apply(pond(gate={"within": 1, "holds": 5}))
    drive = studio.session.context("pond").drive
    before = drive.journal.ledger().position
    with watching(studio, "--gate-every", "1") as watcher, ThreadPoolExecutor(1) as pool:
        assert any(any(drive.path.glob("evidence/0002/*")) for _ in Deadline(60).tries(0.05))
        warned = pool.submit(watcher.until, "warning", "too little was seen", within=600)
        for turn, _ in enumerate(Deadline(600).tries(every=1)):  # a host that gives it one second in sixty
            watcher.process.send_signal(signal.SIGSTOP if turn % 60 > 1 and not warned.done() else signal.SIGCONT)
            if warned.done():
                break
        watcher.process.send_signal(signal.SIGCONT)
        assert warned.result() and watcher.has_checked_again()
    assert drive.journal.ledger().position == before


@pytest.mark.full
def test_the_time_that_a_guest_waits_for_a_processor_is_known(studio, sector):
    studio.apply(studio.manifest("count", "bare-pc", artwork=sector("count")))  # it never sleeps
    domain, core = studio.session.context("count").domain, {min(os.sched_getaffinity(0))}
    [qemu] = processes_naming(f"guest={domain.name}")
    for thread in qemu.parent.glob("task/*"):
        os.sched_setaffinity(int(thread.name), core)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        os.sched_setaffinity(rival.pid, core)
        before = domain.seconds_kept_waiting()
        has_waited = any(domain.seconds_kept_waiting() > before + 0.2 for _ in Deadline(60).tries(0.5))
        rival.kill()
    assert has_waited

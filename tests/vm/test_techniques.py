"""Each shipped technique and each verb on a real guest, and the edit loop."""

import os
import signal
import time
from pathlib import Path

import pytest

from reconciler.deadline import Deadline
from reconciler.files import disk_usage
from reconciler.fixity import sha256
from tests.studio import ROOT, kinds, steps

ASK = "xmessage -fn 10x20 -geometry 500x200+100+100 -buttons"


def append(line):
    return {"write": {"path": "/root/log", "text": f"{line}\n", "append": True}}


def test_editing_the_last_of_five_techniques_replays_only_that_one_and_gc_frees_checkpoints(studio, bench):
    def manifest(last):
        return bench(techniques=[steps(append(word)) for word in ("a", "b", "c", "d", last)])

    studio.apply(manifest("e"))
    report = studio.apply(manifest("E"))
    assert kinds(report) == ["revert", "prepare", "checkpoint", "deliver", "checkpoint", "launch", "gate", "snapshot"]
    assert studio.pull("bench", "/root/log").split() == ["a", "b", "c", "d", "E"]

    studio.env["RECONCILE_CHECKPOINT_BUDGET"] = "700MiB"
    before = disk_usage(studio.home / "machines/bench")
    assert [action["kind"] for action in studio.apply(manifest("E"))["actions"]] == ["prune"]
    assert disk_usage(studio.home / "machines/bench") < before - 500 * 2**20


@pytest.mark.full
def test_gc_frees_checkpoints_and_leaves_the_work_converged(studio, pond):
    manifest = pond(techniques=[steps({"press": "shift"}), steps({"press": "ctrl"})])
    studio.apply(manifest)
    freed = studio.json("gc", "pond")
    assert len(freed["removed"]) == 2 and freed["bytes"] > 2**20
    assert len(studio.json("gc", "pond", "--all")["removed"]) == 1
    assert studio.apply(manifest)["actions"] == []


@pytest.mark.full
def test_a_failed_step_is_reported_and_rolled_back(studio, bench):
    failing = {"run": ["sh", "-c", "echo first; echo no such luck >&2; exit 4"]}
    report = studio.apply(bench(techniques=[steps(append("once"), failing)]), expect=1)
    assert report["problems"][0].startswith("step 2 of open-world (run) failed: sh exited with code 4")
    assert (Path(report["evidence"]) / "output.txt").read_text() == "first\nno such luck\n"
    assert Path(report["screenshot"]).exists()
    assert studio.report("status", "bench", expect=1)["state"] == "failed"

    studio.apply(bench(techniques=[steps(append("once"), {"run": "true"})]))
    assert studio.pull("bench", "/root/log") == "once\n"


@pytest.mark.full
def test_an_interrupted_step_is_rolled_back(studio, bench):
    manifest = bench(techniques=[steps(append("once"), {"wait": {"still": 3}})])
    with studio.start("apply", manifest) as interrupted:
        next(line for line in interrupted.stderr if "step 2 of" in line)
        interrupted.send_signal(signal.SIGKILL)
    assert kinds(studio.apply(manifest), ignore=("insert-cd", "start-gateway"))[:2] == ["revert", "prepare"]
    assert studio.pull("bench", "/root/log") == "once\n"


def test_a_new_technique_takes_no_code_and_its_parameters_stay_text(studio, bench):
    studio.write(
        "techniques/leave-a-note.yaml",
        """
        version: 1
        id: leave-a-note
        when: The work reads a note.
        problem: There is none.
        parameters: {type: object, required: [text], properties: {text: {type: string}}}
        phase: prepare
        steps:
          - {os: windows, registry: {key: 'HKCU\\Software\\Note', value: "{{ text }}"}}
          - {os: linux, run: [sh, -c, 'printf %s "$1" > /root/note', sh, "note: {{ text }}"]}
        """,
    )
    text = 'it\'s "$(touch /root/owned)" `id`; {{ work }} 1.10 é'
    studio.apply(bench(techniques=[{"use": "leave-a-note", "with": {"text": text}}]))
    assert studio.pull("bench", "/root/note") == f"note: {text}"
    studio.run("guest", "pull", "bench", "/root/owned", expect=1)


@pytest.mark.full
def test_legacy_file_delivery_and_a_helper_from_the_library(studio, bench):
    os.utime(studio.write("extras/old prefs.ini", "volume=11"), (1e9, 1e9))
    setup = studio.write("setup.sh", "echo installed > /root/player")
    described = ("--runtime", "player", "--version", "1.10", "--os", "linux", "--licence", "MIT", "--source", "a CD")
    studio.run("tool", "add", setup, "--id", "old-player", *described, "--install", "sh {{file}}")
    loose = studio.write("manual.txt", "how to")
    techniques = [
        {"use": "legacy-file-delivery", "with": {"file": "extras/old prefs.ini", "to": "/etc/my work/"}},
        {"use": "supply-the-missing-runtime", "with": {"helper": "old-player"}},
    ]
    studio.apply(bench(techniques=techniques))
    report = studio.apply(bench(techniques=techniques, helpers=[{"file": "manual.txt", "sha256": sha256(loose)}]))
    assert kinds(report) == ["stock-helper", "burn-cd", "insert-cd", "gate"]
    assert studio.pull("bench", "/media/datalink/helpers/manual/manual.txt") == "how to"
    assert studio.pull("bench", "/root/player") == "installed\n"
    assert studio.pull("bench", "/etc/my work/old prefs.ini") == "volume=11"
    assert (studio.folder / "pulled").stat().st_mtime == 1e9


@pytest.mark.full
def test_an_installer_is_walked_by_its_buttons_and_the_display_is_set(studio, bench):
    installer = (
        f"set -e; {ASK} Cancel:1,Next:0 'Click Next to go on'; {ASK} Decline:1,Accept:0,Next:1 'The terms'; "
        f"{ASK} Finish:0 'All done'; touch /root/installed"
    )
    walk = {"walk_installer": {"run": ["sh", "-c", installer], "buttons": ["Accept", "Next", "Finish"], "within": 120}}
    technique = steps({"display": "800x600"}, walk, {"assert": {"file": "/root/installed"}})
    studio.apply(bench(gate={"process": "sleep", "screen": {"size": "800x600"}}, techniques=[technique]))


@pytest.mark.full
def test_driving_the_gui_and_freezing_at_the_right_moment(studio, bench):
    script = (
        f"{ASK} Quit:1,Begin:0 'Click here when ready' || exit; {ASK} '' -timeout 4 'Loading the scenery'; "
        f"exec {ASK} '' 'Curtain rises'"
    )
    gate = {"within": 1, "screen": {"shows": "Curtain rises"}}
    ready = steps({"wait": {"window": "xmessage", "process": "xmessage", "text": "when ready"}}, phase="perform")
    stuck = studio.apply(bench(script, gate, techniques=[ready]), expect=1)
    assert "drive-the-gui-per-os" in [each["technique"] for each in stuck["suggestions"]]

    techniques = [
        {"use": "drive-the-gui-per-os", "with": {"wait_for": "when ready", "click": "Begin"}},
        {"use": "freeze-known-good", "with": {"shows": "Curtain", "gone": "Loading", "still": "1s"}},
    ]
    assert kinds(studio.apply(bench(script, gate | {"within": 60}, techniques=techniques))) == [
        "revert",
        "launch",
        "gate",
        "snapshot",
    ]


def test_steps_work_with_no_agent_and_media_are_never_written_to(studio, sector):
    second = studio.write("second.img", bytes(512) + b"Side Two ".ljust(512, b"\0"))
    before = second.read_bytes()
    techniques = [
        steps({"wait": {"text": "Insert a disc"}}, {"reboot": {}}, {"wait": {"text": "Insert a disc", "still": 1}}),
        steps({"swap_disc": {"file": "second.img", "as": "floppy"}}, phase="perform"),
        {"use": "drive-the-gui-per-os", "with": {"press": "space", "until": "Side Two"}},
        {"use": "drive-the-gui-per-os", "with": {"type": "x", "until": "Made Two"}},
    ]
    gate = {"holds": 1, "screen": {"shows": "Side Two"}}
    manifest = studio.manifest("pc", "bare-pc", artwork=sector("discs"), techniques=techniques, gate=gate)
    studio.apply(manifest)
    assert studio.apply(manifest)["actions"] == []
    studio.session.context("pc").domain.power_off()
    assert kinds(studio.apply(manifest)) == ["revert", "gate"]
    assert [second.read_bytes(), next(studio.home.glob("drives/pc/artwork/*/second.img")).read_bytes()] == [before] * 2


@pytest.mark.full
@pytest.mark.parametrize("reboots", [False, True])
def test_autoheal_restarts_the_work_and_the_engine_adopts_it(studio, bench, reboots):
    autoheal = [{"use": "build-guest-autoheal", "with": {"restart_after": "1s"}}]
    manifest = bench(techniques=autoheal)
    studio.apply(manifest)
    agent = studio.session.context("bench").agent(studio.want(manifest).blueprint)

    def works():
        return [each.pid for each in agent.processes() if each.argv == ("sleep", "1000")]

    [first] = works()
    boot = agent.boot()
    if reboots:
        agent.tell("reboot")
        assert any(agent.boot(timeout=2) not in (boot, None) for _ in Deadline(300).tries(0.2))
    else:
        agent.tell("kill", pid=first)
        assert any(works() not in ([], [first]) for _ in Deadline(30).tries(0.2))
    assert kinds(studio.apply(manifest)) == ["gate"]
    assert len(works()) == 1


@pytest.mark.full
def test_autoheal_does_not_get_a_crashing_work_through_the_gate(studio, bench):
    autoheal = [{"use": "build-guest-autoheal", "with": {"restart_after": "1s"}}]
    report = studio.apply(bench("sleep 2", {"process": "run.sh", "holds": 10}, techniques=autoheal), expect=1)
    assert report["gate"]["reasons"][0].startswith("run.sh ")


@pytest.mark.full
def test_a_live_clock_is_put_right_after_a_revert(studio, bench, virsh):
    manifest = bench()
    studio.apply(manifest)
    virsh("bench").destroy()
    studio.apply(manifest)
    before = time.time()
    assert before - 2 < float(studio.shell("bench", "date +%s.%N")) < time.time() + 2


@pytest.mark.full
def test_a_reboot_step_and_a_date_in_the_past(studio, linux_golden):
    check = {"run": ["sh", "-c", 'test ! -e /run/mark && test "$(date +%F)" = 2001-09-09']}
    technique = steps({"write": {"path": "/run/mark", "text": ""}}, "reboot", check)
    studio.apply(studio.manifest(machine={"clock": "2001-09-09T12:00:00", "disk_bus": "ide"}, techniques=[technique]))


@pytest.mark.full
@pytest.mark.parametrize("device", ["ps2", "usb-tablet"])
def test_clicking_with_other_pointers(studio, linux_golden, device):
    entry = (ROOT / "goldens/linux-desktop.yaml").read_text()
    studio.write("goldens/linux-desktop.yaml", entry.replace("virtio-tablet", device))
    ask = {"run": {"argv": ["sh", "-c", f"{ASK} Wrong:1,Right:0 Choose && touch /root/hit"], "background": True}}
    technique = steps(
        {"run": ["xset", "m", "1", "1"]}, ask, {"click": "Right"}, {"wait": {"file": "/root/hit", "within": 10}}
    )
    studio.apply(studio.manifest(machine={"disk_bus": "sata"}, techniques=[technique]))

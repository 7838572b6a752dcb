"""The image itself, and the whole product as a user without root."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from reconciler import programs
from reconciler.deadline import Deadline
from reconciler.golden.bootable import ROOT_START
from reconciler.guest.agent import Agent
from reconciler.guest.wire import Line
from reconciler.machine import qcow
from tests.studio import ROOT


def test_the_image_tells_nothing_of_the_host_that_built_it(linux_golden, tmp_path):
    programs.run("qemu-img", "convert", "-O", "raw", linux_golden, tmp_path / "raw")

    def debugfs(request):
        return programs.run("debugfs", "-R", request, f"{tmp_path / 'raw'}?offset={ROOT_START}")

    assert debugfs("cat /etc/hostname") == "artwork\n"
    assert [debugfs(f"cat /etc/{name}") for name in ("machine-id", "resolv.conf", "apt/sources.list")] == [""] * 3
    assert ".log" not in debugfs("ls /var/log") and "agentbox" in debugfs("ls /opt/reconcile")
    (tmp_path / "raw").unlink()


@pytest.mark.full
def test_the_image_boots_in_plain_qemu_and_again_after_a_power_cut(linux_golden, tmp_path):
    qcow.create_overlay(tmp_path / "disk", str(linux_golden), "qcow2")
    with tempfile.TemporaryDirectory() as short:
        agent = Agent(Line((Path(short, "lane"),)))
        command = ["qemu-system-x86_64", "-m", "512", "-nic", "none", "-display", "none", tmp_path / "disk"]
        command += ["-device", "virtio-serial", "-chardev", f"socket,id=a,path={short}/lane,server=on,wait=off"]
        command += ["-device", "virtserialport,chardev=a,name=org.reconcile.agent.0"]
        said = []
        for script in ("python3 -c 'import tkinter' 2>&1; echo kept > /root/a; sync", "cat /root/a; dmesg; wmctrl -m"):
            with subprocess.Popen(command) as qemu:
                try:
                    assert any(agent.boot(timeout=2) for _ in Deadline(300).tries(0.2))
                    said.append(agent.ask(dict, "shell", command=script)["stdout"])
                finally:
                    qemu.kill()
    assert "No module named 'tkinter'" in said[0]
    assert said[1].startswith("kept\n") and "recovery complete" in said[1] and "Name: Openbox" in said[1]


@pytest.mark.full
@pytest.mark.skipif(os.geteuid() != 0, reason="the whole suite is already running as an ordinary user")
def test_an_ordinary_user_builds_the_golden_and_converges_an_example():
    """The user exists only in a private mount namespace, so the host's own files are not edited."""
    uid = next(number for number in range(61000, 62000) if number not in {each.pw_uid for each in pwd.getpwall()})
    script = """
        set -e
        for name in passwd group subuid subgid; do mount --bind "$1/$name" "/etc/$name"; done
        mount --bind "$2" "$1/checkout"
        cd "$1/checkout"
        exec setpriv --reuid "$3" --regid "$3" --clear-groups env -i PATH=/usr/bin:/bin HOME="$1/home" sh -c '
            reconcile() { .venv/bin/python -m reconciler "$@"; }
            reconcile doctor && reconcile apply manifests/first-light.yaml; code=$?
            reconcile destroy first-light --yes; exit $code'
    """
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        additions = {"passwd": f"guest:x:{uid}:{uid}::{folder}/home:/bin/sh", "group": f"guest:x:{uid}:"}
        for file, line in (additions | dict.fromkeys(("subuid", "subgid"), "guest:900000:65536")).items():
            (folder / file).write_text(f"{Path('/etc', file).read_text()}{line}\n")
        for part in ("home", "checkout"):
            (folder / part).mkdir()
        folder.chmod(0o755)
        os.chown(folder / "home", uid, uid)
        done = subprocess.run(
            ["unshare", "--mount", "sh", "-c", script, "-", folder, ROOT, str(uid)], capture_output=True, text=True
        )
        for pid in folder.glob("home/.local/share/reconcile/libvirt/run/libvirt/libvirtd.pid"):
            os.kill(int(pid.read_text()), 9)
        shutil.rmtree(f"/tmp/reconcile-{uid}", ignore_errors=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "first-light: converged, promotable" in done.stdout

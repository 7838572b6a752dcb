"""The whole product, installed outside the checkout, by a user without root."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.studio import ROOT

SCRIPT = """
    set -e
    for name in passwd group subuid subgid; do mount --bind "$1/$name" "/etc/$name"; done
    cd "$1/workspace"
    exec setpriv --reuid "$2" --regid "$2" --clear-groups env -i PATH="$1/venv/bin:/usr/bin:/bin" HOME="$1/home" sh -c '
        reconcile doctor && reconcile apply "manifests/$0.yaml"; code=$?
        reconcile destroy "$0" --yes; exit $code' "$3"
"""


def wheel_in(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
    [wheel] = folder.glob("reconcile-*.whl")
    packed = {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    wanted = ("goldens/*", "techniques/*", "tools/*", "runtimes/*", "agentbox/**/*.*", "reconciler/**/*.*")
    assert {path.name for each in wanted for path in ROOT.glob(each) if path.suffix != ".pyc"} <= packed
    return wheel


@pytest.mark.full
@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to make a user")
@pytest.mark.parametrize(("source", "example"), [("wheel", "first-light"), ("git", "interference")])
def test_an_ordinary_user_builds_a_golden_and_converges_an_example(source, example):
    """The user exists only in a private mount namespace, so the host's own files are not edited."""
    taken = {each.pw_uid for each in pwd.getpwall()}
    uid = next(number for number in range(61000 + 500 * (source == "git"), 62000) if number not in taken)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        subprocess.run(["/usr/bin/python3", "-m", "venv", folder / "venv"], check=True)
        package = wheel_in(folder) if source == "wheel" else f"git+{ROOT.as_uri()}"
        pinned = ["--constraint", ROOT / "requirements.lock"]
        subprocess.run([folder / "venv/bin/pip", "install", "--quiet", "--no-compile", *pinned, package], check=True)
        for part in ("manifests", "examples"):
            shutil.copytree(ROOT / part, folder / "workspace" / part)
        additions = {"passwd": f"guest:x:{uid}:{uid}::{folder}/home:/bin/sh", "group": f"guest:x:{uid}:"}
        for file, line in (additions | dict.fromkeys(("subuid", "subgid"), "guest:900000:65536")).items():
            (folder / file).write_text(f"{Path('/etc', file).read_text()}{line}\n")
        (folder / "home").mkdir()
        os.chown(folder / "home", uid, uid)
        command = ["unshare", "--mount", "sh", "-c", SCRIPT, "-", folder, str(uid), example]
        done = subprocess.run(command, capture_output=True, text=True)
        for pid in folder.glob("home/.local/share/reconcile/libvirt/run/libvirt/libvirtd.pid"):
            os.kill(int(pid.read_text()), 9)
        shutil.rmtree(f"/tmp/reconcile-{uid}", ignore_errors=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{example}: converged, promotable" in done.stdout

"""Each build on each interpreter that this host can run it on."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agentbox import supplies
from tests.agentbox.guests import await_words, running

MAC_TOOLS = {
    "defaults": "exit 1",
    "ditto": 'cp -p "$2" "$3"',
    "dscl": "echo GroupMembership: root admin",
    "osascript": 'printf "%s\\n" "$@" >>"$0.calls"; cat "$0.answer" 2>/dev/null; true',
    "sudo": 'echo "$@" >>"$0.calls"',
    "sw_vers": "echo 10.4.11",
    "sysctl": "echo 536870912",
}
"""Stand-ins for what only a Mac has."""


def interpreter(version):
    return sys.executable if version == "current" else supplies.cpython(version)


def mac_tools(folder, **changed):
    (folder / "tools").mkdir()
    for name, script in (MAC_TOOLS | changed).items():
        (folder / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "tools" / name).chmod(0o755)
    return {"PATH": f"{folder / 'tools'}:{os.environ['PATH']}"}


def mac_os_9():
    return [supplies.cpython("2.7"), str(Path(__file__).with_name("mac_os_9.py"))]


@contextlib.contextmanager
def x_server():
    supplies.debian(Xvfb="xvfb", xev="x11-utils")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "800x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield ":" + await_words(server.stdout, r"(\d+)\n")[1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    """The environment of a Windows of its own."""
    supplies.debian(wine="wine wine64")
    supplies.cpython("3.8", "win-64")  # to skip before Wine is set up
    with x_server() as display:
        env = {
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(tmp_path_factory.mktemp("wine")),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }
        quiet = {"env": os.environ | env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "timeout": 600}

        def run(command, check=True):
            subprocess.run(command.split(), check=check, **quiet)

        try:
            run("wine wineboot --init")
            Path(env["WINEPREFIX"], "dosdevices/r:").symlink_to(tmp_path_factory.mktemp("cd"))
            run(r"wine reg add HKLM\Software\Wine\Drives /v r: /d cdrom")
            # The drive and the task scheduler are there from its second start.
            for command in ("wineserver --wait", "wineserver --persistent=60", "wine wineboot"):
                run(command)
            yield env
        finally:
            run("wineserver --kill", check=False)


@contextlib.contextmanager
def started(request, folder, build, version):
    if build.startswith("windows"):
        env, python = request.getfixturevalue("wine"), ["wine", supplies.cpython(version, "win-64")]
        if build == "windows-98":  # so that a path in bytes is in the code page, as for Python 2
            env = env | {"PYTHONLEGACYWINDOWSFSENCODING": "1"}
        guest = running(build, python, folder, root=f"C:/{folder.name}", env=env)
    elif build == "macos-9":
        guest = running(build, mac_os_9(), folder, root="/Macintosh HD/work", options=[])
    else:
        env = {"LC_ALL": "C"} | (mac_tools(folder) if build == "macosx" else {})
        guest = running(build, [interpreter(version)], folder, env=env)
    with guest as found:
        if build.startswith("windows"):  # or Wine would start its desktop as a child of the first work with a window
            found.python("import ctypes; ctypes.windll.user32.GetDesktopWindow()")
        yield found


def on(build, version):
    return pytest.param((build, version), id=f"{build}-on-{version}", marks=[pytest.mark.full] * (version != "current"))


WINDOWS = [on("windows", "3.5"), on("windows", "3.8"), on("windows-98", "3.8")]
EVERY = [
    *(on("linux", version) for version in ("current", "2.6", "2.7", "3.4", "3.13")),
    *WINDOWS,
    on("macosx", "2.6"),
    on("macos-9", "2.7"),
]


@pytest.fixture(scope="module", params=EVERY)
def guest(request, tmp_path_factory):
    with started(request, tmp_path_factory.mktemp("guest"), *request.param) as found:
        yield found


@pytest.fixture
def here(guest, tmp_path):
    """A new folder in the guest."""
    path = f"{guest.root}/{tmp_path.name[-20:]}{os.urandom(3).hex()}"
    guest.agent.tell("make_folder", path=path)
    return path

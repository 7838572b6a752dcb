"""What only the Linux build has."""

import os
import re
import socket
import struct
import subprocess
import sys

import pytest
from PIL import Image

from agentbox.linux import inventory, system
from reconciler.guest import builds, installation, transfer
from reconciler.guest.wire import GuestError
from tests.agentbox.conftest import x_server
from tests.agentbox.guests import Guest, await_words, eventually, running


@pytest.fixture
def command(tmp_path):
    (tmp_path / "agent.py").write_text(builds.assemble("linux"))
    return [sys.executable, "-I", tmp_path / "agent.py", "--state", tmp_path]


def test_it_listens_as_soon_as_its_address_can_be_had(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with subprocess.Popen([*command, "--tcp", f"127.0.0.1:{port}"], stderr=subprocess.PIPE) as agent:
            try:
                await_words(agent.stderr, "will keep trying")
                taken.close()
                await_words(agent.stderr, "listening on")
                assert Guest("linux", port, "").agent.boot()
            finally:
                agent.kill()


@pytest.mark.parametrize("options", [["--tcp", "9009"], ["--poll", "nowhere"], ["--tpc"]])
def test_a_bad_option_gets_the_usage(command, options):
    done = subprocess.run([*command, *options], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and options[-1] in done.stderr.partition("usage:")[0]
    assert "Traceback" not in done.stderr


def test_reseeding_credits_the_bytes_and_then_forces_a_new_key(monkeypatch):
    calls = []
    monkeypatch.setattr(system, "RANDOM", os.devnull)
    monkeypatch.setattr(system.fcntl, "ioctl", lambda _, *call: calls.append(call))
    system.stir(b"seed")
    assert calls == [(system.RNDADDENTROPY, struct.pack("ii", 32, 4) + b"seed"), (system.RNDRESEEDCRNG,)]


@pytest.mark.parametrize(
    ("shadow", "found"), [("root::1", [True]), ("root:$6$x:1", [False]), ("root:!:1", []), ("", [None])]
)
def test_the_audit_reads_whether_root_has_a_password(monkeypatch, shadow, found):
    monkeypatch.setattr(inventory, "read", lambda path: shadow)
    assert [each["passwordless"] for each in inventory.administrators() if each["name"] == "root"] == found


def test_with_no_desktop_its_tools_say_so(tmp_path):
    with running("linux", [sys.executable], tmp_path) as guest:
        assert not guest.agent.system_info().desktop
        with pytest.raises(GuestError, match=r"no desktop session|libX11"):
            guest.agent.tell("click", x=1, y=1)


@pytest.mark.full
def test_an_x_desktop_is_pictured_clicked_and_typed_into(tmp_path):
    def is_drawn():
        with Image.open(transfer.screenshot(agent, tmp_path / os.urandom(4).hex())) as picture:
            return [picture.getpixel(place) for place in ((150, 150), (150, 450))] == [(255, 255, 255), (0, 0, 0)]

    with x_server() as display, running("linux", [sys.executable], tmp_path, env={"DISPLAY": display}) as guest:
        agent = guest.agent
        assert (agent.system_info().desktop, agent.system_info().screen) == (True, (800, 600))
        agent.launch("xev", ["xev", "-geometry", "200x200+0+0", "-event", "keyboard", "-event", "button"])
        eventually(is_drawn)
        agent.tell("click", x=150, y=160, button="right")
        with pytest.raises(GuestError, match="no key for ☃"):
            agent.tell("keys", text="x☃")
        agent.tell("keys", text="a!", chords=[["ctrl", "f4"]])
        heard = eventually(lambda: (said := agent.status("xev").stdout).count("Control_L") == 2 and said)
        assert "root:(150,160)" in heard and "button 3" in heard
        assert re.findall(r"(?s)KeyPress.*?keysym \w+, (\w+)", heard) == ["a", "Shift_L", "exclam", "Control_L", "F4"]


def test_the_cd_has_the_agent_start_with_the_desktop(studio):
    for name, text in installation.contents("linux", "127.0.0.1:9009", None).items():
        (studio.folder / name).write_text(text)
    root = studio.write("root/etc/hostname", "").parents[1]
    env = os.environ | {"DESTDIR": str(root), "SUDO_USER": "artist"}
    subprocess.run(["sh", studio.folder / "install.sh"], env=env, check=True, capture_output=True)
    assert (root / "opt/reconcile/agentbox-linux.py").read_text() == builds.assemble("linux")
    assert "Exec=/opt/reconcile/start" in (root / "etc/xdg/autostart/reconcile-agent.desktop").read_text()
    assert "--tcp 127.0.0.1:9009" in (root / "opt/reconcile/start").read_text()
    assert (root / "etc/sudoers.d/reconcile").read_text().startswith("artist ALL=")

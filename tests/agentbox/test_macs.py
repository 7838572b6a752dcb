"""The Mac builds, against stand-ins for what only a Mac has. These show our logic, and nothing of Apple's."""

import os
import subprocess
from secrets import token_hex

import pytest

from agentbox.classic.paths import from_mac, to_mac
from agentbox.macosx.processes import CFM_LOADER, MacLauncher
from reconciler.guest import builds, installation
from reconciler.guest.wire import GuestError
from tests.agentbox.conftest import mac_os_9, mac_tools, started
from tests.agentbox.guests import eventually


@pytest.mark.parametrize(
    ("wire", "mac"),
    [("/Macintosh HD", b"Macintosh HD:"), ("/HD/Größe/1:2", b"HD:Gr\x9a\xa7e:1/2"), ("/HD/a b", b"HD:a b")],
)
def test_a_path_goes_to_colons_and_macroman_and_back(wire, mac):
    assert (to_mac(wire), from_mac(mac)) == (mac, wire)


@pytest.mark.parametrize(
    ("wire", "complaint"),
    [("work/a", "start with a disk"), ("/HD/../a", "start with a disk"), ("/HD/☃", "MacRoman"), ("/" + "n" * 32, "31")],
)
def test_a_path_that_mac_os_9_cannot_hold_is_refused(wire, complaint):
    with pytest.raises(ValueError, match=complaint):
        to_mac(wire)


@pytest.mark.full
def test_mac_os_9_launches_watches_and_revives_an_application_and_invents_no_exit_code(request, tmp_path):
    with started(request, tmp_path, "macos-9", "2.7") as guest:
        agent, work = guest.agent, f"{guest.root}/Chör"
        agent.write(work, b"CHOR")
        [process] = agent.launch("one", [work]).processes
        assert process.is_called("Chör")
        agent.tell("kill", pid=process.pid)
        status = agent.status("one")
        assert (status.ended, status.alive, status.exit_code) == (True, False, None)
        assert [line.split(" ", 2)[2] for line in agent.log(9) if "Chör" in line] == ["Chör started", "Chör ended"]
        agent.tell("supervise", run="one", restart_after=0)
        eventually(lambda: agent.status("one").alive)
        agent.write(f"{work}.py", b"Pyth")
        for argv, complaint in (([work, "loud"], "no arguments"), ([f"{work}.py"], "make it an application")):
            assert complaint in agent.launch(token_hex(8), argv).error
    with started(request, tmp_path, "macos-9", "2.7") as guest:
        assert guest.agent.status("one").alive


@pytest.mark.full
def test_mac_os_9_reads_a_cd_whose_names_end_in_a_version(request, studio):
    for name, text in {"DATALINK.TXT;1": "key\r\n", "ARTWORK/CHOIR.;1": "sung", "ARTWORK/A.TXT;1": ""}.items():
        studio.write(f"disks/DATALINK/{name}", text.encode())
    with started(request, studio.folder, "macos-9", "2.7") as guest:
        root = guest.agent.mount_cd("DATALINK.TXT", "key")
        guest.agent.tell("copy", source=f"{root}/ARTWORK", target=guest.root)
        with pytest.raises(GuestError, match="is a whole disk"):
            guest.agent.tell("delete", path="/Macintosh HD")
    assert sorted(each.name for each in studio.folder.glob("disks/Macintosh HD/work/*")) == ["A.TXT", "CHOIR"]


@pytest.mark.full
def test_the_mac_os_9_cd_makes_a_startup_item(studio):
    disc = installation.contents("macos-9", "127.0.0.1:9009", None)
    studio.write("disks/AGENT/AGENT.PY;1", disc["AGENT.PY"].encode())
    command = [*mac_os_9(), studio.write("INSTALL.TXT", disc["INSTALL.TXT"].encode())]
    said = subprocess.run(command, cwd=studio.folder, check=True, capture_output=True, text=True).stdout
    assert said == "Macintosh HD:Startup Items:reconcile agent is Pyth TEXT\n"
    item = (studio.folder / "disks/Macintosh HD/Startup Items/reconcile agent").read_text()
    assert item == "import sys; sys.argv[1:] = ['--tcp', '127.0.0.1:9009']\n" + builds.assemble("macos-9")


def test_mac_os_x_starts_an_application_itself_and_opens_a_document(studio):
    program = studio.write("Choir.app/Contents/MacOS/sing", bytes.fromhex("feedface"))
    studio.write("Choir.app/Contents/Info.plist", "<key>CFBundleExecutable</key>\n<string>sing</string>")
    old, movie = str(studio.write("Old", "Joy!peff")), str(studio.write("a.mov", "moov"))
    command_for = MacLauncher().command_for
    assert command_for([str(studio.folder / "Choir.app"), "-x"]) == [str(program), "-x"]
    assert command_for([old]) == [CFM_LOADER, old]
    assert command_for([movie])[0] == "open"


def test_what_is_typed_on_mac_os_x_is_never_part_of_a_script(request, tmp_path):
    with started(request, tmp_path, "macosx", "current") as guest:
        with pytest.raises(GuestError, match="no key for insert"):
            guest.agent.tell("keys", text="lost", chords=[["insert"]])
        guest.agent.tell("keys", text='" & quit', chords=[["meta", "f4"]])
        (tmp_path / "tools/osascript.answer").write_text("AXDialog\tAlert\nAXStandardWindow\tChoir\n")
        assert [(each.title, each.dialog) for each in guest.agent.windows()] == [("Alert", True), ("Choir", False)]
    calls = (tmp_path / "tools/osascript.calls").read_text()
    assert 'end run\nwith\n" & quit\n' in calls and calls.count("quit") == 1 and "lost" not in calls
    assert "key code 118 using {command down}" in calls


@pytest.mark.parametrize(
    ("answer", "passwordless"), [("true", True), ("echo '(-14090, eDSAuthFailed)'", False), ("exit 1", None)]
)
def test_mac_os_x_tries_an_empty_password(request, tmp_path, answer, passwordless):
    with started(request, tmp_path, "macosx", "current") as guest:
        script = f"#!/bin/sh\nif [ $2 = -read ]; then echo GroupMembership: root admin; else {answer}; fi\n"
        (tmp_path / "tools/dscl").write_text(script)
        assert [(each.name, each.passwordless) for each in guest.agent.audit().administrators] == [
            ("admin", passwordless)
        ]


def test_the_mac_os_x_cd_makes_a_login_item_and_can_be_run_again(studio):
    for name, text in installation.contents("macosx", "127.0.0.1:9009", None).items():
        (studio.folder / name).write_text(text)
    root = studio.write("root/etc/sudoers", "root ALL=(ALL) ALL").parents[1]
    items = studio.write("root/Library/Preferences/loginwindow.plist", "")
    defaults = 'if [ "$1" = read ]; then cat "$2.plist"; else echo "$5" >>"$2.plist"; fi'
    env = os.environ | mac_tools(studio.folder, defaults=defaults) | {"DESTDIR": str(root)}
    for _ in range(2):
        subprocess.run(["sh", studio.folder / "install.command"], env=env, check=True, capture_output=True)
    assert items.read_text() == '{ Path = "/Library/reconcile/Agent.app"; }\n'
    assert (root / "etc/sudoers").read_text() == "root ALL=(ALL) ALL\n%admin ALL=(ALL) NOPASSWD: ALL\n"
    assert "--tcp 127.0.0.1:9009" in (root / "Library/reconcile/Agent.app/Contents/MacOS/Agent").read_text()

"""The live screen and the controls, on a real guest."""

import io
import shutil
import struct
from contextlib import contextmanager

import pytest
from PIL import Image, ImageChops
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from reconciler.deadline import Deadline
from tests.serving import served, served_by_command

LETTER_WIDTH = 9
GATE = {"holds": 1, "screen": {"shows": "Press any key"}}


@contextmanager
def vnc(api, mode):
    """Past the handshake."""
    url = f"{api.url.replace('http', 'ws')}/screens/echo/{mode}"
    with connect(url, subprotocols=["binary", f"key.{api.token}"], proxy=None, max_size=None) as line:
        for answer in (b"RFB 003.008\n", b"\x01", b"\x01"):
            line.recv(30)
            line.send(answer)
        line.recv(30)
        yield line


def type_on(line, text):
    line.send(b"".join(struct.pack(">BBxxI", 4, down, ord(char)) for char in text for down in (1, 0)))


def picture(api):
    return Image.open(io.BytesIO(api.get("screen_shot", name="echo")))


def letters_typed(api, before, at_least):
    """Since that picture, by the width of what has changed. The blinking cursor may count as one."""
    for _ in Deadline(60).tries(every=0.1):
        left, _, right, _ = ImageChops.difference(picture(api), before).getbbox() or (0, 0, 0, 0)
        if (letters := round((right - left) / LETTER_WIDTH)) >= at_least:
            break
    return letters


def test_only_whoever_has_the_controls_can_type_and_it_is_always_on_record(studio, sector):
    studio.manifest("echo", "bare-pc", artwork=sector("echo"), gate=GATE)
    with served(studio) as api:
        assert api.post("apply", name="echo")["artworks"][0]["gate"]["promotable"]
        before = picture(api)
        with vnc(api, "control") as line, pytest.raises(ConnectionClosed, match="take them first"):
            type_on(line, "early")
            line.recv(30)
        assert not api.get("status", name="echo")["touched"]

        api.post("controls_take", name="echo")
        with vnc(api, "view") as view, vnc(api, "control") as line:
            type_on(view, "visitor")
            view.send(struct.pack(">BBHHHH", 3, 0, 0, 0, 8, 8))
            assert view.recv(30)[0] == 0  # the picture that was asked for after the keys
            type_on(line, "hello")
            assert letters_typed(api, before, at_least=5) in (5, 6)

            api.post("freeze", name="echo")
            assert not api.get("status", name="echo")["touched"]
            type_on(line, " there")
            assert letters_typed(api, before, at_least=11) in (11, 12)
            assert api.get("status", name="echo")["touched"]

        api.post("controls_release", name="echo")
        api.post("suspend", name="echo", why="on loan")
        api.post("controls_take", name="echo")
        api.post("controls_release", name="echo")
        assert "on loan" in api.get("status", name="echo")["problems"][0]


@pytest.mark.full
def test_a_mouse_clicks_where_the_browser_does(studio, sector):
    studio.manifest("echo", "bare-pc", artwork=sector("mouse"), gate={"holds": 1, "screen": {"shows": "anywhere"}})
    with served(studio) as api:
        api.post("apply", name="echo")
        api.post("controls_take", name="echo")
        with vnc(api, "control") as line:
            for place in [(300, 200), (41, 333)]:
                for buttons, at in [(0, (600, 20)), (0, place), (1, place), (0, place)]:
                    line.send(struct.pack(">BBHH", 5, buttons, *at))
                assert any(picture(api).getpixel(place) != (0, 0, 0) for _ in Deadline(30).tries(every=0.2))


@pytest.mark.full
def test_a_watcher_keeps_off_until_the_controls_are_handed_back(studio, sector, virsh):
    studio.manifest("echo", "bare-pc", artwork=sector("echo"), gate=GATE)

    def becomes(state):
        return any(api.get("status", name="echo")["state"] == state for _ in Deadline(180).tries(every=0.5))

    with served_by_command(studio, "--watch") as api:
        assert becomes("converged")
        api.post("controls_take", name="echo")
        virsh("echo").suspend()  # which a watcher hears of, and undoes, at once
        assert all(api.get("status", name="echo")["power"] == "paused" for _ in Deadline(3).tries(every=0.5))
        api.post("controls_release", name="echo")
        assert becomes("converged")


@pytest.mark.full
def test_files_go_into_a_guest_and_come_out_again(studio, bench):
    bench()
    content = bytes(range(256)) * 10_000  # more than any other request may have
    with served(studio) as api:
        api.post("apply", name="bench")
        place = {"name": "bench", "folder": api.get("guest_folder", name="bench"), "file": "é 1.bin", "wait": 0}
        job = api.http.post("/api/guest_upload", params=place, content=content).json()
        path = api.result_of(job)
        pulled = api.post("guest_pull", name="bench", path=path)
        assert api.get("drive_read", name="bench", path=pulled["path"]) == content
        api.post("guest_write", name="bench", path="/tmp/note", text="one\n")
        ran = api.post("guest_exec", name="bench", argv=["sh", "-c", "seq 100000; cat /tmp/note; exit 3"])
        assert ran["exit_code"] == 3 and "bytes left out" in ran["stdout"] and ran["stdout"].endswith("100000\none\n")


@pytest.mark.full
def test_a_work_is_exported_and_imported_under_another_name(studio, pond):
    pond()
    with served(studio) as api:
        api.post("apply", name="pond")
        shutil.copytree(api.post("bundle_export", name="pond")["path"], studio.folder / "loan")
        assert api.post("bundle_verify", source="loan")["name"] == "pond"
        assert "already an artwork" in api.post("bundle_import", "failed", source="loan")
        assert api.post("bundle_import", source="loan", called="lent")["artworks"][0]["gate"]["promotable"]
        assert [each["name"] for each in api.get("collection")["artworks"] if each["name"] != "bench"] == [
            "lent",
            "pond",
        ]

"""The clip that a gate run keeps, and how two runs are compared."""

import math
from array import array
from datetime import UTC, datetime

import av
import pytest
from PIL import Image

from reconciler import files
from reconciler.drive.facts import GateVerdict, Run
from reconciler.gate import comparison, sound
from reconciler.gate.clip import Clip
from reconciler.gate.sampler import GuestClock


def tone(level, seconds=0.1):
    return array("h", (round(level * math.sin(n / 8)) for n in range(round(22050 * seconds)))).tobytes()


def frame(x, colour="white"):
    picture = Image.new("RGB", (1023, 767))
    picture.paste(colour, (x, 300, x + 400, 700))
    return picture


def filmed(step, level=0):
    clip = Clip()
    for n in range(90):
        clip.add(n / 10, frame(n * step % 600), bool(step), tone(level) if level and n > 60 else b"")
    return clip


def test_the_last_seconds_are_kept_with_their_sound_in_its_place(tmp_path):
    filmed(5, 8000).save(tmp_path / "clip.webm", with_sound=True)
    with av.open(tmp_path / "clip.webm") as clip:
        assert [each.codec_context.name for each in clip.streams] == ["vp8", "opus"]
        assert clip.duration / av.time_base == pytest.approx(6, abs=0.3)
        loud = [each.time for each in clip.decode(audio=0) if max(array("f", bytes(each.planes[0]))[:99]) > 0.1]
    assert loud[0] == pytest.approx(3.1, abs=0.3)


def test_a_run_is_compared_with_the_one_that_was_signed_off():
    def verdict(step, level):
        run, loudness = Run(id="1", key="1"), sound.loudness(tone(level, 1))
        measured = {"pace": filmed(step).pace(), "was_listened_to": True, "loudness": loudness}
        return GateVerdict(number=1, time=datetime.now(UTC), run=run, starts=1, expectations="", reasons=(), **measured)

    then = verdict(4, 8000)
    assert comparison.between(then, frame(0), then, frame(0)) == (
        "picture: the same",
        "pace: about the same; the picture was seen to change 10.0 times a second against 10.0",
        "loudness: about the same",
    )
    picture, pace, loudness = comparison.between(then, frame(0), verdict(2, 4000), frame(0, "gray"))
    assert picture.startswith("picture: 20% of a typical frame differs; 79% of it has the same colours; it is darker")
    assert (pace[:23], loudness) == ("pace: 2.0 times as slow", "loudness: 6 dB quieter")
    assert comparison.between(then, None, verdict(0, 0), frame(0))[1:] == (
        "pace: it is still, and moved",
        "loudness: it is silent, and was audible",
    )


def test_the_gates_clock_leaves_out_what_the_guest_waited_and_what_nobody_saw():
    class Wall:
        elapsed = waited = 0

    clock = GuestClock(lambda: 100 + Wall.waited)
    clock.wall, read = Wall, []
    for Wall.elapsed, Wall.waited in ((1, 0), (4, 2), (24, 2), (25, 2)):
        read.append(clock.read())
    assert read == [(1, 0), (2, 2), (3.5, 20.5), (4.5, 20.5)]


def test_a_full_disk_is_told_with_the_clips_name(tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: "next")
    (tmp_path / f"{files.PARTIAL}next").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space left on device: .*clip\.webm"):
        filmed(5).save(tmp_path / "clip.webm", with_sound=False)

"""The gate's judgement over time. Each letter of a film is one look, a second after the last."""

from concurrent.futures import Future
from itertools import chain, cycle, pairwise, repeat

import pytest
from PIL import Image, ImageDraw

from reconciler.gate import sighting
from reconciler.gate.checks import Look, Standard, objections_at_the_end
from reconciler.gate.playback import Playback
from reconciler.gate.trial import judge
from reconciler.guest.replies import Process, RunStatus, Window
from reconciler.manifest.expectations import ONLY_THE_PLAYER, Gate, Sighting
from reconciler.screen import pixels
from reconciler.screen.text import Reading, Word

TEXTS = {"T": "Hello there", "E": "Fatal error", "F": "Booting from Floppy"}


def frame(letter):
    """A dot is a blank screen, and an underscore one with a cursor; any other letter is a picture of its own."""
    picture = Image.new("RGB", (300, 60))
    if letter != ".":
        ImageDraw.Draw(picture).rectangle((0, 0, 8, 1) if letter == "_" else (5, 5, 50, 50), fill=(ord(letter), 99, 0))
    return picture


def read(picture):
    words = TEXTS.get(chr(picture.getpixel((10, 10))[0]), "").split()
    (reading := Future()).set_result(Reading(((tuple(Word(word, 0, 0, 0, 0) for word in words),),)))
    return reading


class SlowHost:
    """Reading takes it so many looks, and it loses so many seconds at each."""

    def __init__(self, film, reading=0, lost=0):
        self.film, self.reading, self.lost, self.at, self.begun = film, reading, lost, 0, []

    def read(self, picture):
        self.begun.append((self.at + self.reading, picture, future := Future()))
        future.result = lambda: read(picture).result()
        return future

    def looks(self):
        for at, (before, letter) in enumerate(pairwise(chain(self.film[0], self.film, cycle(self.film[-2:])))):
            self.at = at
            for due, _, future in self.begun:
                if due <= self.at and not future.done():
                    future.set_result(None)
            yield Look(self.at, frame(letter), before != letter, lost=self.at * self.lost, status=status("1"))

    def judge(self, gate, judge=judge, model=Gate):
        return judge(Standard(model.model_validate({"within": 10} | gate), "work"), self.looks(), self.read)


def status(letter):
    """A digit is the work's process id; x, its death; r, a restart by the guest."""
    if letter == "x":
        return RunStatus(exit_code=1, processes=(), stderr="Traceback\nboom\n")
    pid = int(letter) if letter.isdigit() else 1
    return RunStatus(processes=(Process(pid=pid, parent=0, name="work", argv=("work",)),), starts=1 + (letter == "r"))


def trial(gate, film, life="1", before=None):
    """The reasons, and how many looks they took. The last letter goes on for ever."""
    taken = []

    def looks():
        for at, (letter, alive) in enumerate(
            zip(chain(film, repeat(film[-1])), chain(life, repeat(life[-1])), strict=False)
        ):
            changed = bool(taken) and pixels.differs(frame(letter), frame(taken[-1]))
            taken.append(letter)
            yield Look(at, frame(letter), changed, loud=letter == "L", status=status(alive))

    standard = Standard(
        Gate.model_validate({"within": 10} | gate), "work", before and frame(before), None, ("fatal error",)
    )
    return " / ".join(judge(standard, looks(), read).reasons), len(taken)


UP = {"process": "work"}


@pytest.mark.parametrize(
    ("gate", "film", "life", "reason", "looks"),
    [
        (UP, "a", "1", "", 4),
        (UP, "a", "11x", "work exited with code 1 after 0.0 s: boom", 3),
        (UP, "a", "11r", "work died and was restarted during the gate", 3),
        (UP, "a", "12" * 20, "the work did not stay right for 3 s", 12),
        (UP | {"holds": 20}, "a", "1", "", 21),
        ({"process": "other"}, "a", "1", "other is not among the work's processes: work", 11),
        ({"exit_code": 1}, "a", "11x", "", 6),
        ({"exit_code": 0}, "a", "11x", "work exited with code 1", 3),
        ({"exit_code": 0}, "a", "1", "work has not ended", 11),
        (UP | {"screen": {"painting": True}}, "._._", "1", "nothing is painted: the screen is blank", 11),
        (UP | {"screen": {"painting": True}}, "........a", "1", "", 12),
        (UP | {"screen": {"painting": True}}, "F", "1", "the screen shows only the firmware's messages", 11),
        ({"screen": {"moving": True}, "sound": "audible"}, "abcdeeeeeL", "1", "", 10),
        ({"screen": {"moving": True}, "sound": "silent", "holds": 5}, "abcd", "1", "the picture is not moving", 11),
        ({"screen": {"moving": True}}, "abcdefg", "1", "", 5),
        ({"screen": {"moving": True, "painting": True}}, "ab.ab.ab", "1", "", 5),
        ({"screen": {"moving": True}}, ".ab", "1", "the picture is not moving", 11),
        ({"screen": {"moving": True}}, "._" * 20, "1", "the picture is not moving", 11),
        ({"screen": {"moving": True}}, "aaabbbcccddd", "1", "", 10),
        ({"screen": {"moving": True}}, "abcdefg", "11x", "work exited with code 1", 3),
        (UP | {"screen": {"moving": False}}, "abc", "1", "", 7),
        (UP | {"screen": {"moving": False}}, "ab" * 20, "1", "the picture keeps changing", 11),
        ({"screen": {"shows": "hello"}}, "aaT", "1", "", 6),
        ({"screen": {"shows": "hello"}}, "TT.", "1", 'the screen does not show "hello"', 11),
        ({"screen": {"shows": "hell"}}, "T", "1", 'the screen does not show "hell"', 11),
        (UP | {"screen": {"never_shows": "hello"}}, "aTa", "1", 'the screen shows "hello"', 2),
        (UP, "aaaE", "1", 'the screen shows the error phrase "fatal error"', 4),
        (UP | {"screen": {"allows": "Fatal Error"}}, "E", "1", "", 4),
        ({"screen": {"shows": "fatal error"}}, "E", "1", "", 4),
        ({"sound": "audible"}, "aaaaaLa", "1", "", 6),
        ({"sound": "audible"}, "a", "1", "no sound was heard", 11),
        (UP | {"sound": "silent"}, "aLa", "1", "sound was heard", 2),
    ],
)
def test_a_film_is_judged(gate, film, life, reason, looks):
    found, taken = trial(gate, film, life)
    assert (found[: len(reason) or None], taken) == (reason, looks)


def test_a_desktop_that_was_there_before_the_launch_is_not_painting():
    gate = UP | {"screen": {"painting": True}}
    assert trial(gate, "a", before="a")[0] == "nothing is painted: the screen is as it was before the launch"
    assert trial(gate, "b", before="a")[0] == ""


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        (["python3", "-u", "/opt/work/choir.py"], True),
        (["/opt/work/choir.py"], True),
        (["C:\\Python25\\pythonw.exe", "C:\\Work\\CHOIR.PY"], True),
        (["python3", "choir.py", "-c"], True),
        (["bash", "-lc", "sleep 600; ./choir.py"], False),
        (["sh", "-e", "-c", "sleep 600; ./choir.py"], False),
        (["less", "choir.py"], False),
        (["python3", "editor.py", "choir.py"], False),
        (["python3", "not-choir.py"], False),
    ],
)
def test_a_process_is_known_by_what_it_runs_and_not_by_what_it_mentions(argv, expected):
    assert Process(pid=2, parent=1, name="x", argv=argv).is_called("choir.py") == expected


def test_looking_goes_on_while_the_screen_is_read():
    host = SlowHost("TaTTTTTTTT", reading=25)
    assert host.judge({"screen": {"shows": "Hello"}}).reasons == () and host.at >= 25
    assert SlowHost("ab", reading=25).judge({"screen": {"moving": True}}).reasons == ()


def test_a_work_that_stops_while_its_last_frame_is_read_does_not_pass():
    assert SlowHost("ababaa", reading=8).judge({"screen": {"moving": True}}).reasons == ("the picture is not moving",)


@pytest.mark.parametrize(
    ("host", "is_undecided", "reason"),
    [
        (SlowHost("aa", lost=2), False, "the picture is not moving"),
        (SlowHost("aa", lost=20), True, "not checked: too little was seen, since in 84 s the guest ran"),
        (SlowHost("ab", reading=500), True, "not checked: too little was seen, since the screen's text"),
        (SlowHost("ab", lost=15), False, ""),
    ],
)
def test_a_busy_host_makes_the_gate_longer_and_at_last_undecided(host, is_undecided, reason):
    finding = host.judge({"screen": {"moving": True}})
    assert (finding.is_undecided, "".join(finding.reasons)[: len(reason) or None]) == (is_undecided, reason)


@pytest.mark.parametrize(
    ("asked", "film", "reason"),
    [
        ({"screen": {"shows": "Hello"}}, "abTcd", ""),
        ({"screen": {"shows": "Hello"}}, "abcdefghijklmnTop", 'the screen does not show "Hello"'),
        ({"screen": {"shows": "Hello"}, "holds": 3}, "abTcd", 'the screen does not show "Hello"'),
        ({"screen": {"shows": "Hello", "moving": True}}, "TT", "the picture is not moving"),
        ({"screen": {"moving": True}}, "abcdd", ""),
        ({"screen": {"moving": False}}, "ab", "the picture keeps changing, and should be still"),
        ({"screen": {"painting": True}}, "..", "nothing is painted: the screen is blank"),
    ],
)
def test_what_shows_for_one_look_is_seen_though_reading_takes_four(asked, film, reason):
    assert " / ".join(SlowHost(film, reading=4).judge(asked, sighting.judge, Sighting).reasons) == reason


def test_only_a_gate_with_a_sign_of_the_work_itself_can_pass():
    assert "no sign of the work" in Gate.model_validate({"screen": {"painting": True}}).lack_of_signs(False)
    assert Gate(process="work").lack_of_signs(True) == ONLY_THE_PLAYER


def in_a_player(gate, film, loaded_at):
    """Frames are `.` for a bare desktop, `-` for an empty window, and digits for pictures in that window."""

    def drawn(letter):
        picture = Image.new("RGB", (200, 200))
        picture.paste("white", (50, 50, 150, 150)) if letter != "." else None
        picture.paste("red", (60, 60, 90 + int(letter) * 25, 90)) if letter.isdigit() else None
        return picture

    def looks():
        for at, (before, letter) in enumerate(pairwise(chain(".", film, repeat(film[-1])))):
            playback = Playback(loaded=at >= loaded_at)
            yield Look(at, drawn(letter), before != letter, loud=at < 2, status=status("1"), playback=playback)

    standard = Standard(Gate.model_validate({"within": 10} | gate), "work", player="Player")
    finding = judge(standard, looks(), lambda _: read(frame("a")))
    assert finding.reasons or "screen" not in gate or not pixels.is_an_empty_window(finding.picture)
    return " / ".join(finding.reasons), finding.last.at


PAINTS = {"playing": True, "screen": {"painting": True}}


@pytest.mark.parametrize(
    ("gate", "film", "loaded_at", "reason", "ends_at"),
    [
        ({"playing": True}, "-", 5, "", 8),
        ({"playing": True}, "1", 99, "Player has not loaded work", 10),
        ({"screen": {"moving": True}}, ".-12121", 7, "the picture is not moving", 10),
        ({"sound": "audible"}, "1", 2, "no sound was heard", 10),
        (PAINTS, "-", 0, "nothing is painted: the screen is one window of one colour", 10),
        (PAINTS, "1.", 0, "nothing is painted: the screen is blank", 10),
        (PAINTS, "1-----1", 0, "", 9),
        (PAINTS, "1-1-1-", 0, "", 4),
        ({"screen": {"moving": True}}, "1-2-1-", 0, "", 4),
    ],
)
def test_the_gate_sees_the_work_and_not_its_player(gate, film, loaded_at, reason, ends_at):
    assert in_a_player(gate, film, loaded_at) == (reason, ends_at)


def test_what_only_forbids_a_window_is_not_passed_at_its_first_look():
    splash = (Window.model_construct(title="Splash"),)
    looks = (Look(at, frame("a"), windows=splash if at == 2 else ()) for at in range(60))
    asked = Sighting.model_validate({"windows": {"never_shows": "Splash"}})
    assert sighting.judge(Standard(asked), looks, read).reasons == ('"Splash" is in a window\'s title: Splash',)


def test_a_window_that_was_seen_for_a_moment_need_not_be_there_at_the_end():
    look, asked = Look(0, frame("a")), {"windows": {"shows": "Splash"}}
    assert not list(objections_at_the_end(Standard(Sighting.model_validate(asked)), look, look))
    assert list(objections_at_the_end(Standard(Gate.model_validate(asked)), look, look))


@pytest.mark.parametrize(("loud_until", "passes"), [(2, True), (60, False)])
def test_after_some_input_a_work_has_time_to_fall_silent(loud_until, passes):
    looks = (Look(at, frame("a"), loud=at < loud_until) for at in range(60))
    standard = Standard(Sighting.model_validate({"sound": "silent", "within": 10}), changing=())
    assert (not sighting.judge(standard, looks, read).reasons) == passes

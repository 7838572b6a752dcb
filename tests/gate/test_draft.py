"""What `learn` makes of runs that it has watched."""

import random
from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reconciler.drive.traffic import Contact, Tally
from reconciler.gate import draft
from reconciler.gate.checks import Look, Standard
from reconciler.gate.footage import Footage
from reconciler.guest.replies import Process, RunStatus
from reconciler.manifest.expectations import Gate
from reconciler.screen import pixels, regions
from reconciler.screen.text import Reading, Word

STANDARD = Standard(Gate(), "run.sh", error_phrases=("fatal error",))
FAMILY = (
    Process(pid=5, parent=1, name="sh", argv=("/bin/sh", "/opt/work/run.sh")),
    Process(pid=6, parent=5, name="python3", argv=("python3", "-u", "rain.py")),
)


def picture(*boxes, colour="white"):
    frame = Image.new("RGB", (320, 240))
    for x, y, width, height in boxes:
        frame.paste(colour, (x, y, x + width, y + height))
    return frame


def footage(frames, *texts, loud=False, alive=True):
    def look(at, frame):
        passing = Process(pid=100 + at, parent=5, name="sleep", argv=("sleep", "1"))
        status = RunStatus(processes=(*FAMILY, passing)) if alive else None
        return Look(at, frame, at > 0 and frame != frames[at - 1], loud, status=status)

    seen = Footage.of((look(*each) for each in enumerate(frames)), len(frames) - 1)
    lines = (tuple(Word(word, 0, 0, 0, 0) for word in text.split()) for text in texts)
    return replace(seen, readings=tuple(Reading(((line,),)) for line in lines))


TITLE, BARE = (20, 10, 280, 40), footage([picture()] * 3, "Start menu", alive=False)


def moving(*texts, **more):
    return footage([picture(TITLE, (20 + 20 * (n % 5), 100, 30, 30)) for n in range(21)], *texts, **more)


def test_only_what_all_runs_show_and_the_desktop_does_not_is_drafted():
    one = moving("Rain on the window Monday 12 Start menu", "Rain on the window Monday 13 Start menu", loud=True)
    found = draft.draft(STANDARD, [one, moving("Rain on the window Friday 12 Start menu fatal error")], [BARE])
    assert found.fields == {
        "holds": 15,
        "process": "rain.py",
        "screen.painting": True,
        "screen.moving": True,
        "screen.shows": ["Rain on the window"],
        "screen.never_shows": ["cannot", "could not", "unable to", "not found", "failed to"],
        "screen.allows": ["fatal error"],
        "screen.size": "320x240",
        "output.never_shows": ["Traceback", "Exception", "No such file", "not found"],
    }
    assert found.reference.ignore == ((8, 88, 136, 56),) and not found.reference.wanders
    assert not found.reference.fits(picture((20, 100, 30, 30)), found.reference.tolerance)
    assert draft.would_pass(STANDARD, found, one) and not draft.would_pass(STANDARD, found, BARE)


def test_sound_is_drafted_and_so_are_the_hosts_that_only_the_work_calls():
    def calling(seen, *hosts):
        calls = (Contact(time=datetime.now(UTC), kind="http", host=host, outcome="answered") for host in hosts)
        return replace(seen, looks=(*seen.looks[:-1], replace(seen.looks[-1], tally=Tally(contacts=tuple(calls)))))

    runs = [calling(moving(loud=True), "rain.example", "clock.example", once) for once in ("a.example", "b.example")]
    fields = draft.draft(STANDARD, runs, [calling(BARE, "clock.example")]).fields
    assert (fields["sound"], fields["network.reached"], fields["network.no_misses"]) == (
        "audible",
        ["rain.example"],
        True,
    )


def test_a_misreading_of_a_drafted_word_is_not_asked_for_as_well():
    run = moving("rain on the window 1 wingow 2 thunder")
    assert draft.draft(STANDARD, [run, run], [BARE]).fields["screen.shows"] == ["rain on the window", "thunder"]


def test_what_lies_elsewhere_at_each_launch_is_allowed_for_in_the_next():
    one, other, third = (footage([picture(TITLE, (x, 150, 20, 20))] * 9) for x in (30, 130, 230))
    reference = draft.draft(STANDARD, [one, other], [BARE]).reference
    assert reference.wanders and reference.fits(third.frames[0], reference.tolerance)


def test_the_far_end_of_a_movement_is_ignored_though_no_frame_that_was_kept_has_it():
    frames = [picture(TITLE, (20 + 30 * (n % 8), 100, 30, 30)) for n in range(97)]
    run = footage(frames)
    assert frames[7] not in run.frames
    reference = draft.draft(STANDARD, [run, run], [BARE]).reference
    assert all(reference.fits(each, reference.tolerance) for each in frames[:8])
    assert not reference.fits(picture(TITLE, (60, 160, 200, 60)), reference.tolerance)


def test_a_process_alone_is_no_sign_of_the_work():
    nothing = footage([picture()] * 9)
    assert not draft.draft(STANDARD, [nothing, nothing], [BARE]).has_a_sign_of_its_own


def test_a_title_that_shows_only_at_the_start_is_left_out():
    opened = footage([picture((0, 0, 320, 240), colour="red")] * 6 + moving().frames)
    assert opened.without_its_opening(moving()).looks[0].at == 6
    assert moving().without_its_opening(opened).looks[0].at == 0


@given(st.integers(0, 10**6), st.integers(0, 120))
def test_a_few_regions_cover_every_change(seed, count):
    dice = random.Random(seed)
    frames = [picture((dice.randrange(320), dice.randrange(240), *dice.choices((1, 9), k=2))) for _ in range(count)]
    found = regions.changing(picture(), frames)
    assert len(found) <= regions.MAX_REGIONS and all(x + w <= 320 and y + h <= 240 for x, y, w, h in found)
    uncovered = pixels.outside(found, (320, 240))
    assert not any(pixels.differences(each, picture()).histogram(uncovered)[255] for each in frames)


def test_a_pointer_that_has_moved_is_no_answer_to_a_click():
    before, pointed = picture(TITLE, (10, 100, 15, 21)), picture(TITLE, (200, 150, 15, 21))
    answered = picture(TITLE, (200, 150, 15, 21), (50, 200, 60, 12))
    assert not pixels.differs_outside(pointed, before, (), pointer_moved=True)
    assert pixels.differs_outside(answered, before, (), pointer_moved=True)
    assert not pixels.differs_outside(answered, before, [(40, 190, 100, 40)], pointer_moved=True)


def test_a_dark_work_gets_a_reference_that_is_no_sign_of_it_but_shows_a_dialog():
    dark = footage([picture((20 + 20 * (n % 5), 100, 30, 30)) for n in range(21)])
    reference = draft.draft(STANDARD, [dark, dark], [BARE]).reference
    assert not reference.is_a_sign and not reference.fits(picture((60, 180, 200, 16)), reference.tolerance)
    assert draft.draft(STANDARD, [footage([picture()] * 9)] * 2, [BARE]).reference is None


def test_no_word_is_forbidden_to_a_work_whose_text_keeps_changing():
    poem = moving("rain falls upon every window tonight", "morning brings another story without ending")
    assert "screen.never_shows" not in draft.draft(STANDARD, [poem, poem], [BARE]).fields

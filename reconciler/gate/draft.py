"""Drafts a gate from runs that are right: what they all show, and what a machine without the work does not."""

import difflib
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from reconciler.gate import trial
from reconciler.gate.checks import Standard, it_paints
from reconciler.gate.footage import Footage
from reconciler.guest.probes import INTERPRETERS
from reconciler.guest.replies import Process
from reconciler.manifest.expectations import Expectations, Screen
from reconciler.screen import pixels, regions
from reconciler.screen.pixels import Frame, Region
from reconciler.screen.text import Line, Reading, contains, squeeze

HOLDS = 15
"""Many broken works run for some seconds before they reach what is missing."""
MAX_PHRASES, MAX_WORDS, MIN_LETTERS, SURE = 3, 6, 4, 80
MAX_HOSTS = 10
POINTER_PIXELS = 600
"""What a pointer that a visitor has moved can change."""
SIGNS = {"screen.moving", "screen.shows", "sound", "network.reached", "output.shows"}
SLIGHT = 0.01
"""A tolerance under which a dialog still shows."""
ON_THE_SCREEN = ("cannot", "could not", "unable to", "not found", "failed to", "error")
"""What a work shows when it lacks something. A reference frame is blind to that where the picture moves."""
MAX_PASSING_WORDS = 10
COMPLAINTS = ("Traceback", "Exception", "No such file", "not found", "player: error")
"""What a work prints when it lacks something and goes on regardless."""

Fields = dict[str, Any]
"""By their dotted names in the gate, such as `screen.moving`."""


@dataclass(frozen=True)
class Reference:
    frame: Frame
    ignore: tuple[Region, ...]
    tolerance: float
    wanders: bool
    """Whether the picture has changed outside the regions that it had changed in until then."""
    is_a_sign: bool = True
    """Not where an empty screen would match, as with a dark work. It still shows a dialog for what it is."""

    def fits(self, frame: Frame, tolerance: float) -> bool:
        return frame.size == self.frame.size and pixels.share_that_differs(frame, self.frame, self.ignore) <= tolerance


@dataclass(frozen=True)
class Draft:
    fields: Fields
    reference: Reference | None

    @property
    def has_a_sign_of_its_own(self) -> bool:
        """A process that stays, or a player that plays, says nothing of what the work does."""
        return bool((self.reference and self.reference.is_a_sign) or SIGNS & self.fields.keys())


def draft(standard: Standard, runs: Sequence[Footage], without: Sequence[Footage]) -> Draft:
    """`standard` says what is launched and how the screen was before. `without` is the machine without the work."""
    seconds = min(each.seconds for each in runs)
    fields = dict(
        (*_life(standard, runs), *_screen(standard, runs, without), *_beyond_the_screen(standard, runs, without))
    )
    reference = _reference(runs, without, has_pointer=bool(standard.program))
    is_seen = (reference and reference.is_a_sign) or fields.keys() & {"screen.moving", "screen.shows"}
    if not is_seen and (lines := _printed(runs, without)):
        fields["output.shows"] = lines
    holds = {} if "exit_code" in fields else {"holds": max(1, min(HOLDS, round(seconds)))}
    return Draft(holds | fields, reference if is_seen else None)


def would_pass(standard: Standard, found: Draft, footage: Footage) -> bool:
    """Whether the draft would pass this footage, were it to ask it to stay right for only a second."""
    asked = Expectations.model_validate(nested(found.fields | {"holds": 1, "within": max(footage.seconds, 1)}))
    (reading := Future[Reading]()).set_result(footage.readings[0] if footage.readings else Reading())
    fitting = not found.reference or any(found.reference.fits(f, found.reference.tolerance) for f in footage.frames)
    return fitting and not trial.judge(replace(standard, gate=asked), footage.looks, lambda _: reading).reasons


def nested(fields: Fields) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for name, value in fields.items():
        *holders, last = name.split(".")
        place = whole
        for holder in holders:
            place = place.setdefault(holder, {})
        place[last] = value
    return whole


def _life(standard: Standard, runs: Sequence[Footage]) -> Iterator[tuple[str, object]]:
    endings = [each.looks[-1].status for each in runs]
    codes = {each.exit_code for each in endings if each and each.ended and not each.alive}
    if len(codes) == 1 and None not in codes and not any(each and each.alive for each in endings):
        yield "exit_code", codes.pop()
    elif standard.player:
        yield "playing", True
    elif staying := set.intersection(*(set(_names_that_stay(each)) for each in runs)):
        # The last one started is the one at work. Those before it only wait for it, and may outlive it.
        yield "process", next(name for name in reversed(_names_that_stay(runs[-1])) if name in staying)


def _names_that_stay(run: Footage) -> list[str]:
    seen = [each.status.processes for each in run.looks if each.status]
    staying = (each for each in seen[-1] if all(each in processes for processes in seen)) if seen else ()
    return [_name_of(each) for each in sorted(staying, key=lambda each: each.pid)]


def _name_of(process: Process) -> str:
    """Its script's, if it is an interpreter."""
    names = [re.split(r"[/\\]", each)[-1] for each in process.argv if not each.startswith("-")]
    is_scripted = len(names) > 1 and INTERPRETERS.fullmatch(names[0].casefold()) and process.is_called(names[1])
    return names[1] if is_scripted else names[0] if names else process.name


def _screen(standard: Standard, runs: Sequence[Footage], without: Sequence[Footage]) -> Iterator[tuple[str, object]]:
    looks = [look for run in runs for look in run.looks]
    painting = replace(standard, gate=Expectations(screen=Screen(painting=True)))
    unpainted = [objection for look in looks for objection in it_paints(painting, look)]
    if len(unpainted) <= len(looks) / 5 and all(each.may_flicker for each in unpainted):
        yield "screen.painting", True
    if all(len(run.changes) >= trial.MOVES and run.longest_without(run.changes) <= run.seconds / 2 for run in runs):
        yield "screen.moving", True
    readings = [reading for run in runs for reading in run.readings]
    if phrases := _steady_phrases(readings, [reading for each in without for reading in each.readings]):
        yield "screen.shows", phrases
    if unsaid := _unsaid_complaints(readings):
        yield "screen.never_shows", unsaid
    if errors := [each for each in standard.forbidden_errors if any(reading.shows(each) for reading in readings)]:
        yield "screen.allows", errors
    if len(sizes := {look.frame.size for look in looks}) == 1:
        yield "screen.size", "{}x{}".format(*sizes.pop())


def _unsaid_complaints(readings: Sequence[Reading]) -> list[str]:
    """None for a work whose text keeps changing, since that may come to say anything."""

    def words_in(reading: Reading) -> set[str]:
        words = (word for lines in reading.passes for line in lines for word in line if word.confidence >= SURE)
        return {each for word in words if len(each := squeeze(word.text)) >= MIN_LETTERS and each.isalpha()}

    read = list(map(words_in, readings))
    if read and len(set.union(*read) - set.intersection(*read)) > MAX_PASSING_WORDS:
        return []
    return [each for each in ON_THE_SCREEN if not any(reading.shows(each) for reading in readings)]


def _steady_phrases(readings: Sequence[Reading], without: Sequence[Reading]) -> list[str]:
    lines = (line for each in readings[:1] for lines in each.passes for line in lines)
    chosen: list[str] = []
    for phrase in sorted({each for line in lines for each in _phrases_in(line)}, key=lambda each: (-len(each), each)):
        is_new = not any(_has_the_like_of(each, word) for each in chosen for word in phrase.split())
        if is_new and all(each.shows(phrase) for each in readings) and not any(r.shows(phrase) for r in without):
            chosen.append(phrase)
        if len(chosen) == MAX_PHRASES:
            break
    return chosen


def _has_the_like_of(phrase: str, word: str) -> bool:
    """One pass may misread a word that another has read right, and need not misread it next time."""
    return contains(phrase, word) or bool(difflib.get_close_matches(word, phrase.split(), cutoff=0.8))


def _phrases_in(line: Line) -> Iterator[str]:
    """Every run of words that Tesseract is sure of. A number is likely to be another tomorrow."""
    words = [word.text.strip(".,:;!?\"'()[]") if word.confidence >= SURE else "" for word in line]
    for start in range(len(words)):
        for end in range(start + 1, min(start + MAX_WORDS, len(words)) + 1):
            if not re.fullmatch(r"[^\W\d_]+(['-][^\W\d_]+)*", words[end - 1]):
                break
            if len(set(squeeze(phrase := " ".join(words[start:end])))) >= MIN_LETTERS:
                yield phrase


def _beyond_the_screen(
    standard: Standard, runs: Sequence[Footage], without: Sequence[Footage]
) -> Iterator[tuple[str, object]]:
    if all(run.sounds and run.longest_without(run.sounds) <= 2 * run.seconds / 3 for run in runs):
        yield "sound", "audible"
    if hosts := set.intersection(*map(_hosts_reached, runs)).difference(*map(_hosts_reached, without)):
        yield "network.reached", sorted(hosts)[:MAX_HOSTS]
        if not any(run.looks[-1].tally.is_full or any(c.is_miss for c in run.looks[-1].tally.contacts) for run in runs):
            yield "network.no_misses", True
    printed = "\n".join(line for run in runs for line in run.looks[-1].output).casefold()
    unsaid = [each for each in COMPLAINTS if each.casefold() not in printed]
    if standard.program and (unsaid := [each for each in unsaid if standard.player or "player" not in each]):
        yield "output.never_shows", unsaid


def _hosts_reached(run: Footage) -> set[str]:
    calls = (each for each in run.looks[-1].tally.contacts if each.got_through and each.kind != "lookup")
    return {each.host for each in calls if each.by != "data-link"}


def _printed(runs: Sequence[Footage], without: Sequence[Footage]) -> list[str]:
    def lines_of(run: Footage) -> list[str]:
        status = run.looks[-1].status
        return [line.strip()[:80] for line in status.stdout.splitlines()] if status else []

    common = set.intersection(*(set(lines_of(each)) for each in runs)).difference(*map(lines_of, without))
    return [each for each in dict.fromkeys(lines_of(runs[-1])) if each in common and squeeze(each)][:MAX_PHRASES]


def _reference(runs: Sequence[Footage], without: Sequence[Footage], *, has_pointer: bool) -> Reference | None:
    """The tolerance is twice what the regions would have missed, had they been drawn from half of what was seen."""
    frames = [frame for run in runs for frame in run.frames]
    if len({each.size for each in frames}) > 1:
        return None
    frame = pixels.typical(runs[0].frames)
    ignore = regions.changing(frame, frames, (cells for run in runs for _, cells in run.changed_cells))
    if not (compared := pixels.outside(ignore, frame.size).histogram()[255]):
        return None
    earlier = [each for run in runs for each in run.frames[: len(run.frames) // 2]]
    strays = (_pixels_outside(regions.changing(frame, seen), frame, frames) for seen in (earlier, runs[0].frames))
    stray = max(strays)
    tolerance = float(f"{(2 * stray + POINTER_PIXELS * has_pointer) / compared:.2g}")
    reference = Reference(frame, ignore, tolerance, wanders=stray > 0)
    empty = (pixels.blank_like(frame), frame.point(lambda _: 0), *(each.frames[-1] for each in without))
    if not any(reference.fits(each, 2 * tolerance) for each in empty):
        return reference
    return None if tolerance > SLIGHT else replace(reference, is_a_sign=False)


def _pixels_outside(ignore: tuple[Region, ...], reference: Frame, frames: Sequence[Frame]) -> int:
    """The most that differ from the reference in any one frame."""
    compared = pixels.outside(ignore, reference.size)
    return max(pixels.differences(each, reference).histogram(compared)[255] for each in frames)

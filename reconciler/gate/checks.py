"""The gate's checks. Each is a pure function that says what is wrong with the work in one sample, called a look."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from reconciler.catalog.routes import host_matches, split_endpoint
from reconciler.drive.traffic import Contact, Tally
from reconciler.gate import life
from reconciler.gate.life import Objection
from reconciler.gate.output import has_printed
from reconciler.gate.playback import Playback
from reconciler.guest.replies import RunStatus, Window
from reconciler.manifest.expectations import Expectations, Lines
from reconciler.screen import pixels
from reconciler.screen.pixels import Frame, Region
from reconciler.screen.text import Reading, contains

NOTHING_BOOTED = ("no bootable device", "no bootable option", "not a bootable disk", "non-system disk")
"""Said by firmware and by blank boot sectors. No manifest can allow these."""


@dataclass(frozen=True)
class Standard:
    """All that the work is held to."""

    gate: Expectations
    program: str | None = None
    """What was launched, if anything was."""
    before: Frame | None = None
    """The screen before that."""
    reference: Frame | None = None
    error_phrases: tuple[str, ...] = ()
    player: str | None = None
    """The name of the program that plays the work."""
    may_end: bool = False
    """Whether the work's ending is for another part of the gate to judge."""
    changing: tuple[Region, ...] | None = None
    """Where `before` is the screen before some input: the regions that change by themselves."""
    pointer_moved: bool = False

    @cached_property
    def match_proves_nothing(self) -> bool:
        """Whether the frame is the only sign of the work, and is so dark or so loosely held that it is none."""
        screen, reference = self.gate.screen, self.reference
        without = self.gate.model_copy(update={"screen": screen.model_copy(update={"matches": None})})
        if not screen.matches or not reference or without.has_positive_sign:
            return False
        against_blank = pixels.share_that_differs(pixels.blank_like(reference), reference, screen.matches.ignore)
        return against_blank <= screen.matches.tolerance

    @property
    def forbidden_errors(self) -> list[str]:
        screen = self.gate.screen
        if "all" in screen.allows:
            return []
        excuses = (*screen.allows, *screen.shows)
        return [phrase for phrase in self.error_phrases if not any(contains(each, phrase) for each in excuses)]


@dataclass(frozen=True)
class Look:
    at: float
    """Seconds since the gate began, without those that were `lost`."""
    frame: Frame
    changed: bool = False
    """Whether the picture has changed since the look before."""
    loud: bool = False
    """Whether there was sound since the look before."""
    lost: float = 0
    """Seconds so far for which a busy host kept the guest from running, or us from looking."""
    was_reset: bool = False
    silence: str | None = None
    """Why the agent said nothing."""
    status: RunStatus | None = None
    windows: tuple[Window, ...] = ()
    log: tuple[str, ...] = ()
    playback: Playback = field(default_factory=Playback)
    output: tuple[str, ...] = ()
    """Only the lines that the gate asks about."""
    tally: Tally = field(default_factory=Tally)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    reading: Reading | None = None
    """The latest text read from the screen. Reading is slow, so it may be of an earlier frame."""


def the_machine_stays_up(standard: Standard, look: Look) -> Iterator[Objection]:
    if look.was_reset:
        yield Objection("the machine restarted during the gate, as it does when a boot sector crashes", final=True)


def the_agent_answers(standard: Standard, look: Look) -> Iterator[Objection]:
    if look.silence:
        yield Objection(look.silence)


def the_work_lives(standard: Standard, look: Look) -> Iterator[Objection]:
    if not standard.program or look.silence or (standard.may_end and look.status and look.status.ended):
        return
    if found := life.objection(standard.gate, standard.program, look.status):
        yield found


def it_plays(standard: Standard, look: Look) -> Iterator[Objection]:
    """Whatever the gate asks for: until the work has loaded, all that is seen and heard is the player's."""
    has_ended = look.status and look.status.ended  # and whether it should have is for `the_work_lives` to say
    if not standard.player or look.silence or (has_ended and (standard.may_end or standard.gate.exit_code is not None)):
        return
    if not look.playback.loaded:
        yield Objection(f"{standard.player} has not loaded {standard.program}")
    elif look.playback.trouble:
        yield Objection(f"{standard.program} is not playing: {look.playback.trouble[:300]}")


def it_paints(standard: Standard, look: Look) -> Iterator[Objection]:
    if standard.gate.screen.painting is None:
        return
    is_bare = pixels.is_blank(look.frame)
    blank = is_bare or bool(standard.player and pixels.is_an_empty_window(look.frame))
    untouched, since = _is_as_before(standard, look.frame), "the launch" if standard.changing is None else "the input"
    if standard.gate.screen.painting and (blank or untouched):
        how = "blank" if is_bare else "one window of one colour" if blank else f"as it was before {since}"
        # A slow player is often caught between wiping one frame and drawing the next, and a moving work may fade out.
        may_flicker = bool(standard.player or standard.gate.screen.moving)
        yield Objection(f"nothing is painted: the screen is {how}", may_flicker=may_flicker)
    if standard.gate.screen.painting is False and not (blank or untouched):
        yield Objection("something is painted, and nothing should be")


def _is_as_before(standard: Standard, frame: Frame) -> bool:
    if standard.before is None:
        return False
    if standard.changing is None:
        return not pixels.differs(frame, standard.before)
    return not pixels.differs_outside(frame, standard.before, standard.changing, pointer_moved=standard.pointer_moved)


def it_keeps_still(standard: Standard, look: Look) -> Iterator[Objection]:
    if standard.gate.screen.moving is False and look.changed:
        yield Objection("the picture keeps changing, and should be still")


def it_has_its_size(standard: Standard, look: Look) -> Iterator[Objection]:
    if (size := standard.gate.screen.size) and look.frame.size != size:
        yield Objection(f"the screen is {_size(look.frame.size)}, not {_size(size)}")


def it_matches(standard: Standard, look: Look) -> Iterator[Objection]:
    match, reference = standard.gate.screen.matches, standard.reference
    if not match or not reference:
        return
    if standard.match_proves_nothing:
        cure = "lower the tolerance, ignore less, or ask for another sign of the work too"
        yield Objection(f"a blank screen would match {match.frame.name}; {cure}", final=True)
    elif reference.size != look.frame.size:
        yield Objection(f"the screen is {_size(look.frame.size)}, and {match.frame.name} is {_size(reference.size)}")
    elif (share := pixels.share_that_differs(look.frame, reference, match.ignore)) > match.tolerance:
        yield Objection(
            f"{100 * share:.3g}% of the screen differs from {match.frame.name}, "
            f"and {100 * match.tolerance:.3g}% may; see difference.png"
        )


def it_keeps_quiet(standard: Standard, look: Look) -> Iterator[Objection]:
    if standard.gate.sound == "silent" and look.loud:
        is_after_input = standard.changing is not None  # which may take a moment to silence it
        yield Objection("sound was heard, and the work should be silent", final=not is_after_input)


def its_windows_and_log_are_right(standard: Standard, look: Look) -> Iterator[Objection]:
    titles = tuple(window.title for window in look.windows)
    if not look.silence:
        yield from _in_lines(standard.gate.windows, titles, "a window's title")
        yield from _in_lines(standard.gate.log, look.log, "the guest's log")
        yield from _in_lines(standard.gate.output or Lines(), look.output, "the work's output", has_printed)
    for title in titles:
        if any(contains(title, phrase) for phrase in standard.forbidden_errors):
            yield Objection(f'an error window is open: "{title}"', final=True)


def its_calls_are_right(standard: Standard, look: Look) -> Iterator[Objection]:
    network, contacts = standard.gate.network, look.tally.contacts
    for wanted in network.reached:
        calls = _calls_to(wanted, contacts)
        if not any(each.got_through for each in calls):
            why = str(calls[-1]) if calls else "the work has not called it"
            yield Objection(
                f"{wanted} was not reached: {why}",
                is_cause=bool(calls) and not (network.no_misses and calls[-1].is_miss),
            )
    for unwanted in network.never_reached:
        if call := next((each for each in _calls_to(unwanted, contacts) if each.outcome != "dead"), None):
            yield Objection(f"{unwanted} was called: {call}", final=True)
    for miss in (each for each in contacts if each.is_miss and network.no_misses):
        # A miss can never be mended, but the work gets a moment to show what else it lacks.
        final = (look.time - miss.time).total_seconds() > standard.gate.holds
        yield Objection(f"a call got no answer: {miss}", final, is_cause=True)
    if look.tally.is_full and (network.never_reached or network.no_misses):
        yield Objection(f"not checked: the work has made over {len(contacts)} kinds of call", final=True)


def _calls_to(endpoint: str, contacts: tuple[Contact, ...]) -> list[Contact]:
    host, port = split_endpoint(endpoint)
    return [
        each
        for each in contacts
        if port in (None, each.port) and any(host_matches(host, name) for name in (each.host, each.dialled) if name)
    ]


def its_text_is_right(standard: Standard, look: Look) -> Iterator[Objection]:
    screen, reading = standard.gate.screen, look.reading or Reading()
    if phrase := next(filter(reading.shows, NOTHING_BOOTED), None):
        yield Objection(f'nothing booted: the screen says "{phrase}"', final=True)
    for phrase in filter(reading.shows, screen.never_shows):
        yield Objection(f'the screen shows "{phrase}"', final=True)
    for phrase in filter(reading.shows, standard.forbidden_errors):
        excuse = "if the work means to, add it to gate.screen.allows"
        yield Objection(f'the screen shows the error phrase "{phrase}" ({excuse})', final=True)
    for phrase in screen.shows:
        if not reading.shows(phrase):
            yield Objection(f'the screen does not show "{phrase}"')
    last_lines = (" ".join(word.text for word in lines[-1]) for lines in reading.passes if lines)
    judged_by_sight = screen.painting or screen.moving or screen.shows or screen.matches
    if judged_by_sight and any(contains(line, "booting from") for line in last_lines):
        yield Objection("the screen shows only the firmware's messages")


Check = Callable[[Standard, Look], Iterator[Objection]]

QUICK_CHECKS: tuple[Check, ...] = (
    the_machine_stays_up,
    the_agent_answers,
    the_work_lives,
    it_plays,
    it_paints,
    it_keeps_still,
    it_has_its_size,
    it_matches,
    it_keeps_quiet,
    its_windows_and_log_are_right,
    its_calls_are_right,
)
"""Those that need no reading of the screen."""


def quick_objections(standard: Standard, look: Look) -> list[Objection]:
    return [each for check in QUICK_CHECKS for each in check(standard, look)]


def objections_at_the_end(standard: Standard, passing: Look, now: Look) -> Iterator[Objection]:
    """What the agent has to say against a work that has just passed."""
    if not (gate := standard.gate).holds:  # what had to be there only for a moment may be gone
        brief = {name: getattr(gate, name).model_copy(update={"shows": ()}) for name in ("windows", "log")}
        standard = replace(standard, gate=gate.model_copy(update=brief | {"process": None}))
    for check in (the_agent_answers, the_work_lives, it_plays, its_windows_and_log_are_right, its_calls_are_right):
        yield from check(standard, now)
    yield from restarts(standard, passing, now)


def restarts(standard: Standard, earlier: Look, look: Look) -> Iterator[Objection]:
    if earlier.status and look.status and earlier.status.starts != look.status.starts:
        yield Objection(f"{standard.program} died and was restarted during the gate", final=True)


def _in_lines(
    expected: Lines, lines: tuple[str, ...], where: str, has: Callable[[str, str], bool] = contains
) -> Iterator[Objection]:
    for phrase in expected.shows:
        if not any(has(line, phrase) for line in lines):
            yield Objection(f'"{phrase}" is not in {where}')
    for phrase in expected.never_shows:
        if line := next((line for line in lines if has(line, phrase)), None):
            yield Objection(f'"{phrase}" is in {where}: {line[:300]}', final=True)


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"

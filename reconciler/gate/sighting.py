"""Judging what need be seen only once: `at_start`, and what follows some input.

A title may be gone long before its frame could have been read. So frames wait their turn, and the one that is least
like those already read goes first.
"""

from collections.abc import Iterable
from dataclasses import replace

from reconciler.gate import trial
from reconciler.gate.checks import Look, Standard, its_text_is_right, quick_objections
from reconciler.gate.life import Objection
from reconciler.gate.reader import Reader, StartReading
from reconciler.gate.trial import MOVES, NOT_HEARD, NOT_MOVING, TrialResult
from reconciler.manifest.expectations import Expectations, Lines
from reconciler.screen import pixels
from reconciler.screen.pixels import Frame

MAX_WAITING = 12
ABSENCE = 3
"""Seconds for which stillness or silence must last, since any moment has them."""


def judge(standard: Standard, looks: Iterable[Look], read: StartReading) -> TrialResult:
    asked = standard.gate
    is_absence = asked.screen.moving is False or asked.screen.painting is False or asked.sound == "silent"
    if holds := asked.holds or (ABSENCE if is_absence or _only_forbids(asked) else 0):
        return trial.judge(replace(standard, gate=asked.model_copy(update={"holds": holds})), looks, read)
    sighting = _Sighting(standard, Reader(read))
    for look in looks:
        if sighting.is_decided_by(look):
            break
        if look.at + look.lost >= trial.patience_with(asked):
            return trial.undecided(look)
    return sighting.finding()


def _only_forbids(asked: Expectations) -> bool:
    in_text = any(each.never_shows for each in (asked.screen, asked.windows, asked.log, asked.output or Lines()))
    forbids = in_text or asked.network.never_reached or asked.network.no_misses
    return bool(forbids) and not (asked.has_positive_sign or asked.windows.shows or asked.log.shows)


class _Sighting:
    def __init__(self, standard: Standard, reader: Reader) -> None:
        self._standard, self._gate, self._reader = standard, standard.gate, reader
        self._last: Look | None = None
        self._objections: list[Objection] = []
        self._in_the_text: list[Objection] = []
        self._waiting: list[tuple[Look, Frame]] = []
        """Looks that are right but for their unread text, each with its outline."""
        self._outlines_read: list[Frame] = []
        self._seen: Look | None = None
        self._moves, self._heard = 0, False

    def is_decided_by(self, look: Look) -> bool:
        self._last, self._objections = look, quick_objections(self._standard, look)
        if look.at <= self._gate.within:
            self._heard |= look.loud and (look.playback.loaded or not self._standard.player)
            if not self._objections:
                self._moves += look.changed
                self._offer(look)
        self._read_on()
        if any(each.final for each in (*self._objections, *self._in_the_text)) or self._has_passed():
            return True
        return look.at >= self._gate.within and bool(self._seen or not (self._waiting or self._reader.is_busy))

    def finding(self) -> TrialResult:
        assert self._last
        finals = [each.text for each in (*self._objections, *self._in_the_text) if each.final]
        if self._seen and self._has_passed() and not finals:
            return TrialResult((), self._last, self._seen.frame)
        last = self._reader.read_now(self._last)
        unmet = [] if self._seen else [each.text for each in self._in_the_text or self._objections]
        reasons = finals or [*unmet, *self._lacks()] or [f"it did not come right within {self._gate.within:g} s"]
        return TrialResult(tuple(dict.fromkeys(reasons)), last, last.frame)

    def _offer(self, look: Look) -> None:
        if self._seen or any(each.frame == look.frame for each, _ in self._waiting):
            return
        self._waiting.append((look, pixels.outline(look.frame)))
        if len(self._waiting) > MAX_WAITING:
            outlines = [outline for _, outline in self._waiting]
            others = ([*self._outlines_read, *outlines[:at], *outlines[at + 1 :]] for at in range(len(outlines)))
            novelty = list(map(_novelty, outlines, others))
            del self._waiting[novelty.index(min(novelty))]

    def _read_on(self) -> None:
        while not (self._seen or any(each.final for each in self._in_the_text)):
            if read := self._reader.collect():
                self._in_the_text = list(its_text_is_right(self._standard, read))
                self._seen = None if self._in_the_text else read
            elif self._waiting and not self._reader.is_busy:
                novelty = [_novelty(outline, self._outlines_read) for _, outline in self._waiting]
                look, outline = self._waiting.pop(novelty.index(max(novelty)))
                self._outlines_read = [*self._outlines_read[-50:], outline]
                self._reader.begin(look)
            else:
                return

    def _has_passed(self) -> bool:
        return self._seen is not None and not self._lacks()

    def _lacks(self) -> list[str]:
        is_still = self._gate.screen.moving and self._moves < MOVES
        is_silent = self._gate.sound == "audible" and not self._heard
        return [NOT_MOVING] * bool(is_still) + [NOT_HEARD] * is_silent


def _novelty(outline: Frame, others: list[Frame]) -> float:
    return min((pixels.distance(outline, each) for each in others), default=1)

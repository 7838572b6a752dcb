"""What `learn` keeps of a run that it has watched, and where that run's opening ends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from PIL import Image, ImageChops

from reconciler.gate.checks import Look
from reconciler.screen import pixels, regions
from reconciler.screen.pixels import Frame, Spread
from reconciler.screen.text import Reading

MAX_FRAMES = 32
READINGS = 4


@dataclass(frozen=True)
class Footage:
    looks: tuple[Look, ...]
    """Evenly spread, and the last one."""
    changes: tuple[float, ...]
    """When the picture changed."""
    sounds: tuple[float, ...]
    readings: tuple[Reading, ...] = ()
    changed_cells: tuple[tuple[int, Image.Image], ...] = ()
    """Where the picture changed in each second. The looks that are kept may all miss the far end of a movement."""

    @classmethod
    def of(cls, looks: Iterable[Look], seconds: float) -> "Footage":
        """From the first of the looks on."""
        kept, changes, sounds = Spread[Look](MAX_FRAMES), list[float](), list[float]()
        cells, before = dict[tuple[int, tuple[int, int]], Image.Image](), None
        for look in looks:
            if before and look.changed and before.frame.size == look.frame.size:
                found, key = regions.cells_that_differ(before.frame, look.frame), (int(before.at), look.frame.size)
                cells[key] = ImageChops.lighter(cells.get(key, found), found)
            kept.add(before := look)
            changes += [look.at] * look.changed
            sounds += [look.at] * look.loud
            if look.at - kept.items[0].at >= seconds:
                break
        spread = (*(each for each in kept.items if each is not look), look)
        changed_cells = tuple((second, each) for (second, _), each in cells.items())
        return cls(spread, tuple(changes), tuple(sounds), changed_cells=changed_cells)

    @property
    def frames(self) -> list[Frame]:
        return [each.frame for each in self.looks]

    @property
    def seconds(self) -> float:
        return self.looks[-1].at - self.looks[0].at

    @property
    def to_read(self) -> list[Frame]:
        """A few that have something on them, from beginning to end."""
        drawn = [each for each in self.frames if not (pixels.is_blank(each) or pixels.is_an_empty_window(each))]
        return [drawn[n * (len(drawn) - 1) // (READINGS - 1)] for n in range(READINGS)] if drawn else []

    def longest_without(self, times: Sequence[float]) -> float:
        return max(later - earlier for earlier, later in pairwise([self.looks[0].at, *times, self.looks[-1].at]))

    def without_its_opening(self, other: "Footage") -> "Footage":
        """A title or a loading screen is further from how the other run ends than this one's own end is."""
        ends = [pixels.outline(each) for each in other.frames[-len(other.looks) // 3 :]]
        away = [min(pixels.distance(pixels.outline(frame), end) for end in ends) for frame in self.frames]
        usual = 1.5 * max(away[-len(away) // 3 :])
        first_half = range(len(away) // 2)
        start = next((index for index in first_half if max(away[index : index + 3]) <= usual), len(away) // 2)
        since = self.looks[start].at
        changes, sounds = (tuple(at for at in times if at > since) for times in (self.changes, self.sounds))
        cells = tuple((second, each) for second, each in self.changed_cells if second >= since)
        return replace(self, looks=self.looks[start:], changes=changes, sounds=sounds, changed_cells=cells)

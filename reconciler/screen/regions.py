"""Finds the few rectangles that cover all the places where a picture changes."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations

from PIL import Image, ImageChops, ImageFilter

from reconciler.screen.pixels import Frame, Region, differences

CELL = 8
MAX_REGIONS = 8

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in cells."""


def cells_that_differ(one: Frame, other: Frame) -> Image.Image:
    """A small picture, which is black where the two are alike."""
    return differences(one, other).reduce(CELL)


def changing(reference: Frame, frames: Iterable[Frame], between: Iterable[Image.Image] = ()) -> tuple[Region, ...]:
    """With a margin of a cell or more around each. The frames must all be of the reference's size.

    `between` has the cells that changed in frames which were not kept.
    """
    changed = Image.new("L", reference.size)
    for frame in frames:
        changed = ImageChops.lighter(changed, differences(frame, reference))
    cells = changed.reduce(CELL)
    cells = reduce(ImageChops.lighter, (each for each in between if each.size == cells.size), cells)
    cells = cells.point(lambda level: 255 * (level > 0)).filter(ImageFilter.MaxFilter(3))
    boxes = _joined(list(_patches(cells)))
    corners = ([CELL * each for each in box] for box in sorted(boxes, key=lambda box: (box[1], box[0])))
    return tuple(
        (x, y, min(right, reference.width) - x, min(end, reference.height) - y) for x, y, right, end in corners
    )


def _patches(cells: Image.Image) -> Iterator[Box]:
    """The box around each group of white cells that touch."""
    white = {divmod(index, cells.width)[::-1] for index, level in enumerate(cells.tobytes()) if level}
    while white:
        patch = [white.pop()]
        for x, y in patch:  # which grows meanwhile
            beside = white & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
            white -= beside
            patch += beside
        across, down = zip(*patch, strict=True)
        yield min(across), min(down), max(across) + 1, max(down) + 1


def _joined(boxes: list[Box]) -> list[Box]:
    """Join the pair that costs the least, for as long as that costs nothing or there are too many."""
    if len(boxes) > 8 * MAX_REGIONS:  # specks all over, as of snow
        return [_around(*boxes)]
    while len(boxes) > 1:
        cost, one, other = min((_area(_around(a, b)) - _area(a) - _area(b), a, b) for a, b in combinations(boxes, 2))
        if cost > 0 and len(boxes) <= MAX_REGIONS:
            break
        boxes = [*(each for each in boxes if each not in (one, other)), _around(one, other)]
    return boxes


def _around(*boxes: Box) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])

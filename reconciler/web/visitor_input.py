"""Decides which of a visitor's keys and clicks reach the work.

Only listed keys pass, and no two that a desktop or a player would take together for a command of its own.
"""

from collections.abc import Iterator

from reconciler.manifest.exhibition import BUTTONS, Visitors

WITH_CTRL = ("up", "down", "left", "right", "space")
"""For games that fire with Ctrl."""
MAX_HELD = 8

Change = tuple[str, bool]
"""A key, and whether it goes down."""


class Keys:
    def __init__(self) -> None:
        self._held = set[str]()
        self._has_shift = self._is_clicking = False

    def change(self, name: str, is_down: bool, rules: Visitors) -> Iterator[Change]:
        """Shift goes down only around another key, since Windows opens a dialog when it is held or tapped."""
        if name == "shift":
            self._has_shift = is_down and name in rules.allowed
        elif not is_down:
            yield from self._let_go(self._held & {name})
        elif name == "ctrl":
            if name not in rules.allowed or self._is_clicking:
                return
            yield from self._let_go(self._held - {name, *WITH_CTRL})
            yield from self._press(name)
        elif name in rules.allowed and ("ctrl" not in self._held or name in WITH_CTRL):
            is_shifted = self._has_shift and (len(name) == 1 or name == "tab")
            yield from [("shift", True)] * is_shifted
            yield from self._press(name)
            yield from [("shift", False)] * is_shifted

    def beside_the_buttons(self, buttons: int) -> Iterator[Change]:
        """With Ctrl, a click opens a menu or a new window, and the wheel zooms."""
        self._is_clicking = bool(buttons)
        return self._let_go(self._held & {"ctrl"} if buttons else set())

    def let_go_of_all(self) -> Iterator[Change]:
        self._has_shift = self._is_clicking = False
        return self._let_go(set(self._held))

    def _press(self, name: str) -> Iterator[Change]:
        if name in self._held or len(self._held) < MAX_HELD:
            self._held.add(name)
            yield name, True

    def _let_go(self, names: set[str]) -> Iterator[Change]:
        self._held -= names
        return ((name, False) for name in sorted(names))


def pointing(buttons: int, x: int, y: int, rules: Visitors) -> tuple[int, int, int]:
    """Outside the area, the pointer stays at its edge, and no button is pressed."""
    allowed = sum(bits for name, bits in BUTTONS.items() if name in rules.allowed)
    left, top, width, height = rules.area or (x, y, 1, 1)
    place = max(left, min(x, left + width - 1)), max(top, min(y, top + height - 1))
    return buttons & allowed if place == (x, y) else 0, *place

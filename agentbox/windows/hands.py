"""Keys and clicks."""

import ctypes
import struct

from agentbox.windows import api
from agentbox.windows.api import DWORD, POINTER, WORD, user32
from agentbox.windows.desktop import screen_size

EXTENDED, RELEASE, UNICODE = 1, 2, 4
BUTTONS = {"left": 0x2, "right": 0x8, "middle": 0x20}
KEYS = {
    "alt": 0x12,
    "altgr": 0xA5,
    "backspace": 0x08,
    "capslock": 0x14,
    "ctrl": 0x11,
    "delete": 0x2E,
    "down": 0x28,
    "end": 0x23,
    "enter": 0x0D,
    "esc": 0x1B,
    "home": 0x24,
    "insert": 0x2D,
    "left": 0x25,
    "menu": 0x5D,
    "meta": 0x5B,
    "pagedown": 0x22,
    "pageup": 0x21,
    "right": 0x27,
    "shift": 0x10,
    "space": 0x20,
    "tab": 0x09,
    "up": 0x26,
    "\n": 0x0D,
}
KEYS.update([("f%d" % number, 0x6F + number) for number in range(1, 13)])
EXTENDED_KEYS = list(range(0x21, 0x2F)) + [0x5B, 0x5D, 0xA5]
STROKE = api.structure(("key", WORD), ("unit", WORD), ("flags", DWORD), ("time", DWORD), ("extra", POINTER))
INPUT = api.structure(("kind", DWORD), ("stroke", STROKE), ("room_for_a_mouse", DWORD * 2))


def keys_for(key):
    # type: (str) -> list[int]
    """What must be held for a named key, or for a character. Nothing, if the keyboard has no such key."""
    if key in KEYS:
        return [KEYS[key]]
    if len(key) != 1 or ord(key) > 0xFFFF or len(api.native(key)) != 1:
        return []
    found = user32.VkKeyScan(ord(api.native(key))) & 0xFFFF
    if found == 0xFFFF:
        return []
    modifiers = [KEYS[name] for bit, name in ((0x100, "shift"), (0x200, "ctrl"), (0x400, "alt")) if found & bit]
    return modifiers + [found & 0xFF]


def press(keys):
    # type: (list[int]) -> None
    for key, flags in [(key, 0) for key in keys] + [(key, RELEASE) for key in keys[::-1]]:
        user32.keybd_event(key, user32.MapVirtualKey(key, 0), flags | (key in EXTENDED_KEYS and EXTENDED), 0)


def inject(character):
    # type: (str) -> None
    """A character that no key has."""
    units = character.encode("utf-16-le")
    for unit in struct.unpack("<%dH" % (len(units) // 2), units):
        for flags in (UNICODE, UNICODE | RELEASE):
            api.must(user32.SendInput(1, INPUT(1, STROKE(0, unit, flags)), ctypes.sizeof(INPUT)), "the keyboard")


class Hands:
    def do_keys(self, text="", chords=None):
        # type: (str, list[list[str]] | None) -> None
        """Type `text`, then press each chord. If one key is unknown, none is pressed."""
        needing_keys = [key for chord in chords or () for key in chord] + list(text * (not api.Strings.wide))
        for key in needing_keys:
            if not keys_for(key):
                raise ValueError("the guest's keyboard has no key for " + key)
        for character in text:
            if keys_for(character):
                press(keys_for(character))
            else:
                inject(character)
        for chord in chords or ():
            press([code for key in chord for code in keys_for(key)])

    def do_click(self, x, y, button="left", times=1):
        # type: (int, int, str, int) -> None
        if button not in BUTTONS:
            raise TypeError("a button is left, middle or right")
        width, height = screen_size()
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError("%d,%d is outside the screen of %dx%d" % (x, y, width, height))
        api.must(user32.SetCursorPos(x, y), "the pointer")
        for flag in (BUTTONS[button], 2 * BUTTONS[button]) * times:
            user32.mouse_event(flag, 0, 0, 0, 0)

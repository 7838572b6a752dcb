"""An X session's windows, display, keyboard and pointer."""

from agentbox import pictures
from agentbox.linux.x11 import with_display

MYPY = False
if MYPY:
    from typing import Any

    from agentbox.launching import Commands
    from agentbox.linux.x11 import Display

BUTTONS = {"left": 1, "middle": 2, "right": 3}
KEYSYMS = {
    "alt": 0xFFE9,
    "altgr": 0xFE03,
    "backspace": 0xFF08,
    "capslock": 0xFFE5,
    "ctrl": 0xFFE3,
    "delete": 0xFFFF,
    "down": 0xFF54,
    "end": 0xFF57,
    "enter": 0xFF0D,
    "esc": 0xFF1B,
    "home": 0xFF50,
    "insert": 0xFF63,
    "left": 0xFF51,
    "menu": 0xFF67,
    "meta": 0xFFEB,
    "pagedown": 0xFF56,
    "pageup": 0xFF55,
    "right": 0xFF53,
    "shift": 0xFFE1,
    "space": 0x20,
    "tab": 0xFF09,
    "up": 0xFF52,
    "\n": 0xFF0D,
    "\t": 0xFF09,
}
KEYSYMS.update([("f%d" % number, 0xFFBD + number) for number in range(1, 13)])


def keycodes(display, key):
    # type: (Display, str) -> list[int]
    """What must be held for a named key, or for a character."""
    keysym = KEYSYMS.get(key) or (len(key) == 1 and ord(key) + (ord(key) > 0xFF and 0x1000000))
    found = keysym and display.find_key(keysym)
    if not found:
        raise ValueError("the guest's keyboard has no key for " + key)
    code, is_shifted = found
    return ((is_shifted and keycodes(display, "shift")) or []) + [code]


class Desktop:
    def __init__(self, commands, folder):
        # type: (Commands, str) -> None
        self.commands, self.folder = commands, folder

    def do_windows(self):
        # type: () -> list[dict[str, Any]]
        windows = []
        # wmctrl fails where no window has been opened yet, which is an empty list too.
        for line in self.commands.capture(["wmctrl", "-l"])["stdout"].splitlines():
            fields = line.split(None, 3)
            if fields and fields[0].startswith("0x"):
                hints = self.commands.capture(["xprop", "-id", fields[0], "_NET_WM_WINDOW_TYPE", "WM_TRANSIENT_FOR"])
                dialog = "_TYPE_DIALOG" in hints["stdout"] or "window id #" in hints["stdout"]
                windows.append({"title": "".join(fields[3:]), "dialog": dialog})
        return windows

    def do_set_display(self, width, height):
        # type: (int, int) -> None
        self.commands.output_of("xrandr", "--size", "%dx%d" % (width, height))

    def do_screenshot(self):
        # type: () -> str
        width, height, pixels = with_display(lambda display: display.picture())
        return pictures.save_bitmap(self.folder, width, height, pixels)

    def do_keys(self, text="", chords=None):
        # type: (str, list[list[str]] | None) -> None
        """Type `text`, then press each chord. If one key is unknown, none is pressed."""

        def press(display):
            # type: (Display) -> None
            wanted = [[character] for character in text] + (chords or [])
            for codes in [[code for key in chord for code in keycodes(display, key)] for chord in wanted]:
                display.press(codes)

        with_display(press)

    def do_click(self, x, y, button="left", times=1):
        # type: (int, int, str, int) -> None
        if button not in BUTTONS:
            raise TypeError("a button is left, middle or right")
        with_display(lambda display: display.click(x, y, BUTTONS[button], times))

"""The desktop, through System Events. What the host says reaches a script as arguments, never as its text."""

from agentbox import pictures
from agentbox.dialect import text
from agentbox.labels import plain

MYPY = False
if MYPY:
    from typing import Any

    from agentbox.launching import Commands
    from agentbox.runs import Runs

MODIFIERS = {"alt": "option down", "altgr": "option down", "ctrl": "control down", "meta": "command down"}
MODIFIERS["shift"] = "shift down"
KEY_CODES = {
    "backspace": 51,
    "delete": 117,
    "down": 125,
    "end": 119,
    "enter": 36,
    "esc": 53,
    "home": 115,
    "left": 123,
    "pagedown": 121,
    "pageup": 116,
    "right": 124,
    "space": 49,
    "tab": 48,
    "up": 126,
}
for index, code in enumerate((122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111)):
    KEY_CODES["f%d" % (index + 1)] = code

WINDOWS = """set found to ""
repeat with program in (every process whose visible is true)
repeat with frame in (every window of program)
set found to found & (subrole of frame) & tab & (name of frame) & (ASCII character 10)
end repeat
end repeat
return found"""

BUTTONS = """set found to ""
repeat with program in (every process whose unix id is %d)
repeat with frame in (every window of program)
if exists sheet 1 of frame then set frame to sheet 1 of frame
repeat with choice in (every button of frame whose enabled is true)
%s
end repeat
end repeat
end repeat
return found"""
LIST = "set found to found & (name of choice) & (ASCII character 10)"
PRESS = """if name of choice is (item 2 of argv) then
click choice
return "pressed"
end if"""


def stroke(chord):
    # type: (list[str]) -> tuple[str, str]
    """A line of script, and its argument."""
    keys = [key for key in chord if key not in MODIFIERS]
    if len(keys) != 1 or not (keys[0] in KEY_CODES or len(keys[0]) == 1):
        raise ValueError("the guest's keyboard has no key for " + "+".join(chord))
    held = ", ".join([MODIFIERS[key] for key in chord if key in MODIFIERS])
    using = held and " using {%s}" % held
    if keys[0] in KEY_CODES:
        return "key code %d%s" % (KEY_CODES[keys[0]], using), ""
    return "keystroke (item 2 of argv)" + using, keys[0]


class Desktop:
    def __init__(self, commands, runs):
        # type: (Commands, Runs) -> None
        self.commands, self.runs = commands, runs

    def tell(self, script, argument=""):
        # type: (str, str) -> str
        lines = ["on run argv", 'tell application "System Events"'] + script.split("\n") + ["end tell", "end run"]
        # The word before it keeps an argument that starts with a dash from being taken for an option.
        argv = ["osascript"] + [word for line in lines for word in ("-e", line)] + ["with", argument]
        return self.commands.output_of(*argv)

    def do_windows(self):
        # type: () -> list[dict[str, Any]]
        rows = [line.split("\t", 1) for line in self.tell(WINDOWS).splitlines() if "\t" in line]
        return [{"title": title, "dialog": "Dialog" in role} for role, title in rows]

    def do_press_button(self, run, labels):
        # type: (str, list[str]) -> str | None
        """Press the first of `labels` that a window of this run has, and say which."""
        pids = [each["pid"] for each in self.runs.named(run).life.processes()]
        buttons = [(pid, name) for pid in pids for name in self.tell(BUTTONS % (pid, LIST)).splitlines()]
        for label in labels:
            for pid, name in buttons:
                if plain(name) == plain(label) and self.tell(BUTTONS % (pid, PRESS), name).strip():
                    return label
        return None

    def do_screenshot(self):
        # type: () -> str
        path = pictures.new_file(self.runs.folder, ".png")
        self.commands.output_of("screencapture", "-x", path)
        return text(path)

    def do_keys(self, text="", chords=None):
        # type: (str, list[list[str]] | None) -> None
        """Type `text`, then press each chord. If one key is unknown, none is pressed."""
        strokes = [stroke(chord) for chord in chords or ()]
        if text:
            self.tell("keystroke (item 2 of argv)", text.replace("\n", "\r"))
        for script, argument in strokes:
            self.tell(script, argument)

    def do_click(self, x, y, button="left", times=1):
        # type: (int, int, str, int) -> None
        if (button, times) != ("left", 1):
            raise ValueError("Mac OS X lets the agent make only single left clicks; use `reconcile screen click`")
        self.tell("tell (first process whose frontmost is true) to click at {%d, %d}" % (x, y))

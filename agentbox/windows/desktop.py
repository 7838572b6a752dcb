"""The desktop's windows, buttons and picture."""

import ctypes
import struct

from agentbox import pictures
from agentbox.labels import plain
from agentbox.windows import api
from agentbox.windows.api import DWORD, POINTER, gdi32, user32

MYPY = False
if MYPY:
    from typing import Any

    from agentbox.runs import Runs

SOURCE_COPY, WITH_LAYERED_WINDOWS = 0x00CC0020, 0x40000000
WM_GETTEXT, WM_COMMAND, BM_GETCHECK, BM_CLICK = 0x0D, 0x111, 0xF0, 0xF5
STYLE, UNLESS_HUNG = -16, 2
PUSHED, TICKED = (0, 1, 11, 12, 13, 14, 15), (2, 3, 4, 5, 6, 9)
"""Styles of button."""
OF_THE_SHELL = ("Progman", "Shell_TrayWnd", "Button", "WorkerW")
MODE_SIZE, WIDTH_AND_HEIGHT = 148, 0x180000


def screen_size():
    # type: () -> tuple[int, int]
    return user32.GetSystemMetrics(0), user32.GetSystemMetrics(1)


def visible_windows(parent=None):
    # type: (int | None) -> list[int]
    """From front to back; with a parent, all that are in it."""
    found = []

    def note(window, _):
        # type: (int, object) -> int
        found.append(window)
        return 1

    callback = api.CTYPES.WINFUNCTYPE(ctypes.c_int, POINTER, POINTER)(note)
    if parent:
        user32.EnumChildWindows(parent, callback, 0)
    else:
        user32.EnumWindows(callback, 0)
    return [window for window in found if user32.IsWindowVisible(window)]


def words_of(window, function):
    # type: (int, Any) -> str
    words = api.room()
    function(window, words, len(words))
    return api.read(words)


def send(window, message, first=0, second=0):
    # type: (int, int, int, Any) -> int
    """It may never return by itself: a button's handler can open a dialog and wait."""
    result = POINTER()
    user32.SendMessageTimeout(window, message, first, second, UNLESS_HUNG, 2000, ctypes.byref(result))
    return result.value or 0


def owner_of(window):
    # type: (int) -> int
    pid = DWORD()
    user32.GetWindowThreadProcessId(window, pid)
    return pid.value


def buttons_in(window):
    # type: (int) -> list[tuple[str, int, bool]]
    """Each that a press would do something to: its label, its handle and whether it is one to tick."""
    found = []
    for control in visible_windows(window):
        kind, style = words_of(control, user32.GetClassName).lower(), user32.GetWindowLong(control, STYLE) & 0xF
        if ("button" in kind or "checkbox" in kind) and user32.IsWindowEnabled(control):
            if style in PUSHED or (style in TICKED and not send(control, BM_GETCHECK)):
                label = api.room()
                send(control, WM_GETTEXT, len(label), label)
                found.append((plain(api.read(label)), control, style in TICKED))
    return found


def press(button, is_to_tick):
    # type: (int, bool) -> None
    if is_to_tick:
        send(button, BM_CLICK)
    else:  # as the button itself would tell its parent, which works in a window that is not in front too
        send(user32.GetParent(button), WM_COMMAND, user32.GetDlgCtrlID(button) & 0xFFFF, button)


class Desktop:
    def __init__(self, runs):
        # type: (Runs) -> None
        self.runs = runs
        if user32.find("SetProcessDPIAware"):  # or positions would not be the screen's own pixels
            user32.SetProcessDPIAware()

    def do_windows(self):
        # type: () -> list[dict[str, Any]]
        seen = [(words_of(w, user32.GetWindowText), words_of(w, user32.GetClassName)) for w in visible_windows()]
        shown = [(title, kind == "#32770") for title, kind in seen if kind not in OF_THE_SHELL]
        return [{"title": title, "dialog": is_dialog} for title, is_dialog in shown if title or is_dialog]

    def do_press_button(self, run, labels):
        # type: (str, list[str]) -> str | None
        """Press the first of `labels` that a window of this run has, and say which. No other window is touched."""
        pids = [each["pid"] for each in self.runs.named(run).life.processes()]
        windows = [each for each in visible_windows() if owner_of(each) in pids and user32.IsWindowEnabled(each)]
        buttons = [button for window in windows for button in buttons_in(window)]
        for label in labels:
            for shown, button, is_to_tick in buttons:
                if shown == plain(label):
                    press(button, is_to_tick)
                    return label
        return None

    def do_screenshot(self):
        # type: () -> str
        width, height = screen_size()
        pixels = ctypes.create_string_buffer(4 * width * height)
        layout = ctypes.create_string_buffer(struct.pack("<IiiHH", 40, width, -height, 1, 32), 64)
        screen = api.must(user32.GetDC(None), "the screen")
        canvas, bitmap = gdi32.CreateCompatibleDC(screen), gdi32.CreateCompatibleBitmap(screen, width, height)
        try:
            before = gdi32.SelectObject(canvas, bitmap)
            how = SOURCE_COPY | (api.Strings.wide and WITH_LAYERED_WINDOWS)
            api.must(gdi32.BitBlt(canvas, 0, 0, width, height, screen, 0, 0, how), "the screen")
            gdi32.SelectObject(canvas, before)
            api.must(gdi32.GetDIBits(canvas, bitmap, 0, height, pixels, layout, 0), "the screen")
        finally:
            gdi32.DeleteDC(canvas)
            gdi32.DeleteObject(bitmap)
            user32.ReleaseDC(None, screen)
        return pictures.save_bitmap(self.runs.folder, width, height, pixels.raw)

    def do_set_display(self, width, height):
        # type: (int, int) -> None
        """For the next boots too."""
        fields = struct.pack("<36xH2xI64xII", MODE_SIZE, WIDTH_AND_HEIGHT, width, height)
        if user32.ChangeDisplaySettingsA(ctypes.create_string_buffer(fields, MODE_SIZE), 1):
            raise ValueError("the display driver has no mode of %dx%d" % (width, height))

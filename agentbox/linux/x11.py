"""Xlib and its test extension, which every X desktop has already."""

import ctypes
from ctypes import c_int, c_ubyte, c_ulong, c_void_p

from agentbox.dialect import attempt, holding, threading

MYPY = False
if MYPY:
    from typing import Any, Callable

Z_PIXMAP = 2
LOCK = threading.Lock()
IGNORE_ERROR = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda display, error: 0)
"""Xlib's own handler would end the agent."""


class Image(ctypes.Structure):
    _fields_ = (
        ("width", c_int),
        ("height", c_int),
        ("offset_and_format", c_int * 2),
        ("data", c_void_p),
        ("order_padding_and_depth", c_int * 5),
        ("bytes_per_line", c_int),
        ("bits_per_pixel", c_int),
    )


class Display:
    def __init__(self):
        # type: () -> None
        self.x = ctypes.CDLL("libX11.so.6")
        self.x.XOpenDisplay.restype = c_void_p
        self.x.XDefaultRootWindow.restype = self.x.XkbKeycodeToKeysym.restype = c_ulong
        self.x.XKeysymToKeycode.restype = c_ubyte
        self.x.XGetImage.restype = ctypes.POINTER(Image)
        self.x.XSetErrorHandler(IGNORE_ERROR)
        self.link = c_void_p(self.x.XOpenDisplay(None))
        if not self.link:
            raise OSError("the agent is in no desktop session; start it from one")
        self.number = self.x.XDefaultScreen(self.link)
        self.size = (self.x.XDisplayWidth(self.link, self.number), self.x.XDisplayHeight(self.link, self.number))

    def picture(self):
        # type: () -> tuple[int, int, bytes]
        root, (width, height) = c_ulong(self.x.XDefaultRootWindow(self.link)), self.size
        image = self.x.XGetImage(self.link, root, 0, 0, width, height, c_ulong(-1), Z_PIXMAP)
        if not image:
            raise OSError("the X server gave no picture")
        try:
            if image.contents.bytes_per_line != 4 * width:
                raise OSError("the screen is not in true colour; use `reconcile screen shot`")
            return width, height, ctypes.string_at(image.contents.data, 4 * width * height)
        finally:
            self.x.XDestroyImage(image)

    def find_key(self, keysym):
        # type: (int) -> tuple[int, bool] | None
        """Its code, and whether it takes shift."""
        candidates = [self.x.XKeysymToKeycode(self.link, c_ulong(keysym))] + list(range(8, 256))
        for code in filter(None, candidates):
            for level in (0, 1):
                if self.x.XkbKeycodeToKeysym(self.link, code, 0, level) == keysym:
                    return code, bool(level)
        return None

    def press(self, codes):
        # type: (list[int]) -> None
        for code, is_down in [(code, 1) for code in codes] + [(code, 0) for code in codes[::-1]]:
            self.fake("Key", code, is_down)

    def click(self, x, y, button, times):
        # type: (int, int, int, int) -> None
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            raise ValueError("%d,%d is outside the screen of %dx%d" % ((x, y) + self.size))
        self.fake("Motion", self.number, x, y)
        for is_down in (1, 0) * times:
            self.fake("Button", button, is_down)

    def fake(self, event, *details):
        # type: (str, *int) -> None
        send = getattr(ctypes.CDLL("libXtst.so.6"), "XTestFake%sEvent" % event)
        if not send(self.link, *(details + (c_ulong(0),))):
            raise OSError("the X server has no XTEST extension; use `reconcile screen`")
        self.x.XSync(self.link, 0)


def with_display(act):
    # type: (Callable[[Display], Any]) -> Any
    """A connection for each act, one at a time, so that none outlives its server."""

    def connected():
        # type: () -> Any
        display = Display()
        try:
            return act(display)
        finally:
            display.x.XCloseDisplay(display.link)

    return holding(LOCK, connected)


def screen_size():
    # type: () -> Any
    return attempt(with_display, lambda display: display.size)

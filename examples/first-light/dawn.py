"""First Light: the sun comes up over a calm sea, for ever.

It draws with Cairo on a bare X window, both reached through ctypes, so it needs no toolkit.
"""

import ctypes as c
import math
import random
import time

x11, cairo = c.CDLL("libX11.so.6"), c.CDLL("libcairo.so.2")
SKY = [
    (0, (0.04, 0.06, 0.20)),
    (0.45, (0.24, 0.18, 0.42)),
    (0.78, (0.82, 0.38, 0.40)),
    (1, (1.0, 0.74, 0.42)),
]
SEA = [(0, (0.50, 0.29, 0.36)), (0.25, (0.16, 0.14, 0.31)), (1, (0.02, 0.04, 0.13))]


def call(library, name, *arguments):
    """Floats go as doubles and all else as machine words, which suits every function used here."""
    function = getattr(library, name)
    function.restype = c.c_void_p
    kinds = {float: c.c_double, bytes: c.c_char_p}
    return function(*(kinds.get(type(each), c.c_void_p)(each) for each in arguments))


class Pen:
    def __init__(self, surface):
        self.context = call(cairo, "cairo_create", surface)

    def __getattr__(self, name):
        return lambda *arguments: call(cairo, f"cairo_{name}", self.context, *arguments)

    def box(self, *edges):
        self.rectangle(*(float(round(each)) for each in edges))
        self.fill()

    def wash(self, kind, geometry, stops):
        pattern = call(cairo, f"cairo_pattern_create_{kind}", *map(float, geometry))
        for offset, colour in stops:
            call(cairo, "cairo_pattern_add_color_stop_rgba", pattern, *map(float, (offset, *colour, 1)[:5]))
        self.set_source(pattern)


def open_window():
    display = call(x11, "XOpenDisplay", None)
    width, height = x11.XDisplayWidth(c.c_void_p(display), 0), x11.XDisplayHeight(c.c_void_p(display), 0)
    window = call(
        x11,
        "XCreateSimpleWindow",
        display,
        call(x11, "XDefaultRootWindow", display),
        0,
        0,
        width,
        height,
        0,
        0,
        0,
    )
    state, full = (
        call(x11, "XInternAtom", display, name, 0) for name in (b"_NET_WM_STATE", b"_NET_WM_STATE_FULLSCREEN")
    )
    value = c.c_ulong(full)
    call(x11, "XChangeProperty", display, window, state, 4, 32, 0, c.addressof(value), 1)
    call(x11, "XStoreName", display, window, b"First Light")
    nothing = call(x11, "XCreateBitmapFromData", display, window, bytes(1), 1, 1)
    no_pointer = call(x11, "XCreatePixmapCursor", display, nothing, nothing, bytes(16), bytes(16), 0, 0)
    call(x11, "XDefineCursor", display, window, no_pointer)
    call(x11, "XMapWindow", display, window)
    visual = call(x11, "XDefaultVisual", display, 0)
    return (
        display,
        call(cairo, "cairo_xlib_surface_create", display, window, visual, width, height),
        width,
        height,
    )


def paint_scenery(pen, width, height, horizon, sun):
    pen.wash("linear", (0, 0, 0, horizon), SKY)
    pen.box(0, 0, width, horizon)
    for _ in range(140):
        altitude = random.random() ** 2 * 0.6
        pen.set_source_rgba(1.0, 1.0, 1.0, random.uniform(0.3, 1) * (0.6 - altitude) / 0.6)
        pen.box(random.uniform(0, width), altitude * horizon, *[random.choice((1, 1, 2))] * 2)
    glow = [
        (0, (1, 0.98, 0.85)),
        (0.15, (1, 0.93, 0.66)),
        (0.16, (1, 0.80, 0.45, 0.75)),
        (1, (1, 0.55, 0.35, 0)),
    ]
    pen.wash("radial", (sun, horizon - 22, 0, sun, horizon - 22, 340), glow)
    pen.box(0, 0, width, horizon)
    pen.wash("linear", (0, horizon, 0, height), SEA)
    pen.box(0, horizon, width, height - horizon)
    pen.set_source_rgb(0.13, 0.10, 0.23)
    pen.move_to(0.0, float(horizon))
    for x in range(0, 380, 4):
        pen.line_to(float(x), horizon - (380 - x) / 380 * (58 + 15 * math.sin(x / 37) + 5 * math.sin(x / 11)))
    pen.line_to(384.0, float(horizon))
    pen.fill()
    pen.set_source_rgb(1.0, 0.96, 0.88)
    pen.select_font_face(b"DejaVu Serif", 0, 0)
    pen.set_font_size(46.0)
    pen.move_to(56.0, height - 56.0)
    pen.show_text(b"First Light")


def paint_glitter(pen, height, horizon, sun, now):
    """The sun's path on the water: narrow and close at the horizon, broad and slow at our feet."""
    for row in range(44):
        depth = (row + 1) / 44
        swell = math.sin(now * 1.3 + row * 2.4) + math.sin(now * 0.7 + row * 0.9)
        half = (34 + 70 * depth) * (0.62 + 0.19 * swell)
        drift = 34 * depth * math.sin(now * 0.9 + row * 1.7)
        pen.set_source_rgb(1 - 0.45 * depth, 0.88 - 0.55 * depth, 0.58 - 0.28 * depth)
        pen.box(sun + drift - half, horizon + (height - horizon) * depth**1.7, 2 * half, 1 + 3 * depth)


def main():
    display, window, width, height = open_window()
    horizon, sun = height * 0.6, width * 0.62
    scenery, frame = (call(cairo, "cairo_surface_create_similar", window, 0x1000, width, height) for _ in range(2))
    paint_scenery(Pen(scenery), width, height, horizon, sun)
    backstage, stage = Pen(frame), Pen(window)
    path = (sun - 150, horizon, 300, height - horizon)
    for tick in range(2**62):
        region = path if tick % 10 else (0, 0, width, height)
        backstage.set_source_surface(scenery, 0.0, 0.0)
        backstage.box(*region)
        paint_glitter(backstage, height, horizon, sun, time.monotonic())
        stage.set_source_surface(frame, 0.0, 0.0)
        stage.box(*region)
        call(x11, "XSync", display, 0)
        time.sleep(0.1)


main()

"""Harmonograph: two pendulums draw until they come to rest, and are set swinging again. It needs Tk."""

import colorsys
import math
import random
import tkinter

PAPER = "#10141f"

root = tkinter.Tk()
root.title("Harmonograph")
root.attributes("-fullscreen", True)
width, height = root.winfo_screenwidth(), root.winfo_screenheight()
canvas = tkinter.Canvas(root, width=width, height=height, background=PAPER, highlightthickness=0, cursor="none")
canvas.pack()
canvas.create_text(48, height - 48, text="Harmonograph", anchor="sw", fill="#f2ead8", font=("DejaVu Serif", -36))


def strokes():
    while True:
        canvas.delete("ink")
        across, down = random.choice([(2, 3), (3, 4), (3, 2), (1, 2)])
        hue, detuning = random.random(), random.uniform(0.006, 0.012)
        for start in range(0, 6000, 30):
            points = []
            for t in (step / 40 for step in range(start, start + 31)):
                swing = math.exp(-t / 90)
                points.append(width / 2 + 0.36 * width * swing * math.sin(across * t + 1))
                points.append(height * 0.45 + 0.38 * height * swing * math.sin((down + detuning) * t))
            red, green, blue = (int(255 * part) for part in colorsys.hsv_to_rgb((hue + start / 16000) % 1, 0.5, 1))
            yield canvas.create_line(points, fill=f"#{red:02x}{green:02x}{blue:02x}", tags="ink")


def draw(pen):
    next(pen)
    root.after(80, draw, pen)


draw(strokes())
root.mainloop()

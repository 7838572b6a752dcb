"""Weather Choir: each city is a voice, pitched by its temperature, and visitors write the words.

It reads the weather from a web server, and takes the words from a chat server at a fixed address.
"""

import math
import socket
import sys
import threading
import time
import urllib.request

WEATHER = "http://weather.example.net/now.txt"
CHAT = ("203.0.113.7", 7000)
cities, words = [], ["no signal"]


def listen(chat):
    chat.sendall(b"HELLO choir\n")
    for line in chat.makefile(encoding="latin-1"):
        words.append(line.partition(" ")[2].strip())


try:
    with urllib.request.urlopen(WEATHER, timeout=20) as report:
        cities = [line.decode("latin-1").split(",") for line in report]
except OSError as error:
    print("no weather:", error, file=sys.stderr)


def keep_listening():
    while True:
        try:
            listen(socket.create_connection(CHAT))
        except OSError as error:
            print("no chat:", error)
        words.append("no signal")
        time.sleep(1)


def sing():
    import tkinter

    root = tkinter.Tk()
    root.title("Weather Choir")
    root.attributes("-fullscreen", True)
    width, height = root.winfo_screenwidth(), root.winfo_screenheight()
    canvas = tkinter.Canvas(root, width=width, height=height, background="#0b1d2a", highlightthickness=0, cursor="none")
    canvas.pack()
    voices = []
    for row, (city, degrees, wind) in enumerate(cities, 1):
        y, warmth = row * (height - 140) / (len(cities) + 1), min(1, max(0, float(degrees) / 32))
        colour = f"#{int(110 + 145 * warmth):02x}{int(200 - 30 * warmth):02x}{int(255 - 165 * warmth):02x}"
        canvas.create_text(48, y, text=city, anchor="w", fill="#e9f1f5", font=("DejaVu Serif", -26))
        voices.append((canvas.create_line(0, 0, 0, 0, fill=colour, width=3), y, 3 + float(degrees) / 2, float(wind)))
    lyric = canvas.create_text(width / 2, height - 80, fill="#f3d9a4", font=("DejaVu Serif", -34))

    def breathe():
        for line, y, pitch, wind in voices:
            points = []
            for step in range(121):
                along = step / 120
                swell = math.sin(math.pi * along) * (12 + wind)
                points += 240 + along * (width - 290), y + swell * math.sin(pitch * 3 * along - time.time() * wind / 8)
            canvas.coords(line, points)
        canvas.itemconfigure(lyric, text=words[-1])
        root.after(150, breathe)

    breathe()
    root.mainloop()


threading.Thread(target=keep_listening, daemon=True).start()
sing()

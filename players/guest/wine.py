"""Starts a Windows program in Wine, as opening it in Windows would."""

import os
import struct
import subprocess
import sys
from pathlib import Path

AMD64 = 0x8664
DESKTOP = ["wine", r"C:\windows\system32\explorer.exe", "/desktop"]
DESKTOP_IS_UP = b"desktop message loop starting"


def flaw_in(program: Path) -> str | None:
    """Wine says only "Bad EXE format" of these, or runs what is left."""
    data = program.read_bytes()
    if len(data) < 64:
        return f"{program.name} is cut short: it has only {len(data)} bytes"
    start = struct.unpack_from("<I", data, 60)[0]
    if data[start : start + 4] != b"PE\0\0" or len(data) < start + 24:
        return None
    machine, sections, optional = struct.unpack_from("<HH12xH", data, start + 4)
    if machine == AMD64:
        return f"{program.name} is a 64-bit program, and this Wine runs 32-bit and 16-bit ones"
    table = data[start + 24 + optional :][: 40 * sections]
    places = struct.iter_unpack("<16xII16x", table[: len(table) // 40 * 40])
    needed = max((at + size for size, at in places if size), default=0)
    # Packers of small intros state sections that reach a little beyond the file.
    return (
        f"{program.name} is cut short: it has {len(data)} of its {needed} bytes"
        if len(data) + 512 < needed < 2**30
        else None
    )


def start_the_desktop() -> None:
    """A program that has to start it gives it only ten seconds, and after that can open no window.

    The gate's `within` limits this wait. If the desktop ends instead, the work meets the same trouble and names it.
    """
    traced = os.environ | {"WINEDEBUG": "-all,trace+explorer"}
    desktop = subprocess.Popen(DESKTOP, env=traced, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    next((line for line in desktop.stderr or () if DESKTOP_IS_UP in line), None)


if __name__ == "__main__":
    entry, arguments = Path(sys.argv[1]), sys.argv[2:]
    if entry.suffix.lower() in (".exe", ".scr") and (flaw := flaw_in(entry)):
        sys.exit(flaw)
    if entry.suffix.lower() == ".scr":
        arguments = arguments or ["/s"]  # without which a screen saver shows its settings
    start_the_desktop()
    os.execvp("wine", ["wine", str(entry), *arguments])

"""Screenshots. They are left in a file for the host to fetch and delete, so any size of screen fits."""

import os
import struct

from agentbox.core import new_id
from agentbox.dialect import make_folder, raw, text, write


def new_file(folder, extension):
    # type: (str, str) -> str
    make_folder(folder)
    return os.path.join(folder, new_id() + extension)


def save_bitmap(folder, width, height, pixels):
    # type: (str, int, int, bytes) -> str
    """`pixels` are rows from the top, of four bytes each: blue, green, red and one that is ignored."""
    path = new_file(folder, ".bmp")
    header = struct.pack("<IHHIIiiHHIIiiII", 54 + len(pixels), 0, 0, 54, 40, width, -height, 1, 32, 0, 0, 0, 0, 0, 0)
    write(path, raw("BM") + header + pixels)
    return text(path)

"""The event log."""

import ctypes
import struct
import time

from agentbox.dialect import in_order, text
from agentbox.windows import api
from agentbox.windows.api import DWORD, advapi32

NEWEST_FIRST = 0x1 | 0x8
HEADER = "<I4xII4xIHH8xI16x"
LEVELS = {1: "error", 2: "warning"}


def parse(records):
    # type: (bytes) -> list[tuple[int, int, str]]
    """Each event's time, number and line. Its wording lies in libraries; what was filled in is what tells."""
    found, start, header_size = [], 0, struct.calcsize(HEADER)
    while start + header_size <= len(records):
        size, number, when, event, level, count, offset = struct.unpack(HEADER, records[start : start + header_size])
        source = text(records[start + header_size : start + size], "utf-16-le").split("\0")[0]
        details = text(records[start + offset : start + size], "utf-16-le").split("\0")[:count]
        date = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(when))
        line = "%s %s %s %d: %s" % (date, LEVELS.get(level, "note"), source, event & 0xFFFF, "; ".join(details))
        found.append((when, number, " ".join(line.split())[:1000]))
        start += max(size, header_size)
    return found


def newest(name, count):
    # type: (str, int) -> list[tuple[int, int, str]]
    function = advapi32.find("OpenEventLog")
    function.restype = api.POINTER  # the one kind of handle that is a true pointer
    log = api.must(function(None, text(name)) or 0, "the %s log" % name)
    records, size, needed = ctypes.create_string_buffer(0x7FFFF), DWORD(), DWORD()
    found = []  # type: list[tuple[int, int, str]]
    try:
        while len(found) < count and advapi32.ReadEventLog(log, NEWEST_FIRST, 0, records, len(records), size, needed):
            found += parse(records.raw[: size.value])
    finally:
        advapi32.CloseEventLog(log)
    return found


class Events:
    def do_log(self, lines):
        # type: (int) -> list[str]
        if lines < 1:
            return []
        return [event[2] for event in in_order(newest("Application", lines) + newest("System", lines))[-lines:]]

"""Mac OS 9 keeps no log, so the agent notes what starts and ends."""

import time

from agentbox.dialect import EMPTY, attempt, raw, read_end, text, write

KEPT = 64 * 1024


class Lifecycle:
    def __init__(self, path):
        # type: (str) -> None
        self.path = path
        attempt(write, path, self.end())
        self.note("the agent started")

    def end(self):
        # type: () -> bytes
        return attempt(read_end, self.path, KEPT) or EMPTY

    def note(self, what):
        # type: (str) -> None
        attempt(write, self.path, raw("%s %s\r" % (time.strftime("%Y-%m-%d %H:%M:%S"), what)), "ab")

    def do_log(self, lines):
        # type: (int) -> list[str]
        return (lines > 0 and text(self.end()).splitlines()[-lines:]) or []

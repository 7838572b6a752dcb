"""The calls that have been made, so that one which is sent again by another transport never runs twice."""

from agentbox.dialect import holding, threading

MYPY = False
if MYPY:
    from typing import Callable

MAX_REPLIES = 256
MAX_BYTES = 8 * 1024 * 1024


class Entry:
    def __init__(self):
        # type: () -> None
        self.done = threading.Event()
        self.reply = None  # type: bytes | None


class Ledger:
    """Old replies are dropped. A call that changed something leaves its key behind for good.

    A call that only looked leaves nothing, so a guest that is watched for years does not grow.
    """

    def __init__(self):
        # type: () -> None
        self.lock = threading.Lock()
        self.entries = {}  # type: dict[object, Entry]
        self.kept = []  # type: list[tuple[object, int, bool]]
        self.size = 0
        self.spent = Entry()
        self.spent.done.set()

    def once(self, key, run, only_looks):
        # type: (object, Callable[[], bytes], bool) -> bytes | None
        """The reply of the one run under `key`, which is waited for. Nothing, if it has been dropped."""
        ours = Entry()
        entry = holding(self.lock, self.entries.setdefault, key, ours)  # type: Entry
        if entry is ours:
            try:
                entry.reply = run()
                holding(self.lock, self.keep, key, len(entry.reply), only_looks)
            finally:
                entry.done.set()
        entry.done.wait()
        return entry.reply

    def keep(self, key, size, only_looks):
        # type: (object, int, bool) -> None
        self.kept.append((key, size, only_looks))
        self.size += size
        while len(self.kept) > MAX_REPLIES or self.size > MAX_BYTES:
            key, size, only_looks = self.kept.pop(0)
            self.size -= size
            if only_looks:
                del self.entries[key]
            else:
                self.entries[key] = self.spent

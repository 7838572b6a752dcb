"""Every wait has an end."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

interrupted = threading.Event()
"""Set on Ctrl-C, which Python delivers to the main thread alone. It ends the waits of all threads."""

_ending = ContextVar("ending", default=interrupted)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._start = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    def tries(self, every: float) -> Iterator[None]:
        """Yield at once, then every so many seconds, and a last time when the deadline is reached."""
        while True:
            began = time.monotonic()
            yield
            if not self.remaining:
                return
            pause(min(self.remaining, began + every - time.monotonic()))


def pause(seconds: float) -> None:
    if _ending.get().wait(max(0.0, seconds)):
        raise KeyboardInterrupt


@contextmanager
def ended_by(event: threading.Event) -> Iterator[None]:
    """Have this thread's waits end, as on Ctrl-C, once `event` is set."""
    token = _ending.set(event)
    try:
        yield
    finally:
        _ending.reset(token)

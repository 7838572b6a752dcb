"""Time limits for waits, and a way to interrupt a waiting thread. Nothing in reconcile waits without one."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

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


def interrupt() -> None:
    """End the waits of the threads that work for this one: a job's, or else all."""
    _ending.get().set()


def in_background(call: Callable[[], T]) -> "Future[T]":
    """The thread's waits end with the caller's, and nothing waits for it at the exit, as it would for a pool's."""
    from concurrent.futures import Future

    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return future


@contextmanager
def alongside(call: Callable[[], T]) -> "Iterator[Future[T]]":
    """Run a call in the background for as long as the block lasts. Its waits then end, as on Ctrl-C."""
    from concurrent.futures import wait

    with ended_by(over := threading.Event()):
        future = in_background(call)
    try:
        yield future
    finally:
        over.set()
        wait([future])


def within(seconds: float, call: Callable[[], T]) -> T:
    """What a call returns that has no timeout of its own. At a TimeoutError, it is left to end when it will."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(call())
        except Exception as error:
            errors.append(error)

    (thread := threading.Thread(target=run, daemon=True)).start()  # futures take the apply cache too long to import
    for _ in range(turns := math.ceil(seconds)):  # so that a time in which we were stopped counts as one second
        thread.join(seconds / turns)
    if not results:
        raise errors[0] if errors else TimeoutError
    return results[0]


@contextmanager
def ended_by(event: threading.Event) -> Iterator[None]:
    """Have this thread's waits end, as on Ctrl-C, once `event` is set."""
    token = _ending.set(event)
    try:
        yield
    finally:
        _ending.reset(token)

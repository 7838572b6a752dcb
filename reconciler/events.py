"""Progress, as structlog events. A front end decides where they go; until it does, they go nowhere."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

Sink = Callable[[Mapping[str, Any]], None]

_sinks: list[Sink] = []


def listen(sink: Sink) -> None:
    _sinks.append(sink)


def emit(event: str, subject: str, message: str, **fields: object) -> None:
    """Report `event` (started, progress, finished, warning, notice, state) about an artwork, a golden or a tool."""
    # A converged apply reports nothing, and importing structlog would be a fifth of its time.
    import structlog

    def deliver(_logger: object, _method: str, record: Mapping[str, Any]) -> str:
        for sink in _sinks:
            sink(record)
        raise structlog.DropEvent

    stamp = structlog.processors.TimeStamper(fmt="iso")
    log = structlog.wrap_logger(None, processors=[structlog.processors.add_log_level, stamp, deliver])
    (log.warning if event == "warning" else log.info)(event, subject=subject, message=message, **fields)


@contextmanager
def doing(subject: str, what: str, reason: str = "it was asked for") -> Iterator[None]:
    """Report the start of some work and, unless it fails, its end. The first word of `what` is its kind."""
    kind, began = what.partition(" ")[0], time.monotonic()
    emit("started", subject, what, kind=kind, reason=reason)
    yield
    emit("finished", subject, what, kind=kind, seconds=round(time.monotonic() - began, 2))

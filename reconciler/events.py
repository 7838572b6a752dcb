"""Progress, as structlog events. A front end decides where they go; until it does, they go nowhere."""

from collections.abc import Callable, Mapping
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

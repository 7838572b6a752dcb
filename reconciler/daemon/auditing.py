"""Audits the watched artworks one after another, slowly enough that the works on show do not notice."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime

from reconciler.deadline import ended_by
from reconciler.errors import ReconcileError, explained
from reconciler.safekeeping.audit import Auditor
from reconciler.workbench.audits import audit_one
from reconciler.workbench.session import Session

BYTES_A_SECOND = 20e6


def keep_auditing(
    session: Session, names: Callable[[], Iterable[str]], every: float, stopping: threading.Event
) -> None:
    with suppress(KeyboardInterrupt), ended_by(stopping):
        while not stopping.wait(min(every, 60)):
            auditor = Auditor(BYTES_A_SECOND)
            for context in map(session.context, sorted(set(names()) & set(session.names()))):
                try:
                    last = context.drive.journal.ledger().audit
                    if not last or abs((datetime.now(UTC) - last.time).total_seconds()) >= every:
                        for damage in audit_one(context, auditor).damaged:
                            context.warn(str(damage))
                except (ReconcileError, OSError) as error:
                    context.warn(f"it could not be audited: {explained(error)}")

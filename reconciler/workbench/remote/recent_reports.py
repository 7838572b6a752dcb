"""Keeps each artwork's latest report. They are made in the background, so that no page waits for one."""

import threading
from concurrent import futures
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from reconciler.errors import ReconcileError, explained
from reconciler.manifest.folder import ManifestFile
from reconciler.workbench import apply, reports
from reconciler.workbench.apply_cache import ApplyRequest
from reconciler.workbench.reports import ArtworkReport
from reconciler.workbench.session import Session

FRESH = 4
"""Seconds until another look is due. A large collection gets longer."""

STALE = 10
"""After so many times that, a report is no longer shown."""


class DatedReport(NamedTuple):
    report: ArtworkReport
    time: datetime

    @property
    def age(self) -> float:
        return (datetime.now(UTC) - self.time).total_seconds()


def look(
    session: Session, name: str, manifest: ManifestFile, *, upgrade: bool = False, rebuild: bool = False
) -> ArtworkReport:
    """A manifest that does not load is a finding, like any other."""
    try:
        [report] = apply.plan(session, ApplyRequest([manifest.own_path], upgrade=upgrade), rebuild=rebuild).artworks
    except (ReconcileError, OSError) as error:
        context = session.context(name)
        if (ledger := context.drive.journal.ledger()).is_retired:
            return reports.of_a_retired_work(context, ledger)
        report = reports.of_error(context, explained(error))
        with suppress(ReconcileError, OSError):  # its machine may well be running
            report = report.model_copy(update={"power": seen.power if (seen := context.domain.see()) else None})
    return report


class RecentReports:
    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.Lock()
        self._pool = futures.ThreadPoolExecutor(3)
        self._fresh: float = FRESH
        self._seen: dict[str, DatedReport] = {}
        self._looks: dict[str, futures.Future[None]] = {}
        self._changed: dict[str, datetime] = {}

    def refresh(self, manifests: dict[str, ManifestFile], wait: float = 0) -> None:
        """Start the looks that are due."""
        with self._lock:
            self._fresh = max(FRESH, len(manifests) / 10)
            self._looks = {name: each for name, each in self._looks.items() if not each.done()}
            for name in sorted(manifests.keys() - self._recent(self._fresh).keys() - self._looks.keys()):
                self._looks[name] = self._pool.submit(self._look, name, manifests[name])
            under_way = list(self._looks.values())
        futures.wait(under_way, wait)

    def latest(self) -> dict[str, DatedReport]:
        with self._lock:
            return self._recent(self._fresh * STALE)

    def forget(self, name: str) -> None:
        """It has been acted on, so that no look begun until now counts."""
        with self._lock:
            self._changed[name] = datetime.now(UTC)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _recent(self, seconds: float) -> dict[str, DatedReport]:
        valid = ((name, each) for name, each in self._seen.items() if each.time >= self._changed.get(name, each.time))
        return {name: each for name, each in valid if each.age < seconds}

    def _look(self, name: str, manifest: ManifestFile) -> None:
        began = datetime.now(UTC)
        report = look(self._session, name, manifest)
        with self._lock:
            self._seen[name] = DatedReport(report, began)

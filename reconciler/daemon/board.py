"""What the watcher knows of its collection, for the log, the metrics, the health endpoint and the webhook."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from reconciler import events
from reconciler.drive.facts import Cure
from reconciler.workbench.reports import ArtworkReport, State

WELL: tuple[State, ...] = ("converged", "suspended")

Listener = Callable[[ArtworkReport, State | None], None]
"""Told of each change of state, with the state before."""


class Board:
    def __init__(self) -> None:
        self.listeners: list[Listener] = []
        self._reports: dict[str, ArtworkReport] = {}
        self._problems: tuple[str, ...] = ()
        self._unsaved: dict[str, str] = {}
        self._expected: set[str] | None = None
        self._lock = threading.Lock()
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"reconcile_{name}", text, labels, registry=registry)

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"reconcile_{name}", text, ("artwork", *labels), registry=registry)

        self._state = gauge("artwork_state", "1 for the state that the artwork is in.", "artwork", "state")
        self._visited = gauge("last_visit_timestamp_seconds", "When it was last looked at.", "artwork")
        self._broken = gauge("broken_manifests", "Files that do not load.")
        self._actions = counter("actions", "Actions that were carried out.", "kind")
        self._heals = counter("heals", "Attempts to heal.", "cure", "outcome")
        self._checks = counter("checks", "Routine gate runs.", "outcome")
        self._saves = counter("saves", "Routine copies of visitor data.", "outcome")
        events.listen(self._count)

    def read(self, broken: Mapping[Path, tuple[str, ...]], expected: set[str]) -> None:
        """After each reading of the folder, with the artworks that are to be reported on."""
        problems = tuple(problem for each in broken.values() for problem in each)
        for path, each in broken.items():
            for problem in (problem for problem in each if problem not in self._problems):
                events.emit("warning", path.name, problem)
        self._broken.set(len(broken))
        with self._lock:
            self._problems, self._expected = problems, expected
            for name in self._reports.keys() - expected:
                del self._reports[name]
                self._visited.remove(name)
                for state in get_args(State):
                    self._state.remove(name, state)

    def reported(self, report: ArtworkReport) -> None:
        with self._lock:
            if report.name not in (self._expected or ()):
                return
            earlier, self._reports[report.name] = self._reports.get(report.name), report
            self._visited.labels(report.name).set_to_current_time()
            for state in get_args(State):
                self._state.labels(report.name, state).set(state == report.state)
        if earlier is None or (earlier.state, earlier.problems) != (report.state, report.problems):
            message = ": ".join(filter(None, [report.state, "; ".join(report.why)]))
            events.emit("state", report.name, message, state=report.state)
        if earlier is None or earlier.state != report.state:
            for listener in self.listeners:
                listener(report, earlier.state if earlier else None)

    def attempted(self, name: str, cure: Cure | None, worked: bool) -> None:
        self._heals.labels(name, cure or "none", "worked" if worked else "failed").inc()

    def checked(self, name: str, passed: bool) -> None:
        self._checks.labels(name, "passed" if passed else "failed").inc()

    def saved(self, name: str, problem: str | None) -> None:
        self._saves.labels(name, "failed" if problem else "worked").inc()
        with self._lock:
            self._unsaved.pop(name, None)
            if problem:
                self._unsaved[name] = f"{name}: its visitor data is not being saved: {problem}"

    def health(self) -> dict[str, Any]:
        """Nothing counts as well before it has been looked at."""
        with self._lock:
            reports = [self._reports[name] for name in sorted(self._reports)]
            is_complete = self._expected == self._reports.keys()
            problems = (*self._problems, *(said for name, said in self._unsaved.items() if name in self._reports))
            healthy = is_complete and not problems and all(each.state in WELL for each in reports)
            return {"healthy": healthy, "artworks": reports, "problems": problems}

    def _count(self, event: Mapping[str, Any]) -> None:
        if event["event"] == "finished":
            self._actions.labels(event["subject"], event["kind"]).inc()

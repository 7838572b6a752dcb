"""Lists the collection's artworks with their states, and the jobs that are running on them."""

from datetime import datetime
from pathlib import Path
from typing import Any

from reconciler.document.fields import Value
from reconciler.manifest.folder import ManifestFile
from reconciler.workbench.remote.caller import Caller
from reconciler.workbench.remote.jobs import Job
from reconciler.workbench.remote.recent_reports import DatedReport
from reconciler.workbench.reports import State

GLANCE = 3
"""Seconds for which a cancelled job is waited for."""


class Card(Value):
    name: str
    title: str | None
    artist: str | None
    year: str | None
    base: str | None
    manifest: Path
    job: str | None
    """The operation that this server is running on it."""
    seen: datetime | None = None
    state: State | None = None
    """Nothing, until it has been looked at."""
    why: tuple[str, ...] = ()
    promotable: bool = False
    power: str | None = None
    touched: bool = False
    evidence: int | None = None
    """The number of the evidence that has its latest picture."""
    labels: dict[str, str] = {}
    awaits_sign_off: bool = False
    signed_off_by: tuple[str, ...] = ()
    closed: str | None = None
    retired: bool = False
    to_see_to: tuple[str, ...] = ()
    """Its warnings, and what notes say is still to do."""


class Overview(Value):
    artworks: tuple[Card, ...]
    problems: tuple[str, ...]


def collection(caller: Caller, wait: float = 10) -> Overview:
    """List the artworks, each with its state and the reasons for it. Start here."""
    found = caller.index()
    if wait:
        caller.recent_reports.refresh(found.artworks, wait)
    seen = caller.recent_reports.latest()
    busy = {job.name: job.operation for job in caller.jobs.all() if job.state == "running"}
    cards = (_card(name, each, seen.get(name), busy.get(name)) for name, each in found.artworks.items())
    overview = Overview(artworks=tuple(cards), problems=found.problems)
    caller.recent_reports.refresh(found.artworks)  # for next time; begun earlier, the looks would slow this answer
    return overview


def _card(name: str, listing: ManifestFile, seen: DatedReport | None, job: str | None) -> Card:
    known: dict[str, Any] = {key: listing.text_at("about", key) for key in ("title", "artist", "year")}
    labels = listing.value_at("labels")
    known["labels"] = {str(key): str(value) for key, value in labels.items()} if isinstance(labels, dict) else {}
    if seen:
        report = seen.report
        known["title"] = known["title"] or report.title
        known |= {"seen": seen.time, "state": report.state, "why": report.why, "promotable": report.gate.promotable}
        known |= report.model_dump(include={"power", "touched", "closed", "retired", "signed_off_by"})
        known |= {"awaits_sign_off": report.gate.awaits_sign_off, "to_see_to": (*report.warnings, *report.needs_work)}
        known |= {"evidence": report.screenshot and int(report.screenshot.parent.name)}
    return Card(name=name, base=listing.text_at("base"), manifest=listing.path, job=job, **known)


def jobs(caller: Caller) -> list[Job[Any]]:
    """List this server's latest jobs, newest first, without their events and results."""
    own = (job for job in caller.jobs.all() if not caller.is_agent or job.by == caller.session.by)
    return [job.model_copy(update={"events": (), "result": None}) for job in own]


def job(caller: Caller, id: str, wait: float = 30, after: int | None = None) -> Job[Any]:
    """Wait for a job to end, and show it with its result. With `after`, return as soon as it has a later event."""
    return caller.jobs.follow(_own(caller, id), wait, after)


def cancel(caller: Caller, id: str) -> Job[Any]:
    """Stop a job at its next wait. The next apply rolls back any step that it had begun."""
    caller.jobs.cancel(_own(caller, id))
    return caller.jobs.follow(id, GLANCE)


def _own(caller: Caller, id: str) -> str:
    if caller.jobs.follow(id).by != caller.session.by:
        caller.require("safeguards", f"job {id} is a person's")
    return id

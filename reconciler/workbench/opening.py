"""`open` and `close`: overriding the opening hours by hand, with no edit of any manifest."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from reconciler.drive.facts import OpenedOrClosed
from reconciler.drive.folder import Drive
from reconciler.engine import opening
from reconciler.engine.actions import Prune
from reconciler.engine.context import Context
from reconciler.engine.loop import converge, run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.engine.resolve import last_good
from reconciler.engine.state import Desired
from reconciler.engine.survey import Outcome, survey
from reconciler.errors import InvalidInput, NotConverged
from reconciler.manifest.hours import Hours
from reconciler.manifest.selection import Selection
from reconciler.workbench import apply, reports
from reconciler.workbench.reports import ArtworkReport, Report
from reconciler.workbench.session import NO_MATCH, Session


def open(
    session: Session, names: Sequence[str] = (), selector: str | None = None, lasting: float | None = None
) -> Report:
    """Start works that are closed. Outside their hours they stay open until the next closing time, or for so long."""

    def one(context: Context) -> ArtworkReport:
        with context.drive.locked():
            if (want := _on_show(session, context)).stopped:
                raise NotConverged(f"{want.spec.path} says `power: stopped`; remove that, and apply it")
            fact = _opening(want.exhibition.hours, context.by, lasting)
            context.record("open", "as its hours say" if fact.is_open is None else _until(fact), fact)
            return reports.of_outcome(context, converge(context, want))

    return apply.for_each(_chosen(session, names, selector), one, apply.LOOKING_JOBS)


def close(
    session: Session, names: Sequence[str] = (), selector: str | None = None, lasting: float | None = None
) -> Report:
    """Save the visitor data of works, and stop them. They stay closed until they are opened by hand, or for so long."""

    def one(context: Context) -> ArtworkReport:
        with context.drive.locked():
            fact = OpenedOrClosed(is_open=False, until=_after(lasting), by=context.by)
            context.record("close", _until(fact), fact)
            have = observe_machine(context)
            done = run_once(context, have, requests.close(have, f"{context.by} has closed it"))
            look = survey(context, want := _on_show(session, context))
            if tidying := [each for each in look.plan.actions if isinstance(each, Prune)]:  # as after a rescue
                done += run_once(context, look.have, tidying)
                look = survey(context, want)
            return reports.of_outcome(context, Outcome(look, done))

    return apply.for_each(_chosen(session, names, selector), one, apply.LOOKING_JOBS)


def _opening(hours: Hours | None, by: str, lasting: float | None) -> OpenedOrClosed:
    now = datetime.now(UTC)
    if lasting:
        return OpenedOrClosed(is_open=True, until=_after(lasting), by=by)
    if hours is None or opening.at(now, hours, None).is_open:
        return OpenedOrClosed(is_open=None, by=by)
    return OpenedOrClosed(is_open=True, until=next((closes for _, closes in hours.spans(now)), None), by=by)


def _after(seconds: float | None) -> datetime | None:
    return datetime.now(UTC) + timedelta(seconds=seconds) if seconds else None


def _until(fact: OpenedOrClosed) -> str:
    return f"until {fact.until.astimezone():%Y-%m-%d %H:%M}" if fact.until else "until further notice"


def _on_show(session: Session, context: Context) -> Desired:
    """The version that last passed its gate, with the manifest's hours; or, with no gate, the manifest."""
    try:
        now = session.desired_for(context)
    except InvalidInput:
        if shown := last_good.recall(context, None):
            return shown
        raise
    return last_good.recall(context, now) or now


def _chosen(session: Session, names: Sequence[str], selector: str | None) -> list[Context]:
    if bool(names) == (selector is not None):
        raise InvalidInput("give either the names of artworks, or --selector")
    if names:
        return [session.known(name) for name in dict.fromkeys(names)]
    selection, chosen = Selection.parse(selector, None), []
    for name in session.names():
        drive = Drive.of(session.home, name)
        applied = drive.applied()
        if applied and applied.manifest and selection.has_labels(applied.manifest.get("labels", {})):
            chosen += [] if drive.journal.ledger().is_retired else [session.context(name)]
    if not chosen:
        raise InvalidInput(NO_MATCH)
    return chosen

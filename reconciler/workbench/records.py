"""`history`, `note`, `suspend` and `resume`: the treatment record, and what people put on it."""

from collections.abc import Sequence

from reconciler.drive.facts import Noted, Suspension
from reconciler.drive.journal import Entry
from reconciler.errors import InvalidInput
from reconciler.workbench.session import Session


def history(session: Session, name: str) -> list[Entry]:
    return list(session.known(name).drive.journal.entries())


def note(session: Session, name: str, text: str, runs: bool | None, needs_work: Sequence[str]) -> Noted:
    """Record an outcome, with the good snapshot as it is now. It is a person's view, and passes no gate."""
    if not (text.strip() or needs_work or runs is not None):
        raise InvalidInput("the note is empty; give some text, --runs, --does-not-run or --needs-work")
    site = session.known(name)
    ready = site.drive.journal.ledger().ready
    outcome = Noted(runs=runs, text=text, needs_work=tuple(needs_work), snapshot=ready.name if ready else None)
    parts = [
        {True: "it runs", False: "it does not run", None: ""}[runs],
        text,
        *(f"needs work: {each}" for each in needs_work),
        f"good snapshot: {ready.name}" if ready else "",
    ]
    site.record("note", "; ".join(filter(None, parts)), outcome)
    return outcome


def suspend(session: Session, name: str, why: str) -> None:
    """Have `apply` leave the artwork alone, once any that is under way has finished."""
    site = session.known(name)
    with site.drive.locked(shared=True):
        site.record("suspend", why, Suspension(note=f"suspended by {site.by}" + (f": {why}" if why else "")))


def resume(session: Session, name: str) -> None:
    site = session.known(name)
    if site.drive.journal.ledger().suspension:
        site.record("resume", "", Suspension(note=None))

"""`history` and `note`: the treatment record."""

from collections.abc import Sequence

from reconciler.drive.facts import Noted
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

"""Finds what a drive has lost since a backup was made. Nothing on the drive itself may tell of it any more."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from reconciler.drive import facts
from reconciler.drive.journal import Journal
from reconciler.drive.ledger import RESTORING
from reconciler.engine.context import Context
from reconciler.engine.plan.requests import LOAN_OVER
from reconciler.safekeeping.audit import MISSING, Damage
from reconciler.safekeeping.vault import JOURNAL, Contents, Vault

NEVER_DELETED = ("drive/artwork/", "drive/helpers/")
"""reconcile deletes nothing here, so what has gone was lost."""


def among(gone: Iterable[str], context: Context) -> Iterator[str]:
    """Those of these places in a backup that reconcile has not emptied on purpose."""
    ledger = context.drive.journal.ledger()
    if is_erased(context):
        return
    newest = max(context.drive.kept.numbers(), default=0)
    for place in sorted(gone):
        match place.split("/"):
            case ["drive", "rescues", number, *_] if number.isdecimal():
                is_lost = int(number) in ledger.rescues
            case ["drive", "kept", number, *_] if number.isdecimal():  # a copy is thinned out only for a later one
                is_lost = int(number) > newest
            case ["drive", "evidence", number, *_] if number.isdecimal():
                is_lost = ledger.signed_off is not None and int(number) == ledger.signed_off.number
            case _:
                is_lost = place.startswith(NEVER_DELETED)
        if is_lost and "-set-aside-" not in place:
            yield place


def is_erased(context: Context) -> bool:
    ledger = context.drive.journal.ledger()
    return ledger.is_retired and LOAN_OVER in str(ledger.suspension)


def since(vault: Vault, context: Context, contents: Contents) -> Iterator[Damage]:
    """Nothing, if the backup is of another work with this name."""
    if (item := contents.items.get(JOURNAL)) is None or not vault.has(item):
        return
    journal, theirs = context.drive.journal, vault.file(item.sha256).read_bytes()
    if journal.is_lost or journal.path.read_bytes().startswith(theirs):
        gone = (place for place in contents.items if not on_the_drive(context, place).exists())
        yield from (Damage(path=on_the_drive(context, place), how=MISSING) for place in among(gone, context))
    elif is_cut_short(journal, theirs):
        yield Damage(path=journal.path, kind="journal", how="lacks lines at its end that the backup has")


def is_cut_short(journal: Journal, theirs: bytes) -> bool:
    """Whether the other goes on where this one ends, and not in another home. Audits since then count for nothing."""
    ours = journal.path.read_bytes().splitlines(keepends=True)
    shared = len(list(takewhile(set(theirs.splitlines(keepends=True)).__contains__, ours)))
    later = list(journal.entries())[shared:]
    only_audits = all(e.facts and isinstance(e.facts[0], facts.Audited | facts.Checksummed) for e in later)
    start = b"".join(ours[:shared])
    goes_on = theirs.startswith(start) and 0 < len(start) < len(theirs)
    return only_audits and goes_on and f'"what":"{RESTORING}"'.encode() not in theirs[len(start) :]


def on_the_drive(context: Context, place: str) -> Path:
    return context.drive.path / place.removeprefix("drive/")

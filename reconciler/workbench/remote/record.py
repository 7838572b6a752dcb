"""The operations on the collection's record, for callers that name places in the workspace or a backup by its name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reconciler.catalog.shelves import workspace_of
from reconciler.condition import page
from reconciler.drive import remarks
from reconciler.drive.facts import Noted, Remark
from reconciler.drive.shared_notes import SharedNotes
from reconciler.errors import InvalidInput
from reconciler.safekeeping.vault import Vault
from reconciler.workbench import audits, backups, collection, condition, loans, records
from reconciler.workbench.remote.caller import Caller, Forbidden
from reconciler.workbench.remote.transfers import Attachment
from reconciler.workbench.reports import Report

FILES_FOR_AN_AGENT = 20


def note(
    caller: Caller,
    name: str,
    text: str,
    runs: bool | None = None,
    needs_work: Sequence[str] = (),
    done: Sequence[str] = (),
    private: bool = False,
    by: str | None = None,
) -> Noted:
    """Record an outcome, even before the first apply. It is a view, and passes no gate."""
    if private and done and caller.is_agent:
        raise InvalidInput("private items are for people to close; leave `private` out")
    return records.note(caller.going_by(by).session, name, text, runs, needs_work, done, private)


def notes(caller: Caller, name: str) -> list[Remark]:
    """An artwork's notes and sign-offs, its colleagues' and borrowers' too, oldest first."""
    if name in caller.session.names():
        said = records.remarks_on_the_present_work(caller.session, name)
    else:
        said = remarks.merged(SharedNotes.of(workspace_of(caller.listing(name).own_path.parent), name).read())
    return [each for each in said if not (each.private and caller.is_agent)]


def report(caller: Caller, name: str, by: str | None = None) -> Attachment:
    """The condition report, as a page that prints."""
    caller.listing(name)
    found = condition.of(caller.going_by(by).session, name)
    if caller.is_agent:  # pictures and a long list of files would leave no room for the rest
        found = replace(found, evidence=None, most_listed=FILES_FOR_AN_AGENT)
    return Attachment(f"{name}-report.html", page.html(found).encode())


def table(caller: Caller, selector: str | None = None) -> Attachment:
    """Every artwork with its last pass, its last audit and what is still to do, as CSV."""
    found = collection.status(caller.session, selector, only=set(caller.index().artworks) if caller.is_agent else None)
    return Attachment("collection.csv", collection.as_csv(found).encode())


def share(caller: Caller) -> dict[str, int]:
    """Keep notes and sign-offs as files in the workspace from now on, for colleagues."""
    return records.begin_sharing(caller.session, _own(caller, ()))


def backup(caller: Caller, folder: str, names: Sequence[str] = (), verify: bool = False) -> backups.Backup:
    """Copy all that cannot be made again to a folder. Only what has changed is copied."""
    place = _place(caller, folder)
    if caller.is_agent and place.resolve().is_relative_to(caller.workspace) and not Vault(place).is_one:
        raise Forbidden(
            f"{folder}: an agent begins no backup in the workspace, where a work's source could give it away; "
            "name a folder in RECONCILE_BACKUPS, or ask a person to make the first backup"
        )
    return backups.backup(caller.session, place, _own(caller, names), verify=verify)


def restore(caller: Caller, folder: str, names: Sequence[str] = ()) -> Report:
    """Bring artworks that this home lacks back from a backup."""
    caller.require("plugins", "a backup may hold plugins, which run on the host")
    return backups.restore(caller.session, _place(caller, folder), names)


def audit(caller: Caller, names: Sequence[str] = (), folder: str | None = None) -> audits.Audits:
    """Read all that is stored again, and name what is damaged. With a backup's `folder`, mend it from that."""
    if folder:
        caller.require("safeguards", "mending replaces stored files")
    return audits.audit(caller.session, _own(caller, names), _place(caller, folder) if folder else None)


def hand_back(caller: Caller, name: str, folder: str, borrower: str = "", keep: bool = False) -> loans.Returned:
    """As the borrower: write the notes and visitor data to a folder for the lender, and remove this home's copies."""
    return loans.hand_back(caller.session, name, _place(caller, folder), borrower, keep=keep)


def receive(caller: Caller, name: str, folder: str) -> list[Remark]:
    """As the lender: take a borrower's notes into the record."""
    return loans.receive(caller.session, name, _place(caller, folder))


def _own(caller: Caller, names: Sequence[str]) -> Sequence[str]:
    """With none given, all that the caller may see. An empty list would mean all that the home has."""
    if names or not caller.is_agent:
        return names
    if not (own := [each for each in caller.index().artworks if each in caller.session.names()]):
        raise InvalidInput("no artwork of this workspace has been applied; `apply` one first")
    return own


def _place(caller: Caller, folder: str) -> Path:
    """In the workspace, or in the one folder beyond it that the server was given for backups."""
    allowed = caller.session.home.backups
    inside = allowed and (allowed / folder).resolve().is_relative_to(allowed) and Path(folder).is_absolute()
    try:
        return Path(folder) if inside else caller.confined(folder, is_a_backup=True)
    except Forbidden:
        places = f"the workspace {caller.workspace}" + (f", or in {allowed}" if allowed else "")
        raise Forbidden(
            f"{folder}: is not a plain folder in {places}; to use another disk, start the server with its path, "
            "as in `RECONCILE_BACKUPS=/media/disk reconcile serve`"
        ) from None

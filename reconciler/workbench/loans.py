"""`loan`: a borrower hands notes back and removes their copies, and the lender takes the notes into the record."""

import filecmp
import shutil
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from reconciler import files
from reconciler.document.fields import MIB, Value
from reconciler.drive import facts, remarks
from reconciler.drive.facts import Remark
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.errors import InvalidInput, NotConverged
from reconciler.workbench import outputs, records, space
from reconciler.workbench.session import Session

NOTES, MAX_NOTES = "notes.json", 16 * MIB
VISITOR_DATA = "visitor-data"


class LoanNotes(Value):
    format: Literal[1] = 1
    artwork: str
    """By the lender's name for it."""
    snapshot: str
    """The lender's, which the bundle had."""
    borrower: str
    remarks: tuple[Remark, ...]


class Returned(Value):
    folder: Path
    notes: int
    has_visitor_data: bool
    left: tuple[str, ...]
    """Copies that only the borrower can remove."""


def hand_back(session: Session, name: str, folder: Path, borrower: str = "", *, keep: bool = False) -> Returned:
    """Write a borrowed work's notes and visitor data to a folder. Then, unless `keep`, remove the work."""
    context = session.known(name)
    with context.drive.locked():
        applied, have = context.drive.applied(), observe_machine(context)
        if not (applied and "bundle" in applied.manifest):
            raise InvalidInput(f"{name} was not imported from a bundle, so it is no loan; see `reconcile retire`")
        why = f"{requests.LOAN_OVER}, and what goes back is in {folder.resolve()}"
        if not keep:
            _must_have_no_hand_work(context)
        if not (have.ledger.was_retired_because(why) and (folder / NOTES).exists()):  # if cut short
            run_once(context, have, [] if keep else requests.retire(have))
            _write(session, context, folder, borrower or context.by)
        if not keep:
            _must_have_no_hand_work(context)  # visitor data that could not be fetched has just become a rescue
            context.record("return the loan", "", facts.Retired(), have.ledger.retiring(context.by, why))
            run_once(context, have := observe_machine(context), requests.end_the_loan(have))
            space.free_the_images_of(context)
    left = (f"the bundle that {applied.path} names, and that manifest", "any backup of this home")
    count = len(LoanNotes.stored_in(folder / NOTES).remarks)
    return Returned(
        folder=folder, notes=count, has_visitor_data=(folder / VISITOR_DATA).exists(), left=() if keep else left
    )


def _must_have_no_hand_work(context: Context) -> None:
    if observe_machine(context).has_unsaved_work or context.drive.rescues():
        cure = f"`reconcile destroy {context.name}` saves that as a rescue; pass it on, and `rescue drop` each"
        raise NotConverged(f"{context.name} has hand work in it that may be the only copy; {cure}")


def _write(session: Session, context: Context, folder: Path, borrower: str) -> None:
    outputs.must_have_a_place(folder)
    bundle = session.desired_for(context).bundle
    assert bundle
    said = remarks.public(records.remarks_on(context))
    lent, newest = bundle.record, context.drive.kept.newest()
    notes = LoanNotes(artwork=lent.manifest.name, snapshot=lent.snapshot.name, borrower=borrower, remarks=tuple(said))
    text = notes.model_dump_json(indent=2)
    data = context.drive.kept.folder(newest.number) / "files" if newest else None
    is_written = _has_all(folder, text, data)  # by this command, before it was cut short
    if folder.resolve().is_relative_to(context.drive.path) or (any(folder.glob("*")) and not is_written):
        raise InvalidInput(f"{folder}: already has files in it, or lies in the work's drive; name a new folder")
    if not is_written:
        with files.atomic(folder) as partial:
            files.write_text(partial / NOTES, text)
            if data:
                shutil.copytree(data, partial / VISITOR_DATA)


def _has_all(folder: Path, notes: str, data: Path | None) -> bool:
    if not ((folder / NOTES).is_file() and (folder / NOTES).read_bytes() == notes.encode()):
        return False
    names = [str(each.relative_to(data)) for each in data.rglob("*") if each.is_file()] if data else []
    return not data or filecmp.cmpfiles(data, folder / VISITOR_DATA, names, shallow=False)[0] == names


def receive(session: Session, name: str, folder: Path) -> list[Remark]:
    """Take a borrower's notes into the record, each once. Returns those that were new."""
    context, path = session.known(name), folder / NOTES if folder.is_dir() else folder
    try:
        if not path.is_file() or path.stat().st_size > MAX_NOTES:
            raise InvalidInput(f"{path}: is missing, or over 16 MiB; name the folder that `loan return` wrote")
        notes = LoanNotes.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InvalidInput(f"{path}: is not what `loan return` writes, or is of a later reconcile; ask again") from None
    said = (fact for entry in context.drive.journal.entries() for fact in entry.facts)
    if not any(isinstance(fact, facts.Frozen) and fact.ready.name == notes.snapshot for fact in said):
        raise InvalidInput(
            f'{path}: is about "{notes.artwork}", in a snapshot that {name} never had; name that artwork'
        )
    known = {remarks.id_of(each) for each in context.drive.journal.ledger().remarks}
    own = (each for each in notes.remarks if remarks.id_of(each) not in known)
    new = [each.model_copy(update={"borrower": notes.borrower, "private": False}) for each in own]
    for remark in new:
        context.record(f"note by {remarks.author(remark)}", remarks.in_words(remark), facts.Received(remark=remark))
    records.share(context)
    return new

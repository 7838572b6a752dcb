"""`loan`: a borrower hands notes back and removes their copies, and the lender takes the notes into the record."""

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
from reconciler.fixity import Digests
from reconciler.workbench import outputs, records, space
from reconciler.workbench.session import Session

NOTES, MAX_NOTES = "notes.json", 16 * MIB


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
        if not keep and (have.has_unsaved_work or context.drive.rescues()):
            cure = f"`reconcile destroy {name}` saves that as a rescue; pass it on, and `rescue drop` each"
            raise NotConverged(f"{name} has hand work in it that may be the only copy; {cure}")
        if not (have.ledger.was_retired_because(requests.LOAN_OVER) and (folder / NOTES).exists()):  # if cut short
            run_once(context, have, [] if keep else requests.retire(have))
            _write(session, context, folder, borrower or context.by)
        if not keep:
            context.record("return the loan", "", facts.Retired(), have.ledger.retiring(context.by, requests.LOAN_OVER))
            run_once(context, have := observe_machine(context), requests.end_the_loan(have))
            context.drive.forget_its_images()
    if not keep:
        space.free_the_images(session.home, set(applied.built.values()))
    left = (f"the bundle that {applied.path} names, and that manifest", "any backup of this home")
    count = len(LoanNotes.stored_in(folder / NOTES).remarks)
    return Returned(
        folder=folder, notes=count, has_visitor_data=(folder / "visitor-data").exists(), left=() if keep else left
    )


def _write(session: Session, context: Context, folder: Path, borrower: str) -> None:
    outputs.must_have_a_place(folder)
    refusal = InvalidInput(f"{folder}: already has files in it, or lies in the work's drive; name a new folder")
    is_written = (folder / NOTES).is_file()  # perhaps by this command, before it was cut short
    if folder.resolve().is_relative_to(context.drive.path) or (any(folder.glob("*")) and not is_written):
        raise refusal
    bundle = session.desired_for(context).bundle
    assert bundle
    said = remarks.public(records.remarks_on(context))
    lent = bundle.record
    notes = LoanNotes(artwork=lent.manifest.name, snapshot=lent.snapshot.name, borrower=borrower, remarks=tuple(said))
    with files.atomic(folder, over=is_written) as partial:
        files.write_text(partial / NOTES, notes.model_dump_json(indent=2))
        if newest := context.drive.kept.newest():
            shutil.copytree(context.drive.kept.folder(newest.number) / "files", partial / "visitor-data")
        if is_written and Digests().tree(folder).pin != Digests().tree(partial).pin:
            raise refusal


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

"""`rename` and `retire`: keeping an artwork's record under another name, and closing it."""

import re

from reconciler.catalog.shelves import workspace_of
from reconciler.document import edits, reader
from reconciler.document.fields import NAME, NAME_IN_WORDS
from reconciler.drive import facts
from reconciler.drive.shared_notes import SharedNotes
from reconciler.engine.context import Context
from reconciler.engine.loop import converge, run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.engine.survey import survey
from reconciler.errors import InvalidInput
from reconciler.manifest.folder import read_all
from reconciler.workbench import manifest_edits, records, reports
from reconciler.workbench.reports import Report
from reconciler.workbench.session import Session


def rename(session: Session, name: str, called: str) -> Report:
    """Give an artwork another name, in its manifest too. It keeps its history, its snapshot and its sign-off."""
    if not re.fullmatch(NAME, called):
        raise InvalidInput(f'"{called[:120]}" cannot name an artwork; use {NAME_IN_WORDS}')
    new = session.context(called)
    if not new.drive.journal.ledger().is_being_renamed(name, called):
        _move(session, old := records.put_on_record(session, name), new)
        name = old.name
    with new.drive.locked():
        applied, ledger = new.drive.applied(), new.drive.journal.ledger()
        assert applied
        if applied.path.exists() and reader.value_at((document := reader.read(applied.path)).data, "name") == name:
            text = edits.rewrite(document.path, document.text, {"name": called}, {}, ())
            manifest_edits.replace(new, document, text, lambda *_: None)
        SharedNotes.of(workspace_of(applied.path.parent), name).move_to(called)
        new.record(f"renamed from {name}", "", ledger.as_before())
        try:
            look = survey(new, session.desired_for(new))
        except InvalidInput as error:  # it is renamed all the same
            return Report(artworks=(reports.of_error(new, error).model_copy(update={"error_code": 0}),))
        ready = look.have.ledger.ready
        if ready and ready.run.key == look.want.run_key:  # nothing is rebuilt for a rename
            return Report(artworks=(reports.of_outcome(new, converge(new, look.want)),))
        return Report(artworks=(reports.of_survey(new, look),))


def _move(session: Session, old: Context, new: Context) -> None:
    with old.drive.locked():
        ledger = old.drive.journal.ledger()
        if not ledger.is_being_renamed(old.name, new.name):
            _check_that_it_is_free(session, old, new)
            old.record(f"begin renaming to {new.name}", "", ledger.renaming(old.name, new.name))
        have = observe_machine(old)
        run_once(old, have, requests.rename(have, new.name))


def _check_that_it_is_free(session: Session, old: Context, new: Context) -> None:
    """The work's own manifest may have the new name already, where a colleague has renamed it."""
    applied = old.drive.applied()
    beside = {each.path: each.text_at("name") for each in read_all([applied.path.parent])} if applied else {}
    own = beside.pop(applied.path, None) if applied else None
    taken = {each.casefold() for each in (*session.names(), *filter(None, beside.values()))} - {old.name.casefold()}
    if new.name.casefold() in taken or new.drive.path.exists() or new.folder.path.exists():
        raise InvalidInput(f'there is already an artwork "{new.name}"; choose another name')
    if (
        applied
        and own != new.name
        and (notes := SharedNotes.of(workspace_of(applied.path.parent), new.name).path).exists()
    ):
        raise InvalidInput(f"{notes}: has the notes of another work; choose another name")


def retire(session: Session, name: str, why: str = "") -> None:
    """Close an artwork's record. Its machine is switched off, and nothing is deleted; `resume` opens it again."""
    context = records.put_on_record(session, name)
    with context.drive.locked():
        have = observe_machine(context)
        run_once(context, have, requests.retire(have))
        if not have.ledger.is_retired:
            context.record("retire", why, facts.Retired(), have.ledger.retiring(context.by, why))

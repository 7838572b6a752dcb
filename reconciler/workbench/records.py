"""`history`, `note`, `suspend` and `resume`: reading an artwork's journal, and adding to it by hand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from reconciler import probes
from reconciler.catalog.shelves import workspace_of
from reconciler.drive import remarks
from reconciler.drive.facts import HandedBack, Noted, Remark, Suspension
from reconciler.drive.folder import Applied
from reconciler.drive.journal import JournalEntry
from reconciler.drive.shared_notes import SharedNotes
from reconciler.engine.actions import Intake, SetRecordAside
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan.identity import is_another_work
from reconciler.engine.resolve import masters
from reconciler.engine.state import Desired
from reconciler.engine.survey import survey
from reconciler.errors import InvalidInput, NotConverged, ReconcileError, explained
from reconciler.workbench.session import Session


def history(session: Session, name: str) -> Iterator[JournalEntry]:
    """Read as it is wanted, since years of watching make a long journal."""
    return session.known(name).drive.journal.entries()


def note(
    session: Session,
    name: str,
    text: str,
    runs: bool | None,
    needs_work: Sequence[str],
    done: Sequence[str] = (),
    private: bool = False,
) -> Noted:
    """Record an outcome, with the good snapshot as it is now. It is a person's view, and passes no gate."""
    if not (text.strip() or needs_work or done or runs is not None):
        raise InvalidInput("the note is empty; give some text, --runs, --does-not-run, --needs-work or --done")
    if not all(map(str.strip, (*needs_work, *done))):
        raise InvalidInput("an item of the note is blank; give its words, or leave it out")
    context = _of_the_present_work(session, name)
    ready, said = context.drive.journal.ledger().ready, remarks_on(context)
    # A note repeats the item that it closes, so only a private one can close a private item.
    still_open = remarks.still_to_do(said if private else remarks.public(said))
    outcome = Noted(
        runs=runs,
        text=text,
        needs_work=tuple(needs_work),
        snapshot=ready.name if ready else None,
        done=tuple(_the_item(each, still_open) for each in done),
        private=private,
    )
    remark = remarks.in_fact(outcome, datetime.now(UTC), context.by, "")
    assert remark
    why = remarks.in_words(remark) + (f"; good snapshot: {ready.name}" if ready else "")
    context.record("private note" if private else "note", why, outcome)
    share(context)
    return outcome


def _of_the_present_work(session: Session, name: str) -> Context:
    """The record of the work that the manifest describes today. An earlier work's is set aside, as `apply` would."""
    context = session.on_record(name)
    if (want := _described(session, context)) is None:
        return context
    if is_another_work(want, observe_machine(context)):
        with context.drive.locked():
            if (look := survey(context, want)).plan.obstacles:
                raise NotConverged(f"{context.name}: {look.plan.obstacles[0]}")
            run_once(context, look.have, (each for each in look.plan.actions if isinstance(each, SetRecordAside)), want)
        context = session.on_record(str(want.spec.path))
    _accession(context, want)
    return context


def put_on_record(session: Session, name: str) -> Context:
    """With its originals on the drive, even if it has never been applied."""
    context = session.on_record(name)
    want = _described(session, context) if _is_only_noted(context) else None
    if want and not is_another_work(want, observe_machine(context)):
        _accession(context, want)
    return context


def _described(session: Session, context: Context) -> Desired | None:
    with suppress(ReconcileError, OSError):  # a work whose manifest is gone or broken still takes notes
        return session.desired_for(context)
    return None


def _is_only_noted(context: Context) -> bool:
    return bool((applied := context.drive.applied()) and applied.is_only_noted)


def _accession(context: Context, want: Desired) -> None:
    """Keep the description and the originals of a work that has not been applied, for reports, backups and audits."""
    if not _is_only_noted(context):
        return
    drive, about = context.drive, want.spec.manifest.about
    try:
        with drive.locked(patient=False):
            if (earlier := drive.applied()) and earlier.is_only_noted:  # an apply may just have ended
                drive.record(Applied.for_a_note(want.spec.path, about, earlier.copies), about)
                _take_in_the_originals(context, want)
                drive.record(Applied.for_a_note(want.spec.path, about, want.applied.copies), about)
    except (ReconcileError, OSError) as error:  # which must not cost the note
        context.warn(f"its files were not copied to the drive: {explained(error)}")


def _take_in_the_originals(context: Context, want: Desired) -> None:
    if damage := next(masters.damage(want.spec, context.drive, want.sources), None):
        raise NotConverged(damage)
    originals = (each for each in want.sources.values() if each.shelf == "artwork")
    new = (each for each in originals if not each.is_on(context.drive, context.home.digests))
    if intake := [Intake(each, reason="the drive keeps the work's originals and documents") for each in new]:
        run_once(context, observe_machine(context), intake, want)


def _the_item(words: str, still_open: list[str]) -> str:
    found = [words] if words in still_open else [each for each in still_open if words.casefold() in each.casefold()]
    if len(found) != 1:
        listed = "; ".join(found or still_open) or "there are none"
        raise InvalidInput(f'--done "{words}" is part of {"several" if found else "none"} of the open items: {listed}')
    return found[0]


def remarks_on(context: Context) -> list[Remark]:
    """The notes and sign-offs of this home, and those that colleagues have put in the workspace."""
    shared = _shared_notes(context)
    return remarks.merged(context.drive.journal.ledger().remarks, shared.read() if shared else ())


def remarks_on_the_present_work(session: Session, name: str) -> list[Remark]:
    """None, where the name has gone to another work whose record has yet to begin."""
    context = session.context(name)
    with suppress(ReconcileError, OSError):  # notes can be read on a host whose libvirt is broken
        if _has_a_successor(session, context):
            return []
    return remarks_on(context)


def share(context: Context) -> int:
    """Write any that the workspace lacks into it, if it keeps them. Returns how many."""
    shared = _shared_notes(context)
    return shared.add(context.drive.journal.ledger().remarks) if shared and shared.is_in_use else 0


def begin_sharing(session: Session, names: Sequence[str] = ()) -> dict[str, int]:
    """Keep notes and sign-offs as files in the workspace from now on, and write those so far."""
    contexts = [session.known(name) for name in names or session.names()]
    manifests = {} if names else session.manifests()
    if not (contexts or manifests):
        raise InvalidInput(f"{session.folder.absolute()}: has no manifests; go to the folder that has them")
    for name, manifest in manifests.items():
        SharedNotes.of(workspace_of(manifest.path.parent), name).begin()
    for context in contexts:
        if shared := _shared_notes(context):
            shared.begin()
        else:
            context.warn("its manifest has moved, so its notes are not shared; note or apply it where it is now")
    return {each.name: 0 if _has_a_successor(session, each) else share(each) for each in contexts}


def _has_a_successor(session: Session, context: Context) -> bool:
    want = _described(session, context)
    return want is not None and is_another_work(want, observe_machine(context))


def _shared_notes(context: Context) -> SharedNotes | None:
    applied = context.drive.applied()
    is_there = applied and probes.is_folder(applied.path.parent)
    return SharedNotes.of(workspace_of(applied.path.parent), context.name) if applied and is_there else None


def suspend(session: Session, name: str, why: str) -> None:
    """Have `apply` leave the artwork alone, once any that is under way has finished."""
    context = session.known(name)
    with context.drive.locked(shared=True):
        context.record("suspend", why, context.drive.journal.ledger().suspending(context.by, why))


def resume(session: Session, name: str) -> None:
    context = session.known(name)
    ledger = context.drive.journal.ledger()
    if ledger.controls_are_taken:
        context.warn(f"it was {ledger.suspension}; the controls are taken back too")
    if ledger.suspension or ledger.position.restored:
        context.record("resume", "", Suspension(note=None), *([HandedBack()] if ledger.position.restored else []))

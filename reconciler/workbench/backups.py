"""`backup` and `restore`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reconciler import events, files
from reconciler.deadline import Deadline
from reconciler.document.fields import Value
from reconciler.engine.context import Context
from reconciler.engine.loop import converge, run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.engine.resolve import last_good
from reconciler.engine.survey import survey
from reconciler.errors import Damaged, InvalidInput, ReconcileError, explained, problems_of, suggest
from reconciler.home import Home
from reconciler.safekeeping import backup as copying
from reconciler.safekeeping import holdings
from reconciler.safekeeping import restore as restoring
from reconciler.safekeeping.vault import Contents, Vault
from reconciler.workbench import outputs, reports
from reconciler.workbench.reports import ArtworkReport, Report
from reconciler.workbench.session import Session

MAX_ON_RECORD = 20


class BackedUp(Value):
    name: str
    files: int = 0
    bytes: int = 0
    copied: int = 0
    """Bytes that this backup had to read."""
    problems: tuple[str, ...] = ()


class Backup(Value):
    folder: Path
    artworks: tuple[BackedUp, ...]
    problems: tuple[str, ...] = ()
    """With the imported goldens, or with what the folder has of other artworks."""

    @property
    def faults(self) -> tuple[str, ...]:
        return (*(f"{each.name}: {said}" for each in self.artworks for said in each.problems), *self.problems)


def backup(session: Session, folder: Path, names: Sequence[str] = (), *, verify: bool = False) -> Backup:
    """Copy all that cannot be made again to a folder. The works go on running, and only what has changed is copied."""
    contexts, vault = [session.known(name) for name in names or session.names()], Vault(folder.absolute())
    _check_the_place(session, vault, contexts)
    vault.begin()
    with files.locked(vault.path / ".lock", wait=lambda: Deadline(3600).tries(every=0.5)):
        for damaged in vault.drop_the_damaged() if verify else ():
            events.emit("warning", "backup", f"{damaged} had changed in the backup, and is set aside; check that disk")
        for context in contexts:
            _follow_a_rename(vault, context)
        done = tuple(_back_up(vault, context) for context in contexts)
        problems = [] if names else _back_up_the_goldens(vault, session.home)
        if verify:
            problems += (each for name in vault.all_listed() for each in _lacks(vault, name))
    return Backup(folder=vault.path, artworks=done, problems=tuple(problems))


def _back_up_the_goldens(vault: Vault, home: Home) -> list[str]:
    earlier = _earlier(vault, None)
    done = copying.of_the_imported_goldens(vault, home, earlier)
    done.contents.items = earlier.items | done.contents.items
    if done.contents != earlier:
        vault.write_list(None, done.contents)
    return [f"{each}; run `reconcile audit`" for each in done.damage]


def _earlier(vault: Vault, name: str | None) -> Contents:
    try:
        return vault.contents(name)
    except InvalidInput:
        if (listed := vault.list_of(name)).exists():
            said = f"the backup's list was damaged, and is made again; it is now {files.set_aside(listed)}"
            events.emit("warning", name or "backup", said)
        return Contents()


def _lacks(vault: Vault, name: str | None) -> Iterable[str]:
    try:
        return list(restoring.lacks(vault, name, vault.contents(name)))
    except InvalidInput as error:
        return error.problems


def _check_the_place(session: Session, vault: Vault, contexts: Sequence[Context]) -> None:
    outputs.must_have_a_place(vault.path / "README.txt")
    place, home = vault.path.resolve(), session.home
    if any(place.is_relative_to(each) for each in (home.path, home.drives)):
        raise InvalidInput(f"{vault.path}: lies inside the home that it is to protect; name a folder on another disk")
    for context in contexts:
        try:
            applied = context.drive.applied()
        except Damaged:  # which the backup of that work then says
            continue
        if applied and any(place.is_relative_to((applied.path.parent / each).resolve()) for each in applied.copies):
            raise InvalidInput(f"{vault.path}: lies inside a work, which is never changed; name another folder")
    others = (each for each in vault.path.glob("[!.]*") if each.name != "lost+found")
    if not vault.is_one and any(others):
        raise InvalidInput(f"{vault.path}: has other files in it, and is no backup; name a new or empty folder")


def _back_up(vault: Vault, context: Context) -> BackedUp:
    """Copying takes long, so it is first done with no lock. It is done again, with one, if anything has happened."""
    drive = context.drive
    try:
        earlier = _earlier(vault, context.name)
        copying.check_that_it_follows(vault, context, earlier)
        with events.doing(context.name, "backup"):
            _bring_the_drive_up_to_date(context)
            size, done = drive.journal.path.stat().st_size, copying.of_an_artwork(vault, context, earlier)
            first, copied = done.contents, done.copied
            with drive.locked(shared=True), files.locked(drive.kept.path / ".lock"):
                if done.damage or done.copied or drive.journal.path.stat().st_size != size:
                    both = earlier if done.damage else replace(earlier, items=earlier.items | first.items)
                    done = copying.of_an_artwork(vault, context, both)
                    copied += done.copied
                if done.contents != earlier:  # the record may have been damaged or set aside while we waited
                    copying.check_that_it_follows(vault, context, earlier)
            if done.contents != earlier:
                vault.replace_list(context.name, earlier, done.contents, first)
    except (ReconcileError, OSError) as error:
        return BackedUp(name=context.name, problems=problems_of(explained(error)))
    items = done.contents.items.values()
    cure = f"run `reconcile audit {context.name} --mend-from {vault.path}`"
    problems = tuple(f"{each}; {cure}" for each in done.damage[:MAX_ON_RECORD])
    return BackedUp(
        name=context.name, files=len(items), bytes=sum(e.size for e in items), copied=copied, problems=problems
    )


def _follow_a_rename(vault: Vault, context: Context) -> None:
    for name in context.drive.journal.ledger().earlier_names:
        with suppress(InvalidInput):
            if not vault.list_of(context.name).exists():
                copying.check_that_it_follows(vault, context, vault.contents(name))
                if (sound := vault.list_before_damage(name)).exists():
                    sound.rename(vault.list_before_damage(context.name))
                vault.list_of(name).rename(vault.list_of(context.name))


def _bring_the_drive_up_to_date(context: Context) -> None:
    """With any hand work and visitor data that only the machine has."""
    with context.drive.locked():
        holdings.record_what_has_no_checksum(context)
        have = observe_machine(context)
        run_once(context, have, requests.save_for_a_backup(have))


def restore(session: Session, folder: Path, names: Sequence[str] = (), *, start: bool = True) -> Report:
    """Bring artworks from a backup into a home that lacks them, and converge each on the snapshot that it had."""
    vault = Vault.opened(folder.absolute())
    if unknown := [name for name in names if name not in vault.names()]:
        raise InvalidInput(f'{folder}: has no artwork "{unknown[0]}"; {suggest(unknown[0], vault.names())}')
    chosen: Sequence[str | None] = names or vault.all_listed()
    if not chosen:
        raise InvalidInput(f"{folder}: has no artwork, since its first backup was cut short; make it again")
    if problems := [problem for name in chosen for problem in _hindrances(session, vault, name)]:
        raise InvalidInput(*problems)
    staging = restoring.Staging(vault, session.home)
    try:
        for name in chosen:
            staging.images(vault.contents(name))
        for name in filter(None, chosen):
            with events.doing(name, "restore"):
                staging.artwork(
                    session.context(name), contents := vault.contents(name), f"{vault.path}, of {contents.time}"
                )
        staging.finish()
    finally:
        staging.clear()
    session.home.create()
    return Report(artworks=tuple(_put_on_show(session, session.context(name), start) for name in filter(None, chosen)))


def _hindrances(session: Session, vault: Vault, name: str | None) -> Iterator[str]:
    if name and name.casefold() in map(str.casefold, session.names()):
        cure = f"name only the others, or mend it with `reconcile audit {name} --mend-from {vault.path}`"
        yield f"{session.context(name).drive.path}: this home already has {name}; {cure}"
    yield from restoring.lacks(vault, name, vault.contents(name))


def _put_on_show(session: Session, context: Context, start: bool) -> ArtworkReport:
    """Only ever on the snapshot that was restored. A manifest that asks for something else waits for an `apply`."""
    try:
        with context.drive.locked():
            try:
                want, away = session.desired_for(context), None
            except InvalidInput as error:
                want, away = None, error
            ready = context.drive.journal.ledger().ready
            is_the_same = want and ready and (want.run_key, want.expectations) == (ready.run.key, ready.expectations)
            shown = want if is_the_same else last_good.recall(context, want)
            outcome = converge(context, shown) if shown and start else None
            if outcome and (is_the_same or outcome.error or away):
                report = reports.of_outcome(context, outcome)
                return report.model_copy(update={"warnings": (*report.warnings, *(away.problems if away else ()))})
            if want:
                return reports.of_survey(context, survey(context, want))
            blocked = reports.of_error(context, away or InvalidInput())
            return blocked.model_copy(update={"error_code": 0})  # it is restored all the same
    except (ReconcileError, OSError) as error:
        return reports.of_error(context, explained(error))

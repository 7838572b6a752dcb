"""`audit`, and mending from a backup."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from reconciler import events, files
from reconciler.document.fields import Value
from reconciler.drive import facts
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.errors import InvalidInput
from reconciler.safekeeping import holdings, losses, mending
from reconciler.safekeeping.audit import Auditor, Damage
from reconciler.safekeeping.mending import Mender
from reconciler.safekeeping.restore import Staging
from reconciler.safekeeping.vault import Vault
from reconciler.workbench.backups import MAX_ON_RECORD
from reconciler.workbench.session import Session


class AuditResult(Value):
    name: str
    files: int
    bytes: int
    damaged: tuple[Damage, ...]
    mended: tuple[Path, ...] = ()
    first_checksummed: int = 0
    """Snapshots, rescues and folders of evidence that had no checksum until now."""


class Audits(Value):
    artworks: tuple[AuditResult, ...]
    damaged_goldens: tuple[Damage, ...] = ()
    """Among the imported ones, which no artwork may use yet."""

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(map(str, (*(damage for each in self.artworks for damage in each.damaged), *self.damaged_goldens)))


def audit(session: Session, names: Sequence[str] = (), mend_from: Path | None = None) -> Audits:
    """Read all that is stored again, compare it with its checksums, and record the result."""
    vault, auditor = Vault.opened(mend_from.absolute()) if mend_from else None, Auditor()
    found = tuple(audit_one(session.known(name), auditor, vault) for name in names or session.names())
    return Audits(artworks=found, damaged_goldens=() if names else tuple(_in_the_goldens(session, auditor, vault)))


def _in_the_goldens(session: Session, auditor: Auditor, vault: Vault | None) -> Iterator[Damage]:
    for damage in list(auditor.in_the_imported_goldens(session.home)):
        with suppress(InvalidInput):
            if vault and mending.an_imported_golden(vault, session.home, damage):
                events.emit("warning", "audit", f"{damage}, and was mended")
                continue
        yield damage


def audit_one(context: Context, auditor: Auditor, vault: Vault | None = None) -> AuditResult:
    """With no lock, which would hold up a cure. So what looks damaged is looked at again, with one."""
    mender, mended = _mender(vault, context) if vault else None, list[Path]()

    def look() -> list[Damage]:
        lost = losses.since(mender.vault, context, mender.contents) if mender else ()
        return list({each.path: each for each in (*lost, *auditor.damage(context))}.values())

    with events.doing(context.name, "audit"):
        with context.drive.locked(shared=True):
            first = holdings.record_what_has_no_checksum(context)
        files_before, size_before, damage = auditor.files, auditor.size, look()
        count, size = auditor.files - files_before, auditor.size - size_before
        if damage:
            with context.drive.locked(shared=not mender):
                damage = look()
                while mender and (now := {_mend(mender, e) for e in damage if e.path not in mended} - {None, *mended}):
                    mended += sorted(filter(None, now))
                    damage = look()  # a mended list may name more
    fact = facts.Audited(time=datetime.now(UTC), files=count, damaged=tuple(map(str, damage[:MAX_ON_RECORD])))
    found = [f"{count} files were read", *(f"{each} was mended" for each in mended[:MAX_ON_RECORD]), *fact.damaged]
    if not context.drive.journal.is_lost:  # a new one would hide that it is lost
        context.record("audit found damage" if damage else "audit passed", "; ".join(found), fact)
    return AuditResult(
        name=context.name, files=count, bytes=size, damaged=tuple(damage), mended=tuple(mended), first_checksummed=first
    )


def _mender(vault: Vault, context: Context) -> Mender | None:
    try:
        return Mender(vault, context, vault.contents(context.name))
    except InvalidInput as error:
        context.warn(str(error))
        return None


def _mend(mender: Mender, damage: Damage) -> Path | None:
    try:
        match damage.kind:
            case "file":
                return mender.file(damage.path, damage.sha256)
            case "link":
                return mender.link(damage.path)
            case "journal":
                return mender.journal()
            case "save-points":
                return mender.save_points()
            case "snapshot":
                return damage.path if _mend_the_snapshot(mender) else None
            case "master":  # the user's own, which is never written to
                return None
    except InvalidInput as error:
        mender.context.warn(str(error))
        return None


def _mend_the_snapshot(mender: Mender) -> bool:
    context, contents = mender.context, mender.contents
    ready = context.drive.journal.ledger().ready
    if not (ready and f"machine/{ready.build:04}/snapshots/{ready.name}.json" in contents.items):
        return False
    with suppress(InvalidInput):  # what says that it is damaged may be what is damaged
        mender.file(context.drive.checksums(ready.name))
    if not any(Auditor().in_the_snapshot(context)):
        return True
    context.folder.path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=files.PARTIAL, dir=context.folder.path) as scratch:
        Staging(mender.vault, context.home).machine(context, contents, machine := Path(scratch, "machine"))
        have = observe_machine(context)
        run_once(context, have, requests.replace_the_build(have, machine / f"{ready.build:04}"))
    return True

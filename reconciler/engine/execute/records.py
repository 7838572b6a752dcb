"""The actions that move, replace or erase what is stored under an artwork's name."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime

from reconciler import files
from reconciler.drive import facts
from reconciler.drive.folder import FOLDERS
from reconciler.drive.shared_notes import SharedNotes
from reconciler.engine import actions
from reconciler.engine.context import Context
from reconciler.engine.state import Desired, Observed


def rename(action: actions.Rename, context: Context, have: Observed) -> None:
    _move(context, action.name)
    context.drive.path.rename(_under(context, action.name).drive.path)


def set_record_aside(action: actions.SetRecordAside, context: Context, want: Desired, have: Observed) -> None:
    """The new drive gets the very lock that we hold on the old one."""
    drive, name = context.drive, f"{context.name[:70]}.retired-{datetime.now(UTC):%Y-%m-%d}-{secrets.token_hex(2)}"
    if not have.ledger.is_retired:
        context.record(
            "retire", action.reason, facts.Retired(), have.ledger.retiring(context.by, "its name was reused")
        )
    _move(context, name)
    about = want.spec.manifest.about
    new_work = about.accession or about.title or " ".join(each.place for each in want.stored_inputs)
    SharedNotes.of(want.spec.catalog.workspace, context.name).make_way(name, new_work)
    with files.atomic(drive.path) as fresh:
        fresh.mkdir()
        (fresh / ".lock").hardlink_to(drive.path / ".lock")
        (drive.path.rename(_under(context, name).drive.path) / ".lock").unlink()
    context.warn(f"the record of the earlier work with this name is now that of {name}")


def _move(context: Context, name: str) -> None:
    """All but the drive, which goes last. Until it has, the move can be begun again."""
    context.power_off()
    context.domain.undefine()
    context.end_trial()
    context.record(f"rename to {name}", "", facts.Renamed(earlier=context.name))
    context.gateway.config.unlink(missing_ok=True)  # which has the drive's path in it
    if context.folder.path.exists():
        context.folder.path.rename(_under(context, name).folder.path)


def _under(context: Context, name: str) -> Context:
    return replace(context, name=name)


def replace_build(action: actions.ReplaceBuild, context: Context, have: Observed) -> None:
    """The damaged one is kept, since it may hold a person's own snapshots."""
    context.power_off()
    context.domain.undefine()
    context.record(str(action), action.reason, facts.Recovered())
    for disc in action.folder.parent.glob("discs/*"):
        if not (context.folder.discs / disc.name).exists():
            files.link_or_copy(disc, context.folder.discs / disc.name)
    if (target := context.folder.path / action.folder.name).exists():
        context.warn(f"the damaged disks are kept in {files.set_aside(target)}, until you delete them")
    action.folder.rename(target)


def erase(action: actions.Erase, context: Context, have: Observed) -> None:
    context.record(str(action), action.reason)
    for name in (*FOLDERS, "evidence", "rescues", "kept", "damaged", "save-points.git"):
        files.remove(context.drive.path / name)

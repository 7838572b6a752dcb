"""The actions that save a machine's state as a checkpoint, a ready snapshot or a rescue, and that delete old ones."""

from datetime import UTC, datetime

from reconciler import files
from reconciler.document.fields import format_size
from reconciler.drive import checksums, facts
from reconciler.drive.changes import Changes
from reconciler.drive.folder import Rescue
from reconciler.drive.kept import Visitors
from reconciler.drive.traffic import Tally
from reconciler.engine import actions
from reconciler.engine.context import Context
from reconciler.engine.resolve import last_good
from reconciler.engine.state import Desired, Observed
from reconciler.errors import HostError, NotConverged
from reconciler.guest import visitors
from reconciler.guest.agent import LONG_PATIENCE
from reconciler.guest.comparing import Comparison
from reconciler.guest.wire import GuestError
from reconciler.machine import copies, overlays
from reconciler.machine.booted import Booted
from reconciler.machine.snapshot_checksums import SnapshotChecksums
from reconciler.machine.values import Snapshot
from reconciler.manifest.spec import guest_path


def checkpoint(action: actions.Checkpoint, context: Context, want: Desired, have: Observed) -> None:
    assert have.machine
    name = Snapshot.name_for("checkpoint", action.key)
    snapshot = Snapshot(name=name, role="checkpoint", key=action.key, discs=have.machine.discs)
    context.domain.take_snapshot(have.build, snapshot)
    context.record(name.replace("-", " ", 1), action.reason)
    if want.warm and action.key == want.chain[0] and not (have.has_booted_state or have.machine.discs):
        Booted.of(context.home, want.blueprint).keep(context.folder, have.build, name)


def freeze(action: actions.Freeze, context: Context, want: Desired, have: Observed) -> None:
    assert have.position.run
    take_ready(context, want, have, have.position.run, action.reason)


def take_ready(
    context: Context, want: Desired, have: Observed, run: facts.Run, reason: str, rescue: int | None = None
) -> None:
    """Make the running machine the ready snapshot.

    `rescue` is the number of the rescue that holds its hand work, if any. A run that was finished by hand stays so.
    """
    assert have.machine
    name, key, earlier = Snapshot.name_for(want.spec.manifest.snapshot, run.key), want.chain[-1], have.ledger.ready
    if "sync" in want.spec.golden.capabilities and (agent := context.agent(want.blueprint)):
        agent.tell("sync", timeout=LONG_PATIENCE)  # or its disks could not be booted without its memory
    snapshot = Snapshot(name=name, role="ready", key=key, discs=have.machine.discs)
    context.domain.take_snapshot(have.build, snapshot)
    checksummed = SnapshotChecksums.of(context.folder.build(have.build.number), snapshot)
    files.write_text(context.drive.checksums(name), checksummed.model_dump_json())
    files.write_text(context.drive.changes(name), _changes(context, want, have).model_dump_json())
    last_good.store(context, want, name)
    files.write_text(context.drive.visitors(name), _visitors(context, want, have).model_dump_json())
    is_cure = context.unattended and have.ledger.settled == want.revision
    ready = facts.Ready(
        name=name,
        build=have.build.number,
        run=run,
        expectations=want.expectations,
        rescue=rescue or (earlier.rescue if earlier and earlier.holds(run) else None),
        evidence=have.ledger.verdict.number if have.ledger.verdict else None,
        tally=context.gateway.tally() if want.gateway else Tally(),
        stands_for=(earlier.stands_for or earlier.name) if earlier and is_cure else None,
    )
    what = f"snapshot {name}" + (", finished by hand" if ready.by_hand else "")
    recorded: list[facts.Fact] = [facts.Reached(key=key, run=run), facts.Frozen(ready=ready)]
    if run.signed_off_by:
        approval = facts.Approved(snapshot=name, expectations=want.expectations, by=run.signed_off_by)
        recorded.append(approval.model_copy(update={"is_second_person": True, "is_the_lenders": True}))
    context.record(what, reason, *recorded)
    last_good.drop_all_but(context, name)


def _changes(context: Context, want: Desired, have: Observed) -> Changes:
    golden, source, agent = want.spec.golden, want.spec.manifest.artwork.source, context.agent(want.blueprint)
    if want.bundle and want.bundle.record.treatment:
        return want.bundle.record.treatment.changes
    if not source:
        return Changes(limit="What the guest has written to its discs is not compared." if want.carriers else None)
    if not (agent and golden.agent):
        return Changes(limit=f"Its files were not compared, since {golden.id} has no agent.")
    if "checksum" not in golden.capabilities:
        return Changes(limit=f"Its files were not compared, since the agent of {golden.id} cannot do that.")
    work, folder = want.sources[source], guest_path(golden, golden.agent.work_folder).as_posix()
    comparison = Comparison(agent, folder, work.copy_on(context.drive), work.tree.members, want.keep)
    return comparison.changes(reads_all=have.touched or bool(have.ledger.ready and have.ledger.ready.by_hand))


def _visitors(context: Context, want: Desired, have: Observed) -> Visitors:
    paths, agent = have.position.kept, context.agent(want.blueprint)
    try:
        found = (each for root in paths if agent for each in visitors.listing(agent, root))
        return Visitors(paths=paths, files={path: info.size for path, info in found if info.kind == "file"})
    except GuestError:
        return Visitors(paths=paths)


def rescue(action: actions.SaveRescue, context: Context, have: Observed) -> None:
    save_rescue(context, have, action.reason, None if action.idle_build else have.position.run, action.idle_build)


def account_for(context: Context, have: Observed) -> None:
    """Take a machine that was started behind our back onto the record, as touched."""
    if have.is_unaccounted_for and have.current_build is not None:
        kept = have.position.kept if have.current_build == have.position.build else ()
        started = facts.Started(build=have.current_build, stamp=have.machine.stamp if have.machine else None, kept=kept)
        why = "it was started outside reconcile"
        context.record("found the machine in an unknown state", why, started, facts.Touched())
        context.folder.witness.unlink(missing_ok=True)


def save_rescue(context: Context, have: Observed, reason: str, run: facts.Run | None, of: int | None = None) -> int:
    """Copy the machine as it stands to the drive, or else the idle build `of`. Returns the rescue's number."""
    which = of or have.current_build
    assert which is not None
    _check_room(context)
    account_for(context, have)
    is_running = have.is_on and not of
    build = overlays.read_build(context.folder, which) or (context.domain.running_build() if is_running else None)
    if build is None:
        path = context.folder.build(which)
        raise HostError(f"{path} may hold hand work but has lost its build.json; move it somewhere safe")
    number = context.drive.next_rescue()
    with files.atomic(context.drive.rescue(number)) as folder:
        memory = copies.copy_out(context.domain, build, have.machine, folder)
        now, golden = datetime.now(UTC), build.blueprint.golden
        tally = context.gateway.traffic.tally() if memory and build.blueprint.needs_gateway else None
        record = Rescue(number=number, time=now, reason=reason, golden=golden, run=run, memory=memory, tally=tally)
        files.write_text(folder / "rescue.json", record.model_dump_json(indent=2))
        checksums.record(folder)
    context.record(f"rescue {number}", reason, *([] if of else [facts.Rescued(rescue=number)]))
    cure = f"`reconcile rescue restore {context.name} {number}` brings it back"
    context.warn(f"the machine is saved as a rescue ({reason}); {cure}")
    return number


def _check_room(context: Context) -> None:
    """No rescue is ever deleted unasked, so the only bound on them is to make no more."""
    rescues, budget = context.drive.path / "rescues", context.home.rescue_budget
    if context.unattended and rescues.exists() and files.disk_usage(rescues) >= budget:
        raise NotConverged(
            f"the machine must be rescued first, and its rescues already take the {format_size(budget)} allowed; "
            "`reconcile rescue drop` some, or raise RECONCILE_RESCUE_BUDGET"
        )


def prune(action: actions.Prune, context: Context, have: Observed) -> None:
    """Delete these snapshots and builds, and then each disc that nothing needs any more."""
    for number in action.builds:  # first, since on a full disk all that follows needs the room
        files.remove(context.folder.build(number))
    for name in action.snapshots:
        context.domain.delete_snapshot(have.build, name)
    if action.spent:
        context.record(f"{action} {', '.join(action.spent)}", action.reason)
    in_drives = have.machine.discs if have.machine else {}
    for path in list(overlays.unused_files(context.folder, set(action.needed_discs), in_drives)):
        files.remove(path)

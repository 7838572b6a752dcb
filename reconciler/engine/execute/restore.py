"""Starting a machine from saved state: a snapshot, the golden's booted state, a bundle or a rescue.

`_restore` is the one sequence that all of them follow. Each action only says where its state differs from the others.
"""

from collections.abc import Callable
from dataclasses import dataclass

from reconciler import files
from reconciler.drive import facts
from reconciler.drive.traffic import Tally
from reconciler.engine import actions
from reconciler.engine.context import Context
from reconciler.engine.execute import bundles, gateway, startup, steps, visitor_data
from reconciler.engine.execute.power import before_discarding, first_discs
from reconciler.engine.observe import observe_machine
from reconciler.engine.state import Desired, Observed
from reconciler.machine import acceleration, copies, overlays
from reconciler.machine.booted import Booted
from reconciler.machine.domain import SnapshotUnloadable
from reconciler.machine.folder import SYSTEM_DISK
from reconciler.machine.values import Build, Snapshot
from reconciler.manifest.expectations import Network


@dataclass(frozen=True, kw_only=True)
class SavedState:
    build: Build
    key: str | None
    """The link of the chain that it stands at."""
    memory: Snapshot | None
    tally: Tally | None = None
    """What its run had called when it was saved."""
    disks: tuple[str, Callable[[], object]] | None = None
    """If its disks are not in place yet: the journal's words for putting them there, and what does that."""
    resumed: Callable[[], facts.Run | None] = lambda: None
    """What follows once its memory has loaded. It returns the run that is then on show."""
    give_up_memory: Callable[[SnapshotUnloadable], object] = lambda error: None
    boot: Callable[[], facts.Run | None] | None = None
    """How to go on without its memory. With no such way, the next plan finds another start."""
    also_true: tuple[facts.Fact, ...] = ()
    is_a_cure: bool = False
    is_a_return: bool = True
    """Whether the work has been on show before, so that its plugins are told when it is back."""


def _restore(action: actions.Action, context: Context, have: Observed, state: SavedState) -> None:
    before_discarding(context, have, action.reason, is_a_cure=state.is_a_cure)
    if state.disks:
        what, put_in_place = state.disks
        context.domain.power_off()
        context.record(what, action.reason, facts.Started(build=state.build.number, stamp=None))
        put_in_place()
    go_on = state.boot
    if state.memory:
        try:
            startup.start(context, state.build, state.memory.discs, state.memory, action.reason, state.tally)
            go_on = state.resumed
        except SnapshotUnloadable as error:
            context.rule_out_the_host(error)
            state.give_up_memory(error)
    if go_on:
        context.record(f"{action.kind} done", "", facts.Reached(key=state.key, run=go_on()), *state.also_true)
        if state.is_a_return:
            gateway.announce_return(context)


def revert(action: actions.Revert, context: Context, want: Desired, have: Observed) -> None:
    snapshot = action.snapshot
    ready = have.ledger.ready if have.ledger.ready and have.ledger.ready.name == snapshot.name else None

    def give_up(error: SnapshotUnloadable) -> None:
        # If the host cannot start this machine at all, that is no fault of the snapshot's.
        context.domain.try_starting(action.build, snapshot.discs)
        course = "booting its disks instead" if ready and want.protected else "going on without that snapshot"
        context.warn(f"{error}; {course}")
        context.record(f"give up {snapshot.name}", str(error), facts.Unloadable(snapshot=snapshot.name))

    state = SavedState(
        build=action.build,
        key=snapshot.key,
        memory=snapshot,
        tally=ready.tally if ready else None,
        resumed=lambda: _with_the_visitor_data(context, want, ready.run) if ready else None,
        give_up_memory=give_up,
        also_true=(facts.BackFromAVisit(),) if action.is_after_a_visit else (),
        is_a_cure=bool(ready or have.position.prescription) and not action.is_after_a_visit,
    )
    _restore(action, context, have, state)


def cold_boot(action: actions.ColdBoot, context: Context, want: Desired, have: Observed) -> None:
    build, ready = action.build, have.ledger.ready

    def boot() -> facts.Run:
        assert ready
        if have.ledger.is_vouched_for:
            context.warn(f"{ready.name} is booted from its disks, so what it held only in memory is not on show")
        booted = _boot_from_disks(context, want, build, action.reason)
        return steps.start_again(context, want, booted, ready.run, stands_for=ready.run.id)

    disks = str(action), lambda: overlays.roll_back(context.folder, build.number, action.snapshot.name)
    state = SavedState(build=build, key=action.snapshot.key, memory=None, disks=disks, boot=boot, is_a_cure=True)
    _restore(action, context, have, state)


def warm_clone(action: actions.WarmClone, context: Context, want: Desired, have: Observed) -> None:
    """A booted state that will not do is dropped, and the next plan boots."""
    booted = Booted.of(context.home, want.blueprint)
    kept = booted.state(context.home)
    if not kept or (kept.build.accelerator, kept.build.chipset) != startup.platform_for(context, want.blueprint):
        files.remove(booted.path)
        return
    build, key = kept.build.model_copy(update={"number": have.next_build}), want.chain[0]
    snapshot = Snapshot(name=Snapshot.name_for("checkpoint", key), role="checkpoint", key=key, discs={})
    golden, disks = context.golden_of(build.blueprint), {SYSTEM_DISK: booted.disk}

    def give_up(error: SnapshotUnloadable) -> None:
        context.record("give up the booted state", str(error), facts.Unloadable(snapshot=snapshot.name))
        files.remove(booted.path)

    state = SavedState(
        build=build,
        key=key,
        memory=snapshot,
        disks=(
            f"clone the booted golden {build.blueprint.golden[:12]} as overlay {build.number}",
            lambda: copies.set_down(context.folder, build, golden, disks, (kept.snapshot, snapshot)),
        ),
        give_up_memory=give_up,
        is_a_return=bool(have.ledger.settled),
    )
    _restore(action, context, have, state)


def restore_rescue(action: actions.RestoreRescue, context: Context, have: Observed) -> None:
    """The machine comes back exactly as it was saved, and so is not given the newer visitor data."""
    number, folder = action.rescue.number, context.drive.rescue(action.rescue.number)
    build, snapshot = copies.described(folder, have.next_build)

    def put_in_place() -> None:
        copies.copy_in(context.folder, folder, build)
        context.domain.define(build, build.discs)

    state = SavedState(
        build=build,
        key=None,
        memory=snapshot,
        tally=action.rescue.tally,
        disks=(f"restore rescue {number}", put_in_place),
        resumed=lambda: action.rescue.run,
        give_up_memory=lambda why: context.warn(f"{why}; booting the rescue's disk instead"),
        boot=lambda: startup.start(context, build, build.discs, None, action.reason),
        also_true=(facts.Touched(), facts.Rescued(rescue=number, restored=True)),
    )
    _restore(action, context, have, state)


def import_machine(action: actions.Import, context: Context, want: Desired, have: Observed) -> None:
    """The calls that the work made on the exporter's host count for the gate here only if the bundle itself answered
    them, and the gate asks for another sign of the work too. Otherwise the work must call again.
    """
    assert want.bundle and want.gate
    bundle, record = want.bundle, want.bundle.record
    build, obstacle = _as_this_host_can(context, record.build, have.next_build)
    name = Snapshot.name_for("bundle", bundle.id)
    has_memory = not obstacle and record.kind != "flat"
    snapshot = Snapshot(name=name, role="rescue", key=bundle.id, discs=record.snapshot.discs) if has_memory else None
    run = facts.Run(id=record.run.id, key=want.run_key, adopted=record.run.adopted)
    has_other_sign = want.gate.model_copy(update={"network": Network()}).has_positive_sign
    must_call = want.gate.network.reached and (record.live_servers or not has_other_sign)

    def resumed() -> facts.Run:
        if must_call and want.command and not record.provenance.finished_by_hand:
            shown = steps.start_again(context, want, observe_machine(context), run, stands_for=run.id)
        else:
            shown = _with_the_visitor_data(context, want, run)
        return shown.model_copy(update={"signed_off_by": record.provenance.approved_by})

    def give_up(why: object) -> None:
        if snapshot:
            overlays.roll_back(context.folder, build.number, snapshot.name)
        context.warn(f"the bundle's snapshot cannot be resumed here: {why}; booting it cold")
        context.record("give up the bundle's snapshot", str(why))

    def boot() -> facts.Run:
        """If the work starts by itself that run is taken over, and otherwise it is launched."""
        if obstacle and record.kind != "flat":
            give_up(obstacle)
        booted = _boot_from_disks(context, want, build, action.reason)
        needs_a_launch = booted.lacks(want.keep) or (want.gate and want.gate.at_start)
        if want.command and context.status_of(run, build.blueprint) and not needs_a_launch:
            visitor_data.put_back(context, want, booted)
            return steps.start_run(context, want, booted, adopt=run.id)
        return steps.start_again(context, want, booted, run, stands_for=None)

    bundles.stock(context, bundle)
    state = SavedState(
        build=build,
        key=want.chain[-1],
        memory=snapshot,
        tally=record.tally.model_copy(update={"contacts": ()}) if must_call else record.tally,
        disks=(
            f"import the machine as overlay {build.number}",
            lambda: bundles.set_down(context, bundle, build, snapshot, run),
        ),
        resumed=resumed,
        give_up_memory=give_up,
        boot=boot,
        is_a_cure=bool(have.position.prescription),
    )
    _restore(action, context, have, state)


def _as_this_host_can(context: Context, theirs: Build, number: int) -> tuple[Build, str | None]:
    """The build as this host can run it and, if that differs from the exporter's, why its memory cannot be resumed."""
    build = theirs.model_copy(update={"number": number})
    if build.accelerator == "kvm" and acceleration.choose(context.home) != "kvm":
        obstacle = "it was made with KVM, which this host lacks"
    elif not context.hypervisor.offers(build.chipset):
        obstacle = f"this QEMU has no machine type {build.chipset}"
    else:
        return build, None
    accelerator, chipset = startup.platform_for(context, build.blueprint)
    return build.model_copy(update={"accelerator": accelerator, "chipset": chipset}), obstacle


def _boot_from_disks(context: Context, want: Desired, build: Build, reason: str) -> Observed:
    discs = first_discs(want, observe_machine(context), build)
    context.domain.define(build, discs)
    startup.start(context, build, discs, None, reason)
    booted = observe_machine(context)
    steps.mount_cd(context, want, booted)
    return booted


def _with_the_visitor_data(context: Context, want: Desired, run: facts.Run) -> facts.Run:
    """Give a resumed machine the newest visitor data, and return the run that is then on show.

    A work that has older data in its memory would write that over the newer, so it is launched again.
    """
    if not want.keep:
        return run
    have = observe_machine(context)
    if want.command and visitor_data.is_out_of_date(context, want, have):
        return steps.start_again(context, want, have, run, stands_for=run.id)
    if want.command:  # it has just been found to have the data
        visitor_data.hand_over(context, want, have)
    else:
        visitor_data.put_back(context, want, have)
    return run

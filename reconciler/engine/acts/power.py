"""The actions that bring a machine into being, and switch it on and off."""

import secrets
import time

from reconciler import events
from reconciler.catalog.goldens import Pointer
from reconciler.deadline import Deadline
from reconciler.drive import facts
from reconciler.drive.traffic import Tally
from reconciler.engine import actions
from reconciler.engine.acts import connecting
from reconciler.engine.site import Site
from reconciler.engine.state import Desired, Observed
from reconciler.errors import HostError, NotConverged, Transient
from reconciler.gate.checks import NOTHING_BOOTED
from reconciler.golden.store import Store
from reconciler.guest.agent import Agent
from reconciler.machine import acceleration, overlays
from reconciler.machine.domain import Unloadable
from reconciler.machine.values import DATA_LINK, Blueprint, Build, Discs, Snapshot
from reconciler.screen import text

BOOT_PATIENCE = 600
READ_EVERY = 40
"""Seconds between looks at a slow boot, to see whether it has died."""


def clone(action: actions.Clone, site: Site, want: Desired, have: Observed) -> None:
    clone_afresh(site, want.blueprint, have, action.reason)


def clone_afresh(site: Site, blueprint: Blueprint, have: Observed, reason: str) -> Build:
    accelerator = acceleration.choose(site.home)
    chipset = site.hypervisor.chipset(accelerator)
    site.domain.power_off()
    site.record(
        f"clone the golden {blueprint.golden[:12]} as overlay {have.next_build}",
        reason,
        facts.Cloned(build=have.next_build),
    )
    golden = Store.of_goldens(site.home).path(blueprint.golden)
    return overlays.clone(site.folder, have.next_build, blueprint, golden, accelerator, chipset)


def define(action: actions.Define, site: Site, want: Desired, have: Observed) -> None:
    discs = have.machine.discs if have.machine and have.is_on else _first_discs(want, have)
    site.record(str(action), "; ".join([action.reason, *map(str, action.changes)]))
    site.domain.define(have.build, discs)


def boot(action: actions.Boot, site: Site, want: Desired, have: Observed) -> None:
    start(site, have.build, _first_discs(want, have), None, action.reason)
    site.record("boot done", "", facts.Reached(key=want.chain[0]))


def revert(action: actions.Revert, site: Site, want: Desired, have: Observed) -> None:
    snapshot, ready = action.snapshot, have.ledger.ready
    resumed = ready if ready and ready.name == snapshot.name else None
    if want.spec.plugins and have.is_on:
        connecting.announce_restart(site, action.reason, may_veto=resumed is not None)
    try:
        start(site, action.build, snapshot.discs, snapshot, action.reason, resumed.tally if resumed else None)
    except Unloadable as error:
        # If the host cannot start this machine at all, that is no fault of the snapshot's.
        site.domain.try_starting(action.build, snapshot.discs)
        events.emit("warning", site.name, f"{error}; going on without that snapshot")
        site.record(f"give up {snapshot.name}", str(error), facts.Unloadable(snapshot=snapshot.name))
        return
    site.record("revert done", "", facts.Reached(key=snapshot.key, run=resumed.run if resumed else None))
    if want.spec.plugins:
        connecting.announce_return(site)


def start(
    site: Site, build: Build, discs: Discs, snapshot: Snapshot | None, reason: str, tally: Tally | None = None
) -> None:
    """Switch on, from a snapshot or else from the disk, and wait for the agent. The present state is lost."""
    stamp = secrets.token_hex(8)
    site.domain.power_off()
    site.record(
        f"revert to {snapshot.name}" if snapshot else "boot", reason, facts.Started(build=build.number, stamp=stamp)
    )
    connected = build.blueprint.nic is not None and site.gateway.key() is not None
    if connected:
        site.gateway.begin(tally or Tally())
    if snapshot:
        try:
            site.domain.revert(build, snapshot, stamp)
        except Unloadable:  # a snapshot is not given up for what may have been a hiccup of the host's
            site.domain.revert(build, snapshot, stamp)
    else:
        site.domain.boot(build, discs, stamp)
    if connected:
        site.gateway.prod()
    if agent := site.agent(build.blueprint):
        _wait_for(agent, site)
        if snapshot and build.blueprint.start_date is None and "set_clock" in agent.capabilities():
            agent.tell("set_clock", seconds=time.time())


def _wait_for(agent: Agent, site: Site) -> None:
    deadline, next_reading = Deadline(BOOT_PATIENCE), READ_EVERY
    cause = f"its agent did not answer within {BOOT_PATIENCE} s"
    for _ in deadline.tries(every=0.1):
        if agent.boot(timeout=2):
            return
        if (power := site.domain.power()) != "running":
            cause = f"the machine is {power}"
            break
        if deadline.elapsed > next_reading:
            next_reading += READ_EVERY
            reading = text.read(site.console(Pointer()).frame())
            if phrase := next(filter(reading.shows, (*NOTHING_BOOTED, "kernel panic")), None):
                cause = f'the screen says "{phrase}"'
                break
    raise NotConverged(
        f"the guest did not come up: {cause}; see `reconcile screen shot {site.name}`, and machine.memory"
    )


def unpause(action: actions.Unpause, site: Site, want: Desired, have: Observed) -> None:
    site.record(str(action), action.reason)
    if have.machine and have.machine.power == "saved":
        wake(site)
    else:
        site.domain.unpause()


def wake(site: Site) -> None:
    """Resume a machine that libvirt has saved. If that cannot be done, what is left of it is its disk."""
    try:
        site.domain.unpause()
    except Transient:
        raise
    except HostError as error:
        events.emit("warning", site.name, f"{error}; going on without its saved memory")
        site.record("give up the saved memory", str(error))
        site.domain.power_off()


def power_off(action: actions.PowerOff, site: Site, want: Desired, have: Observed) -> None:
    site.record(str(action), action.reason)
    site.power_off()


def _first_discs(want: Desired, have: Observed) -> Discs:
    return have.build.discs | ({DATA_LINK: have.discs[want.cd.key]} if want.cd else {})

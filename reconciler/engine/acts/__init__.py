"""What carries out each action. Only these functions change the world.

Each journals what it is about to do to the guest before doing it, so that a crash at any
point leaves a state from which the planner can go on.
"""

from collections.abc import Callable
from typing import Any

from reconciler import events
from reconciler.engine import actions
from reconciler.engine.acts import (
    building,
    connecting,
    keeping,
    opening,
    power,
    promoting,
    proving,
    receiving,
    saving,
    stocking,
)
from reconciler.engine.site import Site
from reconciler.engine.state import Desired, Observed

ACTS: dict[type[actions.Action], Callable[[Any, Site, Desired, Observed], object]] = {
    actions.BuildGolden: stocking.build_golden,
    actions.BuildHelper: stocking.build_helper,
    actions.Intake: stocking.intake,
    actions.StockHelper: stocking.intake,
    actions.StageMedium: stocking.stage_medium,
    actions.Unpack: opening.unpack,
    actions.Examine: opening.examine,
    actions.TakeBundle: receiving.take_bundle,
    actions.Import: receiving.import_machine,
    actions.BurnCd: stocking.burn_cd,
    actions.StartGateway: connecting.start_gateway,
    actions.StopGateway: connecting.stop_gateway,
    actions.Clone: power.clone,
    actions.Define: power.define,
    actions.Boot: power.boot,
    actions.Revert: power.revert,
    actions.ColdBoot: power.cold_boot,
    actions.Unpause: power.unpause,
    actions.PowerOff: power.power_off,
    actions.InsertCd: building.insert_cd,
    actions.Prepare: building.prepare,
    actions.Deliver: building.prepare,
    actions.Launch: building.launch,
    actions.Relaunch: building.relaunch,
    actions.KeepData: keeping.keep_data,
    actions.RunGate: proving.gate,
    actions.Rescue: saving.rescue,
    actions.Checkpoint: saving.checkpoint,
    actions.Freeze: saving.freeze,
    actions.SavePoint: promoting.save_point,
    actions.Promote: promoting.promote,
    actions.Prune: saving.prune,
}


def act(action: actions.Action, site: Site, want: Desired, have: Observed) -> None:
    with events.doing(site.name, str(action), action.reason):
        ACTS[type(action)](action, site, want, have)

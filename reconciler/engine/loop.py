"""Converging one artwork. Retries and stalls are dealt with here, and nowhere else."""

from dataclasses import dataclass, field

from reconciler import events
from reconciler.deadline import pause
from reconciler.drive import facts
from reconciler.drive.folder import Applied
from reconciler.engine import changes
from reconciler.engine.actions import Action
from reconciler.engine.changes import Change
from reconciler.engine.observe import observe, observe_machine
from reconciler.engine.planner import Plan, plan
from reconciler.engine.resolve import resolve
from reconciler.engine.site import Site
from reconciler.engine.state import Desired, Observed
from reconciler.errors import HostError, NotConverged, ReconcileError, Transient, from_os
from reconciler.manifest.spec import Spec

RETRIES = 2
REPEATS = 3
"""How often one action may come up, with others between, before that counts as going in a circle."""


@dataclass(frozen=True)
class Survey:
    """One turn of the loop, before anything is done."""

    want: Desired
    have: Observed
    plan: Plan


@dataclass
class Outcome:
    last: Survey | None = None
    done: list[Action] = field(default_factory=list)
    changes: tuple[Change, ...] = ()
    """Between the manifest as it was last applied and as it is."""
    error: ReconcileError | None = None


def desire(site: Site, spec: Spec, *, upgrade: bool = False) -> Desired:
    return resolve(spec, site.home, None if upgrade else site.drive.applied())


def survey(site: Site, want: Desired) -> Survey:
    have = observe(site, want)
    return Survey(want, have, plan(want, have))


def manifest_changes(look: Survey) -> tuple[Change, ...]:
    earlier = look.have.applied.manifest if look.have.applied else {}
    return changes.between(earlier, look.want.applied.manifest) if earlier else ()


def converge(site: Site, want: Desired, *, upgrade: bool = False, rebuild: bool = False) -> Outcome:
    """Act until nothing is left to do, or until something stands in the way. The caller holds the lock."""
    outcome, retries, spec = Outcome(), 0, want.spec
    while True:
        try:
            if rebuild:
                site.record("rebuild", "apply --rebuild", facts.Abandoned(below=observe_machine(site).next_build))
                rebuild = False
            # An action may have made a hash known, and so may another command before we had the lock.
            if outcome.done or not want.applied.same_as(site.drive.applied()):
                want = desire(site, spec, upgrade=upgrade)
            if not _turn(site, want, outcome):
                return outcome
        except Transient as error:
            if (retries := retries + 1) > RETRIES:
                return _stopped_by(error, site, spec, outcome)
            events.emit("warning", site.name, f"{error}; trying again")
        except ReconcileError as error:
            return _stopped_by(error, site, spec, outcome)
        except OSError as error:
            return _stopped_by(from_os(error), site, spec, outcome)


def _turn(site: Site, want: Desired, outcome: Outcome) -> bool:
    pause(0)  # where Ctrl-C reaches this thread
    look = outcome.last = survey(site, want)
    outcome.changes = outcome.changes or manifest_changes(look)
    _remember(site, look)
    if not look.plan.actions:
        return False
    action = look.plan.actions[0]
    if outcome.done[-1:] == [action] or outcome.done.count(action) >= REPEATS:
        raise NotConverged(f"stalled: after {action}, still {action.reason}; see `reconcile history {site.name}`")
    # Acting needs Pillow, Tesseract's reader and more, which a converged artwork should not wait to import.
    from reconciler.engine.acts import act

    outcome.done.append(action)
    try:
        act(action, site, look.want, look.have)
    except Transient:
        outcome.done.pop()
        raise
    return True


def _remember(site: Site, look: Survey) -> None:
    """Note the manifest and the pins on the drive. Of a manifest that is blocked, only where it is."""
    earlier, applied = look.have.applied, look.want.applied
    if look.plan.obstacles:
        applied = earlier.model_copy(update={"path": applied.path}) if earlier else Applied(path=applied.path)
    if not applied.same_as(earlier):
        site.drive.record(applied, look.want.spec.manifest.about)
        if applied.manifest and applied.manifest != (earlier and earlier.manifest):
            site.record(f"apply {applied.path}", "; ".join(map(str, manifest_changes(look))) or "a new artwork")


def _stopped_by(error: ReconcileError, site: Site, spec: Spec, outcome: Outcome) -> Outcome:
    """Look once more, so that the report tells of the machine as the failure left it."""
    outcome.error = error
    try:
        outcome.last = survey(site, desire(site, spec)) if isinstance(error, NotConverged) else None
        if isinstance(error, HostError):
            site.record("apply broke off", str(error))
    except (ReconcileError, OSError):
        outcome.last = None
    return outcome

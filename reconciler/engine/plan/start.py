"""Decides whether the machine can go on from where it is and, if not, which saved state it starts from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from reconciler import fixity
from reconciler.drive.facts import Approved, Cure, Declined, GateVerdict, Ready, Run
from reconciler.drive.ledger import PRISTINE, Ledger, stands
from reconciler.engine.state import Desired, Observed
from reconciler.machine.values import DATA_LINK, HUNG, Overlay, Snapshot


@dataclass(frozen=True)
class StartPoint:
    """Where the work starts from, and what stands done there."""

    why_not_here: str | None
    overlay: Overlay | None = None
    """None, for a new clone."""
    snapshot: Snapshot | None = None
    links: int = 0
    """How many keys of the chain are reached."""
    run: Run | None = None
    verdict: GateVerdict | None = None
    """The verdict on that run as it is now, if it was judged against today's expectations."""
    cure: Cure | None = None
    """Relaunch or cold-boot, where it takes one of those to get there."""
    source: Literal["bundle", "booted state"] | None = None
    """What a new overlay is resumed from, if it is not cloned and booted."""
    is_after_a_visit: bool = False
    """Whether all that is wrong is that visitors have been, and have left."""

    @property
    def stays(self) -> bool:
        return self.why_not_here is None


def choose(want: Desired, have: Observed) -> StartPoint:
    """The cheapest sound start: here, the ready snapshot, the last checkpoint on the chain, or the golden."""
    position = have.position
    why = next(_objections(want, have), None)
    if (
        why is None
        and have.visit
        and have.visit.has_ended
        and want.exhibition.visitors.idle_reset
        and have.opening.is_open
    ):
        elsewhere = _elsewhere(want, have, "its visitors have left")
        return replace(
            elsewhere, is_after_a_visit=True, verdict=_current_verdict(want, have) if elsewhere.run else None
        )
    if why is None:
        links = 0 if position.key == PRISTINE else want.chain.index(str(position.key)) + 1
        return StartPoint(None, have.overlay(position.build), None, links, position.run, _current_verdict(want, have))
    return _elsewhere(want, have, why)


def _elsewhere(want: Desired, have: Observed, why: str) -> StartPoint:
    position = have.position
    ready, cure = ready_snapshot(want, have), position.prescription and position.prescription.cure
    if cure == "relaunch" and can_relaunch(want, have):
        return StartPoint(why, have.overlay(position.build), None, len(want.chain), position.run, cure=cure)
    if cure == "rebuild" and may_rebuild(want, have):
        return StartPoint(why)
    verdict = have.ledger.verdict
    is_in_doubt = verdict and has_failed(want, verdict) and not (verdict.routine or want.is_last_good)
    if ready and (cure or ready.by_hand or want.protected or not is_in_doubt):
        overlay, snapshot = next(found for found in _snapshots(want, have) if found[1].name == ready.name)
        cold = cure == "cold-boot" or ready.name in have.ledger.unloadable
        return StartPoint(why, overlay, snapshot, len(want.chain), ready.run, cure="cold-boot" if cold else None)
    if want.bundle:
        return StartPoint(why, links=len(want.chain), run=want.bundle.record.run, source="bundle")
    loadable = ((o, s) for o, s in _snapshots(want, have) if s.name not in have.ledger.unloadable)
    checkpoints = [(o, s) for o, s in loadable if s.role == "checkpoint" and s.key in want.chain]
    if checkpoints:
        overlay, snapshot = max(checkpoints, key=lambda found: want.chain.index(found[1].key))
        return StartPoint(why, overlay, snapshot, want.chain.index(snapshot.key) + 1)
    is_fresh_start = have.next_build <= have.ledger.first_usable_build
    if have.has_booted_state and not (cure or is_fresh_start):
        return StartPoint(why, links=1, source="booted state")
    return StartPoint(why)


def should_be_off(want: Desired, have: Observed) -> bool:
    return want.stopped or not have.opening.is_open


def is_at_rest(want: Desired, have: Observed) -> bool:
    """Whether the machine is off, should be, and was proven before it went off."""
    is_done = _is_finished(want, have) and (want.gate is None or _current_verdict(want, have) is not None)
    return not have.is_on and should_be_off(want, have) and is_done


def ready_snapshot(want: Desired, have: Observed) -> Ready | None:
    """The ready snapshot, if it holds the run that is wanted and can be resumed.

    A protected work is never rebuilt, so there one whose memory will not load counts too: its disks can be booted.
    """
    ready = have.ledger.ready
    there = ready and any(snapshot.name == ready.name for _, snapshot in _snapshots(want, have))
    usable = ready and there and (want.protected or ready.name not in have.ledger.unloadable)
    return ready if ready and usable and ready.run.key == want.run_key else None


def can_relaunch(want: Desired, have: Observed) -> bool:
    """Whether it is only the work that ails, in a machine that is as it should be."""
    ready, is_up = have.ledger.ready, have.machine is not None and have.machine.power == "running"
    sound = is_up and not any(_objections_to_the_machine(want, have))
    on_show = want.gate is None or (is_proven(want, have) and ready is not None and not ready.by_hand)
    return bool(sound and on_show and want.command and have.position.run)


def may_rebuild(want: Desired, have: Observed) -> bool:
    """Whether the ready snapshot can be replaced unasked, with no person's work or word going with it."""
    return not (have.ledger.is_vouched_for or (have.ledger.ready and want.protected))


def is_frozen(want: Desired, have: Observed, run: Run | None) -> bool:
    """Whether the ready snapshot holds this run, under the name that is wanted."""
    ready = ready_snapshot(want, have)
    return ready is not None and ready.holds(run) and Snapshot.title_of(ready.name) == want.spec.manifest.snapshot


def is_proven(want: Desired, have: Observed) -> bool:
    """Whether the machine's run is frozen, and was shown to meet today's expectations with no hand on it."""
    ready = have.ledger.ready
    return is_frozen(want, have, have.position.run) and ready is not None and ready.expectations == want.expectations


def is_signed_off(want: Desired, ledger: Ledger) -> bool:
    """Whether a person has approved the ready snapshot, with today's expectations."""
    approval = ledger.approval if opinions(want, ledger) else None
    needs_a_second_person = want.gate and want.gate.signoff == "second-person"
    return approval is not None and (approval.is_second_person or not needs_a_second_person)


def opinions(want: Desired, ledger: Ledger) -> list[Approved | Declined]:
    """The approvals and refusals that stand for the ready snapshot, with today's expectations."""
    return [each for each in ledger.opinions if ledger.ready and stands(each, ledger.ready.name, want.expectations)]


def awaits_sign_off(want: Desired, ledger: Ledger) -> bool:
    """A refusal counts even where the gate asks for no sign-off."""
    is_refused = any(isinstance(each, Declined) for each in opinions(want, ledger))
    return is_refused or bool(want.gate and want.gate.signoff != "none" and not is_signed_off(want, ledger))


def particulars(want: Desired, ledger: Ledger) -> str:
    """The key of what a bundle says beside its snapshot. What an importer chooses for itself is left out."""
    manifest, asked = want.applied.manifest, want.spec.manifest.promote
    carried = manifest | dict.fromkeys(("labels", "protect", "promote"))
    carried["machine"] = manifest.get("machine", {}) | {"power": None}
    carried.pop("exhibition", None)
    lean = ["without originals"] if asked and asked.without_originals else []
    approver = ledger.approval.by if ledger.approval and is_signed_off(want, ledger) else None
    return fixity.key(carried, want.expectations, approver, bool(asked and asked.with_ca_key), *lean)


def promoted_as(want: Desired, have: Observed) -> str | None:
    """The name of the drive's bundle of the ready snapshot, with today's particulars.

    A cure calls for no new one, or a work that is rebuilt every hour would fill the disk with them.
    """
    ready, made, asked = ready_snapshot(want, have), have.ledger.promoted, want.spec.manifest.promote
    if not (ready and made and made.folder in have.bundles and (not asked or asked.kind == made.bundle)):
        return None
    is_current = made.snapshot in (ready.name, ready.stands_for) and made.particulars == particulars(want, have.ledger)
    return made.folder if is_current else None


def has_failed(want: Desired, verdict: GateVerdict | None) -> bool:
    return verdict is not None and not verdict.passed and _concerns(want, verdict)


def lacks_gateway(want: Desired, have: Observed) -> bool:
    return want.gateway is not None and have.gateway != want.gateway.key


def is_usable(want: Desired, have: Observed, overlay: Overlay | None) -> bool:
    is_alike = overlay is not None and overlay.build.blueprint.key == want.blueprint.key
    return bool(overlay and is_alike and overlay.build.number >= have.ledger.first_usable_build)


def _objections(want: Desired, have: Observed) -> Iterator[str]:
    """Why the machine cannot go on from where it is. Only the first is used, so each may rely on those above."""
    position = have.position
    if position.prescription:
        yield position.prescription.reason
    yield from _objections_to_the_machine(want, have)
    if want.bundle and position.run is None:
        yield "the machine does not hold the bundle's work"
    if position.key == PRISTINE:
        return
    if position.verdict and has_failed(want, position.verdict):
        yield f"the last gate failed: {'; '.join(position.verdict.reasons)}"
    # A run that was never judged goes to the gate even when dead: it is the gate that says why.
    if have.health.trouble and (position.verdict or want.gate is None or is_frozen(want, have, position.run)):
        yield have.health.trouble
    if have.is_on and have.touched and not _is_finished(want, have):
        yield "the machine was touched by hand, so nothing can be built or proven on it"
    if have.visit and not _is_finished(want, have):
        yield "visitors have used the machine, so nothing can be proven on it"


def _objections_to_the_machine(want: Desired, have: Observed) -> Iterator[str]:
    position, machine, overlay = have.position, have.machine, have.overlay(have.current_build)
    if overlay is None:
        yield "no overlay exists" if have.current_build is None else "the overlay is gone or damaged"
        return
    if overlay.build.number < have.ledger.first_usable_build:
        yield "a fresh start was asked for"
    if not is_usable(want, have, overlay):
        yield "the golden, the hardware or the media have changed"
    if have.is_unaccounted_for:
        yield "the machine was started outside reconcile"
    if position.key == PRISTINE and not have.is_on:
        return
    if position.key is None:
        yield "the last step failed" if position.failure else "the machine's state is not one that the manifest built"
    if position.key not in want.chain or (position.run and position.key != want.chain[-1]):
        yield "it holds another bundle" if want.bundle else "a technique, a helper or the work's files have changed"
    if position.run and position.run.key != want.run_key:
        yield "the entry, the source or a perform step has changed"
    ready = ready_snapshot(want, have)
    if ready and (ready.by_hand or want.protected) and not ready.holds(position.run):
        yield f"the ready snapshot {'was finished by hand' if ready.by_hand else 'is protected'}"
    if position.run and position.run.in_place and not _is_finished(want, have):
        yield "the work was relaunched in a machine that had been on show, so nothing can be proven on it"
    if machine is None or machine.live is None:
        if not is_at_rest(want, have):
            is_opening = position.is_closed and have.opening.is_open
            off = "it is time to open" if is_opening else "the machine is powered off"
            yield "the domain is gone" if machine is None else off
        return
    if machine.is_hung:
        yield HUNG
    if not machine.live.runs_as(overlay.definition):
        yield "the running machine's hardware was changed in libvirt"
    if want.blueprint.cd and have.label_in(DATA_LINK) != want.blueprint.cd:
        yield "the CD is damaged, and this guest would not notice a new one"
    if have.health.silence:
        yield have.health.silence
    if position.run and (lacking := have.lacks(want.keep)):
        yield f"the machine lacks the visitor data in {', '.join(lacking)}"


def _is_finished(want: Desired, have: Observed) -> bool:
    return have.position.run is not None and (want.gate is None or is_proven(want, have))


def _current_verdict(want: Desired, have: Observed) -> GateVerdict | None:
    """A verdict lapses when the guest restarts the work, or when the machine loses the gateway that it had."""
    verdict = have.position.verdict
    restarted = verdict and have.machine and have.machine.power == "running" and verdict.starts != have.health.starts
    cut_off = have.is_on and lacks_gateway(want, have)
    return verdict if verdict and _concerns(want, verdict) and not (restarted or cut_off) else None


def _concerns(want: Desired, verdict: GateVerdict) -> bool:
    return (verdict.run.key, verdict.expectations) == (want.run_key, want.expectations)


def _snapshots(want: Desired, have: Observed) -> Iterator[tuple[Overlay, Snapshot]]:
    for overlay in reversed(have.overlays):
        if is_usable(want, have, overlay):
            yield from ((overlay, each) for each in overlay.snapshots)

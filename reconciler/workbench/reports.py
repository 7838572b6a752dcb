"""What `plan`, `apply`, `status` and `gate` say of an artwork. Its state is derived here, and only here."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from reconciler import probes
from reconciler.document.fields import Value
from reconciler.drive import remarks
from reconciler.drive.facts import Approved, Declined, Failed, GateVerdict, Played, Prediction, Suggestion, Withdrawn
from reconciler.drive.ledger import Ledger
from reconciler.drive.shared_notes import SharedNotes
from reconciler.engine import analysis
from reconciler.engine.actions import Action
from reconciler.engine.context import Context
from reconciler.engine.plan import cures
from reconciler.engine.plan.identity import is_another_work
from reconciler.engine.plan.start import has_failed, is_signed_off, opinions, promoted_as, ready_snapshot
from reconciler.engine.state import Change, Desired
from reconciler.engine.survey import Outcome, Survey, manifest_changes
from reconciler.errors import GateFailed, InvalidInput, ReconcileError, TooLittleSeen, problems_of
from reconciler.manifest.spec import Spec

State = Literal["converged", "drifted", "blocked", "failed", "suspended"]


class ActionReport(Value):
    kind: str
    subject: str
    reason: str
    discards: str | None
    changes: tuple[Change, ...]


class GateReport(Value):
    promotable: bool = False
    reasons: tuple[str, ...] = ("not checked",)
    pending: bool = False
    """The gate has yet to run, which is all that `reasons` says."""
    awaits_sign_off: bool = False
    """It has passed, and all that it lacks is a person's sign-off."""
    flaky: bool = False
    """It passed, but had failed the time before with nothing changed."""
    undecided: bool = False
    """The host was too busy for it to judge."""
    against_sign_off: tuple[str, ...] = ()
    """How picture, pace and loudness differ from the run that was signed off, if this one is built differently."""
    traffic: Prediction | None = None
    played: Played | None = None


NOT_CHECKED = GateReport(pending=True)


class ArtworkReport(Value):
    name: str
    state: State
    domain: str
    drive: Path
    actions: tuple[ActionReport, ...] = ()
    gate: GateReport = NOT_CHECKED
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """What needs a person, though it does not keep the work from running."""
    changes: tuple[Change, ...] = ()
    """In the manifest, since it was last applied."""
    power: str | None = None
    touched: bool = False
    snapshot: str | None = None
    bundle: Path | None = None
    evidence: Path | None = None
    screenshot: Path | None = None
    suggestions: tuple[Suggestion, ...] = ()
    title: str | None = None
    accession: str | None = None
    last_pass: datetime | None = None
    last_audit: datetime | None = None
    needs_work: tuple[str, ...] = ()
    signed_off_by: tuple[str, ...] = ()
    refused_by: tuple[str, ...] = ()
    retired: bool = False
    closed: str | None = None
    """Until when and by whom, in words, while it is closed."""
    opens_at: datetime | None = None
    closes_at: datetime | None = None
    commit: str | None = None
    """That of the followed branch which it runs."""
    low_disk: bool = False
    seconds: float = 0
    """How long the command spent on it."""
    error_code: int = 0
    """The exit code of the error that stopped the command for this artwork."""

    @property
    def why(self) -> tuple[str, ...]:
        """It is not converged, in short."""
        if self.problems or self.state == "converged":
            return self.problems
        if self.state == "failed":
            return self.gate.reasons
        real = [action for action in self.actions if action.kind != "rescue"]  # which only makes way for them
        return tuple(action.reason for action in (real or self.actions)[:1])


class Report(Value):
    artworks: tuple[ArtworkReport, ...]

    def exit_code(self, *acceptable: State) -> int:
        """The worst of the artworks'."""
        return max((max(each.error_code, each.state not in acceptable) for each in self.artworks), default=0)


def of_survey(context: Context, look: Survey) -> ArtworkReport:
    want, have, plan = look.want, look.have, look.plan
    verdict, unsigned, given_up = _verdict(look), _awaits_signoff(look), _given_up(look)
    failure = _failure(look) or (None if verdict else _withdrawn(look))
    if have.ledger.suspension and not is_another_work(want, have):
        state: State = "suspended"
    elif plan.obstacles or (unsigned and not plan.actions):
        state = "blocked"
    elif given_up or ((failure or (verdict and not verdict.passed)) and not _is_being_healed(look)):
        state = "failed"
    else:
        state = "drifted" if plan.actions else "converged"
    number = failure.evidence if failure else verdict and verdict.number
    evidence = context.drive.evidence(number) if number else None
    ready, finding = ready_snapshot(want, have), failure or verdict
    reasons, why = _reasons(look, verdict), plan.start and plan.start.why_not_here
    pending = reasons is None
    if reasons is None:
        reasons = (f"not checked: {why}" if why else "not checked",)
    reasons += unsigned
    opening, low_disk = have.opening, context.home.low_disk()
    return ArtworkReport(
        name=context.name,
        state=state,
        domain=context.domain.name,
        drive=context.drive.path,
        actions=_actions(plan.actions),
        gate=GateReport(
            promotable=not reasons,
            reasons=reasons,
            pending=pending,
            awaits_sign_off=bool(unsigned and reasons == unsigned and not plan.actions and not _refusers(look)),
            flaky=bool(verdict and verdict.flaky),
            against_sign_off=verdict.against_sign_off if verdict else (),
            traffic=verdict and verdict.traffic,
            played=verdict and verdict.played,
        ),
        problems=tuple(dict.fromkeys([*plan.obstacles, *(failure.problems if failure else ()), *given_up, *unsigned])),
        warnings=(*_warnings(context, look, verdict, state), *([low_disk] if low_disk else ())),
        low_disk=low_disk is not None,
        closed=None if opening.is_open else str(opening),
        opens_at=None if opening.is_open else opening.until,
        closes_at=opening.until if opening.is_open else None,
        commit=have.ledger.commit,
        changes=manifest_changes(look),
        power=have.machine.power if have.machine else None,
        touched=have.touched,
        snapshot=ready.name if ready else None,
        bundle=context.drive.path / "exhibition" / promoted if (promoted := promoted_as(want, have)) else None,
        evidence=evidence,
        screenshot=evidence / "screen.png" if evidence and probes.exists(evidence / "screen.png") else None,
        suggestions=finding.suggestions if finding else (),
        title=want.spec.manifest.about.title,
        accession=want.spec.manifest.about.accession,
        signed_off_by=tuple(each.by for each in opinions(want, have.ledger) if isinstance(each, Approved)),
        refused_by=_refusers(look),
        retired=have.ledger.is_retired and not is_another_work(want, have),
        **({} if is_another_work(want, have) else _from_the_record(want, have.ledger)),
    )


def of_outcome(context: Context, outcome: Outcome) -> ArtworkReport:
    """With the actions that were taken, in place of those that are left."""
    error = outcome.error
    report = of_survey(context, outcome.last) if outcome.last else of_error(context, error or ReconcileError())
    report = report.model_copy(update={"actions": _actions(outcome.done), "changes": outcome.changes})
    if error is None or outcome.last is None:
        return report
    if isinstance(error, TooLittleSeen):  # which is no failure
        gate = GateReport(reasons=(str(error),), undecided=True)
        return report.model_copy(update={"problems": gate.reasons, "gate": gate, "error_code": error.exit_code})
    problems = (
        report.problems if isinstance(error, GateFailed) else tuple(dict.fromkeys([*report.problems, str(error)]))
    )
    gate = NOT_CHECKED if report.gate.promotable else report.gate
    return report.model_copy(
        update={"state": "failed", "problems": problems, "gate": gate, "error_code": error.exit_code}
    )


def of_error(context: Context, error: ReconcileError) -> ArtworkReport:
    invalid = isinstance(error, InvalidInput)
    return ArtworkReport(
        name=context.name,
        state="blocked" if invalid else "failed",
        domain=context.domain.name,
        drive=context.drive.path,
        problems=problems_of(error),
        error_code=error.exit_code,
    )


def of_a_retired_work(context: Context, ledger: Ledger) -> ArtworkReport:
    """From its drive alone, since its manifest may be gone, or be another work's by now."""
    about = applied.about if (applied := context.drive.applied()) else {}
    return ArtworkReport(
        name=context.name,
        state="suspended",
        domain=context.domain.name,
        drive=context.drive.path,
        problems=(str(ledger.suspension),),
        retired=True,
        title=about.get("title"),
        accession=about.get("accession"),
        last_pass=ledger.last_pass,
        last_audit=ledger.audit.time if ledger.audit else None,
    )


def _from_the_record(want: Desired, ledger: Ledger) -> dict[str, Any]:
    said = remarks.merged(ledger.remarks, SharedNotes.of(want.spec.catalog.workspace, want.name).read())
    to_do = tuple(remarks.still_to_do(remarks.public(said)))
    return {"last_pass": ledger.last_pass, "last_audit": ledger.audit and ledger.audit.time, "needs_work": to_do}


def _warnings(context: Context, look: Survey, verdict: GateVerdict | None, state: State) -> Iterator[str]:
    want, played = look.want, verdict and verdict.played
    if want.bundle and want.bundle.damage:
        yield want.bundle.damage
    if offline := sorted(map(str, want.spec.offline.values())):
        named = ", ".join(offline[:3]) + ", and more" * (len(offline) > 3)
        yield f"{named} cannot be found, so the drive's copy is used"
    if (audit := look.have.ledger.audit) and audit.damaged:
        yield f"the audit of {audit.time:%Y-%m-%d} found damage: {audit.damaged[0]}; `audit --mend-from` mends it"
    if not look.plan.obstacles:
        yield from look.have.missing_devices
    ready, run = look.have.ledger.ready, look.have.position.run
    if number := look.have.restored_rescue:
        yield f"rescue {number} is running, and a watcher leaves it; `freeze` keeps it, and `apply` or `resume` ends it"
    elif ready and ready.by_hand and run and run.stands_for and look.have.is_on:
        yield f"the work was launched afresh, so what was done by hand in the memory of {ready.name} is not on show"
    if verdict and verdict.passed and played and played.is_far_too_slow:
        yield (
            f"it plays at {played.rate:.1f} frames a second, and was made for {played.stated_rate:g}; "
            "it is faster on a host with KVM (see `reconcile doctor`)"
        )
    if (state == "failed" or want.obstacles) and not want.spec.player:
        yield from _player_to_try(context, want.spec)


def _player_to_try(context: Context, spec: Spec) -> Iterator[str]:
    from reconciler.autopsy import players  # slow to import

    entry, is_examined = spec.manifest.artwork.entry, spec.acquisition and not spec.acquisition.examination
    verdict = analysis.verdict_on(context.drive) if is_examined and spec.manifest.artwork.source else None
    if choice := players.choose(verdict, spec.catalog, entry.path if entry else None).choice:
        base = f"`base: {choice.player.base}` and " if choice.player.misfit(spec.golden) else ""
        yield f"{choice.player.name} may run it: try {base}`player: {choice.player.id}` under artwork"


def _verdict(look: Survey) -> GateVerdict | None:
    """A failure stands until the manifest changes; a pass, only while its run goes on."""
    newest = look.have.ledger.verdict
    return newest if has_failed(look.want, newest) else look.plan.verdict


def _failure(look: Survey) -> Failed | None:
    failure = look.have.position.failure
    return failure if failure and failure.run_key == look.want.run_key else None


def _withdrawn(look: Survey) -> Withdrawn | None:
    have, withdrawn = look.have, look.have.ledger.withdrawn
    if not (withdrawn and withdrawn.revision == look.want.revision and look.plan.actions):
        return None
    ready, verdict = have.ledger.ready, have.position.verdict
    is_back = ready and ready.holds(have.position.run) and verdict and verdict.passed and have.is_on
    note = f"the edit is withdrawn, and {ready.name} is back on show" if ready and is_back else "the edit is withdrawn"
    return withdrawn.model_copy(update={"problems": (*withdrawn.problems, f"{note}; edit it again, or `apply` it")})


def _given_up(look: Survey) -> tuple[str, ...]:
    """Why the watcher has stopped expecting a cure."""
    attempt = cures.unsuccessful(look.want, look.have, look.plan)
    if not (attempt and attempt.count >= cures.PATIENCE and look.plan.actions):
        return ()
    return (*attempt.problems, f"{attempt.count} attempts have failed or not lasted; a watcher goes on, slowly")


def _is_being_healed(look: Survey) -> bool:
    """A work that was on show is not `failed` while the watcher has cures left."""
    ledger = look.have.ledger
    ails = (ledger.verdict and ledger.verdict.routine) or (ledger.attempt and ledger.attempt.problems)
    return bool(ails and look.plan.actions and ledger.settled == look.want.revision)


def _reasons(look: Survey, verdict: GateVerdict | None) -> tuple[str, ...] | None:
    """None, if there is nothing to say but that the gate has yet to run."""
    if look.want.spec.is_pending:
        return None
    if look.want.gate is None:
        return ("the manifest has no gate, so nothing has been proven",)
    if verdict:
        return verdict.reasons
    by_hand = look.have.position.verdict
    if by_hand and by_hand.passed and by_hand.touched and by_hand.expectations == look.want.expectations:
        return (f"it passed only as hands had left it; `reconcile freeze {look.want.name}` keeps that state",)
    return None


def _refusers(look: Survey) -> tuple[str, ...]:
    return tuple(each.by for each in opinions(look.want, look.have.ledger) if isinstance(each, Declined))


def _awaits_signoff(look: Survey) -> tuple[str, ...]:
    want, ledger = look.want, look.have.ledger
    if not (want.gate and look.plan.verdict):
        return ()
    if refusers := _refusers(look):
        return (f"sign-off was refused by {', '.join(refusers)}; see `reconcile history {want.name}` for why",)
    if want.gate.signoff == "none" or (ready_snapshot(want, look.have) and is_signed_off(want, ledger)):
        return ()
    who = "have someone who had no part in its treatment " * (want.gate.signoff == "second-person")
    return (f"awaiting sign-off: {who}look at the work, then run `reconcile approve {want.name} --by NAME`",)


def _actions(actions: Iterable[Action]) -> tuple[ActionReport, ...]:
    return tuple(
        ActionReport(kind=a.kind, subject=a.subject, reason=a.reason, discards=a.discards, changes=a.changes)
        for a in actions
    )

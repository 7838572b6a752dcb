"""One pass of the watcher over one artwork. It takes up an edit, gives a cure, or runs a check that is due."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from reconciler import events
from reconciler.daemon import cleanup
from reconciler.daemon.board import Board
from reconciler.daemon.collection import WatchedArtwork
from reconciler.deadline import Deadline, ended_by, pause
from reconciler.drive.facts import Settled
from reconciler.engine import heal
from reconciler.engine.actions import RunGate, SaveVisitorData
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe, observe_machine
from reconciler.engine.plan import cures, requests
from reconciler.engine.plan.cures import BackOff
from reconciler.engine.resolve import last_good
from reconciler.engine.survey import Outcome, Survey, survey
from reconciler.errors import Busy, GateFailed, InvalidInput, NotConverged, ReconcileError, TooLittleSeen
from reconciler.workbench import reports
from reconciler.workbench.session import Session

DUE = "it was due"
GRACE = 10
"""Seconds for which a manifest must stay gone to be pruned. A checkout removes files before it writes them."""


@dataclass(frozen=True)
class Routine:
    """In seconds. Zero is never."""

    interval: float = 10
    gate_every: float = 120
    keep_every: float = 300
    audit_every: float = 0
    back_off: BackOff = field(default_factory=lambda: BackOff(5, 900))
    prune: bool = False


class Turns:
    """How many artworks are at each kind of work at once. No build keeps a cure waiting."""

    def __init__(self, jobs: int) -> None:
        self.building, self.healing, self.checking = (threading.Semaphore(jobs * n) for n in (1, 2, 1))


class Visits:
    def __init__(
        self,
        session: Session,
        artwork: WatchedArtwork,
        routine: Routine,
        turns: Turns,
        board: Board,
        commit: str | None = None,
    ) -> None:
        self.artwork, self._commit = artwork, commit
        self._session, self._context = session, session.context(artwork.name)
        self._routine, self._turns, self._board = routine, turns, board
        self._since_check: Deadline | None = None
        self._since_save, self._since_tidying = Deadline(0), Deadline(0)
        self._gone: tuple[str, Deadline] | None = None
        self._is_reprieved = False

    def visit(self, news: threading.Event) -> float:
        """Do the one thing that is due, and return the seconds until the next visit. Chores give way to `news`."""
        if self.artwork.removal:
            return self._see_off()
        self._gone, self._is_reprieved = None, False
        with self._context.drive.locked(shared=True, patient=False):
            look = self._look()
        if look and look.plan.obstacles and set(look.plan.obstacles) <= set(look.have.missing_devices):
            return self._do_chores(look)
        if look is None or look.plan.obstacles or look.have.restored_rescue:
            return self._routine.interval
        ledger = look.have.ledger
        is_edit = not look.want.is_last_good and (ledger.settled != look.want.revision or ledger.withdrawn is not None)
        if is_edit or look.plan.actions:
            wait = self._mend(look, is_edit=is_edit)
            if not (wait and look.plan.is_only_export):
                return wait
        with ended_by(news):
            return self._do_chores(look)

    def _look(self) -> Survey | None:
        """Report how the artwork stands, and survey what should be on show: the manifest, or the last good one."""
        context, want = self._context, self.artwork.want
        cleanup.keep_the_short_path(context.home)
        if want is None:
            self._board.reported(reports.of_error(context, InvalidInput(*self.artwork.problems)))
        else:
            asked = survey(context, want)
            self._note_a_move(asked)
            if self._commit and asked.is_settled and asked.have.ledger.commit != self._commit:
                context.record(f"run commit {self._commit}", "", Settled(revision=want.revision, commit=self._commit))
                asked = survey(context, want)
            is_in_hand = cures.is_routine(asked.have, asked.plan) and asked.have.ledger.settled == want.revision
            if not is_in_hand or cures.unsuccessful(want, asked.have, asked.plan):  # opening and closing are no news
                self._board.reported(reports.of_survey(context, asked))
            if asked.have.ledger.suspension or not (asked.plan.obstacles or self._is_withdrawn(asked)):
                return asked
        recalled = last_good.recall(context, want)
        return survey(context, recalled) if recalled else None

    def _note_a_move(self, look: Survey) -> None:
        """A renamed manifest asks for no action, but the drive must know of it, or its artwork would count as gone."""
        applied, path = look.have.applied, look.want.applied.path
        if applied and applied.path != path and not applied.path.exists():
            self._context.drive.record(applied.model_copy(update={"path": path}), look.want.spec.manifest.about)
            self._context.record(f"follow the manifest to {path}", f"it is gone from {applied.path}")

    def _is_withdrawn(self, look: Survey) -> bool:
        """An edit that failed is not tried again, since each try takes the good work off show; unless the host did."""
        withdrawn = look.have.ledger.withdrawn
        if not (withdrawn and withdrawn.revision == look.want.revision):
            return False
        return not withdrawn.by_the_host or (_now() - withdrawn.time).total_seconds() < self._routine.back_off.cap

    def _mend(self, look: Survey, *, is_edit: bool) -> float:
        context, want, have = self._context, look.want, look.have
        earlier = cures.unsuccessful(want, have, look.plan)
        if wait := self._routine.back_off.remaining(earlier, _now()):
            return min(wait, self._routine.interval)
        with self._turn(self._turns.building if is_edit else self._turns.healing, look):
            revision, self.artwork = self.artwork.revision, self.artwork.read_again(self._session)
            if self.artwork.revision != revision:
                return 0
            attempt = heal.Attempt(context, look, earlier, self._routine.back_off, _why_it_failed)
            if not (is_edit or earlier) and cures.is_routine(have, look.plan):
                attempt.keep_to_the_routine()
            elif relapse := cures.relapse(want, have, look.plan, _now(), self._routine.gate_every):
                context.record("the last attempt did not last", "; ".join(relapse.problems), relapse)
            elif is_edit:
                attempt.take_up_the_edit()
                self.artwork = self.artwork.read_again(self._session)  # a hash may have become known
            else:
                self._board.attempted(context.name, *attempt.heal())
            cleanup.tidy(context)
        return 0

    def _do_chores(self, look: Survey) -> float:
        want, have, routine = look.want, look.have, self._routine
        unchecked = min(abs(have.verdict_age), self._since_check.elapsed if self._since_check else math.inf)
        may_check = want.gate and have.is_on and not (have.has_a_visitor or look.plan.obstacles)
        to_check = routine.gate_every - unchecked if routine.gate_every and may_check else math.inf
        to_save = (
            routine.keep_every - self._since_save.elapsed
            if routine.keep_every and want.keep and have.is_on
            else math.inf
        )
        if to_check <= 0:
            self._check(look)
        elif to_save <= 0:
            self._save(look)
        elif self._since_tidying.elapsed > cleanup.EVERY:
            self._since_tidying = Deadline(0)
            cleanup.trim_logs(self._context)
            cleanup.trim_the_cache(self._context.home)
        to_the_doors = (have.opening.changes - _now()).total_seconds() if have.opening.changes else math.inf
        return max(0, min(to_check, to_save, to_the_doors, routine.interval))

    def _check(self, look: Survey) -> None:
        with self._turn(self._turns.checking, look, shared=True):
            if observe(self._context, look.want).has_a_visitor:
                raise Busy("a visitor has come meanwhile")
            try:
                run_once(self._context, look.have, [RunGate(tries_input=False, reason=DUE, routine=True)], look.want)
                self._board.checked(self._context.name, True)
            except GateFailed:
                self._board.checked(self._context.name, False)
            except TooLittleSeen as error:
                self._context.warn(str(error))
            except ReconcileError:
                if self._context.domain.power() == "running":  # else the next visit has a better reason to give
                    raise
        self._since_check = Deadline(0)

    def _save(self, look: Survey) -> None:
        problem, plan = None, [SaveVisitorData(reason=DUE, routine=True)] if look.have.position.kept else []
        with self._turn(self._turns.checking, look, shared=True):
            try:
                run_once(self._context, look.have, plan)
            except NotConverged as error:
                problem = error.message.without_advice
                self._context.warn(f"not all the visitor data was saved: {problem}")
        self._board.saved(self._context.name, problem)
        self._since_save = Deadline(0)

    def _see_off(self) -> float:
        context, removal, applied = self._context, str(self.artwork.removal), self._context.drive.applied()
        if self._gone is None or self._gone[0] != removal:
            self._gone = removal, Deadline(GRACE)
            what = "its labels no longer match --selector" if removal == "relabelled" else "its manifest is gone"
            context.warn(f"{what}; {self._why_it_stays() or 'it will be pruned'}")
        if applied and not self._gone[1].remaining and not self._why_it_stays() and context.folder.path.exists():
            self._prune()
        return self._gone[1].remaining or self._routine.interval

    def _prune(self) -> None:
        context = self._context
        with context.drive.locked(patient=False):
            if self.artwork.is_surely_gone(self._session) and not self._why_it_stays():
                have = observe_machine(context)
                run_once(context, have, requests.destroy(have, reason="--prune, and its manifest is gone"))
            elif not self._is_reprieved:
                self._is_reprieved = True
                events.emit("notice", context.name, "it is not pruned after all, since it may have a manifest again")

    def _why_it_stays(self) -> str | None:
        applied = self._context.drive.applied()
        reasons = {
            "until you `reconcile close` or `destroy` it": self.artwork.removal == "relabelled",
            "without --prune": not self._routine.prune,
            "while a file fails to load": self.artwork.removal == "doubtful",
            "because it is protected": applied and applied.manifest.get("protect"),
            "while it is suspended": self._context.drive.journal.ledger().suspension,
        }
        return next((f"its machine is left as it is {reason}" for reason, holds in reasons.items() if holds), None)

    @contextmanager
    def _turn(self, turns: threading.Semaphore, look: Survey, *, shared: bool = False) -> Iterator[None]:
        """Wait for a turn and take the lock, provided that nobody has acted since `look`."""
        while not turns.acquire(timeout=0.2):
            pause(0)
        try:
            with self._context.drive.locked(shared=shared, patient=False):
                if self._context.drive.journal.ledger() != look.have.ledger:
                    raise Busy("another command has acted meanwhile")
                yield
        finally:
            turns.release()


def _why_it_failed(context: Context, outcome: Outcome) -> heal.Failure:
    report = reports.of_outcome(context, outcome)
    return heal.Failure(report.why, int(report.evidence.name) if report.evidence else None, report.suggestions)


def _now() -> datetime:
    return datetime.now(UTC)

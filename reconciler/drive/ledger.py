"""Works out from the journal's facts, oldest first, how an artwork and its machine stand now.

Journals hold a few things only as a sentence. Those sentences are written and read here, and nowhere else.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import assert_never

from reconciler.drive import facts
from reconciler.drive.facts import Fact, GateVerdict, Ready, Run
from reconciler.drive.remarks import is_same_person

PRISTINE = "pristine"
"""Where a clone stands before its first boot."""

WATCHER, AGENT = "watcher", "agent"
"""Who an entry is by, if not by a person. An agent goes by `agent of USER`."""

TAKING_UP, BEING_RENAMED = "take up the manifest", "being renamed by "
RESTORING = "restore from a backup"
SUSPENDED_BY, IN_THE_HANDS_OF, BENEATH = "suspended by ", "in the hands of ", ", and "


@dataclass(frozen=True)
class Position:
    """What is in the machine now. A clone, a boot or a revert starts it afresh."""

    build: int | None = None
    stamp: str | None = None
    key: str | None = None
    """The last key of the chain that it reached; None, if a step was begun and not finished."""
    run: Run | None = None
    verdict: GateVerdict | None = None
    failure: facts.Failed | None = None
    touched: bool = False
    rescue: int | None = None
    """The rescue that holds all that hands have done to it."""
    kept: tuple[str, ...] = ()
    """The paths under which it has visitor data that may be newer than the drive's."""
    on_trial_since: datetime | None = None
    """When that was given to a new version, which had yet to pass its gate."""
    prescription: facts.Prescribed | None = None
    restored: int | None = None
    """The rescue that a person has restored to look at, until they apply, freeze or resume."""
    is_closed: bool = False
    before_the_test: "Position | None" = None
    """While the gate or `learn` is trying things that it will undo."""


@dataclass(frozen=True)
class Ledger:
    position: Position = Position()
    verdict: GateVerdict | None = None
    """The newest verdict, whatever has happened to the machine since."""
    ready: Ready | None = None
    opinions: tuple[facts.Approved | facts.Declined, ...] = ()
    """Each person's standing approval or refusal of the snapshot that was last given one."""
    signed_off: GateVerdict | None = None
    """The verdict that a person last approved, even if the approval has lapsed since."""
    suspension: str | None = None
    """Who suspended it and why, while it is."""
    settled: str | None = None
    """The revision that it last converged on."""
    withdrawn: facts.Withdrawn | None = None
    attempt: facts.Attempted | None = None
    """The watcher's latest, unless another apply has come since."""
    begun: facts.Begun | None = None
    saved: facts.Saved | None = None
    """The newest save-point of a proven snapshot."""
    promoted: facts.Promoted | None = None
    builds: frozenset[int] = frozenset()
    first_usable_build: int = 0
    """Earlier builds are not built upon, since a fresh start was asked for."""
    unloadable: frozenset[str] = frozenset()
    """The snapshots that QEMU has refused to resume."""
    rescues: frozenset[int] = frozenset()
    """Those that were made and not dropped."""
    remarks: tuple[facts.Remark, ...] = ()
    last_pass: datetime | None = None
    audit: facts.Audited | None = None
    is_checksummed: bool = False
    is_retired: bool = False
    earlier_names: tuple[str, ...] = ()
    by_hand: facts.OpenedOrClosed | None = None
    commit: str | None = None
    """That of the followed branch at which the work last converged."""
    expendable: frozenset[str] = frozenset()
    """The bundles that a watcher may delete once they are over their budget."""

    @property
    def approval(self) -> facts.Approved | None:
        """The weightiest that stands. None does while anyone refuses."""
        approvals = [each for each in reversed(self.opinions) if isinstance(each, facts.Approved)]
        is_unanimous = approvals and len(approvals) == len(self.opinions)
        return max(approvals, key=lambda each: each.is_second_person) if is_unanimous else None

    @property
    def is_vouched_for(self) -> bool:
        """Whether a person has signed the ready snapshot off, or finished it by hand."""
        approved = {each.snapshot for each in self.opinions if isinstance(each, facts.Approved)}
        return bool(self.ready and (self.ready.by_hand or self.ready.name in approved))

    @property
    def controls_are_taken(self) -> bool:
        return (self.suspension or "").startswith(IN_THE_HANDS_OF)

    @property
    def holder_of_the_controls(self) -> str:
        return str(self.suspension).partition(BENEATH)[0].removeprefix(IN_THE_HANDS_OF)

    def taking_the_controls(self, by: str) -> facts.Suspension:
        return facts.Suspension(note=IN_THE_HANDS_OF + by + (BENEATH + self.suspension if self.suspension else ""))

    def as_before(self) -> facts.Suspension:
        """The suspension from before the controls were taken, or a rename began, if there was one."""
        return facts.Suspension(note=str(self.suspension).partition(BENEATH)[2] or None)

    def suspending(self, by: str, why: str) -> facts.Suspension:
        """Whoever has the controls keeps them, and this stands once they are handed back."""
        holder = IN_THE_HANDS_OF + self.holder_of_the_controls + BENEATH if self.controls_are_taken else ""
        return facts.Suspension(note=holder + SUSPENDED_BY + by + (f": {why}" if why else ""))

    def retiring(self, by: str, why: str) -> facts.Suspension:
        return facts.Suspension(note=f"retired by {by}" + (f": {why}" if why else ""))

    def was_retired_because(self, why: str) -> bool:
        return self.is_retired and str(self.suspension).endswith(f": {why}")

    def renaming(self, old: str, new: str) -> facts.Suspension:
        """A suspension from before stands again afterwards."""
        note = f"{BEING_RENAMED}`reconcile rename {old} {new}`, which must be run again if it was cut short"
        return facts.Suspension(note=note + (BENEATH + self.suspension if self.suspension else ""))

    def is_being_renamed(self, old: str, new: str) -> bool:
        return (self.suspension or "").startswith(str(Ledger().renaming(old, new).note))

    def is_suspended_by(self, start_of_a_name: str) -> bool:
        return (self.suspension or "").startswith(SUSPENDED_BY + start_of_a_name)

    def after(self, fact: Fact) -> "Ledger":
        match fact:
            case facts.Noted() | facts.Received():
                return self
            case facts.Audited():
                return replace(self, audit=fact)
            case facts.Checksummed():
                return replace(self, is_checksummed=True)
            case facts.Retired():
                return replace(self, is_retired=True)
            case facts.Renamed(earlier=name):
                return replace(self, earlier_names=(*self.earlier_names, name))
            case facts.Recovered():
                return replace(self, position=Position(), attempt=None, unloadable=frozenset(), first_usable_build=0)
            case facts.Begun(by_watcher=by_watcher):
                if by_watcher:
                    return replace(self, begun=fact)
                # Anyone else's apply takes over from the watcher's cures.
                return replace(self._moved(prescription=None, restored=None), attempt=None, begun=fact)
            case facts.Saved():
                return replace(self, saved=fact) if fact.snapshot else self
            case facts.Promoted(folder=folder):
                expendable = self.expendable | {folder} if fact.is_expendable else self.expendable - {folder}
                return replace(self, promoted=fact, expendable=expendable)
            case facts.Settled(revision=revision, commit=commit):
                return replace(self, settled=revision, withdrawn=None, commit=commit)
            case facts.OpenedOrClosed():
                return replace(self, by_hand=None if fact.is_open is None else fact)
            case facts.Closed():
                return self._moved(is_closed=True)
            case facts.BackFromAVisit():
                last = self.verdict
                holds = last and last.passed and not last.touched and last.run == self.position.run
                return self._moved(verdict=last) if holds else self
            case facts.Withdrawn():
                return replace(self, withdrawn=fact, attempt=None)
            case facts.Prescribed():
                return self._moved(prescription=fact)
            case facts.Attempted():
                return replace(self._moved(prescription=None), attempt=fact)
            case facts.Keeping(paths=paths, on_trial_since=since):
                return self._moved(kept=paths, on_trial_since=since)
            case facts.Suspension(note=note):
                return replace(self, suspension=note, is_retired=self.is_retired and note is not None)
            case facts.Cloned(build=build):
                return replace(self, position=Position(build, key=PRISTINE), builds=self.builds | {build})
            case facts.Started(build=build, stamp=stamp, kept=kept):
                return replace(self, position=Position(build, stamp, kept=kept), builds=self.builds | {build})
            case facts.Unsettled():
                return self._moved(key=None, run=None, verdict=None, failure=None, prescription=None)
            case facts.Reached(key=key, run=run):
                return self._moved(key=key, run=run)
            case facts.Touched():
                return self._moved(touched=True, rescue=None)
            case facts.TestBegun():  # what the test adds to the visitor data must never be saved
                return self._moved(key=None, run=None, verdict=None, kept=(), before_the_test=self.position)
            case facts.TestUndone():
                return replace(self, position=self.position.before_the_test or self.position)
            case facts.Rescued(rescue=rescue, restored=restored):
                moved = self._moved(rescue=rescue, restored=rescue if restored else self.position.restored)
                return replace(moved, rescues=self.rescues | {rescue})
            case facts.HandedBack():
                return self._moved(restored=None)
            case facts.RescueDropped(rescue=rescue):
                moved = self._moved(rescue=None) if rescue == self.position.rescue else self
                return replace(moved, rescues=self.rescues - {rescue})
            case facts.Gated(verdict=verdict):
                judged = replace(self._moved(verdict=verdict), verdict=verdict, ready=self._proven_by(verdict))
                return replace(judged, last_pass=verdict.time) if verdict.passed else judged._after_a_failure()
            case facts.Failed():
                return self._moved(failure=fact)._after_a_failure()
            case facts.Reconnected():
                return self._moved(verdict=None) if self.position.verdict and self.position.verdict.passed else self
            case facts.Frozen(ready=ready):
                frozen = self._moved(touched=False, rescue=None, failure=None, on_trial_since=None, restored=None)
                opinions = tuple(self._passed_on_to(ready)) if ready.stands_for else self.opinions
                return replace(frozen, ready=ready, opinions=opinions)
            case facts.Unloadable(snapshot=snapshot):
                return replace(self, unloadable=self.unloadable | {snapshot})
            case facts.Abandoned(below=below):
                return replace(self, first_usable_build=below)
            case facts.Approved():
                opinions = (*self._others(fact), fact)
                return replace(self, opinions=opinions, signed_off=self.position.verdict or self.verdict)
            case facts.Declined(refuses=refuses):
                return replace(self, opinions=(*self._others(fact), *([fact] if refuses else [])))
            case facts.Destroyed():
                gone = replace(self, position=Position(), ready=None, verdict=None, opinions=())
                return replace(gone, settled=None, withdrawn=None, attempt=None)
        assert_never(fact)

    def _others(self, said: facts.Approved | facts.Declined) -> Iterator[facts.Approved | facts.Declined]:
        """What other people have said, and what has not lapsed."""
        is_a_withdrawal = isinstance(said, facts.Declined) and not said.refuses
        others = (each for each in self.opinions if not is_same_person(each.by, said.by))
        return (each for each in others if is_a_withdrawal or stands(each, said.snapshot, said.expectations))

    def _passed_on_to(self, rebuilt: Ready) -> Iterator[facts.Approved | facts.Declined]:
        """A snapshot that was rebuilt only as a cure is refused as the last one was."""
        for each in self.opinions:
            is_passed_on = isinstance(each, facts.Declined) and self.ready and each.snapshot == self.ready.name
            yield each.model_copy(update={"snapshot": rebuilt.name}) if is_passed_on else each

    def _moved(self, **changes: object) -> "Ledger":
        return replace(self, position=replace(self.position, **changes))  # type: ignore[arg-type]

    def _proven_by(self, verdict: GateVerdict) -> Ready | None:
        """A verdict speaks for the ready snapshot, or against it, only if no hand or wear came between the two."""
        ready = self.ready
        if not (ready and ready.holds(verdict.run)) or verdict.touched or verdict.routine or verdict.run.in_place:
            return ready
        met = verdict.expectations if verdict.passed else None
        if met == ready.expectations:
            return ready
        return ready.model_copy(update={"expectations": met, "evidence": verdict.number if met else ready.evidence})

    def _after_a_failure(self) -> "Ledger":
        """A fresh start that has failed no longer bars the way back to the last good snapshot."""
        return replace(self, first_usable_build=0)


def stands(opinion: facts.Approved | facts.Declined, snapshot: str, expectations: str) -> bool:
    """An approval lapses with the gate. A refusal is of the work as it looks, which no edit of the gate changes."""
    return opinion.snapshot == snapshot and (
        isinstance(opinion, facts.Declined) or opinion.expectations == expectations
    )


def is_a_program(by: str) -> bool:
    return by == WATCHER or by.startswith(f"{AGENT} of ")


def storing(what: object, place: str) -> str:
    """What an entry says when an input has been copied or unpacked to this place on the drive."""
    return f"{what} as {place}"


def tells_of_storing(sentence: str, place: str) -> bool:
    return sentence.endswith(storing("", place))
